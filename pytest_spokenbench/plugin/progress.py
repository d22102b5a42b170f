"""Shows what the engine is doing: downloads, loading, samples done and time left."""

import contextlib
import os
import threading
import time
from collections.abc import Generator
from datetime import timedelta

import pytest

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.engine.rpc.client import EngineClient
from pytest_spokenbench.engine.rpc.messages import EngineProgress, GetProgress

_REDRAW_S = 0.25
_QUIET_START_S = 5
_LOG_EVERY_S = 30
# Make room below pytest's own line, draw there without wrapping, and put the cursor back.
_BELOW = "\x1bD\x1bM\x1b7\r\x1b[1B\x1b[?7l\x1b[2m{}\x1b[0m\x1b[K\x1b[?7h\x1b8"
_ERASE = "\x1b[J"


class Progress:
    """On a terminal, a live line under pytest's output. In a log, a line every half minute."""

    def __init__(self, config: pytest.Config, client: EngineClient) -> None:
        self._client = client
        self._live = os.isatty(1) and os.environ.get("TERM") != "dumb"
        # While a test runs, pytest points the standard streams at its own capture.
        self._output = os.dup(1 if self._live else 2)
        self._drawing = threading.RLock()
        self._drawn = False
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        config.add_cleanup(lambda: os.close(self._output))
        if self._live:
            config.pluginmanager.register(self, "spokenbench-progress")

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._drawing:
            self._done.set()
            self._erase()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logstart(self) -> Generator[None]:
        yield from self._out_of_the_way()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self) -> Generator[None]:
        yield from self._out_of_the_way()

    def _out_of_the_way(self) -> Generator[None]:
        with self._drawing:
            self._erase()
            yield

    def _watch(self) -> None:
        next_line_at = time.monotonic() + _QUIET_START_S
        with contextlib.closing(self._client), contextlib.suppress(StopRun, OSError):
            while not self._done.wait(_REDRAW_S):
                if not self._live and time.monotonic() < next_line_at:
                    continue
                text = _describe(self._client.ask(GetProgress(), EngineProgress))
                with self._drawing:
                    if text and not self._done.is_set():
                        os.write(self._output, (_BELOW if self._live else "\nspokenbench: {}\n").format(text).encode())
                        self._drawn = self._live
                        next_line_at = time.monotonic() + _LOG_EVERY_S

    def _erase(self) -> None:
        if self._drawn:
            self._drawn = False
            os.write(self._output, _ERASE.encode())


def _describe(progress: EngineProgress) -> str:
    parts = []
    if progress.planned:
        parts.append(f"{progress.replied:,} of {progress.planned:,} samples answered, {progress.finished:,} done")
    if progress.seconds_left:
        parts.append(f"about {timedelta(seconds=round(progress.seconds_left))} left")
    return "; ".join(filter(None, [*parts, one_line(progress.activity)]))
