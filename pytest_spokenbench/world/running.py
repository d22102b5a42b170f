"""Starts a world in a process of its own, runs its tools and reads its state, each within a time limit."""

import asyncio
import os
import sys
import tempfile
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import msgspec

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.responses import ToolCall
from pytest_spokenbench.core.samples import Tool, World
from pytest_spokenbench.processes.child import ChildProcess, ProcessDied

_START_S = 120
"""For importing and making a world, however short the limit on a tool is."""


class RunningWorld:
    """One world. Whatever goes wrong in it is not the model's doing, so each method raises Unscored."""

    def __init__(self, process: ChildProcess, limit_s: float) -> None:
        self._process = process
        self._limit_s = limit_s

    async def run_tool(self, call: ToolCall) -> Any:
        request = {"op": "run", "name": call.name, "arguments": call.arguments}
        return await self.ask(f"the tool {call.name}", request, self._limit_s)

    async def state(self) -> dict[str, Any]:
        return dict(await self.ask("reading the world's state", {"op": "read"}, max(self._limit_s, _START_S)))

    async def ask(self, what: str, request: dict[str, Any], limit_s: float) -> Any:
        try:
            answer = await asyncio.wait_for(self._process.call(request), limit_s)
        except TimeoutError:
            await self._process.kill(hung=True)
            raise Unscored(f"{what} took over {limit_s:g} s (--timeout-per-reply)") from None
        except ProcessDied as death:
            raise Unscored(f"{what} failed: the world's process {death}") from None
        if "error" in answer:
            raise Unscored(f"{what} failed: {answer['error']}")
        return answer["value"]


@asynccontextmanager
async def open_world(world: World, scratch: Path, limit_s: float, log: list[str]) -> AsyncIterator[RunningWorld]:
    """A new world. What it prints goes to `log`."""
    async with _started(scratch, limit_s, log) as running:
        await running.ask("making the world", {"op": "make", "spec": world.spec, "tools": world.tools}, _START_S)
        yield running


def describe(spec: str) -> tuple[tuple[Tool, ...], str]:
    """A world's tools, and the hash of its module. Raises Unscored."""

    async def ask(scratch: Path) -> Any:
        async with _started(scratch, _START_S, []) as running:
            return await running.ask("loading the world", {"op": "describe", "spec": spec}, _START_S)

    # This thread may have an event loop of its own, as in a notebook.
    with tempfile.TemporaryDirectory(prefix="world-") as scratch, ThreadPoolExecutor(1) as thread:
        found = thread.submit(asyncio.run, ask(Path(scratch))).result()
    return msgspec.convert(found["tools"], tuple[Tool, ...]), found["hash"][:16]


@asynccontextmanager
async def _started(scratch: Path, limit_s: float, log: list[str]) -> AsyncIterator[RunningWorld]:
    argv = [sys.executable, "-P", "-m", f"{__package__}.process"]
    process = await ChildProcess.start(argv, os.environ, None, scratch)
    try:
        yield RunningWorld(process, limit_s)
    finally:
        await process.kill()
        log.append(process.take_output())
