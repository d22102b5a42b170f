"""Queues measurements, answers them from the cache, and sends the rest in batches to the measuring process."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import Any

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.service.cache import Cache
from pytest_spokenbench.measure.service.messages import Measurement, MeasuringAnswer, MeasuringError, MeasuringOp
from pytest_spokenbench.measure.service.supervisor import MeasuringModelId, MeasuringSupervisor
from pytest_spokenbench.processes.child import Priority, ProcessDied, priority

_TRIES = 3
_REPEATS_BEFORE_STOP = 10
"""So many requests in a row with the same unexpected error show that the model is broken, and not the requests."""


@dataclass(slots=True, eq=False)
class _QueuedRequest:
    """A request that the cache could not answer."""

    model: MeasuringModelId
    request: Request
    priority: Priority
    measurement: "asyncio.Future[Measurement]"


class MeasurementQueue:
    """The `MeasurementClient` that judges and score rules use."""

    def __init__(self, supervisor: MeasuringSupervisor, cache: Cache) -> None:
        self._supervisor = supervisor
        self._cache = cache
        self._busy = asyncio.Lock()
        self._describing: dict[MeasuringModelId, asyncio.Future[None]] = {}
        self._queue: list[_QueuedRequest] = []
        self._draining: asyncio.Task[None] | None = None
        self._repeats: dict[MeasuringModelId, tuple[str, int]] = {}
        """Each model's latest unexpected error, and how many requests in a row have met it."""
        self._listed: dict[MeasuringModelId, None] | None = None
        self.optional: dict[MeasuringModelId, str] = {}
        """Each model that the run can do without and has tried to fetch, with the reason if that failed."""

    @property
    def loaded(self) -> list[str]:
        """The spec of each measuring model, once for each time that it was loaded."""
        return self._supervisor.loaded

    @property
    def devices(self) -> dict[str, str]:
        """Where each measuring model that was loaded ran, by spec."""
        return {spec: ", ".join(devices) for spec, devices in self._supervisor.devices.items()}

    @contextmanager
    def listing(self) -> Iterator[dict[MeasuringModelId, None]]:
        """Within it, `model_name` looks nothing up, and only adds the model to the dictionary that this gives."""
        self._listed = {}
        try:
            yield self._listed
        finally:
            self._listed = None

    async def prepare(self, model: MeasuringModelId, op: MeasuringOp) -> MeasuringAnswer:
        """Describe, fetch or load a model ahead of its first use. Raises StopRun if that cannot be done."""
        await self._description(model)
        if op != "describe":
            async with self._busy:
                await (self._supervisor.load(model) if op == "load_weights" else self._supervisor.describe(model, op))
        return self._supervisor.latest[model]

    async def unload(self) -> None:
        """Frees the memory of the measuring models, if any is loaded."""
        if self._supervisor.holds_models:
            async with self.unloaded():
                pass

    @asynccontextmanager
    async def unloaded(self) -> AsyncIterator[None]:
        """Frees the measuring models' memory, and keeps it free for as long as this lasts."""
        async with self._busy:
            await self._supervisor.unload()
            yield

    async def cached(self, key: Any, compute: Callable[[], Awaitable[Result]]) -> Result:
        return await self._cache.get(key, compute)

    async def model_name(self, kind: str, spec: str) -> str:
        if self._listed is not None:
            self._listed[MeasuringModelId(kind, spec)] = None
            return spec
        return (await self._description(MeasuringModelId(kind, spec)))["name"]

    async def why_unavailable(self, kind: str, spec: str) -> str:
        if (model := MeasuringModelId(kind, spec)) not in self.optional:
            try:
                await self.prepare(model, "fetch")
                self.optional[model] = ""
            except StopRun as error:
                self.optional[model] = str(error).removeprefix(f"The measuring model {spec} cannot be loaded: ")
        return self.optional[model]

    async def measure(self, kind: str, spec: str, request: Request) -> Result:
        """Look the request up under the model's present identity, and otherwise have it measured.

        A new result is stored under the identity that made it, which differs if the hardware has changed meanwhile.
        """
        model = MeasuringModelId(kind, spec)
        identity = (await self._description(model))["identity"]
        try:
            content = {**request, "audio": file_hash(request["audio"])} if "audio" in request else request
        except OSError as error:
            raise Unscored(f"{request['audio']}: cannot be read ({error.strerror})") from error

        async def compute() -> tuple[Any, Result]:
            measurement = await self._enqueue(model, request)
            return [kind, measurement["identity"], content], measurement["result"]

        return await self._cache.get_or_add([kind, identity, content], compute)

    def activity(self) -> str:
        """A progress line about the model that is being loaded, if there is one."""
        return self._supervisor.activity()

    async def close(self) -> None:
        if self._draining:
            self._draining.cancel()
        await self._supervisor.close()

    async def _description(self, model: MeasuringModelId) -> MeasuringAnswer:
        async def describe() -> None:
            async with self._busy:
                await self._supervisor.describe(model)

        if model not in self._describing:
            self._describing[model] = asyncio.ensure_future(describe())
        await asyncio.shield(self._describing[model])
        return self._supervisor.latest[model]

    def _enqueue(self, model: MeasuringModelId, request: Request) -> "asyncio.Future[Measurement]":
        queued = _QueuedRequest(model, request, priority.get(), asyncio.get_running_loop().create_future())
        self._queue.append(queued)
        if not self._draining or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return queued.measurement

    async def _drain(self) -> None:
        """Measure until the queue is empty. Requests that arrive during one batch form the next, so none waits idly."""
        while self._queue:
            model = next((each for each in self._queue if each.priority.awaited), self._queue[0]).model
            batch: list[_QueuedRequest] = []
            try:
                async with self._busy:
                    await self._supervisor.load(model)
                    batch = self._take_batch(model)
                    await self._measure_batch(batch)
            except Exception as error:
                stop = error if isinstance(error, StopRun) else StopRun(f"Measuring failed: {error}")
                for each in [*batch, *self._queue]:
                    if not each.measurement.done():
                        each.measurement.set_exception(stop)
                self._supervisor.stopped, self._queue = stop, []

    def _take_batch(self, model: MeasuringModelId) -> list[_QueuedRequest]:
        waiting = sorted((each for each in self._queue if each.model == model), key=lambda e: not e.priority.awaited)
        batch = waiting[: self._supervisor.latest[model]["batch_size"]]
        self._queue = [each for each in self._queue if each not in batch]
        return batch

    async def _measure_batch(self, batch: list[_QueuedRequest], tries: int = _TRIES) -> None:
        """Settle every request in the batch. If the process dies, each is tried alone to find the one that kills it."""
        model = batch[0].model
        try:
            outcomes = (await self._supervisor.measure(model, [each.request for each in batch]))["outcomes"]
        except ProcessDied as death:
            if tries > 1:
                for each in batch:
                    await self._measure_batch([each], tries - 1)
                return
            outcomes = [MeasuringError(error=f"its process {death}", unexpected=True) for _ in batch]
        for each, outcome in zip(batch, outcomes, strict=True):
            if each.measurement.done():
                continue
            if "error" in outcome:
                if outcome.get("unexpected"):
                    self._count_repeat(model, outcome["error"])
                reason = f"the measuring model {model.spec} gave up: {outcome['error']}"
                each.measurement.set_exception(Unscored(reason))
            else:
                self._repeats.pop(model, None)
                each.measurement.set_result(outcome)

    def _count_repeat(self, model: MeasuringModelId, error: str) -> None:
        """Raises StopRun once the error has come too often in a row. Sizes and addresses in it may differ."""
        kind = re.sub(r"\w*\d\w*", "", error)
        last, count = self._repeats.get(model, ("", 0))
        self._repeats[model] = kind, (count := count + 1 if kind == last else 1)
        if count >= _REPEATS_BEFORE_STOP:
            raise StopRun(f"The measuring model {model.spec} gave up on {count} replies in a row: {error}")
