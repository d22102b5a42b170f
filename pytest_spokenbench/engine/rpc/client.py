"""Starts the engine process, and talks to it. Light enough for every worker."""

import secrets
import shutil
import signal
import socket
import tempfile
import threading
from typing import Any, TypeVar, overload

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.formatting import printable
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.engine.rpc.messages import (
    EngineAnswer,
    EngineRequest,
    FinishCall,
    RecordRequest,
    RecordUpdate,
    Respond,
)
from pytest_spokenbench.processes.socket_server import SocketServer, socket_folder
from pytest_spokenbench.providers.secrets import redact

T = TypeVar("T")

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


class EngineClient:
    """A connection to the engine. It takes one request at a time, from any thread."""

    def __init__(self, address: EngineAddress, timeout_s: float | None = None) -> None:
        """`timeout_s` bounds the wait for each answer."""
        self._address = address
        self._timeout_s = timeout_s
        self._socket: socket.socket | None = None
        self._lock = threading.Lock()
        self._ahead: dict[str, RecordUpdate] = {}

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
            except TimeoutError:
                self.close()
                raise StopRun(f"The engine process gave no answer in {self._timeout_s:g} s.") from None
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

    def update(self, request: RecordRequest | FinishCall) -> RecordUpdate:
        """The record after this request. One that the engine has sent ahead needs no exchange."""
        __tracebackhide__ = True
        if isinstance(request, Respond) and request.attempt == 1 and request.record.id in self._ahead:
            return self._ahead.pop(request.record.id)
        update = self.ask(request, RecordUpdate)
        if update.ahead:
            self._ahead = {each.record.id: each for each in update.ahead}
        return replace(update, ahead=())

    def close(self) -> None:
        if self._socket is not None:
            self._answers.close()
            self._socket.close()
            self._socket = None

    def _exchange(self, line: bytes) -> bytes:
        if self._socket is None:
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.settimeout(self._timeout_s)
            self._answers = self._socket.makefile("rb")
            self._socket.connect(self._address.socket)
            line = self._address.key.encode() + b"\n" + line
        self._socket.sendall(line)
        return self._answers.readline()


class EngineProcess:
    """Starts and stops the engine, and owns the run's scratch folder."""

    def __init__(self) -> None:
        self._folders = tempfile.mkdtemp(prefix="spokenbench-"), socket_folder()
        self.address = EngineAddress(self._folders[0], f"{self._folders[1]}/engine", secrets.token_hex(16))
        self._server: SocketServer | None = None
        self._was_stopped = False

    def launch(self, settings: Settings) -> None:
        """Starts it, and returns at once."""
        request = msgspec.json.encode(EngineArguments(settings, self.address))
        self._server = SocketServer(f"{__package__}.server", self.address.socket, *self._folders, request=request)

    def log_tail(self) -> str:
        """The end of what the engine printed, if it has died."""
        return self._log() if self._server and not self._was_stopped and self._server.has_ended(0.2) else ""

    def stacks(self) -> str:
        """Where each of the engine's threads is."""
        if self._server:
            self._server.send_signal(signal.SIGUSR1)
            self._server.has_ended(0.5)
        return self._log()

    def stop(self) -> None:
        self._was_stopped = True
        if self._server:
            self._server.stop(_SHUTDOWN_S)

    def close(self) -> None:
        self.stop()
        for folder in self._folders:
            shutil.rmtree(folder, ignore_errors=True)

    def _log(self) -> str:
        if not (self._server and self._server.log.is_file()):
            return ""
        return printable(redact(self._server.log.read_text(errors="replace"))[-4000:].strip())
