"""Keeps our own scoring out of the model's latency."""

import asyncio
import socket
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from urllib.parse import urlsplit

from pytest_spokenbench.core.gpu import hardware_name
from pytest_spokenbench.core.settings import ModelSettings, Settings
from pytest_spokenbench.measure.service.queue import MeasurementQueue
from pytest_spokenbench.models.lookup import DIALLED, REPLAY, SERVED
from pytest_spokenbench.providers.access import base_url_of


class Contention:
    """Has generation and scoring take turns, if they are to be kept apart."""

    def __init__(self, queue: MeasurementQueue, *, keeps_apart: bool) -> None:
        self.keeps_apart = keeps_apart
        self._queue = queue
        self._inside = 0
        self._replying = True
        """Whose turn it is."""
        self._waiting: Counter[bool] = Counter()
        self._turn_changed = asyncio.Condition()

    @asynccontextmanager
    async def step(self, *, replying: bool) -> AsyncIterator[None]:
        """Surrounds one step. If the two kinds are kept apart, it first waits until none of the other is under way."""
        if self.keeps_apart:
            await self._enter(replying)
        try:
            yield
        finally:
            if self.keeps_apart:
                await self._leave()

    def without_measuring(self) -> AbstractAsyncContextManager[None]:
        """A context in which no measuring model is loaded."""
        return self._queue.unloaded()

    async def _enter(self, replying: bool) -> None:
        """Wait for the turn of this kind of step.

        A step that arrives while the other kind waits goes into the next turn, so that neither kind starves.
        """
        async with self._turn_changed:
            if not self._inside and not self._waiting.total():
                self._replying = replying
            if self._replying != replying or self._waiting[not replying]:
                await self._wait_for_turn(replying)
            self._inside += 1

    async def _wait_for_turn(self, replying: bool) -> None:
        self._waiting[replying] += 1
        try:
            await self._turn_changed.wait()
            await self._turn_changed.wait_for(lambda: self._replying == replying)
        finally:
            self._waiting[replying] -= 1

    async def _leave(self) -> None:
        async with self._turn_changed:
            self._inside -= 1
            if not self._inside:
                self._replying ^= bool(self._waiting[not self._replying])
                self._turn_changed.notify_all()


def shares_hardware(settings: Settings) -> bool:
    """Whether the model may share a processor or a GPU with the measuring models.

    False only where the model is known to run elsewhere than the measuring models: on other GPUs or another host.
    """
    model, device = settings.model, settings.measure.device
    if model.spec.startswith(REPLAY) or _is_elsewhere(model):
        return False
    # A model on a GPU needs the processor too, and measuring on the processor takes every core.
    return not model.devices or device in (None, "cpu") or not {device, "cpu"}.isdisjoint(model.devices)


def hardware_of(settings: Settings) -> str:
    """What the model runs on. Empty on a cluster, where that is not known."""
    if _is_elsewhere(settings.model):
        return "a service"
    return "" if settings.ray else hardware_name() + (", without its GPUs" if "cpu" in settings.model.devices else "")


def _is_elsewhere(model: ModelSettings) -> bool:
    name, colon, target = model.spec.partition(":")
    if name + colon in DIALLED:
        return not _is_this_machine(target)
    provider = SERVED.get(name + colon)
    return provider is not None and not _is_this_machine(base_url_of(provider, model.options.get("base_url")))


def _is_this_machine(url: str | None) -> bool:
    host = urlsplit(url or "").hostname or ""
    return host in ("localhost", "::1", "0.0.0.0", socket.gethostname().lower()) or host.startswith("127.")
