"""How a reply is scored in each of URO-Bench's modes."""

from collections.abc import Sequence
from pathlib import Path

from pytest_spokenbench.benchmarks.base import Score
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.records import Signature, VerdictRecord
from pytest_spokenbench.core.samples import Dataset, Response, Sample
from pytest_spokenbench.judges.base import Case, Exchange, Judge
from pytest_spokenbench.measure.emotion import emotion_of
from pytest_spokenbench.text import normalise
from pytest_spokenbench.text.error_rate import error_rate

_WORST_REPETITION = 0.5


async def signature(dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
    mode = dataset.mode
    if mode in ("ge", "srt") and not spoken:
        raise Skipped("scores how a reply sounds, and the model is text-only")
    parts = {"normaliser": normalise.signature(dataset.language or None)}
    if mode == "wer":
        return parts | {"rubric": "wer/1"}
    if mode == "ge":
        return parts | {"rubric": "ge/1", "emotion": await context.emotion_name()}
    return parts | await _judge(mode, context).signature(mode)


async def score(sample: Sample, response: Response, said: Sequence[str], context: ScoringContext) -> Score:
    if sample.dataset.mode == "wer":
        return _repetition(sample, said[-1])
    if sample.dataset.mode == "ge":
        return await _emotion(sample, response.turns[-1].audio, said[-1], context)
    return await _judged(sample, response, said, context)


def _errors(sample: Sample, said: str) -> float:
    """URO-Bench divides by the length of the reply, not of the reference. So do we, or the scores would not match."""
    language = sample.dataset.language or None
    return min(error_rate(reference, said, language, per="hypothesis") for reference in sample.references)


def _repetition(sample: Sample, said: str) -> Score:
    errors = _errors(sample, said)
    if errors > _WORST_REPETITION:
        return Score(0.0, f"an error rate of {errors:.0%} against the reference is over the limit of 50%")
    return Score(100 * (1 - errors), f"an error rate of {errors:.1%} against the reference")


async def _emotion(sample: Sample, audio: str | None, said: str, context: ScoringContext) -> Score:
    if audio is None:
        return Score(0.0, "the last reply has no audio", flags=("no_audio",))
    asked = sample.details["emotion"]
    heard = await context.emotions(audio)
    if (label := emotion_of(asked)) not in heard:
        raise Skipped(f"the emotion model knows {', '.join(heard)}, not {asked}: pass another --emotion=ID")
    chance, errors = heard[str(label)], min(1.0, _errors(sample, said))
    return Score(100 * chance * (1 - errors), f"sounds {asked} with probability {chance:.2f}; error rate {errors:.1%}")


async def _judged(sample: Sample, response: Response, said: Sequence[str], context: ScoringContext) -> Score:
    mode, audio = sample.dataset.mode, None
    if mode == "srt":
        if (path := response.turns[-1].audio) is None:
            return Score(0.0, "the last reply has no audio", flags=("no_audio",))
        audio = Path(path).read_bytes()
    exchanges = [
        Exchange(turn.question, reply, turn.references) for turn, reply in zip(sample.turns, said, strict=True)
    ]
    language = sample.dataset.language or normalise.guess_language("".join([*sample.references, sample.question]))
    verdict = await _judge(mode, context).judge(Case(mode, tuple(exchanges), language, sample.details, audio=audio))
    flags = ("estimate",) * verdict.estimate + ("unparsed",) * verdict.unparsed
    return Score(
        verdict.score, verdict.reason, (VerdictRecord(mode, verdict.score, verdict.reason, verdict.votes),), flags
    )


def _judge(mode: str, context: ScoringContext) -> Judge:
    if mode != "srt":
        return context.judge
    if context.audio_judge is None:
        raise Skipped("needs a judge that hears: pass --audio-judge=gemini:ID or openai:ID")
    return context.audio_judge
