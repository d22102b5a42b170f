"""Runs a command and watches its time and memory."""

import contextlib
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import psutil


class Watched(NamedTuple):
    seconds: float
    peak_mb: float
    """The most resident memory that the command and all its descendants held at once."""
    cpu_s: float
    """The CPU time of them all, as it was last seen of each."""


def watch(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> Watched:
    peak, cpu_s = 0, dict[int, float]()
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        root = psutil.Process(process.pid)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                family = (root, *root.children(recursive=True))
                peak = max(peak, sum(each.memory_info().rss for each in family))
                cpu_s |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{output[-4000:]}")
    return Watched(seconds, peak / 1e6, sum(cpu_s.values()))
