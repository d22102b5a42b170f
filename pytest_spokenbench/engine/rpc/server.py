"""The engine process. It serves one run on a private socket, and ends on SIGTERM."""

import asyncio
import contextlib
import faulthandler
import gc
import hmac
import os
import signal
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
    with (
        contextlib.closing(writer),
        contextlib.suppress(ConnectionError, ValueError),
        contextlib.ExitStack() as connection,
    ):
        if not hmac.compare_digest((await reader.readline()).strip(), key.encode()):
            return
        while (line := await reader.readline()).endswith(b"\n"):
            try:
                value = await engine.handle(decoder.decode(line), connection)
                answer = EngineAnswer(msgspec.Raw(msgspec.json.encode(value)))
            except Refused as error:
                answer = EngineAnswer(refused=safe_text(str(error)))
            except Exception as error:
                answer = EngineAnswer(stop=describe(error))
            writer.write(msgspec.json.encode(answer) + b"\n")


async def _serve(arguments: EngineArguments, listener: socket.socket) -> None:
    keep_model_secrets(arguments.settings.model)
    ended = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, ended.set)
    try:
        async with AsyncExitStack() as stack:
            engine = Engine(arguments.settings, Path(arguments.address.scratch), stack)
            attend = partial(_attend, engine, arguments.address.key)
            await asyncio.start_unix_server(attend, sock=listener, limit=_LINE_LIMIT)
            await ended.wait()
            engine.stop()
            # Nothing that is still under way may start a process or write a result while the rest is taken down.
            for task in asyncio.all_tasks() - {asyncio.current_task()}:
                if task.get_name() != OUTLASTS_WORK:
                    task.cancel()
    finally:
        # Threads that are hashing or decoding have nothing worth waiting for.
        os._exit(0)


if __name__ == "__main__":
    gc.set_threshold(50_000)  # Records live to the end of the run, so scanning them often finds nothing.
    faulthandler.register(signal.SIGUSR1)
    os.set_inheritable(descriptor := int(sys.argv.pop()), False)
    given = msgspec.json.decode(sys.stdin.buffer.read(), type=EngineArguments)
    asyncio.run(_serve(given, socket.socket(fileno=descriptor)))
