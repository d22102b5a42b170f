"""Makes Ctrl-C a clean exit while a run is ending, when pytest itself would show a traceback."""

import signal
import threading
from collections.abc import Generator
from typing import Any

import pytest

_MESSAGE = "interrupted before the results were complete. Finished samples are kept: add --resume to go on."


class Interrupts:
    """Ctrl-C cuts the summary and the reports short. It is ignored while processes are ended, which takes seconds."""

    def __init__(self, config: pytest.Config) -> None:
        """Make it before anything that has a cleanup, since cleanups run in reverse."""
        self._usual = signal.getsignal(signal.SIGINT)
        config.add_cleanup(lambda: self._handle_with(self._usual))

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self) -> None:
        self._handle_with(_ignore)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self) -> Generator[None]:
        try:
            self._handle_with(self._usual)
            return (yield)
        except KeyboardInterrupt:
            pytest.exit(_MESSAGE, pytest.ExitCode.INTERRUPTED)
        finally:
            self._handle_with(_ignore)

    def _handle_with(self, handler: Any) -> None:
        if self._usual is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, handler)


def _ignore(*_: object) -> None:
    """Unlike SIG_IGN, this is not inherited by a process that is started meanwhile."""
