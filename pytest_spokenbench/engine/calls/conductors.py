"""Chooses who conducts each sample's dialogue."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from pathlib import Path

from pytest_spokenbench.core.samples import Dataset, Sample
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.engine.calls.in_world import InWorld
from pytest_spokenbench.engine.calls.simulated import SimulatedCall
from pytest_spokenbench.engine.contention import CallContention
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.models.pool.dialogue import Conductor
from pytest_spokenbench.world.running import open_world


class Conductors:
    """Has what the calls of one run share."""

    def __init__(
        self,
        scorer: Scorer,
        settings: ModelSettings,
        scratch: Path,
        contention: CallContention,
        get_ready: Callable[[Dataset], Awaitable[None]],
    ) -> None:
        """`get_ready` loads what must not be loaded while a line is open."""
        self._get_ready = get_ready
        self.settings = settings
        self.scratch = scratch
        self.contention = contention
        self._scorer = scorer
        self._server = asyncio.Lock()
        self._ready: set[str] = set()

    @asynccontextmanager
    async def of(self, sample: Sample, log: list[str], own: Conductor | None) -> AsyncIterator[Conductor | None]:
        """The conductor of a sample, or None for one that is asked as it is written. `own` is that of a test's call.

        Calls whose world only reads a server are held one at a time, however many replicas there are.
        """
        conductor = own
        if sample.call:
            if sample.dataset.key not in self._ready:
                async with self.contention.our_turn():
                    await self._get_ready(sample.dataset)
                self._ready.add(sample.dataset.key)
            conductor = own or SimulatedCall(sample, self._scorer, self.contention, self.settings.seed, log)
        if sample.world:
            new_world = partial(open_world, sample.world, self.scratch, self.settings.timeout_s, log)
            conductor = InWorld(sample, new_world, self.contention, conductor)
        async with self._server if conductor and conductor.alone else nullcontext():
            yield conductor
