"""Chooses who conducts each sample's dialogue."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from pathlib import Path

from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.engine.calls.in_world import InWorld
from pytest_spokenbench.engine.calls.line import OurTurn
from pytest_spokenbench.engine.calls.simulated import SimulatedCall
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.models.pool.dialogue import Conductor
from pytest_spokenbench.world.running import open_world


class Conductors:
    """Has what the calls of one run share."""

    def __init__(self, scorer: Scorer, settings: ModelSettings, scratch: Path, our_turn: OurTurn) -> None:
        self.settings = settings
        self.scratch = scratch
        self.our_turn = our_turn
        self._scorer = scorer
        self._server = asyncio.Lock()

    @asynccontextmanager
    async def of(self, sample: Sample, log: list[str]) -> AsyncIterator[Conductor | None]:
        """The conductor of a sample in the data, or None for one that is asked as it is written.

        Calls whose world only reads a server are held one at a time, however many replicas there are.
        """
        conductor: Conductor | None = None
        if sample.call:
            conductor = SimulatedCall(sample, self._scorer, self.our_turn, self.settings.seed, log)
        if sample.world:
            new_world = partial(open_world, sample.world, self.scratch, self.settings.timeout_s, log)
            conductor = InWorld(sample, new_world, conductor)
        async with self._server if conductor and conductor.alone else nullcontext():
            yield conductor
