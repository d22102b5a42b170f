"""Keeps our own work out of the model's latency."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from functools import partial
from urllib.parse import urlsplit

from pytest_spokenbench.core.gpu import hardware_name
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.core.settings import ModelSettings, Settings
from pytest_spokenbench.measure.service.queue import MeasurementQueue
from pytest_spokenbench.models.lookup import DIALLED, REPLAY, SERVED
from pytest_spokenbench.providers.access import base_url_of


class Alternation:
    """Lets work of two kinds take turns. Any amount of one kind may be under way at once.

    Work that arrives while the other kind waits goes into the next turn, so that neither kind starves.
    """

    def __init__(self) -> None:
        self._kind = True
        """Whose turn it is."""
        self._inside: set[asyncio.Future[None]] = set()
        self._waiting: dict[asyncio.Future[None], bool] = {}

    @asynccontextmanager
    async def turn(self, kind: bool) -> AsyncIterator[Callable[[], None]]:
        """Waits until none of the other kind is under way. It gives a function that ends the turn early."""
        admitted = asyncio.get_running_loop().create_future()
        self._waiting[admitted] = kind
        try:
            self._admit()
            await admitted
            yield partial(self._leave, admitted)
        finally:
            self._leave(admitted)

    def _leave(self, admitted: "asyncio.Future[None]") -> None:
        self._inside.discard(admitted)
        self._waiting.pop(admitted, None)
        self._admit()

    def _admit(self) -> None:
        if not self._inside:
            self._kind = next(iter(self._waiting.values()), self._kind)
        elif any(kind != self._kind for kind in self._waiting.values()):
            return
        for admitted in [each for each, kind in self._waiting.items() if kind == self._kind]:
            del self._waiting[admitted]
            self._inside.add(admitted)
            if not admitted.cancelled():
                admitted.set_result(None)


class Contention:
    """Has generation and scoring take turns, if they are to be kept apart."""

    def __init__(self, queue: MeasurementQueue, *, keeps_apart: bool) -> None:
        self.keeps_apart = keeps_apart
        self._queue = queue
        self._turns = Alternation()

    def step(self, *, replying: bool) -> AbstractAsyncContextManager[object]:
        """Surrounds one step. If the two kinds are kept apart, it first waits until none of the other is under way."""
        return self._turns.turn(replying) if self.keeps_apart else nullcontext()

    def without_measuring(self) -> AbstractAsyncContextManager[None]:
        """A context in which no measuring model is loaded."""
        return self._queue.unloaded()


class CallContention:
    """Keeps our own work within a call, such as hearing and speaking, out of the model's latency in another.

    `open_lines` says that the model holds its calls in real time. They then go on while we work, and we keep still
    only from when a caller begins to speak until the answer has begun.
    """

    def __init__(self, *, keeps_apart: bool, open_lines: bool) -> None:
        self._keeps_apart = keeps_apart
        self._open_lines = open_lines and keeps_apart
        self._turns, self._samples = Alternation(), Alternation()

    def our_turn(self) -> AbstractAsyncContextManager[object]:
        """A context for our own work. It must not be entered twice over."""
        return self._turns.turn(False) if self._keeps_apart else nullcontext()

    def models_turn(self) -> AbstractAsyncContextManager[Callable[[], None]]:
        """A context for one request to the model. It gives a function that lets our work go on before the answer."""
        return self._turns.turn(True) if self._keeps_apart else nullcontext(lambda: None)

    def staging(self) -> AbstractAsyncContextManager[object]:
        """A context for speaking or degrading a sample's audio. A model that takes batches must not wait for that."""
        return self.our_turn() if self._open_lines else nullcontext()

    def holding(self, sample: Sample) -> AbstractAsyncContextManager[object]:
        """A context for a whole sample. A live conversation is timed throughout, so no other line may wait for it."""
        return self._samples.turn(sample.script is None) if self._open_lines else nullcontext()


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
