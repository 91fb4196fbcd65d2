"""Writes the fixtures beside this file: small Flax models, their inputs, and JAX's results.

Run it with a Python that has JAX, Flax and Optax. The tests read only its output.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.flatten_util import ravel_pytree

HERE = Path(__file__).resolve().parent
RANDOM = np.random.default_rng(0)


class Convolutional(nn.Module):
    @nn.compact
    def __call__(self, images: jax.Array) -> jax.Array:
        x = nn.BatchNorm(use_running_average=True)(nn.Conv(3, (3, 3))(images))
        x = nn.max_pool(nn.relu(x), (2, 2), (2, 2))
        return nn.softmax(nn.Dense(4)(x.reshape(len(x), -1)))


class Attention(nn.Module):
    @nn.compact
    def __call__(self, tokens: jax.Array) -> jax.Array:
        x = nn.Embed(10, 4)(tokens)
        x += nn.MultiHeadDotProductAttention(2)(x, mask=nn.make_causal_mask(tokens))
        return nn.gelu(nn.LayerNorm()(x))


def training_step(model: nn.Module, weights: Any, series: jax.Array) -> Any:
    """One step towards telling each series's number from its last state."""

    def loss(weights: Any) -> jax.Array:
        scores = model.apply(weights, series)[:, -1]
        labels = jnp.arange(len(series))
        return optax.softmax_cross_entropy_with_integer_labels(scores, labels).mean()

    optimizer = optax.chain(optax.clip_by_global_norm(0.1), optax.sgd(5.0))
    updates, _ = optimizer.update(jax.grad(loss)(weights), optimizer.init(weights))
    return optax.apply_updates(weights, updates)


def write(name: str, model: nn.Module, run: Callable[..., Any], data: np.ndarray) -> None:
    """The program takes the weights as one vector and the data, and gives one vector."""
    start, unravel = ravel_pytree(model.init(jax.random.key(0), data))
    weights = np.asarray(start + RANDOM.uniform(-0.3, 0.3, start.shape), np.float32)
    program = jax.jit(lambda flat, x: ravel_pytree(run(model, unravel(flat), x))[0])
    text = program.lower(weights, data).as_text()
    (HERE / f"{name}.mlir").write_text(re.sub(r"(?m)^ +", "", text))
    np.save(HERE / f"{name}_weights.npy", weights)
    np.save(HERE / f"{name}_data.npy", data)
    np.save(HERE / f"{name}_expected.npy", program(weights, data))


def main() -> None:
    images = RANDOM.normal(size=(2, 6, 6, 2)).astype(np.float32)
    tokens = RANDOM.integers(0, 10, size=(2, 5), dtype=np.int32)
    series = RANDOM.normal(size=(3, 4, 2)).astype(np.float32)
    write("convolutional", Convolutional(), nn.Module.apply, images)
    write("attention", Attention(), nn.Module.apply, tokens)
    write("recurrent", nn.RNN(nn.OptimizedLSTMCell(3)), training_step, series)


if __name__ == "__main__":
    main()
