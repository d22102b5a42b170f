"""Puts samples to a model through the real host process, without pytest."""

import asyncio

from pytest_spokenbench.core.errors import SpokenbenchError
from pytest_spokenbench.engine.interactions import interaction_of
from pytest_spokenbench.models.lookup import find_adapter
from pytest_spokenbench.models.pool.running_model import RunningModel
from pytest_spokenbench.placement.local import ThisMachine


def responses(folder, settings, samples, log=None):
    """Asks all the samples at once, and gives each one's response or error. `log` gains what the model prints."""
    (scratch := folder / "scratch").mkdir(exist_ok=True)
    log = [] if log is None else log

    async def one(model, index, sample):
        try:
            await model.require_fit(sample)
            return await model.respond(sample, lambda turn: folder / f"reply-{index}-{turn}.wav", log)
        except SpokenbenchError as error:
            return error

    async def main():
        pool = ThisMachine(folder).replica_pool(settings, find_adapter(settings))
        model = RunningModel(settings, pool, scratch, interaction_of)
        try:
            await model.start()
            return await asyncio.gather(*(one(model, *numbered) for numbered in enumerate(samples)))
        finally:
            await model.close()

    return asyncio.run(main())
