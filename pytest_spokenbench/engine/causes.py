"""Why a sample lost points. Nothing here ever changes a score."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.core.metrics import TEXT_SCORE
from pytest_spokenbench.core.records import TIMING, Cause, Diagnosis, Record
from pytest_spokenbench.core.responses import Utterance
from pytest_spokenbench.core.samples import Input, Sample
from pytest_spokenbench.engine.responder import Responder
from pytest_spokenbench.engine.scoring import Scorer, as_written
from pytest_spokenbench.judges.rubrics import CORRECTNESS
from pytest_spokenbench.text.markup import without_markup

UNANSWERED = "--diagnose got no answer: "
"""Begins the line of a record's log that says why."""
_GOOD_GRADE = 70
"""Nearer to 4 out of 5 than to 3."""
_ENDS_A_SENTENCE = re.compile(r"[.!?…。！？][\W_]*\Z")


def cause_of(record: Record) -> Cause | None:
    """The first cause that fits a scored sample, or None if it lost nothing or is a good reply with no fault."""
    if record.score is None or record.score >= 100:
        return None
    written = record.metrics.get(TEXT_SCORE)
    better_in_writing = written is not None and _recovers(record.score, written)
    # A reply that is cut inside its thinking is empty too, and the limit is then the thing to change.
    if any(turn.cut_by for turn in record.turns):
        return "cut_off"
    if not {"silent", "no_audio"}.isdisjoint(record.flags):
        return "silent"
    if any(verdict.label == TIMING and not verdict.score for verdict in record.verdicts):
        return "bad_timing"
    if "wrong_language" in record.flags:
        return "wrong_language"
    # A whole text that is wrong too would have lost the points without the cut.
    if record.metrics.get("cut_off") and (written is None or better_in_writing or not _is_whole(record)):
        return "cut_off"
    if better_in_writing:
        return "spoke_badly"
    if _is_graded_well(record):
        return None
    return "misheard" if record.diagnosis and _recovers(record.score, record.diagnosis.score) else "wrong_answer"


def limit_flags(turns: Sequence[Utterance]) -> tuple[str, ...]:
    """A flag such as `cut_by_max_tokens` for each limit that cut a reply short."""
    return tuple(f"cut_by_{limit}" for limit in _limits(turns))


def with_limits(reason: str, turns: Sequence[Utterance]) -> str:
    """A score's reason, followed by what cut a reply short and how to raise that limit."""
    notes = [
        "(The service's filter cut the reply short.)"
        if limit == "filter"
        else f"(A limit cut the reply short. Raise it with --model-option={limit}=N.)"
        for limit in _limits(turns)
    ]
    return " ".join(filter(None, [reason, *notes]))


def _limits(turns: Sequence[Utterance]) -> list[str]:
    return list(dict.fromkeys(turn.cut_by for turn in turns if turn.cut_by))


def _recovers(score: float, other: float) -> bool:
    """Whether the other score wins back at least half of the lost points. For right or wrong, that is all of them."""
    return other >= (score + 100) / 2


def _is_graded_well(record: Record) -> bool:
    """Whether every verdict is a good grade. A share of right answers is no grade."""
    good = [each.score >= _GOOD_GRADE and each.label != CORRECTNESS.name for each in record.verdicts]
    return bool(good) and all(good) and not record.broken


def _is_whole(record: Record) -> bool:
    return all(_ENDS_A_SENTENCE.search(without_markup(turn.text or "")) for turn in record.turns)


class Diagnoser:
    """`--diagnose`: asks a lost question again, in writing."""

    def __init__(self, responder: Responder, scorer: Scorer, scratch: Path) -> None:
        self._responder = responder
        self._scorer = scorer
        self._scratch = scratch

    @property
    def can_ask(self) -> bool:
        return "text" in (self._responder.capabilities.inputs or ())

    async def diagnose(self, sample: Sample) -> Diagnosis | None:
        """The answer and its score, or None for a question that cannot be written. Raises SampleError."""
        if not _can_be_written(sample) or not await self._scorer.reads_alike(sample):
            return None
        turns = tuple(replace(turn, inputs=(Input("text", turn.question),)) for turn in sample.turns)
        await self._responder.start()
        if not self.can_ask:
            return None
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            response = await self._responder.respond(
                replace(sample, turns=turns), lambda n: Path(folder, f"{n}.wav"), []
            )
            # Its text is taken where there is one, so that the model's voice does not blur what it understood.
            response = as_written(response) if all(turn.text for turn in response.turns) else response
            response = await self._scorer.transcribed(replace(response, sample=sample))
            return Diagnosis(response.transcript, (await self._scorer.score(response)).value)


def _can_be_written(sample: Sample) -> bool:
    if sample.call or sample.world:
        return False
    only_speech = all(part.kind in ("audio", "speech") for turn in sample.turns for part in turn.inputs)
    has_words = all(turn.question for turn in sample.turns)
    return only_speech and has_words and not benchmark(sample.dataset.benchmark).asks_about_sound(sample.dataset)
