"""Follows a run from a thread of its own: shows its progress, and notices when it makes none."""

import contextlib
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.engine.rpc.client import EngineAddress, EngineClient
from pytest_spokenbench.engine.rpc.messages import EngineProgress, GetProgress

_TICK_S = 0.25
_ANSWER_S = 1
_QUIET_START_S = 120
_LOG_EVERY_S = 300


class Monitor:
    """Calls `on_stall` with the steps under way, whenever nothing has moved for `limit_s` seconds."""

    def __init__(self, address: EngineAddress, limit_s: float, on_stall: Callable[[tuple[str, ...]], None]) -> None:
        self.limit_s = limit_s
        self.show: Callable[[str], None] | None = None
        """Is given a line about the engine's progress, several times a second."""
        self._client = EngineClient(address, _ANSWER_S)
        self._on_stall = on_stall
        self._idle_s = 0.0
        self._done = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._follow, name="spokenbench-monitor", daemon=True).start()

    def note_progress(self) -> None:
        """Says that something has moved outside the engine, such as a test."""
        self._idle_s = 0.0

    def stop(self) -> None:
        self._done.set()

    def _follow(self) -> None:
        progress = EngineProgress("")
        with contextlib.closing(self._client):
            while not self._done.is_set():
                began, before = time.monotonic(), progress
                self._done.wait(_TICK_S)
                with contextlib.suppress(StopRun, OSError):
                    progress = self._client.ask(GetProgress(), EngineProgress)
                    if (show := self.show) and (line := _describe(progress)):
                        show(line)
                # The time for which the whole run was suspended, as by Ctrl-Z, does not count.
                self._idle_s += min(time.monotonic() - began, _TICK_S + _ANSWER_S)
                if (progress.activity, progress.steps_taken) != (before.activity, before.steps_taken):
                    self.note_progress()
                if self._idle_s >= self.limit_s:
                    self.note_progress()
                    self._on_stall(progress.under_way or (one_line(progress.activity),))


def as_log(write: Callable[[str], object]) -> Callable[[str], None]:
    """A way to show progress where no line can be redrawn: a long run writes one every five minutes."""
    due = time.monotonic() + _QUIET_START_S

    def show(line: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _LOG_EVERY_S
            write(f"spokenbench: {line}\n")

    return show


def _describe(progress: EngineProgress) -> str:
    parts = []
    if progress.planned:
        parts.append(f"{progress.replied:,} of {progress.planned:,} samples answered, {progress.finished:,} done")
    if progress.seconds_left:
        parts.append(f"about {timedelta(seconds=round(progress.seconds_left))} left")
    return "; ".join(filter(None, [*parts, one_line(progress.activity)]))
