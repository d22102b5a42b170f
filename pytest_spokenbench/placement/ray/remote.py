"""The engine's side of the processes on nodes: calling them through the driver, and carrying on when one is lost."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.measure.base import Request
from pytest_spokenbench.measure.service.messages import MeasuringAnswer, MeasuringOp
from pytest_spokenbench.measure.service.supervisor import MeasuringModelId, MeasuringProcess, MeasuringSupervisor
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.models.pool.replicas import ModelHost, Replica, ReplicaPool
from pytest_spokenbench.placement.ray import messages
from pytest_spokenbench.placement.ray.messages import NoRoom, ProcessLost
from pytest_spokenbench.processes.child import ChildProcess, ProcessDied

T = TypeVar("T")

_POLL_S = 1
_KILL_TIMEOUT_S = 3
_LOOK_FOR_ROOM_S = 5


async def ask(driver: ChildProcess, request: messages.DriverRequest, output: list[str] | None = None) -> Any:
    """Return the driver's answer, or raise the error that it reports. What a child printed is added to `output`."""
    try:
        report: messages.Report = await driver.call(request)
    except ProcessDied:
        # With the driver, everything is lost.
        raise ProcessLost from None
    if output is not None and report.get("printed"):
        output.append(report["printed"])
    if report.get("lost"):
        raise ProcessLost
    if "died" in report:
        raise ProcessDied(report["died"], from_outside=report["from_outside"])
    if "no_room" in report:
        raise NoRoom(report["no_room"])
    if "stop" in report:
        raise StopRun(report["stop"])
    return report


class RemoteProcess:
    """A model host or measuring process on a node. Paths in its requests are those of the engine's machine.

    Beside ProcessDied, its calls can raise ProcessLost. `on_result` is called when work ends in any other way.
    """

    def __init__(self, driver: ChildProcess, actor: int, on_result: Callable[[], object]) -> None:
        self._driver = driver
        self._actor = actor
        self._on_result = on_result
        self._output: list[str] = []
        self._last_line = ""
        self.death: ProcessDied | ProcessLost | None = None
        self._killing: asyncio.Future[messages.Report] | None = None
        self._polling = asyncio.create_task(self._poll())

    @property
    def alive(self) -> bool:
        return self.death is None

    async def call(self, request: messages.ChildRequest) -> Any:
        if self.death:
            raise self.death
        report = await self._ask({"op": "call", "actor": self._actor, "request": request})
        if request["op"] in ("respond", "measure"):
            self._on_result()
        return report["answer"]

    def take_output(self) -> str:
        output = "".join(self._output)
        self._output.clear()
        return output

    def last_line(self) -> str:
        return self._last_line

    async def kill(self, *, hung: bool = False) -> None:
        """End it. If it only seemed `hung` because its node could not be reached, this raises ProcessLost."""
        if self._killing is None:
            self.death = self.death or ProcessDied("was ended", from_outside=True)
            request = messages.ControlRequest(op="kill_hung" if hung else "kill", actor=self._actor)
            self._killing = asyncio.ensure_future(self._ask(request))
        # A hang has no limit here: either the node confirms it, or Ray gives the node up.
        await asyncio.wait([self._killing], timeout=None if hung else _KILL_TIMEOUT_S)
        if self._killing.done() and not self._killing.cancelled() and (error := self._killing.exception()) and hung:
            raise error

    async def _ask(self, request: messages.ActorRequest) -> messages.Report:
        try:
            report: messages.Report = await ask(self._driver, request, self._output)
        except (ProcessDied, ProcessLost) as death:
            self.death = self.death or death
            if isinstance(death, ProcessDied):
                self._on_result()
            raise
        return report

    async def _poll(self) -> None:
        """Keep the last line fresh for progress bars. This also notices a node that is lost while it has no work."""
        with contextlib.suppress(ProcessDied, ProcessLost, StopRun):
            while self.alive:
                self._last_line = (await self._ask({"op": "last_line", "actor": self._actor}))["last_line"]
                await asyncio.sleep(_POLL_S)


async def _repeat_if_lost(work: Callable[[], Awaitable[T]]) -> T:
    """Repeat work that starts its own process. This ends, as Cluster refuses to start one that keeps being lost."""
    while True:
        with contextlib.suppress(ProcessLost):
            return await work()


class RayMeasuringSupervisor(MeasuringSupervisor):
    """Repeats a request in a new measuring process when the old one is lost."""

    async def measure(self, model: MeasuringModelId, batch: list[Request]) -> MeasuringAnswer:
        return await _repeat_if_lost(partial(super().measure, model, batch))

    async def _describe_or_load(self, op: MeasuringOp, model: MeasuringModelId) -> MeasuringProcess:
        return await _repeat_if_lost(partial(super()._describe_or_load, op, model))


class _RayReplica(Replica):
    """Loads again when its node is lost meanwhile, and may find room later when there is none now."""

    async def running(self) -> ModelHost:
        try:
            return await super().running()
        except NoRoom:
            self._load_error = None
            raise

    async def close(self) -> None:
        with contextlib.suppress(ProcessLost):
            await super().close()

    async def _load(self, tries: int = 2, *, only_import: bool = False) -> ModelHost:
        return await _repeat_if_lost(partial(super()._load, tries, only_import=only_import))


class RayReplicaPool(ReplicaPool):
    """Restarts a dialogue whose node is lost, and sets aside a replica until the cluster has room for it again."""

    _replica_class = _RayReplica

    def __init__(self, settings: ModelSettings, adapter: Adapter, start: Callable[[int], Awaitable[ModelHost]]) -> None:
        super().__init__(settings, adapter, start)
        self._without_room: dict[Replica, asyncio.Task[None]] = {}
        """The replicas that are set aside, each with the task that looks for room for it."""

    async def run(self, dialogue: Callable[[ModelHost], Awaitable[T]], *, alone: bool = False) -> T:
        while True:
            async with self._lease(alone=alone) as replica:
                try:
                    return await dialogue(await replica.running())
                except ProcessLost:
                    continue
                except NoRoom:
                    if not self._set_aside(replica):
                        raise

    async def close(self) -> None:
        while self._without_room:
            self._without_room.popitem()[1].cancel()
        await super().close()

    def _next_replica(self) -> Replica:
        usable = (each for each in self._replicas if each not in self._without_room)
        return min(usable, key=lambda each: each.slots_in_use)

    def _set_aside(self, replica: Replica) -> bool:
        """Leave the work to the other replicas, if need be to one that is still loading. False if there is none."""
        if replica not in self._without_room:
            if len(self._without_room) + 1 == len(self._replicas):
                if (returning := next((each for each in self._without_room if each.loading), None)) is None:
                    return False
                del self._without_room[returning]
            self._without_room[replica] = asyncio.create_task(self._look_for_room(replica))
        return True

    async def _look_for_room(self, replica: Replica) -> None:
        while self._without_room.get(replica) is asyncio.current_task():
            await asyncio.sleep(_LOOK_FOR_ROOM_S)
            with contextlib.suppress(StopRun):
                await replica.running()
                self._without_room.pop(replica, None)
                self._grant_leases()
