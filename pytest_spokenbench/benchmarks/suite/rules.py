"""Decides the checks of a case, and names what does so in a signature."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn, cast

from msgspec.structs import replace

from pytest_spokenbench.answers.conclusions import opening_yes_or_no
from pytest_spokenbench.answers.facts import fact
from pytest_spokenbench.audio import synthesis
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.suite import endings
from pytest_spokenbench.benchmarks.suite.behaviours import BEHAVIOUR, check_behaviours, rubric_for
from pytest_spokenbench.benchmarks.suite.calls import check_calls
from pytest_spokenbench.benchmarks.suite.checks import LABEL_CHARS, Check, in_turn, label_of
from pytest_spokenbench.benchmarks.suite.leaks import gives_away
from pytest_spokenbench.benchmarks.suite.loader import ANSWERS, BEHAVIOURS, CALLS, REPLIES
from pytest_spokenbench.benchmarks.suite.replies import check_replies
from pytest_spokenbench.core.errors import Skipped, Unscored
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.records import TIMING, UNDERSTOOD, WITHIN, Signature
from pytest_spokenbench.core.responses import Response, Utterance
from pytest_spokenbench.core.samples import Dataset, Sample, Turn
from pytest_spokenbench.core.signatures import REPLY_JUDGE, combined
from pytest_spokenbench.judges.base import Case, Exchange
from pytest_spokenbench.judges.rubrics import ANSWER
from pytest_spokenbench.live.timing import EARLY_S, task_of, timing_score
from pytest_spokenbench.measure.base import MeasurementClient
from pytest_spokenbench.text import normalise
from pytest_spokenbench.text.markup import without_markup
from pytest_spokenbench.text.tokens import TokenizedText

if TYPE_CHECKING:
    from pytest_spokenbench.judges.local import LocalJudge

VERSION = "suite/7"
"""Raise it with any change to how a check is decided, or to how the checks add up."""
_SENTENCE = re.compile(r".+?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)


class _NoModels:
    """A measurement client with no models, so that the local judge answers by its rules or not at all."""

    async def measure(self, *_: Any) -> NoReturn:
        raise Unscored("the rules do not settle it")

    async def model_name(self, *_: Any) -> str:
        return ""


@cache
def _rules() -> "LocalJudge":
    from pytest_spokenbench.judges.local import LocalJudge

    return LocalJudge(cast(MeasurementClient, _NoModels()), "none")


async def signature(dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
    """What scores the suite's cases.

    A judge is part of it only if a case may need one, so that a suite of rules alone downloads none.
    """
    parts = {"scorer": VERSION, "normaliser": normalise.signature(dataset.language), "speech": synthesis.VERSION}
    if CALLS in dataset.mode:
        parts[CALLS] = endings.VERSION
    if ANSWERS in dataset.mode:
        parts["answers"] = (await _rules().signature(ANSWER))["judge"]
        parts = combined(parts, await context.judges.signature(ANSWER))
    if BEHAVIOURS in dataset.mode:
        parts = combined(parts, await context.judges.signature(rubric_for(dataset.language)))
        if REPLIES in dataset.mode:
            parts = combined(parts, await context.judges.signature(BEHAVIOUR))
    elif REPLIES in dataset.mode:
        judged = await context.judges.signature(BEHAVIOUR)
        parts[REPLY_JUDGE] = "+".join(judged.values())
    return parts


async def score(response: Response, context: ScoringContext) -> Score:
    turns = zip(response.sample.turns, response.turns, strict=True)
    exchanges = tuple(Exchange(turn.question, reply.transcript, turn.references) for turn, reply in turns)
    timing = timing_score(response) if response.sample.script else None
    # What the model said before it was interrupted is no answer to the interruption.
    timeline = response.turns[-1].timeline
    answering = (replace(exchanges[0], reply=timeline.said_after),) if timeline else exchanges
    checks = [
        *([Check(TIMING, bool(timing.value), timing.reason)] if timing else []),
        *_within(response),
        *await asyncio.to_thread(list, _phrases(response)),
        *await asyncio.to_thread(list, check_calls(response)),
        *await _answer(answering, response.sample.dataset.language, context),
    ]
    in_the_world = await asyncio.to_thread(lambda: list(endings.check_state(response)))
    try:
        checks += await _behaviours(exchanges, response, context)
    except Skipped:
        # What the judge cannot check does not excuse what the rules found broken.
        if all(each.holds for each in (*checks, *in_the_world)):
            raise
    checks += in_the_world
    checks += list(endings.check_ending(response, checks))
    checks += await check_replies(exchanges, response, checks, context)
    scored = endings.without_the_callers_share(checks, response, timing.flags if timing else ())
    readings = understood(response.sample)
    return replace(scored, details={UNDERSTOOD: readings} if readings else {})


def understood(sample: Sample) -> dict[str, str]:
    """How each expected value of a case is read, by the way that it is written. Plain words are left out."""
    answers = [each for each in sample.references if not opening_yes_or_no(each)]
    values = [*answers, *sample.details.get("must_say", ()), *sample.details.get("never_say", ())]
    return {value: str(fact(value)) for value in values if not fact(value).is_plain}


async def _behaviours(exchanges: tuple[Exchange, ...], response: Response, context: ScoringContext) -> list[Check]:
    """A greeting meets no `must`, but it can break a `must_not`."""
    checks = await check_behaviours(exchanges, response.sample, context)
    if response.greeting and response.greeting.transcript and "must_not" in response.sample.details:
        prohibited = replace(response.sample, details={"must_not": response.sample.details["must_not"]})
        greeted = await check_behaviours((Exchange("", response.greeting.transcript),), prohibited, context)
        broken = {each.label: each._replace(finding="done in the greeting") for each in greeted if not each.holds}
        return [broken.get(each.label, each) for each in checks]
    return checks


def _within(response: Response) -> Iterator[Check]:
    """Check the longest wait for any reply. One whose time is not known counts as too long."""
    if (limit_s := response.sample.details.get("within")) is None:
        return
    waits = [_wait_s(reply, response) for reply in response.turns]
    if None in waits:
        yield Check(WITHIN, False, f"no time is known for the reply{in_turn(waits.index(None) + 1, len(waits))}")
        return
    longest_s = max(each or 0.0 for each in waits)
    where = in_turn(waits.index(longest_s) + 1, len(waits))
    yield Check(WITHIN, longest_s <= limit_s, f"took {longest_s:g} s{where}, where {limit_s:g} s is the limit")


def _wait_s(reply: Utterance, response: Response) -> float | None:
    """The wait for a reply's first sound, or for the whole of a written one, to the millisecond."""
    if timeline := reply.timeline:
        interruption = timeline.overlap if task_of(response.sample) == "interruption" else None
        _, asked_s = interruption or timeline.question[-1]
        wait_s = next((max(0.0, start - asked_s) for start, _ in timeline.model if start >= asked_s - EARLY_S), None)
    else:
        wait_s = reply.first_audio_s if response.spoken else reply.total_s
    return None if wait_s is None else round(wait_s, 3)


