"""Starts and ends the measuring side of the engine, for a run or for a command that only judges."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.core.settings import MeasureSettings, cache_dir
from pytest_spokenbench.judges.lookup import open_judges
from pytest_spokenbench.runtime.cache import Cache
from pytest_spokenbench.runtime.measurement_queue import MeasurementQueue
from pytest_spokenbench.runtime.placement import Placement, ThisMachine


@asynccontextmanager
async def open_measuring(
    settings: MeasureSettings, placement: Placement
) -> AsyncIterator[tuple[ScoringContext, MeasurementQueue]]:
    async with AsyncExitStack() as stack:
        measuring = MeasurementQueue(settings, placement, Cache(cache_dir() / "measurements"))
        stack.push_async_callback(measuring.close)
        judges = open_judges(settings, measuring)
        for judge in filter(None, judges):
            stack.push_async_callback(judge.close)
        yield ScoringContext(settings, measuring, *judges), measuring


@asynccontextmanager
async def open_context(settings: MeasureSettings) -> AsyncIterator[ScoringContext]:
    with tempfile.TemporaryDirectory(prefix="spokenbench-") as scratch:
        async with open_measuring(settings, ThisMachine(Path(scratch))) as (context, _):
            yield context
