"""The engine process. It serves one pytest run on a private socket, and ends when that run closes its stdin."""

import asyncio
import contextlib
import hmac
import os
import shutil
import socket
import sys
import traceback
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

import msgspec

from pytest_spokenbench.core.errors import SpokenbenchError
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.evaluation.client import Boot
from pytest_spokenbench.evaluation.engine import Service
from pytest_spokenbench.evaluation.steps import clean
from pytest_spokenbench.runtime.processes import OUTLASTS_WORK

_LINE_LIMIT = 1 << 24


class _Server:
    def __init__(self, service: Service, key: str) -> None:
        self._service = service
        self._key = key.encode()
        self._started = asyncio.Event()
        self._failure = self._folder = ""

    async def attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(ConnectionError, ValueError):
            if not hmac.compare_digest((await reader.readline()).strip(), self._key):
                return
            while (line := await reader.readline()).endswith(b"\n"):
                writer.write(await self._answer(msgspec.json.decode(line)) + b"\n")

    async def _answer(self, request: dict[str, Any]) -> bytes:
        op = request["op"]
        if op == "status":
            return msgspec.json.encode(self._service.status())
        if op == "costs":
            return msgspec.json.encode(self._service.costs())
        if op == "decline":
            self._failure = request["reason"]
            self._started.set()
        if op == "start":
            await self._start(Path(request["folder"]))
        await self._started.wait()
        if self._service.evaluation is None:
            return msgspec.json.encode({"stop": self._failure})
        if op == "start":
            return b"{}"
        if op == "folder":
            return msgspec.json.encode({"folder": self._folder})
        own = msgspec.convert(request["own"], Sample) if "own" in request else None
        return await self._service.evaluation.ask(op, request["id"], own)

    async def _start(self, folder: Path) -> None:
        self._folder = str(folder)
        try:
            await self._service.start(folder)
        except SpokenbenchError as error:
            self._failure = clean(str(error))
        except OSError as error:
            self._failure = clean(f"{error.filename or folder}: {error.strerror or error}.")
        except Exception:
            self._failure = clean(f"An error in spokenbench itself; please report it:\n{traceback.format_exc()}")
        self._started.set()


async def _serve(boot: Boot) -> None:
    loop = asyncio.get_running_loop()
    parent_gone = asyncio.Event()
    loop.add_reader(sys.stdin.fileno(), parent_gone.set)
    try:
        async with AsyncExitStack() as stack:
            service = Service(boot.settings, Path(boot.address.scratch), stack)
            attend = _Server(service, boot.address.key).attend
            await asyncio.start_unix_server(attend, sock=socket.socket(fileno=boot.listener), limit=_LINE_LIMIT)
            await parent_gone.wait()
            loop.remove_reader(sys.stdin.fileno())
            if service.evaluation:
                service.evaluation.stop("the run has ended")
            # Nothing that is still under way may start a process or write a result while the rest is taken down.
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                if task.get_name() != OUTLASTS_WORK:
                    task.cancel()
    finally:
        for folder in (boot.address.scratch, Path(boot.address.socket).parent):
            shutil.rmtree(folder, ignore_errors=True)
        # Threads that are hashing or decoding have nothing worth waiting for.
        os._exit(0)


if __name__ == "__main__":
    asyncio.run(_serve(msgspec.json.decode(sys.stdin.buffer.readline(), type=Boot)))
