"""Has a judge decide meetings, each in both orders. The verdict cache is what lets a stopped arena resume."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from pytest_spokenbench.arena.pairs import Arena, Pair
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.judges import conversation
from pytest_spokenbench.judges.base import Case, Judge
from pytest_spokenbench.stats.ratings import Game

_IN_FLIGHT = 16


@dataclass(frozen=True)
class Battle:
    """A meeting as a judge or a person decided it."""

    pair: Pair
    result: float | None
    """1 if the meeting's first side won, 0 if its second did, 0.5 for a tie, and None with no verdict."""
    leads: tuple[float, ...] = ()
    """For each hearing, the same for whichever side was presented first. Empty where nobody was asked."""
    reasons: tuple[str, ...] = ()
    swapped: bool = False
    """For a vote: whether the meeting's second side was presented first."""

    @property
    def game(self) -> Game:
        assert self.result is not None
        first, second = self.pair.sides
        return Game(first.name, second.name, self.result, first.record.item or first.record.id)


@dataclass(frozen=True)
class BattleJudge:
    judge: Judge
    evidence: str

    @classmethod
    def of(cls, arena: Arena, context: ScoringContext) -> "BattleJudge":
        """Both sides are always presented in the same way."""
        mute = [run.folder for run in arena.runs.values() if not run.manifest.spoken]
        if mute and context.audio_judge:
            raise InputError(f"{mute[0]}: is text-only, so --audio-judge has nothing to hear. Use --judge.")
        for pair in () if context.audio_judge else arena.pairs:
            one, other = (side.signature.get("asr") for side in pair.sides)
            if one and other and one != other:
                raise InputError(
                    f"{pair.first.run.folder} was transcribed by {one}, and {pair.second.run.folder} by {other}, "
                    "which would favour one. Score one again, with --model=replay:RUN and the other's --asr."
                )
        return cls(*conversation.judge_and_evidence(context.judge, context.audio_judge, spoken=not mute))

    async def signature(self) -> dict[str, str]:
        return await self.judge.signature("battle") | {"evidence": self.evidence}

    async def decide_all(self, pairs: Sequence[Pair], advance: Callable[[], None]) -> list[Battle]:
        await self.judge.check()
        waiting, battles = iter(enumerate(pairs)), {}

        async def work() -> None:
            for place, pair in waiting:
                try:
                    battles[place] = await self._decide(pair)
                except Unscored as error:
                    battles[place] = Battle(pair, None, reasons=(str(error),))
                advance()

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(_IN_FLIGHT):
                    group.create_task(work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return [battles[place] for place in range(len(pairs))]

    async def _decide(self, pair: Pair) -> Battle:
        first, second = pair.sides
        if absent := [side.name for side in pair.sides if not side.answered]:
            result = 0.5 + (first.answered - second.answered) / 2
            return Battle(pair, result, reasons=(f"{' and '.join(absent)} failed or said nothing.",))
        rounds = [side.rounds() for side in pair.sides]
        texts = [await conversation.exchanges(each, self.evidence) for each in rounds]
        notes, verdicts = {"instructions": pair.instructions}, []
        for a, b in ((0, 1), (1, 0)):
            heard = await conversation.recording(self.evidence, rounds[a], rounds[b])
            case = Case("battle", texts[a], pair.dataset.language or "en", notes, rival=texts[b], audio=heard)
            verdicts.append(await self.judge.judge(case))
        leads = tuple(verdict.score / 100 for verdict in verdicts)
        share = fmean([leads[0], 1 - leads[1]])
        result = 0.5 if share == 0.5 else float(share > 0.5)
        return Battle(pair, result, leads, tuple(verdict.reason for verdict in verdicts))
