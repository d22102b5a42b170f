"""How a dialogue is scored: the share of its criteria that the judge finds met."""

import asyncio
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, cast

from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.mtalk import sound
from pytest_spokenbench.benchmarks.mtalk.catalogue import ARENA_PROMPT, SHARED_CRITERIA, UNANSWERED_CRITERIA
from pytest_spokenbench.benchmarks.mtalk.criteria import criteria_of
from pytest_spokenbench.benchmarks.mtalk.loader import RUBRIC_PROMPTS
from pytest_spokenbench.core.errors import Skipped, Unscored
from pytest_spokenbench.core.records import PARTIAL, VerdictRecord
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.samples import Dataset, Sample
from pytest_spokenbench.judges import conversation
from pytest_spokenbench.judges.base import Case, Verdict
from pytest_spokenbench.judges.rubrics import Rubric

if TYPE_CHECKING:
    from pytest_spokenbench.judges.local import LocalJudge

CRITERIA = Rubric.from_file(Path(__file__).with_name("criteria.txt"), form="criteria", local_check="criteria")
SKIPPED_CRITERIA = "skipped_criteria"
"""A key of a record's details."""
_NEEDS_EARS = "pass --audio-judge=SPEC"


async def score(response: Response, context: ScoringContext) -> Score:
    sample, evidence = response.sample, conversation.evidence_for(context.judges, spoken=response.spoken)
    prompts = [sample.details[column] for column in RUBRIC_PROMPTS]
    asked = [(prompt, criteria) for prompt in prompts if (criteria := criteria_of(prompt))]
    if any(prompt and not criteria_of(prompt) for prompt in prompts) or not asked:
        raise Skipped("the data lists no criteria in a rubric prompt of this dialogue")
    if evidence != conversation.AUDIO and not all(turn.question for turn in sample.turns):
        raise Skipped("the data has no transcription of a turn, so it needs a judge that hears: pass --audio-judge")
    rounds = [
        conversation.Round(turn.question, Path(turn.inputs[0].value), so_far.transcript, so_far.audio)
        for turn, so_far in zip(sample.turns, response.after_each_turn(), strict=True)
    ]
    exchanges, audio = await conversation.exchanges(rounds, evidence), await conversation.recording(evidence, rounds)
    texts = [each for _, listed in asked for each in listed.items()]
    settled, skipped = await _by_sound(await _unheard(texts, response, context), response)
    worded = [(prompt, {n: t for n, t in listed.items() if t not in {*settled, *skipped}}) for prompt, listed in asked]
    cases = [Case(CRITERIA, exchanges, "en", {"instructions": text}, listed, audio=audio) for text, listed in worded]
    # Both calls finish, so that a good verdict is cached even if the other fails.
    outcomes = await asyncio.gather(*(_judged(case, context) for case in cases), return_exceptions=True)
    if errors := [outcome for outcome in outcomes if isinstance(outcome, BaseException)]:
        raise min(errors, key=lambda error: isinstance(error, Unscored))
    verdicts = [outcome for outcome in outcomes if isinstance(outcome, Verdict)]
    marks = tuple(
        VerdictRecord(f"{name}: {text}", *settled.get(text) or (100 * verdict.criteria[name], ""))
        for (_, listed), verdict in zip(asked, verdicts, strict=True)
        for name, text in listed.items()
        if text not in skipped
    )
    if not marks:
        raise Skipped(f"all of its criteria are about sound: {_NEEDS_EARS}")
    value = fmean(mark.score for mark in marks)
    reasons = [f"Meets {round(value * len(marks) / 100, 1):g} of {len(marks)} criteria."]
    reasons += filter(None, dict.fromkeys(verdict.reason for verdict in verdicts))
    flags = ["estimate"] if any(verdict.estimate for verdict in verdicts) else []
    shared = [name for name, text in criteria_of(prompts[0]).items() if text not in skipped]
    details = {ARENA_PROMPT: sample.details[ARENA_PROMPT], SHARED_CRITERIA: shared}
    if skipped:
        reasons.append(f"Criteria about sound are skipped ({len(skipped)}): {_NEEDS_EARS}.")
        flags.append(PARTIAL)
        details[SKIPPED_CRITERIA] = skipped
    return Score(value, " ".join(reasons), marks, tuple(flags), details)


def details_without_reply(sample: Sample) -> dict[str, Any]:
    shared = criteria_of(sample.details[RUBRIC_PROMPTS[0]])
    return {ARENA_PROMPT: sample.details[ARENA_PROMPT], UNANSWERED_CRITERIA: shared}


def judges_words_alone(context: ScoringContext, *, spoken: bool) -> bool:
    """Whether the judge is told nothing of how the dialogue sounded."""
    return context.judges.text.name == "local" and not (spoken and context.judges.audio)


async def _judged(case: Case, context: ScoringContext) -> Verdict:
    return await context.judges.judge(case) if case.criteria else Verdict(0.0, "")


async def _unheard(criteria: list[tuple[str, str]], response: Response, context: ScoringContext) -> list[str]:
    """The criteria that are about sound by their wording or their meaning, if the judge reads only words."""
    if not judges_words_alone(context, spoken=response.spoken):
        return []
    judge, matters = cast("LocalJudge", context.judges.text), asks_about_sound(response.sample.dataset)
    return [
        text
        for name, text in criteria
        if sound.is_about_sound(name, text, sound_matters=matters) or await judge.needs_ears(text)
    ]


async def _by_sound(heard: list[str], response: Response) -> tuple[dict[str, tuple[float, str]], list[str]]:
    """Of the criteria about sound: the score and reason of those that the delivery settles, and the others."""
    settled = {}
    if heard and response.spoken:
        replies = await conversation.deliveries([(each.audio, each.transcript) for each in response.after_each_turn()])
        settled = {text: (100.0 * found[0], found[1]) for text in heard if (found := sound.settle(text, replies))}
    return settled, [text for text in heard if text not in settled]


def asks_about_sound(dataset: Dataset) -> bool:
    return dataset.clean.key != "mtalk/semantic"
