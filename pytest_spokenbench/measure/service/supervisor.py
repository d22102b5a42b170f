"""The engine's side of the measuring process."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import NamedTuple, Protocol

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.measure.base import Request
from pytest_spokenbench.measure.service.messages import MeasuringAnswer, MeasuringError, MeasuringOp, MeasuringRequest
from pytest_spokenbench.processes.child import Process, ProcessDied

_LOAD_TRIES = 3
_BATCH_TIMEOUT_S = 3600


class MeasuringModelId(NamedTuple):
    """A measuring model as the user named it, such as ("asr", "openai/whisper-small")."""

    kind: str
    spec: str


class MeasuringProcess(Process, Protocol):
    """A Process that runs the module `process` of this package."""

    async def call(self, request: MeasuringRequest) -> MeasuringAnswer | MeasuringError: ...


class MeasuringSupervisor:
    """Starts the measuring process on first use and after it dies, and loads models into it. One call at a time."""

    def __init__(self, start_process: Callable[[], Awaitable[MeasuringProcess]]) -> None:
        self._start_process = start_process
        self._process: MeasuringProcess | None = None
        self._in_memory: set[MeasuringModelId] = set()
        self._loading = ""
        self.latest: dict[MeasuringModelId, MeasuringAnswer] = {}
        """Each model's last answer, which has its present identity and batch size."""
        self.loaded: list[str] = []
        """The spec of each model, once for each time that it was loaded."""
        self.devices: dict[str, list[str]] = {}
        """By spec, each device that the model has been loaded on."""
        self.stopped: StopRun | None = None
        """Once this is set, every call raises it and no process is started."""

    @property
    def holds_models(self) -> bool:
        return bool(self._in_memory)

    async def describe(self, model: MeasuringModelId, op: MeasuringOp = "describe") -> None:
        """Put the model's name and identity in `latest`. With the `op` "fetch" or "download", get its weights too."""
        await self._describe_or_load(op, model)

    async def unload(self) -> None:
        """Free all the models' memory. Each is loaded again when it is next needed."""
        if self._process:
            await self._process.kill()

    async def load(self, model: MeasuringModelId) -> MeasuringProcess:
        """Return a running process that has the model loaded."""
        process = await self._running()
        if model not in self._in_memory:
            process = await self._describe_or_load("load_weights", model)
            self._in_memory.add(model)
            self.loaded.append(model.spec)
        self.devices[model.spec] = sorted({*self.devices.get(model.spec, ()), self.latest[model]["device"]})
        return process

    async def measure(self, model: MeasuringModelId, batch: list[Request]) -> MeasuringAnswer:
        """Measure a batch. Raises ProcessDied if the process dies or hangs, and StopRun if the model cannot go on."""
        process = await self.load(model)
        try:
            async with asyncio.timeout(_BATCH_TIMEOUT_S):
                answer = await process.call({"op": "measure", "kind": model.kind, "spec": model.spec, "batch": batch})
        except ProcessDied:
            await process.kill()
            raise
        except TimeoutError:
            await process.kill()
            raise ProcessDied("hung", from_outside=False) from None
        process.take_output()
        if "error" in answer:
            raise StopRun(f"The measuring model {model.spec} cannot go on: {answer['error']}")
        self._record(model, answer)
        return answer

    def activity(self) -> str:
        if not self._loading or self._process is None:
            return ""
        return f"loading {self._loading}  {self._process.last_line()}".strip()

    async def close(self) -> None:
        self.stopped = StopRun("the run has ended")
        if self._process:
            await self._process.kill()

    async def _describe_or_load(self, op: MeasuringOp, model: MeasuringModelId) -> MeasuringProcess:
        """Return the process that did it. A failure stops the run, since no other model is ever swapped in."""
        for _ in range(_LOAD_TRIES):
            process = await self._running()
            self._loading = "" if op == "describe" else model.spec
            try:
                answer = await process.call({"op": op, "kind": model.kind, "spec": model.spec, "batch": []})
                break
            except ProcessDied as death:
                answer = MeasuringError(error=f"its process {death}\n{process.take_output()}")
                if not death.from_outside:
                    break
            finally:
                self._loading = ""
        if "error" in answer:
            raise StopRun(f"The measuring model {model.spec} cannot be loaded: {answer['error']}")
        process.take_output()
        self._record(model, answer)
        return process

    def _record(self, model: MeasuringModelId, answer: MeasuringAnswer) -> None:
        """Keep the answer as the latest. The identity may change with the hardware, but other weights stop the run."""
        if (name := self.latest.get(model, answer)["name"]) != answer["name"]:
            raise StopRun(
                f"The run began with {name}, but the measuring process now has {answer['name']}. "
                "Give every machine the same weights, or name a revision with ID@REVISION."
            )
        self.latest[model] = answer

    async def _running(self) -> MeasuringProcess:
        if self.stopped:
            raise self.stopped
        if self._process is None or not self._process.alive:
            self._in_memory.clear()
            self._process = await self._start_process()
        return self._process
