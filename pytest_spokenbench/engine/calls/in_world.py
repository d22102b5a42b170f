"""Holds a dialogue in a new world, and notes how the world's state changed."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.responses import Ending, Utterance
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.engine.calls.simulated import SimulatedCall
from pytest_spokenbench.engine.contention import CallContention
from pytest_spokenbench.models.pool.dialogue import Attempt, AudioPath, Conductor, Dialogue
from pytest_spokenbench.models.pool.redacting import state_without_keys
from pytest_spokenbench.world.changes import findings, state_change, why_untestable
from pytest_spokenbench.world.running import RunningWorld


class InWorld:
    """The Conductor of a sample that has a world. `inner` chooses the turns, unless the sample has its own."""

    def __init__(
        self,
        sample: Sample,
        open_world: Callable[[], AbstractAsyncContextManager[RunningWorld]],
        contention: CallContention,
        inner: Conductor | None,
    ) -> None:
        assert sample.world is not None
        self._sample = sample
        self._world = sample.world
        self._open_world = open_world
        self._contention = contention
        self._inner = inner
        self.alone = not sample.world.tools
        """A server's state is shared, so another call's changes would be taken for this one's."""

    async def hold(self, talk: Dialogue, audio_path: AudioPath, as_written: Attempt) -> list[Utterance]:
        async with AsyncExitStack() as stack:
            async with self._contention.our_turn():
                world = await stack.enter_async_context(self._open_world())
                before = await world.state()
            if problem := why_untestable(self._world.state, before):
                raise Unscored(problem)
            talk.functions = dict.fromkeys(self._world.tools, world.run_tool)
            at_doubt = before

            async def note_state() -> None:
                nonlocal at_doubt
                at_doubt = await world.state()

            if isinstance(self._inner, SimulatedCall):
                self._inner.before_doubt = note_state
            if self._inner:
                *earlier, last = await self._inner.hold(talk, audio_path, as_written)
            else:
                *earlier, last = await as_written(talk, audio_path)
            # An agent may save its work only when the call is over.
            await talk.end()
            change = state_change(self._world.state, before, await world.state())
        ending = replace(last.ending or Ending(), state=state_without_keys(change, self._sample))
        if ending.doubt:
            early = state_without_keys(state_change(self._world.state, before, at_doubt), self._sample)
            places = tuple(each.place for each in findings(self._world.state, early) if not each.is_stated)
            ending = replace(ending, changed_before_doubt=places)
        return [*earlier, replace(last, ending=ending)]
