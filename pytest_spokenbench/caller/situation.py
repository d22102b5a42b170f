"""Where a call stands: what the agent has just said, and what the caller has said so far."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import TypeGuard

from pytest_spokenbench.caller import patience
from pytest_spokenbench.caller.base import Heard, Line, Move
from pytest_spokenbench.caller.readbacks import compared, with_our_names
from pytest_spokenbench.caller.reading import Acts, Reader
from pytest_spokenbench.caller.values import mentions
from pytest_spokenbench.caller.wishes import Wishes
from pytest_spokenbench.measure.base import MeasurementClient

NOT_SURE = "I'm not sure."
"""Every answer that commits the caller to nothing starts so."""
_REPLIES = {"confirm": "Yes.", "choose": "Yes.", "decline": "No.", "wait": "", "goal": ""}
_DONE, _LIKELY_DONE = 0.8, 0.5


@dataclass(frozen=True)
class Situation:
    reader: Reader
    random: Random
    """It chooses only among ways to say the same thing."""
    wishes: Wishes
    lines: Sequence[Line]
    turns: list[str]
    """Each turn of the agent that had words."""
    readings: list[Acts]

    @classmethod
    async def of(cls, measurements: MeasurementClient, wishes: Wishes, lines: Sequence[Line], seed: int) -> "Situation":
        reader = Reader(measurements, wishes)
        turns = [with_our_names(wishes, each.transcript) for each in lines if _has_words(each)]
        # The earlier turns' readings come from the cache.
        readings = await asyncio.gather(*map(reader.acts, turns))
        return cls(reader, Random(f"{seed} {len(lines)}"), wishes, lines, turns, readings)

    @property
    def is_silent(self) -> bool:
        return not self.lines or not _has_words(self.lines[-1])

    @property
    def was_greeted(self) -> bool:
        return bool(self.lines) and _has_words(self.lines[0])

    @property
    def heard(self) -> list[Heard]:
        """The lines that `turns` come from."""
        return list(filter(_has_words, self.lines))

    @property
    def said(self) -> str:
        """The agent's latest words."""
        return self.turns[-1]

    @property
    def acts(self) -> Acts:
        return self.readings[-1]

    @property
    def written(self) -> str:
        """The agent's own text for its last turn, if it gives one."""
        return self.lines[-1].written if isinstance(self.lines[-1], Heard) else ""

    @property
    def proposal(self) -> str:
        """The latest words, after those before them if these had the values and got only an "Okay"."""
        before = self.turns[-2] if len(self.turns) > 1 and self.last and self.last.kind == "wait" else ""
        return f"{before} {self.said}" if mentions(before) and not mentions(self.said) else self.said

    @property
    def moves(self) -> list[Move]:
        return patience.moves_of(self.lines)

    @property
    def last(self) -> Move | None:
        return self.moves[-1] if self.moves else None

    @property
    def has_said_goal(self) -> bool:
        return any(self.wishes.goal in move.text for move in self.moves)

    @property
    def is_asked_again(self) -> bool:
        """Whether the agent has said the same once more, or has waited in silence for a better answer."""
        return self.is_silent or (len(self.turns) > 1 and patience.are_same(*self.turns[-2:]))

    @property
    def must_commit(self) -> bool:
        """Whether the caller has already put this question off."""
        return self.is_asked_again or (self.last is not None and self.last.text.startswith(NOT_SURE))

    @property
    def reports_done(self) -> bool:
        return not self.is_silent and self.acts.done > _DONE

    @property
    def reports_the_goal_done(self) -> bool:
        """Whether the latest words report something as done, for which less is enough if they have a wanted value."""
        if self.is_silent or self.reports_done:
            return self.reports_done
        return self.acts.done > _LIKELY_DONE and any(each.matches for each in compared(self.wishes, self.said))

    @property
    def has_reported_done(self) -> bool:
        return any(each.done > _DONE for each in self.readings)

    async def unfinished(self) -> float:
        """The chance that the agent has not come to all of the goal. Its questions for facts say nothing about that."""
        exchanges = [
            (with_our_names(self.wishes, heard.transcript), _REPLIES[move.kind])
            for number, (heard, move) in enumerate(pairwise(self.lines))
            if number and _has_words(heard) and isinstance(move, Move)
            if move.kind in _REPLIES and not move.text.startswith(NOT_SURE)
        ]
        return await self.reader.unfinished(exchanges if self.is_silent else [*exchanges, (self.said, "")])


def _has_words(line: Line) -> TypeGuard[Heard]:
    return isinstance(line, Heard) and any(map(str.isalnum, line.transcript))
