"""How a dialogue is scored: the share of its criteria that the judge finds met."""

import asyncio
from pathlib import Path
from statistics import fmean

from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.mtalk.catalogue import ARENA_PROMPT, SHARED_CRITERIA
from pytest_spokenbench.benchmarks.mtalk.criteria import criteria_of
from pytest_spokenbench.benchmarks.mtalk.loader import RUBRIC_PROMPTS
from pytest_spokenbench.core.errors import Skipped, Unscored
from pytest_spokenbench.core.records import VerdictRecord
from pytest_spokenbench.core.samples import Response
from pytest_spokenbench.judges import conversation
from pytest_spokenbench.judges.base import Case, Verdict
from pytest_spokenbench.judges.rubrics import Rubric

CRITERIA = Rubric.from_file(Path(__file__).with_name("criteria.txt"), form="criteria", local_check="criteria")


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
    cases = [Case(CRITERIA, exchanges, "en", {"instructions": text}, listed, audio=audio) for text, listed in asked]
    # Both calls finish, so that a good verdict is cached even if the other fails.
    outcomes = await asyncio.gather(*map(context.judges.judge, cases), return_exceptions=True)
    if errors := [outcome for outcome in outcomes if isinstance(outcome, BaseException)]:
        raise min(errors, key=lambda error: isinstance(error, Unscored))
    verdicts = [outcome for outcome in outcomes if isinstance(outcome, Verdict)]
    marks = tuple(
        VerdictRecord(f"{name}: {text}", 100 * verdict.criteria[name])
        for case, verdict in zip(cases, verdicts, strict=True)
        for name, text in case.criteria.items()
    )
    value = fmean(mark.score for mark in marks)
    reasons = " ".join(dict.fromkeys(verdict.reason for verdict in verdicts))
    return Score(
        value,
        f"Meets {round(value * len(marks) / 100, 1):g} of {len(marks)} criteria. {reasons}",
        marks,
        ("estimate",) if any(verdict.estimate for verdict in verdicts) else (),
        {ARENA_PROMPT: sample.details[ARENA_PROMPT], SHARED_CRITERIA: list(criteria_of(prompts[0]))},
    )
