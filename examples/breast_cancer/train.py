"""Logistic regression on columns that two parties hold and labels that a third holds.

Running this file writes train.mlir beside it.
"""

from pathlib import Path

import jax
import jax.numpy as jnp

ROWS = 456
COLUMNS_EACH = 15

Model = tuple[jax.Array, jax.Array]


def train(
    columns_a: jax.Array,
    columns_b: jax.Array,
    labels: jax.Array,
    steps: jax.Array,
    rate: jax.Array,
) -> Model:
    """Return the weights and the bias after `steps` steps of full-batch gradient descent."""
    features = jnp.hstack([columns_a, columns_b])
    step_size = rate / len(labels)

    def descend(_: jax.Array, model: Model) -> Model:
        weights, bias = model
        residuals = jax.nn.sigmoid(features @ weights + bias) - labels
        return weights - step_size * (residuals @ features), bias - step_size * residuals.sum()

    untrained = jnp.zeros(features.shape[1]), jnp.zeros(())
    trained: Model = jax.lax.fori_loop(0, steps, descend, untrained)
    return trained


def main() -> None:
    columns = jax.ShapeDtypeStruct((ROWS, COLUMNS_EACH), jnp.float32)
    labels = jax.ShapeDtypeStruct((ROWS,), jnp.float32)
    steps = jax.ShapeDtypeStruct((), jnp.int32)
    rate = jax.ShapeDtypeStruct((), jnp.float32)
    lowered = jax.jit(train).lower(columns, columns, labels, steps, rate)
    Path(__file__).with_suffix(".mlir").write_text(lowered.as_text())


if __name__ == "__main__":
    main()
