"""How pytest starts the engine process and talks to it. Light enough for every worker."""

import contextlib
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any, TypeVar, overload

import msgspec
from msgspec import Struct

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.formatting import printable
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.engine.rpc.messages import EngineAnswer, EngineRequest
from pytest_spokenbench.providers.secrets import redact

T = TypeVar("T")

_LONGEST_SOCKET_PATH = 100
_SHUTDOWN_S = 10


class EngineAddress(Struct, frozen=True):
    """Where the engine listens, and the key that it wants first."""

    scratch: str
    """A folder that only this user can open, removed when the run ends."""
    socket: str
    key: str


class EngineArguments(Struct, frozen=True):
    """What the engine starts with. It goes through a pipe, since keys belong neither on disk nor in a command line."""

    settings: Settings
    address: EngineAddress
    listener: int


class EngineClient:
    """A connection to the engine. It takes one request at a time, from any thread."""

    def __init__(self, address: EngineAddress) -> None:
        self._address = address
        self._socket: socket.socket | None = None
        self._lock = threading.Lock()

    @overload
    def ask(self, request: EngineRequest) -> None: ...
    @overload
    def ask(self, request: EngineRequest, answer_type: type[T]) -> T: ...
    def ask(self, request: EngineRequest, answer_type: Any = Any) -> Any:
        """The engine's answer. Raises StopRun when the run cannot go on, and ValueError for a refused request."""
        __tracebackhide__ = True
        with self._lock:
            try:
                line = self._exchange(msgspec.json.encode(request) + b"\n")
            except OSError:
                line = b""
            except BaseException:
                # Interrupted, as by a test's time limit: the answer that is still to come is not the next one's.
                self.close()
                raise
            if not line.endswith(b"\n"):
                self.close()
                raise StopRun("The engine process ended unexpectedly. Finished samples are kept.")
        answer = msgspec.json.decode(line, type=EngineAnswer)
        if answer.stop or answer.refused:
            raise StopRun(printable(answer.stop)) if answer.stop else ValueError(printable(answer.refused))
        return msgspec.json.decode(answer.value, type=answer_type)

    def close(self) -> None:
        if self._socket is not None:
            self._answers.close()
            self._socket.close()
            self._socket = None

    def _exchange(self, line: bytes) -> bytes:
        if self._socket is None:
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.settimeout(None)
            self._answers = self._socket.makefile("rb")
            self._socket.connect(self._address.socket)
            line = self._address.key.encode() + b"\n" + line
        self._socket.sendall(line)
        return self._answers.readline()


class EngineProcess:
    """Starts and stops the engine, and owns the run's scratch folder."""

    def __init__(self) -> None:
        scratch = home = tempfile.mkdtemp(prefix="spokenbench-")
        if len(scratch.encode()) > _LONGEST_SOCKET_PATH - len("/engine"):
            home = tempfile.mkdtemp(prefix="spokenbench-", dir="/tmp")
        self.address = EngineAddress(scratch, f"{home}/engine", secrets.token_hex(16))
        self._log = Path(scratch, "engine.log")
        self._process: subprocess.Popen[bytes] | None = None

    def launch(self, settings: Settings) -> None:
        """Starts it and returns at once. The socket is bound here, so clients can connect while it still imports."""
        with socket.socket(socket.AF_UNIX) as listener, self._log.open("wb") as log:
            listener.bind(self.address.socket)
            listener.listen(1024)
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "pytest_spokenbench.engine.rpc.server"],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
            assert self._process.stdin is not None
            self._process.stdin.write(
                msgspec.json.encode(EngineArguments(settings, self.address, listener.fileno())) + b"\n"
            )
            self._process.stdin.flush()

    def log_tail(self) -> str:
        """The end of what the engine printed, if it has died."""
        if self._process is None or not self._log.is_file():
            return ""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(0.2)
            return printable(redact(self._log.read_text(errors="replace"))[-4000:].strip())
        return ""

    def stop(self) -> None:
        if self._process is not None:
            try:
                self._process.communicate(timeout=_SHUTDOWN_S)
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._process.wait()
            self._process = None

    def close(self) -> None:
        self.stop()
        for folder in (self.address.scratch, Path(self.address.socket).parent):
            shutil.rmtree(folder, ignore_errors=True)
