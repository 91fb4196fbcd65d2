"""What all systems share: the network namespace, ports, child processes and their memory."""

import fcntl
import itertools
import os
import re
import shutil
import socket
import struct
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Command = Sequence[str | Path]
PARTIES = range(3)

SET_INTERFACE_FLAGS, UP, LOOPBACK = 0x8914, 0x1, 0x8
MARK = "COVEY_BENCH_ISOLATED"

_ports = itertools.count(21000)


class Failure(Exception):
    """A system could not run a workload."""


def has_only_loopback() -> bool:
    return [name for _, name in socket.if_nameindex()] == ["lo"]


def isolate() -> None:
    """Starts this program again in a network namespace of its own, if the machine allows one."""
    if MARK in os.environ:
        with socket.socket() as any_socket:
            fcntl.ioctl(
                any_socket, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP | LOOPBACK)
            )
        return
    unshare = ["unshare", "--net"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
    if shutil.which("unshare") and subprocess.run([*unshare, "true"]).returncode == 0:
        os.execvpe(
            "unshare", [*unshare, sys.executable, *sys.orig_argv[1:]], {**os.environ, MARK: ""}
        )


def take_ports(count: int) -> list[int]:
    """Consecutive, and never given twice, so that none is still closing."""
    return list(itertools.islice(_ports, count))


def describe() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores of {model[1] if model else 'an unknown CPU'}, {memory:.0f} GiB"


def available_memory() -> int:
    return int(re.findall(r"MemAvailable:\s*(\d+) kB", Path("/proc/meminfo").read_text())[0]) * 1024


def peak_memory(pid: int) -> int:
    """The most bytes that a running process has had resident."""
    found = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    if found is None:
        raise Failure(f"process {pid} has ended")
    return int(found[1]) * 1024


def cpu_seconds(pids: Iterable[int]) -> float:
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def output_of(command: Command, timeout: float | None = None, **options: Any) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)
    except subprocess.TimeoutExpired:
        raise Failure(f"no result in {timeout:g} s") from None
    if done.returncode != 0:
        raise Failure(f"{Path(command[0]).name}: {(done.stderr or done.stdout).strip()[-500:]}")
    return str(done.stdout)


@contextmanager
def running(command: Command, **options: Any) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, text=True, **options) as child:
        try:
            yield child
        finally:
            child.kill()
