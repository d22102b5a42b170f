"""Starts and ends the measuring side of the engine, for a run or for a command that only judges."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from pytest_spokenbench.benchmarks import benchmarks
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.core.settings import MeasureSettings, cache_dir
from pytest_spokenbench.judges.lookup import Judges
from pytest_spokenbench.measure.service.cache import Cache
from pytest_spokenbench.measure.service.queue import MeasurementQueue
from pytest_spokenbench.placement.local import Placement, ThisMachine


@asynccontextmanager
async def open_measuring(
    settings: MeasureSettings, placement: Placement
) -> AsyncIterator[tuple[ScoringContext, MeasurementQueue]]:
    """The judges and measuring models, and the queue in front of the latter. Nothing is loaded until it is used."""
    async with AsyncExitStack() as stack:
        queue = MeasurementQueue(placement.measuring_supervisor(settings), Cache(cache_dir() / "measurements"))
        stack.push_async_callback(queue.close)
        judges = Judges(settings, queue, (rubric for each in benchmarks().values() for rubric in each.rubrics))
        stack.push_async_callback(judges.close)
        context = ScoringContext(settings, queue, judges)
        stack.push_async_callback(context.close)
        yield context, queue


@asynccontextmanager
async def open_context(settings: MeasureSettings) -> AsyncIterator[ScoringContext]:
    """The judges and measuring models on this machine, outside a run."""
    with tempfile.TemporaryDirectory(prefix="spokenbench-") as scratch:
        async with open_measuring(settings, ThisMachine(Path(scratch))) as (context, _):
            yield context
