"""Adds to the replica pool and the measuring supervisor what they need to carry on when a node is lost."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.measure.base import Request
from pytest_spokenbench.measure.service.messages import MeasuringAnswer, MeasuringOp
from pytest_spokenbench.measure.service.supervisor import MeasuringModelId, MeasuringProcess, MeasuringSupervisor
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.models.pool.replicas import ModelHost, Replica, ReplicaPool
from pytest_spokenbench.placement.ray.messages import NoRoom, ProcessLost

T = TypeVar("T")

_LOOK_FOR_ROOM_S = 5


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
