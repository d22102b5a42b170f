"""The engine process. It serves one pytest run on a private socket, and ends when that run closes its stdin."""

import asyncio
import contextlib
import gc
import hmac
import os
import shutil
import socket
import sys
from contextlib import AsyncExitStack
from functools import partial
from pathlib import Path

import msgspec

from pytest_spokenbench.engine.engine import Engine
from pytest_spokenbench.engine.manifest import Refused
from pytest_spokenbench.engine.redaction import describe, safe_text
from pytest_spokenbench.engine.rpc.client import EngineArguments
from pytest_spokenbench.engine.rpc.messages import EngineAnswer, EngineRequest
from pytest_spokenbench.processes.child import OUTLASTS_WORK
from pytest_spokenbench.providers.masking import keep_model_secrets

_LINE_LIMIT = 1 << 24


async def _attend(engine: Engine, key: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    """Answers one client's requests, in order."""
    decoder = msgspec.json.Decoder(EngineRequest)
    with contextlib.closing(writer), contextlib.suppress(ConnectionError, ValueError):
        if not hmac.compare_digest((await reader.readline()).strip(), key.encode()):
            return
        while (line := await reader.readline()).endswith(b"\n"):
            try:
                answer = EngineAnswer(msgspec.Raw(msgspec.json.encode(await engine.handle(decoder.decode(line)))))
            except Refused as error:
                answer = EngineAnswer(refused=safe_text(str(error)))
            except Exception as error:
                answer = EngineAnswer(stop=describe(error))
            writer.write(msgspec.json.encode(answer) + b"\n")


async def _serve(arguments: EngineArguments) -> None:
    keep_model_secrets(arguments.settings.model)
    loop = asyncio.get_running_loop()
    parent_gone = asyncio.Event()
    loop.add_reader(sys.stdin.fileno(), parent_gone.set)
    try:
        async with AsyncExitStack() as stack:
            engine = Engine(arguments.settings, Path(arguments.address.scratch), stack)
            attend = partial(_attend, engine, arguments.address.key)
            await asyncio.start_unix_server(attend, sock=socket.socket(fileno=arguments.listener), limit=_LINE_LIMIT)
            await parent_gone.wait()
            loop.remove_reader(sys.stdin.fileno())
            engine.stop()
            # Nothing that is still under way may start a process or write a result while the rest is taken down.
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                if task.get_name() != OUTLASTS_WORK:
                    task.cancel()
    finally:
        for folder in (arguments.address.scratch, Path(arguments.address.socket).parent):
            shutil.rmtree(folder, ignore_errors=True)
        # Threads that are hashing or decoding have nothing worth waiting for.
        os._exit(0)


if __name__ == "__main__":
    gc.set_threshold(50_000)  # Records live to the end of the run, so scanning them often finds nothing.
    asyncio.run(_serve(msgspec.json.decode(sys.stdin.buffer.readline(), type=EngineArguments)))
