"""The whole programs, as ordinary JAX. covey and SPU both get these very functions."""

from typing import Any

import jax
import jax.numpy as jnp
from jax import lax

Array = Any
Layer = tuple[Array, Array]

GROUPS = 100
HEADS = 12


def logistic_regression(x: Array, y: Array) -> Layer:
    """One epoch of gradient descent on batches of 1,024."""
    size = 1024

    def step(i: Array, model: Layer) -> Layer:
        w, b = model
        rows = lax.dynamic_slice_in_dim(x, i * size, size)
        error = jax.nn.sigmoid(rows @ w + b) - lax.dynamic_slice_in_dim(y, i * size, size)
        return w - 0.5 * (rows.T @ error) / size, b - 0.5 * error.mean()

    start = jnp.zeros(x.shape[1], x.dtype), jnp.zeros((), x.dtype)
    model: Layer = lax.fori_loop(0, len(x) // size, step, start)
    return model


def perceptron(layers: list[Layer], x: Array) -> Array:
    for w, b in layers[:-1]:
        x = jax.nn.relu(x @ w + b)
    w, b = layers[-1]
    return x @ w + b


def train_network(layers: list[Layer], x: Array, labels: Array) -> Array:
    """One epoch of gradient descent on batches of 128, with one-hot labels."""

    def loss(layers: list[Layer], x: Array, labels: Array) -> Array:
        return -(labels * jax.nn.log_softmax(perceptron(layers, x))).sum(axis=1).mean()

    def step(layers: list[Layer], batch: Layer) -> tuple[list[Layer], None]:
        gradients = jax.grad(loss)(layers, *batch)
        return jax.tree.map(lambda p, g: p - 0.05 * g, layers, gradients), None

    batches = x.reshape(-1, 128, x.shape[1]), labels.reshape(-1, 128, labels.shape[1])
    return lax.scan(step, layers, batches)[0]


def lenet(convolutions: list[Layer], dense: list[Layer], x: Array) -> Array:
    """The logits of a batch of images."""
    layout, window = ("NHWC", "HWIO", "NHWC"), (1, 2, 2, 1)
    for w, b in convolutions:
        x = lax.conv_general_dilated(x, w, (1, 1), "VALID", dimension_numbers=layout) + b
        x = lax.reduce_window(jax.nn.relu(x), -jnp.inf, lax.max, window, window, "VALID")
    return perceptron(dense, x.reshape(len(x), -1))


def bert_layer(weights: dict[str, Layer], x: Array) -> Array:
    """One encoder layer on a batch of sequences."""

    def dense(name: str, x: Array) -> Array:
        return x @ weights[name][0] + weights[name][1]

    def normalise(name: str, x: Array) -> Array:
        mean, variance = x.mean(axis=-1, keepdims=True), x.var(axis=-1, keepdims=True)
        return (x - mean) / jnp.sqrt(variance + 1e-5) * weights[name][0] + weights[name][1]

    q, k, v = (dense(n, x).reshape(*x.shape[:2], HEADS, -1) for n in ("query", "key", "value"))
    scores = jnp.einsum("bqhd,bkhd->bhqk", q, k) / q.shape[-1] ** 0.5
    context = jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), v).reshape(x.shape)
    x = normalise("first_norm", x + dense("output", context))
    return normalise("second_norm", x + dense("narrow", jax.nn.gelu(dense("widen", x))))


def group_by(keys: Array, values: Array) -> Layer:
    """The count and the mean of each group."""
    counts = jax.ops.segment_sum(jnp.ones_like(keys), keys, GROUPS)
    return counts, jax.ops.segment_sum(values, keys, GROUPS) / jnp.maximum(counts, 1)


def lookup(table: Array, indices: Array) -> Array:
    return table[indices]


def one_hot(values: Array, bounds: Array) -> Array:
    """Marks the last bound that each value reaches. In SPU, >= costs a fraction of ==."""
    reached = (values[:, None] >= bounds[1:]).astype(values.dtype)
    steps = jnp.pad(reached, ((0, 0), (1, 1)), constant_values=((0, 0), (1, 0)))
    return steps[:, :-1] - steps[:, 1:]


def row_and_column(indices: Array, count: int) -> Layer:
    """One-hot places in a square of at least `count` cells, which take few comparisons."""
    width = round(count**0.5)
    starts = jnp.arange(0, count, width)
    row = one_hot(indices, starts)
    return row, one_hot(indices - row @ starts, jnp.arange(width))


def group_by_one_hot(keys: Array, values: Array) -> Layer:
    """group_by without a scatter, which SPU would run as a loop over the rows."""
    row, column = row_and_column(keys, GROUPS)
    counts = (row.T @ column).ravel()[:GROUPS]
    return counts, ((row.T * values) @ column).ravel()[:GROUPS] / jnp.maximum(counts, 1)


def lookup_one_hot(table: Array, indices: Array) -> Array:
    """lookup without a gather, which SPU would run as a loop over the indices."""
    row, column = row_and_column(indices, len(table))
    width = column.shape[1]
    square = jnp.pad(table, (0, -len(table) % width)).reshape(-1, width)
    return ((row @ square) * column).sum(axis=1)
