"""Runs the systems in turn on one workload, and takes each one's median."""

import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from .machine import Failure
from .results import Figures, Sample

# A first run that is shorter only warms the system up. In a longer one, warming up does not show.
WARM_UP_SECONDS = 2.0

Run = Callable[[], Sample]


@dataclass(frozen=True)
class Bench:
    """What the command line says about how to measure."""

    build: Path
    spdz: Path | None
    repeats: int
    budget: float
    timeout: float

    def program(self, name: str) -> Path:
        return self.build / "bin" / name

    @property
    def folder(self) -> Path:
        return self.build / "bench"

    def scratch(self) -> "tempfile.TemporaryDirectory[str]":
        return tempfile.TemporaryDirectory(prefix="run-", dir=self.folder)


@dataclass
class Contender:
    """A system with one choice of its settings."""

    system: str
    settings: str
    tolerance: float
    start: AbstractContextManager[Run]
    samples: list[Sample] = field(default_factory=list)
    warm_ups: list[Sample] = field(default_factory=list)
    spent: float = 0.0
    failure: str = ""

    def take_turn(self, run: Run) -> None:
        began = time.monotonic()
        sample = run()
        if not self.samples and sample.seconds < WARM_UP_SECONDS:
            self.warm_ups.append(sample)
            sample = run()
        self.samples.append(sample)
        self.spent += time.monotonic() - began

    def figures(self) -> Figures:
        if self.failure:
            return Figures(self.system, self.settings, fault=self.failure)
        error = max(sample.error for sample in self.warm_ups + self.samples)
        return Figures(
            self.system,
            self.settings,
            times=[sample.seconds for sample in self.samples],
            cpu=statistics.median(sample.cpu for sample in self.samples),
            rounds=max(sample.rounds for sample in self.samples),
            sent=max(sample.sent for sample in self.samples),
            memory=max(sample.memory for sample in self.samples),
            carried=max(sample.carried for sample in self.samples),
            error=error,
            fault="" if error <= self.tolerance else f"wrong by {error:.2g}",
        )


def alternate(bench: Bench, contenders: list[Contender]) -> list[Figures]:
    """Each stays started from its first turn until it has failed or spent its budget."""
    with ExitStack() as stack:
        lives = [stack.enter_context(ExitStack()) for _ in contenders]
        runs: dict[int, Run] = {}
        for turn in range(bench.repeats):
            for index, each in enumerate(contenders):
                if each.failure or (turn > 0 and each.spent >= bench.budget):
                    continue
                try:
                    if turn == 0:
                        runs[index] = lives[index].enter_context(each.start)
                    each.take_turn(runs[index])
                except Failure as failure:
                    each.failure = str(failure)
                if each.failure or each.spent >= bench.budget or turn == bench.repeats - 1:
                    lives[index].close()
    return [each.figures() for each in contenders]
