"""Queues measurements, answers them from the cache, and sends the rest in batches to the measuring process."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.runtime.cache import Cache
from pytest_spokenbench.runtime.placement import Placement
from pytest_spokenbench.runtime.priority import Priority, priority
from pytest_spokenbench.runtime.processes import Json, Process, ProcessDied

_Named = tuple[str, str]
"""An instrument's kind and spec."""

_TRIES = 3
_BATCH_TIMEOUT_S = 3600


class _Moved(Exception):
    """The measuring process is now on other hardware, so a request's cache key no longer describes it."""


@dataclass(slots=True, eq=False)
class _Waiting:
    instrument: _Named
    identity: Json
    request: Request
    priority: Priority
    result: "asyncio.Future[Result]"


class MeasurementQueue:
    """The `MeasurementClient` that judges and the kit use."""

    def __init__(self, settings: MeasureSettings, placement: Placement, cache: Cache) -> None:
        self._settings = settings
        self._placement = placement
        self._cache = cache
        self._process: Process | None = None
        self._busy = asyncio.Lock()
        self._described: dict[_Named, asyncio.Future[Json]] = {}
        self._batch_sizes: dict[_Named, int] = {}
        """Of the instruments that the present process has loaded."""
        self._loading = ""
        self._queue: list[_Waiting] = []
        self._pump: asyncio.Task[None] | None = None
        self._broken: StopRun | None = None
        self.loaded: list[str] = []
        """The name of each measuring model, once for each time that it was loaded."""

    async def cached(self, key: Any, compute: Callable[[], Awaitable[Result]]) -> Result:
        return await self._cache.get(key, compute)

    async def model_name(self, kind: str, spec: str) -> str:
        return str((await self._describe((kind, spec)))["name"])

    async def measure(self, kind: str, spec: str, request: Request) -> Result:
        identity = (await self._describe((kind, spec)))["identity"]
        try:
            content = {**request, "audio": file_hash(request["audio"])} if "audio" in request else request
        except OSError as error:
            raise Unscored(f"{request['audio']}: cannot be read ({error.strerror})") from error
        try:
            key = [kind, identity, content]
            return await self._cache.get(key, lambda: self._enqueue((kind, spec), identity, request))
        except _Moved:
            return await self.measure(kind, spec, request)

    def activity(self) -> str:
        if not self._loading or self._process is None:
            return ""
        return f"loading {self._loading}  {self._process.last_line()}".strip()

    async def close(self) -> None:
        self._broken = StopRun("the run has ended")
        if self._pump:
            self._pump.cancel()
        if self._process:
            await self._process.kill()

    async def _describe(self, instrument: _Named) -> Json:
        async def ask() -> Json:
            async with self._busy:
                return await self._prepare("describe", instrument)

        if instrument not in self._described:
            self._described[instrument] = asyncio.ensure_future(ask())
        described = self._described[instrument]
        return described.result() if described.done() else await asyncio.shield(described)

    def _enqueue(self, instrument: _Named, identity: Json, request: Request) -> "asyncio.Future[Result]":
        waiting = _Waiting(instrument, identity, request, priority.get(), asyncio.get_running_loop().create_future())
        self._queue.append(waiting)
        if self._pump is None or self._pump.done():
            self._pump = asyncio.create_task(self._drain())
        return waiting.result

    async def _drain(self) -> None:
        """Batches form by themselves: whatever arrives while one is measured is in the next."""
        while self._queue:
            instrument = next((each for each in self._queue if each.priority.awaited), self._queue[0]).instrument
            batch: list[_Waiting] = []
            try:
                async with self._busy:
                    size = await self._load(instrument)
                    alike = [each for each in self._queue if each.instrument == instrument]
                    batch = sorted(alike, key=lambda each: not each.priority.awaited)[:size]
                    self._queue = [each for each in self._queue if each not in batch]
                    await self._run(batch)
            except Exception as error:
                self._broken = error if isinstance(error, StopRun) else StopRun(f"Measuring failed: {error}")
                for each in [*batch, *self._queue]:
                    if not each.result.done():
                        each.result.set_exception(self._broken)
                self._queue = []

    async def _run(self, batch: list[_Waiting], tries: int = _TRIES) -> None:
        kind, spec = instrument = batch[0].instrument
        await self._load(instrument)
        process, identity = self._process, self._described[instrument].result()["identity"]
        assert process is not None
        for each in batch:
            if each.identity != identity and not each.result.done():
                each.result.set_exception(_Moved())
        if not (batch := [each for each in batch if not each.result.done()]):
            return
        message = {"op": "measure", "kind": kind, "spec": spec, "requests": [each.request for each in batch]}
        try:
            answer = await asyncio.wait_for(process.call(message), _BATCH_TIMEOUT_S)
            process.printed()
            if "error" in answer:
                raise StopRun(f"The measuring model {spec} cannot go on: {answer['error']}")
        except (ProcessDied, TimeoutError) as error:
            await process.kill()
            if isinstance(error, ProcessDied) and error.lost:
                await self._run(batch, tries)
                return
            if tries > 1:
                for each in batch:
                    await self._run([each], tries - 1)
                return
            answer = {"error": f"its process {error or 'hung'}"}
        for each, outcome in zip(batch, answer.get("results") or [answer] * len(batch), strict=True):
            if each.result.done():
                continue
            if "error" in outcome:
                each.result.set_exception(Unscored(f"the measuring model {spec} gave up: {outcome['error']}"))
            else:
                each.result.set_result(outcome["result"])

    async def _load(self, instrument: _Named) -> int:
        await self._running()
        if instrument not in self._batch_sizes:
            self._loading = instrument[1]
            try:
                loaded = await self._prepare("load", instrument)
            finally:
                self._loading = ""
            described = self._described[instrument].result()
            if loaded["name"] != described["name"]:
                raise StopRun(
                    f"The run began with {described['name']}, but the measuring process now has {loaded['name']}. "
                    "Give every machine the same weights, or name a revision with ID@REVISION."
                )
            described["identity"] = loaded["identity"]
            self._batch_sizes[instrument] = loaded["batch_size"]
            self.loaded.append(instrument[1])
        return self._batch_sizes[instrument]

    async def _prepare(self, op: str, instrument: _Named) -> Json:
        """Describe or load an instrument. No other is ever swapped in, so failing at this stops the run."""
        kind, spec = instrument
        for _ in range(_TRIES):
            process = await self._running()
            try:
                answer = await process.call({"op": op, "kind": kind, "spec": spec})
                break
            except ProcessDied as death:
                if death.lost:
                    return await self._prepare(op, instrument)
                answer = {"error": f"its process {death}\n{process.printed()}"}
                if not death.from_outside:
                    break
        if "error" in answer:
            raise StopRun(f"The measuring model {spec} cannot be loaded: {answer['error']}")
        process.printed()
        return answer

    async def _running(self) -> Process:
        if self._broken:
            raise self._broken
        if self._process is None or not self._process.alive:
            self._batch_sizes.clear()
            self._process = await self._placement.measurer(self._settings)
        return self._process
