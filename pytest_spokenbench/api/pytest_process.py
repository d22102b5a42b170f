"""Runs pytest for `evaluate`, and holds the lifeline that keeps the measuring process between calls."""

import atexit
import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, NamedTuple

import msgspec

from pytest_spokenbench.api.hosting import host
from pytest_spokenbench.files.paths import needs_utf8_mode
from pytest_spokenbench.models.lookup import CALLER_VARIABLE
from pytest_spokenbench.placement.lifeline import MEASURING_SOCKET, MODEL_SOCKET, Lifeline
from pytest_spokenbench.session.python_call import OUTCOME_FILE, Call, Outcome

_PROGRESS = "spokenbench: "
_WIND_DOWN_S = 20
_OUTPUT_TAIL = 4000


class Finished(NamedTuple):
    """How pytest ended."""

    code: int
    outcome: Outcome
    errors: str
    """Its stderr, without the progress lines."""
    output: str
    """The end of its stdout."""


class _Runner:
    """Runs one pytest at a time, since the runs share a measuring process and the global random state."""

    _lifeline: Lifeline | None

    def __init__(self) -> None:
        self._forget()
        os.register_at_fork(after_in_child=self._forget)
        atexit.register(self._free)

    def run(self, call: Call, model: object | None, *, keep_loaded: bool) -> Finished:
        """Hosts `model`, if there is one, until pytest ends."""
        with self._lock:
            if self._lifeline and not self._lifeline.is_intact:
                self._free()
            self._lifeline = self._lifeline or Lifeline()
            try:
                return _run_pytest(call, model, self._lifeline.folder)
            finally:
                if not keep_loaded:
                    self._free()

    def _forget(self) -> None:
        """A forked process has no part in its parent's runs."""
        self._lock = threading.Lock()
        self._lifeline = None

    def _free(self) -> None:
        """Ends the measuring process, and waits until it is gone."""
        if (lifeline := self._lifeline) is None:
            return
        self._lifeline = None
        with socket.socket(socket.AF_UNIX) as probe, contextlib.suppress(OSError):
            probe.settimeout(_WIND_DOWN_S)
            try:
                probe.connect(str(lifeline.folder / MEASURING_SOCKET))
            finally:
                lifeline.cut()
            while probe.recv(1):
                pass


def _run_pytest(call: Call, model: object | None, folder: Path) -> Finished:
    address, outcome = folder / MODEL_SOCKET, folder / OUTCOME_FILE
    address.unlink(missing_ok=True)
    outcome.unlink(missing_ok=True)
    request, errors, ended = msgspec.json.encode(call), list[str](), threading.Event()
    with socket.socket(socket.AF_UNIX) as listener, tempfile.TemporaryFile() as output:
        listener.settimeout(None)
        listener.bind(str(address))
        listener.listen()
        process = _start(folder, output)
        try:
            threading.Thread(target=_follow, args=[process, request, errors, ended, address], daemon=True).start()
            while True:
                with listener.accept()[0] as channel:
                    if ended.is_set():
                        break
                    host(model, channel)
        except BaseException:
            _interrupt(process)
            raise
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_TAIL))
        tail = output.read().decode(errors="replace")
    found = msgspec.msgpack.decode(outcome.read_bytes(), type=Outcome) if outcome.exists() else Outcome()
    return Finished(process.wait(), found, "".join(errors).strip(), tail.strip())


def _start(folder: Path, output: IO[bytes]) -> "subprocess.Popen[bytes]":
    """It has a session of its own, so that it is the caller who decides what Ctrl-C does."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    env |= {CALLER_VARIABLE: str(folder), "PYTHONIOENCODING": "utf-8:backslashreplace"}
    if needs_utf8_mode():
        env["PYTHONUTF8"] = "1"
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "pytest_spokenbench.plugin.from_python"],
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=subprocess.PIPE,
        env=env,
        start_new_session=True,
    )


def _follow(
    process: "subprocess.Popen[bytes]", request: bytes, errors: list[str], ended: threading.Event, address: Path
) -> None:
    """Sends the request, passes on pytest's progress, and wakes the caller's thread when pytest has ended."""
    assert process.stdin is not None
    assert process.stderr is not None
    try:
        with contextlib.suppress(OSError), process.stdin:
            process.stdin.write(request)
        with process.stderr:
            for line in (each.decode(errors="replace") for each in process.stderr):
                if not line.startswith(_PROGRESS):
                    errors.append(line)
                elif sys.stderr is not None:
                    with contextlib.suppress(OSError, ValueError):
                        print(line, end="", file=sys.stderr, flush=True)
        process.wait()
    finally:
        ended.set()
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as bell:
            bell.connect(str(address))


def _interrupt(process: "subprocess.Popen[bytes]") -> None:
    """Lets pytest store what is finished. A second Ctrl-C ends it at once."""
    try:
        process.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_WIND_DOWN_S)
    finally:
        process.kill()
        process.wait()


run_pytest = _Runner().run
