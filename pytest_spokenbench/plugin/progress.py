"""Shows what the engine is doing: on a terminal in a live line under pytest's output, and otherwise as a log."""

import os
import threading
from collections.abc import Generator

import pytest

from pytest_spokenbench.session.monitor import Monitor, as_log

# Make room below pytest's own line, draw there without wrapping, and put the cursor back.
_BELOW = "\x1bD\x1bM\x1b7\r\x1b[1B\x1b[?7l\x1b[2m{}\x1b[0m\x1b[K\x1b[?7h\x1b8"
_ERASE = "\x1b[J"


def show_progress(config: pytest.Config, monitor: Monitor) -> None:
    is_live = os.isatty(1) and os.environ.get("TERM") != "dumb"
    # While a test runs, pytest points the standard streams at its own capture.
    output = os.dup(1 if is_live else 2)
    config.add_cleanup(lambda: os.close(output))
    if is_live:
        config.pluginmanager.register(line := _LiveLine(output), "spokenbench-progress")
        monitor.show = line.draw
    else:
        monitor.show = as_log(lambda text: os.write(output, f"\n{text}".encode()))


class _LiveLine:
    """Keeps out of the way whenever pytest prints."""

    def __init__(self, output: int) -> None:
        self._output = output
        self._drawing = threading.RLock()
        self._drawn = False

    def draw(self, text: str) -> None:
        with self._drawing:
            os.write(self._output, _BELOW.format(text).encode())
            self._drawn = True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logstart(self) -> Generator[None]:
        yield from self._out_of_the_way()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self) -> Generator[None]:
        yield from self._out_of_the_way()

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        self._erase()

    def _out_of_the_way(self) -> Generator[None]:
        with self._drawing:
            self._erase()
            yield

    def _erase(self) -> None:
        if self._drawn:
            self._drawn = False
            os.write(self._output, _ERASE.encode())
