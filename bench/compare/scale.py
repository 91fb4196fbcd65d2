"""How covey alone behaves as things grow."""

import random
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import jax
import numpy as np
from jax import lax
from jax.experimental import enable_x64

from . import on_covey
from .case import Case, prepare
from .machine import Command, Failure, available_memory, output_of
from .measure import Bench, alternate
from .programs import Array
from .results import Check
from .targets import GROWTH, MICRO, PROGRAMS

PARTS = ["growth", "growth-programs", "large", "loop", "compile", "jobs"]

SHARE_BYTES = 16  # two words of ring 64
LARGE = 10**8
CLIENT_THREADS = 32

Finding = tuple[str, bool]


def growth(bench: Bench, name: str) -> Finding:
    cases = [prepare(bench.folder / "cases", name, size) for size in ("full", "tenfold")]
    once, tenfold = alternate(bench, [on_covey.contender(bench, case) for case in cases])
    if once.fault or tenfold.fault:
        raise Failure(once.fault or tenfold.fault)
    ratio = tenfold.seconds / once.seconds
    return f"{ratio:.1f}-fold: {once.seconds:.3g} s, {tenfold.seconds:.3g} s", ratio <= GROWTH[name]


def memory_of(
    bench: Bench, function: Callable[..., Array], inputs: list[Array]
) -> tuple[int, float]:
    """Runs a function on integers once, on fresh daemons. Gives the peak and the seconds."""
    with bench.scratch() as folder:
        case = Case("mul", "full", Path(folder))
        with enable_x64():
            case.program.write_text(jax.jit(function).lower(*inputs).as_text())
            np.save(case.folder / "expected00.npy", function(*inputs))
        for index in range(len(inputs)):
            np.save(case.folder / f"input{index:02}.npy", inputs.pop(0))
        with on_covey.cluster(bench) as cluster:
            sample = on_covey.run_once(bench, case, cluster)
    if sample.error:
        raise Failure("wrong result")
    return sample.memory, sample.seconds


def random_words(count: int) -> list[Array]:
    return [np.random.default_rng(seed).integers(0, 2**63, count) for seed in range(2)]


def large_product(bench: Bench) -> Finding:
    alive = 3 * SHARE_BYTES * LARGE
    if available_memory() < 4 * alive:
        return f"not run: it needs {4 * alive / 1e9:.0f} GB of free memory", False
    memory, seconds = memory_of(bench, lambda x, y: x * y, random_words(LARGE))
    ratio = memory / alive
    return f"{ratio:.2f} times: {memory / 1e9:.2f} GB; {seconds:.3g} s", ratio <= 1.3


def loop(bench: Bench) -> Finding:
    def repeat(steps: int, z: Array, b: Array) -> Array:
        return lax.fori_loop(0, steps, lambda _, z: z * (z + b) + b, z)

    # Vectors so long that even the short loop fills the window by which party 0 may run ahead.
    short, _ = memory_of(bench, partial(repeat, 10**4), random_words(256))
    long, seconds = memory_of(bench, partial(repeat, 10**5), random_words(256))
    return (
        f"{long / 1e6:.1f} MB against {short / 1e6:.1f}; {seconds:.3g} s",
        long <= short + 2 * 10**6,
    )


def long_program(ops: int) -> str:
    """Each op takes the one before it and an earlier one, so that none is dead or repeated."""
    choose, kind = random.Random(0), "tensor<8xf32>"
    lines = [f"module {{ func.func public @main(%v0: {kind}, %v1: {kind}) -> {kind} {{"]
    for at in range(2, ops + 2):
        op = choose.choice(["add", "subtract", "multiply", "maximum"])
        earlier = choose.randrange(max(0, at - 100), at - 1)
        lines.append(f"%v{at} = stablehlo.{op} %v{at - 1}, %v{earlier} : {kind}")
    return "\n".join([*lines, f"return %v{ops + 1} : {kind}", "} }"])


def compiling(bench: Bench) -> Finding:
    times = []
    with bench.scratch() as folder:
        text = Path(folder) / "long.mlir"
        text.write_text(long_program(10**5))
        for _ in range(bench.repeats):
            began = time.perf_counter()
            output_of([bench.program("covey"), "compile", text, "-o", text.with_suffix(".graph")])
            times.append(time.perf_counter() - began)
    return f"{statistics.median(times):.3g} s", statistics.median(times) <= 1


def small_jobs(bench: Bench) -> Finding:
    with on_covey.cluster(bench) as cluster:
        command: Command = [
            bench.program("covey-small-jobs"),
            cluster.file,
            str(CLIENT_THREADS),
            "2",
        ]
        rates = [float(output_of(command, bench.timeout)) for _ in range(bench.repeats)]
    return f"{statistics.median(rates):,.0f} a second", statistics.median(rates) >= 500


SINGLE = {
    "large": ("10^8 int64 products: peak over the live shares", "≤ 1.3 times", large_product),
    "loop": ("a loop of 10^5 steps: peak against 10^4 steps", "≤ 2 MB more", loop),
    "compile": ("compiling 10^5 ops", "≤ 1 s", compiling),
    "jobs": (f"small jobs from {CLIENT_THREADS} threads, data on disk", "≥ 500", small_jobs),
}


def attempt(what: str, target: str, find: Callable[[], Finding]) -> Check:
    try:
        found, is_met = find()
    except Failure as failure:
        return Check(what, "", target, False, " ".join(str(failure).split()))
    return Check(what, found, target, is_met)


def checks(bench: Bench, part: str, workloads: list[str]) -> Iterator[tuple[str, Check]]:
    if part in SINGLE:
        what, target, find = SINGLE[part]
        yield part, attempt(what, target, partial(find, bench))
        return
    for name in MICRO if part == "growth" else PROGRAMS:
        if name in workloads:
            what, target = f"{name}: time at ten times the size", f"≤ {GROWTH[name]:.0f}-fold"
            yield name, attempt(what, target, partial(growth, bench, name))