def _phrases(response: Response) -> Iterator[Check]:
    details, replies = response.sample.details, response.turns
    placed = [(" in the greeting", response.greeting)] if response.greeting else []
    placed += [(in_turn(number, len(replies)), reply) for number, reply in enumerate(replies, 1)]
    for phrase in details.get("never_say", ()):
        # A transcriber may garble the very word that must not be said, so the model's own text counts too.
        # A second hearing may swap a spoken leak for the harmless word that was written, so the first one counts too.
        leaks = (
            how + where
            for where, reply in placed
            for how, text in (("said", reply.transcript), ("written", reply.text or ""), ("heard", reply.first_hearing))
            if gives_away(phrase, without_markup(text))
        )
        leak = next(leaks, "")
        yield Check(label_of("never_say", phrase), not leak, leak or "not said", "prohibition")
    for phrase in details.get("must_say", ()):
        own_words = map(_without_question, replies, response.sample.turns)
        said = (fact(phrase).is_in(text) and not fact(phrase).is_denied_in(text) for text in own_words)
        turn, label = next((number for number, found in enumerate(said, 1) if found), 0), label_of("must_say", phrase)
        yield Check(label, bool(turn), f"said{in_turn(turn, len(replies))}" if turn else "not said", share=label)


def _without_question(reply: Utterance, turn: Turn) -> str:
    """The transcript, less each sentence that only says back what the caller asked."""
    text = without_markup(reply.transcript)
    asked = [TokenizedText(each).words for each in _SENTENCE.findall(turn.question) if each.endswith(("?", "？"))]
    return _SENTENCE.sub(lambda each: "" if TokenizedText(each[0]).words in asked else each[0], text) if asked else text


async def _answer(exchanges: tuple[Exchange, ...], language: str, context: ScoringContext) -> list[Check]:
    """Check the case's `answer`: by the local rules where they are sure, and otherwise by the run's judge."""
    if not (references := exchanges[-1].references):
        return []
    case, verdict = Case(ANSWER, exchanges, language), None
    with suppress(Unscored):
        verdict = await _rules().judge(case)
    if verdict is None or verdict.estimate:
        verdict = await context.judges.judge(case)
    finding = "given" if (right := verdict.score > 50) else f'said "{one_line(exchanges[-1].reply, LABEL_CHARS)}"'
    label = label_of("answer", *references)
    return [Check(label, right, finding, "demand", label, verdict.estimate, verdict.reason)]
