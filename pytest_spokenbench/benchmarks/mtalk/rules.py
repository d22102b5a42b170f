"""How a dialogue is scored: the share of its criteria that the judge finds met."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from pytest_spokenbench.benchmarks.base import Score
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.mtalk.catalogue import ARENA_PROMPT, SHARED_CRITERIA
from pytest_spokenbench.benchmarks.mtalk.criteria import criteria_of
from pytest_spokenbench.benchmarks.mtalk.loader import RUBRIC_PROMPTS
from pytest_spokenbench.core.errors import Skipped, Unscored
from pytest_spokenbench.core.records import Signature, VerdictRecord
from pytest_spokenbench.core.samples import Response, Sample
from pytest_spokenbench.judges import conversation
from pytest_spokenbench.judges.base import Case, Verdict


async def signature(context: ScoringContext, *, spoken: bool) -> Signature:
    judge, evidence = conversation.judge_and_evidence(context.judge, context.audio_judge, spoken=spoken)
    return await judge.signature("criteria") | {"evidence": evidence}


async def score(sample: Sample, response: Response, said: Sequence[str], context: ScoringContext) -> Score:
    judge, evidence = conversation.judge_and_evidence(context.judge, context.audio_judge, spoken=response.spoken)
    prompts = [sample.details[column] for column in RUBRIC_PROMPTS]
    asked = [(prompt, criteria) for prompt in prompts if (criteria := criteria_of(prompt))]
    if any(prompt and not criteria_of(prompt) for prompt in prompts) or not asked:
        raise Skipped("the data lists no criteria in a rubric prompt of this dialogue")
    if evidence != conversation.AUDIO and not all(turn.question for turn in sample.turns):
        raise Skipped("the data has no transcription of a turn, so it needs a judge that hears: pass --audio-judge")
    rounds = [
        conversation.Round(turn.question, Path(turn.inputs[0].value), words, Path(reply.audio) if reply.audio else None)
        for turn, reply, words in zip(sample.turns, response.turns, said, strict=True)
    ]
    exchanges, heard = await conversation.exchanges(rounds, evidence), await conversation.recording(evidence, rounds)
    cases = [Case("criteria", exchanges, "en", {"instructions": text}, listed, audio=heard) for text, listed in asked]
    # Both calls finish, so that a good verdict is cached even if the other fails.
    outcomes = await asyncio.gather(*map(judge.judge, cases), return_exceptions=True)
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
        ("estimate",) * any(verdict.estimate for verdict in verdicts),
        {ARENA_PROMPT: sample.details[ARENA_PROMPT], SHARED_CRITERIA: list(criteria_of(prompts[0]))},
    )
