"""The two ways in which `evaluate` takes a session to its end. `run` blocks, and any thread may call `interrupt`."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Mapping

import msgspec

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.core.formatting import printable
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.processes.watchdog import Watchdog
from pytest_spokenbench.session.monitor import as_log
from pytest_spokenbench.session.session import Ending, Session

PYTESTS_OWN = {"k": "-k", "m": "-m", "n": "-n", "html": "--html", "junitxml": "--junitxml"}
"""The keywords that only pytest can serve, with their options."""
_USAGE_ERROR = 4


class Directly:
    """Runs the session in this process."""

    def __init__(self, settings: Settings) -> None:
        self._session = Session(settings)
        self._session.monitor.show = as_log(lambda line: print(line, end="", file=sys.stderr, flush=True))

    def run(self) -> Ending:
        with contextlib.closing(self._session):
            self._session.run()
        return self._session.ending

    def interrupt(self) -> None:
        self._session.abort("It was interrupted.")


class InPytest:
    """Runs the session in a pytest process. That has a session of its own, so the caller decides what Ctrl-C does."""

    def __init__(self, settings: Settings, keywords: Mapping[str, object]) -> None:
        self._request = msgspec.json.encode(settings)
        arguments = [word for keyword, value in keywords.items() for word in (PYTESTS_OWN[keyword], str(value))]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "pytest_spokenbench.plugin.from_python", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")},
            start_new_session=True,
        )

    def run(self) -> Ending:
        watchdog = Watchdog(self._process.pid)
        output, errors = (each.decode(errors="replace").strip() for each in self._process.communicate(self._request))
        watchdog.dismiss()
        if (code := self._process.returncode) == _USAGE_ERROR:
            raise InputError(printable(errors.partition("ERROR: ")[2] or errors))
        with contextlib.suppress(msgspec.DecodeError):
            return msgspec.json.decode(output.rpartition("\n")[2], type=Ending)
        raise StopRun(printable(f"pytest exited with {code} before the run was finished.\n{output[-4000:]}\n{errors}"))

    def interrupt(self) -> None:
        self._process.send_signal(signal.SIGINT)
