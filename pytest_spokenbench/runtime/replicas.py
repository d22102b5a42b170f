"""The model's replicas: loading them, sharing them out, and replacing one that crashed or hung."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

import msgspec

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.runtime.placement import NoRoom, Placement, replica_count
from pytest_spokenbench.runtime.priority import Priority, priority
from pytest_spokenbench.runtime.processes import Process, ProcessDied

_CLOSE_TIMEOUT_S = 3
_LOOK_FOR_ROOM_S = 5


class Replica:
    def __init__(self, index: int, settings: ModelSettings, adapter: Adapter, placement: Placement) -> None:
        self._index = index
        self._settings = settings
        self._adapter = adapter
        self._placement = placement
        self._process: Process | None = None
        self._starting = asyncio.Lock()
        self._broken: StopRun | None = None
        self.loading = False
        self.declared = ModelCapabilities()
        self.in_use = 0

    async def running(self) -> Process:
        """Its process, with the model loaded. Raises StopRun when the model cannot load."""
        async with self._starting:
            if self._broken:
                raise self._broken
            if self._process is None or not self._process.alive:
                self.loading = True
                try:
                    return await self._load()
                except StopRun as error:
                    self._broken = None if isinstance(error, NoRoom) else error
                    raise
                finally:
                    self.loading = False
            return self._process

    def last_line(self) -> str:
        return self._process.last_line() if self._process else ""

    async def close(self) -> None:
        if self._process is None:
            return
        if not self.in_use and not self.loading and not self._broken:
            with contextlib.suppress(ProcessDied, TimeoutError):
                await asyncio.wait_for(self._process.call({"op": "close"}), _CLOSE_TIMEOUT_S)
        await self._process.kill()

    async def _load(self, tries: int = 2) -> Process:
        settings = self._settings
        try:
            process = self._process = await self._placement.model_host(settings, self._index)
        except OSError as error:
            raise StopRun(f"The model's process cannot start: {error}. Check --model-python.") from error
        request = {
            "op": "load",
            "adapter": msgspec.to_builtins(self._adapter),
            "checkpoint": settings.checkpoint,
            "options": settings.options,
            "concurrency": settings.concurrency,
            "seed": settings.seed % 2**32,
        }
        try:
            answer = await process.call(request)
        except ProcessDied as death:
            if death.lost or (death.from_outside and tries > 1):
                return await self._load(tries if death.lost else tries - 1)
            answer = {"error": "ProcessDied", "message": f"Its process {death}."}
        printed = process.printed().strip()
        if "error" in answer:
            await process.kill()
            cause = answer.get("traceback") or answer["message"]
            output = f"\nIt printed:\n{printed}" if printed else ""
            raise StopRun(f"The model {settings.spec} cannot be loaded.\n{cause.strip()}{output}")
        self.declared = msgspec.convert(answer["declared"], ModelCapabilities)
        return process


class Replicas:
    def __init__(self, settings: ModelSettings, adapter: Adapter, placement: Placement) -> None:
        self._settings = settings
        self._all = [Replica(index, settings, adapter, placement) for index in range(replica_count(settings))]
        self._queue: list[tuple[Priority, int, asyncio.Future[Replica]]] = []
        self._unplaced: dict[Replica, asyncio.Task[None]] = {}
        """Those that lost their place, each with the task that looks for a new one."""
        self.slots = 1
        """How many samples one replica works on at once."""
        self.capacity = len(self._all)
        """How many samples all of them work on at once."""

    async def load(self) -> ModelCapabilities:
        await asyncio.gather(*(replica.running() for replica in self._all))
        declared, count = self._all[0].declared, len(self._all)
        if declared.batch_size or not self._settings.concurrency:
            self.slots = declared.batch_size or declared.concurrency or 1
            self.capacity = self._settings.concurrency or self.slots * count
        else:
            self.slots, self.capacity = -(-self._settings.concurrency // count), self._settings.concurrency
        self.capacity = min(self.capacity, self.slots * count)
        return declared

    @contextlib.asynccontextmanager
    async def lease(self, *, alone: bool = False) -> AsyncIterator[Replica]:
        """A place on a replica, or `alone` the whole of one, for as long as a dialogue lasts."""
        need = self.slots if alone else 1
        granted: asyncio.Future[Replica] = asyncio.get_running_loop().create_future()
        self._queue.append((Priority(awaited=True) if alone else priority.get(), need, granted))
        self._grant()
        replica = await granted
        try:
            yield replica
        finally:
            replica.in_use -= need
            self._grant()

    def activity(self) -> str:
        loading = next((replica for replica in self._all if replica.loading), None)
        return f"loading {self._settings.spec}  {loading.last_line()}".strip() if loading else ""

    def do_without(self, replica: Replica) -> bool:
        """Leave the work to the others until there is room for this one again. False if there are no others."""
        if replica not in self._unplaced:
            if len(self._unplaced) + 1 == len(self._all):
                if (returning := next((each for each in self._unplaced if each.loading), None)) is None:
                    return False
                del self._unplaced[returning]
            self._unplaced[replica] = asyncio.create_task(self._bring_back(replica))
        return True

    async def close(self) -> None:
        while self._unplaced:
            self._unplaced.popitem()[1].cancel()
        await asyncio.gather(*(replica.close() for replica in self._all))

    async def _bring_back(self, replica: Replica) -> None:
        while self._unplaced.get(replica) is asyncio.current_task():
            await asyncio.sleep(_LOOK_FOR_ROOM_S)
            with contextlib.suppress(StopRun):
                await replica.running()
                self._unplaced.pop(replica, None)
                self._grant()

    def _grant(self) -> None:
        while self._queue:
            first = next((entry for entry in self._queue if entry[0].awaited), self._queue[0])
            _, need, granted = first
            replica = min((each for each in self._all if each not in self._unplaced), key=lambda each: each.in_use)
            if replica.in_use + need > self.slots or sum(each.in_use for each in self._all) >= self.capacity:
                return
            self._queue = [entry for entry in self._queue if entry is not first]
            if not granted.done():
                replica.in_use += need
                granted.set_result(replica)
