"""Diagnoses new patients with the model from ../breast_cancer/train.py.

Running this file writes predict.mlir beside it, each person's files in a folder of their name, and
expected.txt: the answers of the same training and prediction in the clear.
"""

import runpy
from pathlib import Path

import jax
import numpy as np

HERE = Path(__file__).parent
SOURCE = HERE.parent / "breast_cancer"
NEW_PATIENTS = 8


def predict(weights: jax.Array, bias: jax.Array, patients: jax.Array) -> jax.Array:
    """Return each patient's probability that the tumour is benign."""
    return jax.nn.sigmoid(patients @ weights + bias)


def main() -> None:
    table = np.loadtxt(SOURCE / "wdbc.csv", delimiter=",")
    is_held_out = np.arange(len(table)) % 5 == 4
    known, labels = table[~is_held_out, :-1], table[~is_held_out, -1]
    mean, deviation = known.mean(axis=0), known.std(axis=0)
    clinic, lab = np.hsplit(((known - mean) / deviation).astype(np.float32), 2)
    unknown = table[is_held_out, :-1][:: is_held_out.sum() // NEW_PATIENTS][:NEW_PATIENTS]
    patients = ((unknown - mean) / deviation).astype(np.float32)
    training = {
        "clinic-steward/columns": clinic,
        "lab-steward/columns": lab,
        "clinic-steward/diagnoses": labels.astype(np.float32),
        "analyst/steps": np.int32(100),
        "analyst/rate": np.float32(1),
    }
    for name, value in {**training, "analyst/patients": patients}.items():
        (HERE / name).parent.mkdir(exist_ok=True)
        np.save(HERE / name, value)

    weights, bias = runpy.run_path(str(SOURCE / "train.py"))["train"](*training.values())
    (HERE / "predict.mlir").write_text(jax.jit(predict).lower(weights, bias, patients).as_text())
    np.savetxt(HERE / "expected.txt", predict(weights, bias, patients), fmt="%.4f")


if __name__ == "__main__":
    main()
