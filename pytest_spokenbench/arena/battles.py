"""Has a judge decide pairs, each in both orders. The verdict cache is what lets a stopped arena resume."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import asdict

from pytest_spokenbench.arena.pairs import Arena, Pair
from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.core.errors import InputError, Skipped, Unscored
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.signatures import NONE
from pytest_spokenbench.judges import conversation
from pytest_spokenbench.judges.base import Case
from pytest_spokenbench.judges.lookup import Judges
from pytest_spokenbench.judges.rubrics import BATTLE
from pytest_spokenbench.stats.ratings import Game

_IN_FLIGHT = 16


@dataclass(frozen=True)
class Battle:
    """A pair as a judge or a person decided it."""

    pair: Pair
    result: float | None
    """1 if the pair's first side won, 0 if its second did, 0.5 for a tie, and None with no verdict."""
    leads: tuple[float, ...] = ()
    """The result in each order of presentation, for the side that came first. Empty if nobody was asked."""
    reasons: tuple[str, ...] = ()
    swapped: bool = False
    """For a vote: whether the pair's second side was presented first."""

    @property
    def game(self) -> Game:
        assert self.result is not None
        first, second = self.pair.sides
        return Game(first.name, second.name, self.result, first.record.item or first.record.id)


class Judged(NamedTuple):
    """A judge's battles, with its signature and what it cost. The default stands for no judge."""

    battles: Sequence[Battle] = ()
    signature: dict[str, str] = {}  # noqa: RUF012
    usage: dict[str, int] = {}  # noqa: RUF012


def within_reach(arena: Arena, judges: Judges) -> Arena:
    """The arena without the datasets that are about sound, if the judge is told nothing of how a reply sounded."""
    if judges.audio or judges.text.name != "local":
        return arena
    kept = [pair for pair in arena.pairs if not benchmark(pair.dataset.benchmark).asks_about_sound(pair.dataset)]
    why = "about sound, which the local judge cannot hear. Pass --audio-judge=SPEC."
    if not kept:
        raise InputError(f"Every sample that these runs share is {why}")
    if left_out := len(arena.pairs) - len(kept):
        return Arena(arena.runs, kept, [f"Left out: {counted(left_out, 'battle')} {why}", *arena.notes])
    return arena


async def judge_pairs(arena: Arena, pairs: Sequence[Pair], judges: Judges, advance: Callable[[], None]) -> Judged:
    """Has the audio judge, or else the text judge, decide these pairs. `advance` is called as each is decided."""
    judge, evidence = judges.audio or judges.text, _evidence(arena, judges)
    await judge.check()
    waiting, battles = iter(pairs), {}

    async def work() -> None:
        for pair in waiting:
            try:
                battles[pair.key] = await _decide(pair, judges, evidence)
            except (Skipped, Unscored) as error:
                battles[pair.key] = Battle(pair, None, reasons=(str(error),))
            advance()

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(_IN_FLIGHT):
                group.create_task(work())
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None
    signature = await judges.signature(BATTLE, hears=bool(judges.audio)) | {"evidence": evidence}
    return Judged([battles[pair.key] for pair in pairs], signature, asdict(judge.usage))


def _evidence(arena: Arena, judges: Judges) -> str:
    """What the judge is given of each battle. Raises InputError where two sides cannot be presented alike."""
    mute = [run.folder for run in arena.runs.values() if not run.manifest.spoken]
    if mute and judges.audio:
        raise InputError(f"{mute[0]}: is text-only, so --audio-judge has nothing to hear. Use --judge.")
    for pair in () if judges.audio else arena.pairs:
        for part, one, other in pair.differences():
            if part == "asr" and NONE not in (one, other):
                raise InputError(
                    f"{pair.first.run.folder} was transcribed by {one}, and {pair.second.run.folder} by {other}, "
                    "which would favour one. Score one again, with --model=replay:RUN and the other's --asr."
                )
    return conversation.evidence_for(judges, spoken=not mute)


async def _decide(pair: Pair, judges: Judges, evidence: str) -> Battle:
    first, second = pair.sides
    if absent := [side.name for side in pair.sides if not side.answered]:
        result = 0.5 + (first.answered - second.answered) / 2
        return Battle(pair, result, reasons=(f"{' and '.join(absent)} failed or said nothing.",))
    rounds = [side.rounds() for side in pair.sides]
    texts = [await conversation.exchanges(each, evidence) for each in rounds]
    notes, verdicts = {"instructions": pair.instructions}, []
    for a, b in ((0, 1), (1, 0)):
        audio = await conversation.recording(evidence, rounds[a], rounds[b])
        case = Case(BATTLE, texts[a], pair.dataset.language or "en", notes, rival=texts[b], audio=audio)
        verdicts.append(await judges.judge(case))
    leads = tuple(verdict.score / 100 for verdict in verdicts)
    share = fmean([leads[0], 1 - leads[1]])
    result = 0.5 if share == 0.5 else float(share > 0.5)
    return Battle(pair, result, leads, tuple(verdict.reason for verdict in verdicts))
