"""Tells the session's monitor that pytest is moving, and ends a pytest that is stuck, saying where."""

import contextlib
import faulthandler
import os
import signal
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_spokenbench.core.formatting import listed, printable

if TYPE_CHECKING:
    from pytest_spokenbench.session.session import Session

_WORKER = "worker-"
_WIND_DOWN_S = 60
"""What pytest gets to end in, after a stall and after its reports are written."""


class Stalls:
    """Lives on the controller. A first stall interrupts pytest, as Ctrl-C would. A second ends it at once."""

    def __init__(self, config: pytest.Config, session: "Session") -> None:
        self._session = session
        self._running: set[str] = set()
        self._is_ending = False
        self._exit_code: int = pytest.ExitCode.INTERRUPTED
        # While a test runs, pytest points the standard streams at its own capture.
        self._output = os.dup(2)
        config.add_cleanup(lambda: os.close(self._output))
        session.on_stall = self._on_stall

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._running.add(nodeid)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._running.discard(nodeid)
        self._session.monitor.note_progress()

    def pytest_enter_pdb(self) -> None:
        self._session.monitor.stop()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        self._session.monitor.note_progress()
        yield
        # The results are complete, so from here on a stall changes nothing about them.
        self._exit_code = session.exitstatus
        self._wind_down()

    def _wind_down(self) -> None:
        monitor, self._is_ending = self._session.monitor, True
        monitor.note_progress()
        monitor.limit_s = min(monitor.limit_s, _WIND_DOWN_S)

    def _on_stall(self) -> None:
        tests = f" Tests under way: {listed(sorted(self._running))}." if self._running else ""
        os.write(self._output, printable(f"\nspokenbench: pytest is stuck.{tests} Its threads:\n").encode())
        faulthandler.dump_traceback(self._output)
        if self._is_ending:
            os.write(self._output, printable(f"{self._session.why_stopped}\n").encode())
            os._exit(self._exit_code)
        self._wind_down()
        for note in self._session.scratch.glob(f"{_WORKER}*"):
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(note.name.removeprefix(_WORKER)), signal.SIGUSR2)
        os.kill(os.getpid(), signal.SIGINT)


def end_worker_on_stall(config: pytest.Config, scratch: Path) -> None:
    """Lets the controller have this xdist worker print its threads and end."""
    faulthandler.register(signal.SIGUSR2, os.dup(2), chain=True)
    (note := scratch / f"{_WORKER}{os.getpid()}").touch()
    config.add_cleanup(lambda: note.unlink(missing_ok=True))
