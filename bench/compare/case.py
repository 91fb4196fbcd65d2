"""A workload at one size as files: its StableHLO, its inputs and the results in the clear."""

import ast
import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.experimental import enable_x64

from .programs import Array
from .targets import Size
from .workloads import WORKLOADS, Arguments, Workload


@dataclass(frozen=True)
class Case:
    name: str
    size: Size
    folder: Path

    @property
    def workload(self) -> Workload:
        return WORKLOADS[self.name]

    @property
    def program(self) -> Path:
        return self.folder / "program.mlir"

    @property
    def inputs(self) -> list[Path]:
        return sorted(self.folder.glob("input*.npy"))

    def draw(self) -> Arguments:
        return self.workload.draw(np.random.default_rng(0), self.workload.sizes[self.size])

    def error_of(self, results: list[Array]) -> float:
        expected = [np.load(path) for path in sorted(self.folder.glob("expected*.npy"))]
        return max(worst_error(got, want) for got, want in zip(results, expected, strict=True))


def worst_error(got: Array, want: Array) -> float:
    """Relative where a value is past 1. Integers are exact or else off by 1, and NaN is too."""
    got = np.reshape(got, want.shape)
    if want.dtype.kind != "f":
        return float(np.any(got != want))
    return float(np.nan_to_num(np.abs(got - want) / np.maximum(np.abs(want), 1), nan=1).max())


def definition() -> str:
    """Changes with the workloads, so that no file or figure of an older version is used."""
    here = Path(__file__).parent
    trees = [ast.parse((here / name).read_text()) for name in ("programs.py", "workloads.py")]
    return hashlib.sha256("".join(map(ast.dump, trees)).encode()).hexdigest()[:12]


def in_double(value: Any) -> Array:
    return value.astype(np.float64) if value.dtype.kind == "f" else value


def write(case: Case) -> None:
    arguments, function = case.draw(), case.workload.function
    for index, value in enumerate(jax.tree.leaves(arguments)):
        np.save(case.folder / f"input{index:02}.npy", value)
    # Without jit, which takes minutes to compile a long chain.
    with enable_x64(), np.errstate(over="ignore"):
        results = function(*jax.tree.map(in_double, arguments))
        for index, value in enumerate(jax.tree.leaves(results)):
            np.save(case.folder / f"expected{index:02}.npy", value)
    with enable_x64(case.workload.is_wide):
        module = jax.jit(function).lower(*arguments).compiler_ir()
    case.program.write_text(module.operation.get_asm(enable_debug_info=True))


def prepare(root: Path, name: str, size: Size) -> Case:
    case = Case(name, size, root / (name if size == "full" else f"{name}-{size}"))
    stamp = case.folder / definition()
    if not stamp.exists():
        shutil.rmtree(case.folder, ignore_errors=True)
        case.folder.mkdir(parents=True)
        write(case)
        stamp.touch()
    return case
