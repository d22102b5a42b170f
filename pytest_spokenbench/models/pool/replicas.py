"""The model's replicas: loading them, sharing them out, and replacing one that crashed or hung."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any, Protocol, TypeVar, overload

import msgspec

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.host import messages
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.processes.child import Priority, Process, ProcessDied, priority
from pytest_spokenbench.providers.secrets import redact_output

T = TypeVar("T")

_CLOSE_TIMEOUT_S = 3


class ModelHost(Process, Protocol):
    """A Process that runs `models.host` around one copy of the model."""

    @overload
    async def call(
        self, request: messages.LoadRequest | messages.EndRequest | messages.CloseRequest
    ) -> dict[str, Any]: ...
    @overload
    async def call(self, request: messages.RespondRequest) -> messages.ReplyFields | messages.HostError: ...


def replica_count(settings: ModelSettings) -> int:
    return settings.replicas or len(settings.devices) or 1


class Replica:
    """One copy of the model. Its host is started on first use, and again after it has died."""

    def __init__(self, settings: ModelSettings, adapter: Adapter, start: Callable[[], Awaitable[ModelHost]]) -> None:
        self._settings = settings
        self._adapter = adapter
        self._start_host = start
        self._host: ModelHost | None = None
        self._starting = asyncio.Lock()
        self._load_error: StopRun | None = None
        self.loading = False
        self.capabilities = ModelCapabilities()
        self.slots_in_use = 0

    async def running(self) -> ModelHost:
        """Return its host, with the model loaded. Raises StopRun if the model cannot load."""
        async with self._starting:
            if self._load_error:
                raise self._load_error
            if self._host is None or not self._host.alive:
                self.loading = True
                try:
                    return await self._load()
                except StopRun as error:
                    self._load_error = error
                    raise
                finally:
                    self.loading = False
            return self._host

    async def check_import(self) -> None:
        """Import the adapter in its own environment, without loading the model. Raises StopRun if that fails."""
        await (await self._load(only_import=True)).kill()

    def activity(self) -> str:
        return f"loading {self._settings.spec}  {self._host.last_line() if self._host else ''}".strip()

    async def close(self) -> None:
        """End its host. A model that is idle gets to run its own `close` first."""
        if self._host is None:
            return
        if not self.slots_in_use and not self.loading and not self._load_error:
            with contextlib.suppress(ProcessDied, TimeoutError):
                await asyncio.wait_for(self._host.call({"op": "close"}), _CLOSE_TIMEOUT_S)
        await self._host.kill()

    async def _load(self, tries: int = 2, *, only_import: bool = False) -> ModelHost:
        settings = self._settings
        try:
            host = self._host = await self._start_host()
        except OSError as error:
            raise StopRun(f"The model's process cannot start: {error}. Check --model-python.") from error
        request = messages.LoadRequest(
            op="load",
            adapter=msgspec.to_builtins(self._adapter),
            checkpoint=settings.checkpoint,
            options=settings.options,
            concurrency=settings.concurrency,
            seed=settings.seed % 2**32,
            only_import=only_import,
        )
        try:
            answer = await host.call(request)
        except ProcessDied as death:
            if death.from_outside and tries > 1:
                return await self._load(tries - 1, only_import=only_import)
            answer = {"error": "ProcessDied", "message": f"Its process {death}.", "traceback": ""}
        printed = redact_output(host.take_output().strip())
        if "error" in answer:
            await host.kill()
            cause = redact_output(answer["traceback"]) or answer["message"]
            output = f"\nIt printed:\n{printed}" if printed else ""
            raise StopRun(f"The model {settings.spec} cannot be loaded.\n{cause.strip()}{output}")
        self.capabilities = msgspec.convert(answer, ModelCapabilities)
        return host


class ReplicaPool:
    """Gives each dialogue a slot on the least busy replica. `start` starts the host of the replica with an index."""

    _replica_class = Replica

    def __init__(self, settings: ModelSettings, adapter: Adapter, start: Callable[[int], Awaitable[ModelHost]]) -> None:
        self._settings = settings
        count = replica_count(settings)
        self._replicas = [self._replica_class(settings, adapter, partial(start, index)) for index in range(count)]
        self._queue: list[tuple[Priority, int, asyncio.Future[Replica]]] = []
        self.slots = 1
        """How many samples one replica works on at once."""
        self.capacity = count
        """How many samples all of them work on at once."""

    async def load(self) -> ModelCapabilities:
        """Load every replica, and work out `slots` and `capacity` from what the model declares."""
        await asyncio.gather(*(replica.running() for replica in self._replicas))
        capabilities, count = self._replicas[0].capabilities, len(self._replicas)
        if capabilities.batch_size or not self._settings.concurrency:
            self.slots = capabilities.batch_size or capabilities.concurrency or 1
            self.capacity = self._settings.concurrency or self.slots * count
        else:
            self.slots, self.capacity = -(-self._settings.concurrency // count), self._settings.concurrency
        self.capacity = min(self.capacity, self.slots * count)
        return capabilities

    async def run(self, dialogue: Callable[[ModelHost], Awaitable[T]], *, alone: bool = False) -> T:
        """Wait for a slot, or with `alone` for a whole replica, and run the dialogue on that replica's host."""
        async with self._lease(alone=alone) as replica:
            return await dialogue(await replica.running())

    def activity(self) -> str:
        return next((replica.activity() for replica in self._replicas if replica.loading), "")

    async def close(self) -> None:
        await asyncio.gather(*(replica.close() for replica in self._replicas))

    @contextlib.asynccontextmanager
    async def _lease(self, *, alone: bool = False) -> AsyncIterator[Replica]:
        slots = self.slots if alone else 1
        granted: asyncio.Future[Replica] = asyncio.get_running_loop().create_future()
        self._queue.append((Priority(awaited=True) if alone else priority.get(), slots, granted))
        self._grant_leases()
        replica = await granted
        try:
            yield replica
        finally:
            replica.slots_in_use -= slots
            self._grant_leases()

    def _grant_leases(self) -> None:
        """Serve the queue in order, awaited samples first, until the next in line does not fit."""
        while self._queue:
            first = next((entry for entry in self._queue if entry[0].awaited), self._queue[0])
            _, slots, granted = first
            replica, in_use = self._next_replica(), sum(each.slots_in_use for each in self._replicas)
            if replica.slots_in_use + slots > self.slots or in_use >= self.capacity:
                return
            self._queue = [entry for entry in self._queue if entry is not first]
            if not granted.done():
                replica.slots_in_use += slots
                granted.set_result(replica)

    def _next_replica(self) -> Replica:
        return min(self._replicas, key=lambda each: each.slots_in_use)
