"""The figures, and the JSON file in which those of several invocations gather."""

import json
import statistics
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

INVOCATION = time.strftime("%Y-%m-%d %H:%M:%S")


@dataclass(frozen=True)
class Sample:
    seconds: float
    cpu: float  # of all parties
    rounds: int
    sent: int  # bytes, by the system's own count
    memory: int  # the peak of the party that needs most
    error: float
    carried: int = 0  # bytes, by the slow link's count


@dataclass(frozen=True)
class Figures:
    system: str
    settings: str
    times: list[float] = field(default_factory=list)
    cpu: float = 0.0
    rounds: int = 0
    sent: int = 0
    memory: int = 0
    carried: int = 0
    error: float = 0.0
    fault: str = ""
    invocation: str = INVOCATION

    @property
    def seconds(self) -> float:
        return statistics.median(self.times)


@dataclass(frozen=True)
class Check:
    """One line under "Scale"."""

    what: str
    found: str
    target: str
    is_met: bool
    fault: str = ""


@dataclass
class Results:
    machine: str
    definition: str
    versions: dict[str, str] = field(default_factory=dict)
    # By part and then by workload.
    figures: dict[str, dict[str, list[Figures]]] = field(default_factory=dict)
    checks: dict[str, Check] = field(default_factory=dict)

    def add(self, part: str, workload: str, new: list[Figures]) -> None:
        """Replaces all that the same systems did earlier."""
        rows, systems = self.figures.setdefault(part, {}), {each.system for each in new}
        rows[workload] = [old for old in rows.get(workload, []) if old.system not in systems] + new

    def best(self, part: str, workload: str, system: str) -> Figures | None:
        """Of a system's settings the fastest that was right, or else one that at least ended."""
        tried = [f for f in self.figures.get(part, {}).get(workload, []) if f.system == system]
        return min(
            tried,
            key=lambda f: (bool(f.fault), not f.times, f.seconds if f.times else 0),
            default=None,
        )

    def ratio(self, part: str, workload: str, peer: str) -> float | None:
        """A wrong result earns covey no ratio, and does not strike a peer's time."""
        ours, theirs = self.best(part, workload, "covey"), self.best(part, workload, peer)
        if ours is None or ours.fault or theirs is None or not theirs.times:
            return None
        return theirs.seconds / ours.seconds

    def save(self, path: Path) -> None:
        draft = path.with_suffix(".new")
        draft.write_text(json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n")
        draft.replace(path)


def load(path: Path) -> Results:
    data = json.loads(path.read_text())
    data["figures"] = {
        part: {name: [Figures(**each) for each in tried] for name, tried in rows.items()}
        for part, rows in data["figures"].items()
    }
    data["checks"] = {name: Check(**check) for name, check in data["checks"].items()}
    return Results(**data)
