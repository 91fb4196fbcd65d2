"""MP-SPDZ's replicated-ring-party.x, from a built checkout that is only read."""

import hashlib
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np

from .case import Case
from .machine import (
    PARTIES,
    Failure,
    has_only_loopback,
    output_of,
    peak_memory,
    running,
    take_ports,
)
from .measure import Bench, Contender, Run
from .results import Sample

SOURCE = Path(__file__).with_name("micro.mpc")
PROGRAM = "replicated-ring-party.x"
OUTPUT = "Player-Data/Binary-Output-P0-0"
ONE = 2**18


def version(checkout: Path) -> str:
    found = re.search(r"^## (\S+)", (checkout / "CHANGELOG.md").read_text(), re.MULTILINE)
    return found[1] if found else "unknown"


def workplace(bench: Bench, checkout: Path) -> Path:
    """A folder with the parties' keys, in which compiled programs are kept between invocations."""
    digest = hashlib.sha256(SOURCE.read_bytes() + version(checkout).encode()).hexdigest()
    folder = bench.folder / f"spdz-{digest[:12]}"
    keys = folder / "Player-Data"
    if not list(keys.glob("*.0")):
        keys.mkdir(parents=True, exist_ok=True)
        for name in (f"P{party}" for party in PARTIES):
            request = f"req -newkey rsa -nodes -x509 -days 3650 -out {name}.pem -keyout {name}.key"
            output_of(["openssl", *request.split(), "-subj", f"/CN={name}"], cwd=keys)
        output_of(["openssl", "rehash", keys])
    return folder


def compile_case(checkout: Path, folder: Path, case: Case, batch: str) -> str:
    arguments = [case.name, str(case.workload.sizes[case.size]), batch]
    name = "-".join([SOURCE.stem, *arguments])
    if not (folder / "Programs" / "Schedules" / f"{name}.sch").exists():
        compiler = [sys.executable, "-B", str(checkout / "compile.py")]
        output_of([*compiler, "-R", "64", "-b", batch, SOURCE.resolve(), *arguments], cwd=folder)
    return name


def write_inputs(folder: Path, case: Case) -> None:
    with (folder / "Player-Data" / "Input-Binary-P0-0").open("wb") as file:
        for value in map(np.load, case.inputs):
            (value * ONE if value.dtype.kind == "f" else value).astype(np.int64).tofile(file)


def error_of(folder: Path, case: Case) -> float:
    words = np.fromfile(folder / OUTPUT, np.int64)
    return case.error_of([words / ONE if case.workload.tolerance else words])


def watch(children: list["subprocess.Popen[str]"], timeout: float) -> int:
    """Waits for all, and gives the largest peak. That of wait4 would count this process's too."""
    deadline, memory = time.monotonic() + timeout, 0
    while alive := [child for child in children if child.poll() is None]:
        if time.monotonic() > deadline:
            raise Failure(f"no result in {timeout:g} s")
        with suppress(Failure):
            memory = max(memory, *(peak_memory(child.pid) for child in alive))
        time.sleep(0.02)
    return memory


def timer(log: Path) -> "re.Match[str]":
    found = re.search(r"Time1 = (\S+) seconds \((\S+) MB, (\d+) rounds", log.read_text())
    if found is None:
        raise Failure(f"MP-SPDZ: {log.read_text()[-500:]}")
    return found


def run_once(bench: Bench, case: Case, folder: Path, command: list[str]) -> Sample:
    if not has_only_loopback():
        raise Failure("MP-SPDZ listens on every interface, and this is no namespace with only lo")
    port = str(take_ports(3)[0])
    (folder / OUTPUT).unlink(missing_ok=True)
    logs = [folder / f"p{party}.log" for party in PARTIES]
    with ExitStack() as stack:
        children = []
        for party, log in enumerate(logs):
            file = stack.enter_context(log.open("w"))
            words = [*command, "-p", str(party), "-pn", port]
            children.append(
                stack.enter_context(running(words, cwd=folder, stdout=file, stderr=file))
            )
        memory = watch(children, bench.timeout)
    timers = [timer(log) for log in logs]
    return Sample(
        max(float(each[1]) for each in timers),
        0,
        max(int(each[3]) for each in timers),
        round(sum(float(each[2]) for each in timers) * 10**6),
        memory,
        error_of(folder, case),
    )


@contextmanager
def start(bench: Bench, checkout: Path, case: Case, batch: str) -> Iterator[Run]:
    folder = workplace(bench, checkout)
    command = [str(checkout / PROGRAM), compile_case(checkout, folder, case, batch), "-b", batch]
    write_inputs(folder, case)
    yield lambda: run_once(bench, case, folder, command)


def contender(bench: Bench, checkout: Path, case: Case) -> Contender:
    batch = "100000" if case.name == "less" else "10000"
    started = start(bench, checkout, case, batch)
    return Contender("MP-SPDZ", f"-b {batch}", case.workload.peer_tolerance, started)
