"""Child processes that answer JSON lines and cannot outlive the engine, and the priority of work queued for them."""

import asyncio
import contextlib
import itertools
import json
import os
import re
import signal
import socket
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

from pytest_spokenbench.files.limits import MAX_LOG_BYTES
from pytest_spokenbench.processes.watchdog import Watchdog

OUTLASTS_WORK = "outlasts-work"
"""The name of tasks that must not be cancelled with the run's work, because closing a process needs them."""

LINE_LIMIT = 1 << 27
PLAIN_OUTPUT = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"}


@dataclass(slots=True)
class Priority:
    """Says whether a test is waiting for a sample, whose queued work then goes first. It may change at any time."""

    awaited: bool = False


priority: ContextVar[Priority] = ContextVar("priority", default=Priority())  # noqa: B039
"""The priority of the sample that the current task works on."""
on_notice: ContextVar[Callable[[], None]] = ContextVar("on_notice", default=lambda: None)
"""What to call when a process sends a notice about the current task's request, ahead of its answer."""


class ProcessDied(Exception):
    """A process ended before it answered. The message continues "the process ...", as in "exited with 1"."""

    def __init__(self, how: str, *, from_outside: bool) -> None:
        super().__init__(how)
        self.from_outside = from_outside
        """Whether it was killed, as by the out-of-memory killer, rather than crashing by itself."""


class Process(Protocol):
    """A model host or the measuring process. The protocol of each adds a `call` that is typed with its messages."""

    @property
    def alive(self) -> bool: ...

    def take_output(self) -> str:
        """Return what it has printed since this was last called."""

    def last_line(self) -> str:
        """Return the last line that it printed, such as a download bar."""

    async def kill(self, *, hung: bool = False) -> None:
        """End it and all that it started. One that `hung` first prints the stack of each thread."""


class _Connection:
    """The calls to a process on this machine. `log` is the descriptor of the file that it prints to."""

    def __init__(self, log: int, writer: asyncio.StreamWriter) -> None:
        self._log = log
        self._writer = writer
        self._calls = itertools.count()
        self._waiting: dict[int, asyncio.Future[Any]] = {}
        self._on_notice: dict[int, Callable[[], None]] = {}
        self._death: ProcessDied | None = None

    @property
    def alive(self) -> bool:
        return self._death is None

    async def call(self, request: Mapping[str, object]) -> Any:
        """Send one request and wait for its answer. Several may be in flight. Raises ProcessDied."""
        if self._death:
            raise self._death
        call = next(self._calls)
        self._waiting[call] = asyncio.get_running_loop().create_future()
        self._on_notice[call] = on_notice.get()
        try:
            self._writer.write(json.dumps({"call": call, **request}).encode() + b"\n")
            return await self._waiting[call]
        finally:
            del self._waiting[call], self._on_notice[call]

    def take_output(self) -> str:
        if not (size := os.fstat(self._log).st_size):
            return ""
        if size <= MAX_LOG_BYTES:
            data = os.pread(self._log, size, 0)
        else:
            half = MAX_LOG_BYTES // 2
            gap = f"\n[{size - 2 * half:,} bytes left out]\n".encode()
            data = os.pread(self._log, half, 0) + gap + os.pread(self._log, half, size - half)
        os.ftruncate(self._log, 0)
        return data.decode(errors="replace")

    def last_line(self) -> str:
        tail = os.pread(self._log, 400, max(0, os.fstat(self._log).st_size - 400)).decode(errors="ignore")
        lines = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", tail).strip().splitlines()
        return lines[-1].strip() if lines else ""

    def __del__(self) -> None:
        os.close(self._log)

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with contextlib.suppress(ConnectionError):
            while (line := await reader.readline()).endswith(b"\n"):
                answer = json.loads(line)
                if not (future := self._waiting.get(call := answer.pop("call"))) or future.done():
                    continue
                if "notice" in answer:
                    self._on_notice[call]()
                else:
                    future.set_result(answer)

    def _end(self, death: ProcessDied) -> None:
        """Fail the calls that are waiting, and all later ones."""
        self._writer.close()
        self._death = death
        for future in self._waiting.values():
            if not future.done():
                future.set_exception(death)


class BorrowedProcess(_Connection):
    """A Process that the engine did not start, and reaches through a socket. `kill` only hangs up."""

    @classmethod
    async def connect(cls, address: str, log: str = os.devnull) -> Self:
        reader, writer = await asyncio.open_unix_connection(address, limit=LINE_LIMIT)
        return cls(os.open(log, os.O_RDWR), reader, writer)

    def __init__(self, log: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        super().__init__(log, writer)
        self._listening = asyncio.create_task(self._listen(reader), name=OUTLASTS_WORK)

    async def kill(self, *, hung: bool = False) -> None:
        self._writer.transport.abort()
        await asyncio.shield(self._listening)

    async def _listen(self, reader: asyncio.StreamReader) -> None:
        await self._read(reader)
        self._end(ProcessDied("ended", from_outside=True))


class ChildProcess(_Connection):
    """A Process on this machine. It has a session of its own, so that Ctrl-C reaches only pytest."""

    def __init__(self, process: "asyncio.subprocess.Process", log: int, writer: asyncio.StreamWriter) -> None:
        super().__init__(log, writer)
        self.pid = process.pid
        self._process = process
        self._tasks: list[asyncio.Task[None]] = []
        self._watchdog = Watchdog(process.pid)

    @classmethod
    async def start(cls, argv: Sequence[str], env: Mapping[str, str], cwd: str | None, scratch: Path) -> "ChildProcess":
        """Start a child, which gets the file descriptor of its socket as one more argument."""
        ours, theirs = socket.socketpair()
        name = scratch / f"output-{os.urandom(6).hex()}"
        log = os.open(name, os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_EXCL, 0o600)
        name.unlink()
        with theirs:
            process = await asyncio.create_subprocess_exec(
                *argv,
                str(theirs.fileno()),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env={**env, **PLAIN_OUTPUT},
                cwd=cwd,
                start_new_session=True,
            )
        reader, writer = await asyncio.open_connection(sock=ours, limit=LINE_LIMIT)
        child = cls(process, log, writer)
        child._tasks = [asyncio.create_task(work, name=OUTLASTS_WORK) for work in (child._read(reader), child._reap())]
        return child

    async def kill(self, *, hung: bool = False) -> None:
        if hung and self.alive:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._process.pid, signal.SIGUSR1)
            await asyncio.sleep(0.2)
        if self.alive:
            self._kill_group()
        await asyncio.shield(self._tasks[1])

    async def _reap(self) -> None:
        """Wait for the process to end, clean up after it, and fail the calls that are still waiting."""
        code = await self._process.wait()
        self._kill_group()
        # Answers that it sent before it died still count.
        await asyncio.wait(self._tasks[:1], timeout=1)
        self._watchdog.dismiss()
        how = (
            f"was killed by {signal.strsignal(-code) or -code} (signal {-code})" if code < 0 else f"exited with {code}"
        )
        self._end(ProcessDied(how, from_outside=-code in (signal.SIGKILL, signal.SIGTERM)))

    def _kill_group(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
