"""Which of three people is richest, with no fortune revealed.

Running this file writes richest.mlir and the three inputs beside it.
"""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np

FORTUNES = {"alice": 1_200_000, "bob": 3_400_000, "carol": 2_900_000}


def richest(alice: jax.Array, bob: jax.Array, carol: jax.Array) -> jax.Array:
    """Return 0 for Alice, 1 for Bob or 2 for Carol. A tie goes to the earlier one."""
    of_first_two = jnp.where(bob > alice, 1, 0)
    return jnp.where(carol > jnp.maximum(alice, bob), 2, of_first_two)


def main() -> None:
    folder = Path(__file__).parent
    inputs = {name: np.int32(fortune) for name, fortune in FORTUNES.items()}
    for name, value in inputs.items():
        np.save(folder / f"{name}.npy", value)
    (folder / "richest.mlir").write_text(jax.jit(richest).lower(*inputs.values()).as_text())


if __name__ == "__main__":
    main()
