"""Child processes that answer JSON lines, and that cannot outlive the engine."""

import asyncio
import contextlib
import itertools
import json
import os
import re
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from pytest_spokenbench.files.limits import MAX_LOG_BYTES

Json = dict[str, Any]

OUTLASTS_WORK = "outlasts-work"
"""The name of tasks that closing a process still needs after the run's work is cancelled."""

LINE_LIMIT = 1 << 27
# Blocks until the engine's end of its stdin closes, however the engine ended, and then kills a process group.
_WATCHDOG = 'read _; kill -s KILL -- "-$0"'


class ProcessDied(Exception):
    """A process ended before it answered."""

    def __init__(self, how: str, *, from_outside: bool, lost: bool = False) -> None:
        super().__init__(how)
        self.lost = lost
        """It is known not to be this request's doing, as when a node is lost. The Placement bounds such retries."""
        self.from_outside = from_outside
        """It was killed, as by the out-of-memory killer or a lost machine, rather than crashing by itself."""


class Process(Protocol):
    """A model host or the measuring process, wherever it runs. Paths in messages are those of the engine's machine."""

    @property
    def alive(self) -> bool: ...

    async def call(self, message: Json) -> Json:
        """Send one request and wait for its answer. Several may be in flight. Raises Died."""

    def printed(self) -> str:
        """What it has printed since the last call of this."""

    def last_line(self) -> str:
        """The last thing it printed, such as a download bar."""

    async def kill(self, *, hung: bool = False) -> None:
        """End it and all that it started. One that `hung` first prints where, or raises Died if it was `lost`."""


class ChildProcess:
    """A Process on this machine. It has a session of its own, so that Ctrl-C reaches only pytest."""

    def __init__(self, process: "asyncio.subprocess.Process", log: int, writer: asyncio.StreamWriter) -> None:
        self.pid = process.pid
        self._process = process
        self._log = log
        self._writer = writer
        self._calls = itertools.count()
        self._waiting: dict[int, asyncio.Future[Json]] = {}
        self._death: ProcessDied | None = None
        self._tasks: list[asyncio.Task[None]] = []
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, str(process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    @classmethod
    async def start(cls, argv: Sequence[str], env: Mapping[str, str], cwd: str | None, scratch: Path) -> "ChildProcess":
        """The child finds its end of the channel as its last argument."""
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
                env={**env, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"},
                cwd=cwd,
                start_new_session=True,
            )
        reader, writer = await asyncio.open_connection(sock=ours, limit=LINE_LIMIT)
        child = cls(process, log, writer)
        child._tasks = [asyncio.create_task(work, name=OUTLASTS_WORK) for work in (child._read(reader), child._reap())]
        return child

    @property
    def alive(self) -> bool:
        return self._death is None

    async def call(self, message: Json) -> Json:
        if self._death:
            raise self._death
        call = next(self._calls)
        self._waiting[call] = asyncio.get_running_loop().create_future()
        try:
            self._writer.write(json.dumps({"call": call, **message}).encode() + b"\n")
            return await self._waiting[call]
        finally:
            del self._waiting[call]

    def printed(self) -> str:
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

    async def kill(self, *, hung: bool = False) -> None:
        if hung and self.alive:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._process.pid, signal.SIGUSR1)
            await asyncio.sleep(0.2)
        if self.alive:
            self._kill_group()
        await asyncio.shield(self._tasks[1])

    def __del__(self) -> None:
        os.close(self._log)

    async def _read(self, reader: asyncio.StreamReader) -> None:
        with contextlib.suppress(ConnectionError):
            while (line := await reader.readline()).endswith(b"\n"):
                answer = json.loads(line)
                if (future := self._waiting.get(answer.pop("call"))) and not future.done():
                    future.set_result(answer)

    async def _reap(self) -> None:
        code = await self._process.wait()
        self._kill_group()
        # Answers that it sent before it died still count.
        await asyncio.wait(self._tasks[:1], timeout=1)
        self._watchdog.kill()
        self._watchdog.communicate()
        self._writer.close()
        how = (
            f"was killed by {signal.strsignal(-code) or -code} (signal {-code})" if code < 0 else f"exited with {code}"
        )
        self._death = ProcessDied(how, from_outside=-code in (signal.SIGKILL, signal.SIGTERM))
        for future in self._waiting.values():
            if not future.done():
                future.set_exception(self._death)

    def _kill_group(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
