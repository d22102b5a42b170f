"""What every benchmark shares in scoring a response: hear it first, and give silence nothing."""

import asyncio
import statistics
from collections.abc import Awaitable, Iterable, Sequence
from typing import TypeVar

from pytest_spokenbench import audio
from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.benchmarks.base import Score
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.core.samples import Dataset, Response, Sample, Utterance
from pytest_spokenbench.text import normalise
from pytest_spokenbench.text.error_rate import error_rate

T = TypeVar("T")


class Scorer:
    def __init__(self, context: ScoringContext) -> None:
        self._context = context

    async def signature(self, dataset: Dataset, *, spoken: bool) -> Signature:
        """Raises Skipped for a dataset that this run cannot measure."""
        rules = benchmark(dataset.benchmark)
        own = await rules.signature(dataset, self._context, spoken=spoken)
        if not spoken:
            return {"output": "text", **own}
        return {
            "output": "speech",
            "asr": await self._context.asr_name(rules.reply_language(dataset)),
            "normaliser": normalise.signature(dataset.language or None),
            **own,
            "mos": await self._context.mos_name(),
        }

    async def said(self, sample: Sample, response: Response) -> list[str]:
        """The transcript of each turn. Only a text-only model is taken at its word."""
        if not response.spoken:
            return [(turn.text or "").strip() for turn in response.turns]
        language = benchmark(sample.dataset.benchmark).reply_language(sample.dataset)
        return await _all(self._heard(turn, language) for turn in response.turns)

    async def score(self, sample: Sample, response: Response, said: Sequence[str]) -> Score:
        rules = benchmark(sample.dataset.benchmark)
        if response.spoken and not any(turn.audio for turn in response.turns):
            reason = "the reply has no audio, and a model that speaks is scored on its speech alone"
            return Score(0.0, reason, flags=("no_audio",))
        if not any(said) and not (rules.wordless(sample.dataset) and any(map(_audible, response.turns))):
            return Score(0.0, "no words were heard" if response.spoken else "the reply is empty", flags=("silent",))
        score = await rules.score(sample, response, said, self._context)
        if not 0 <= score.value <= 100:
            raise Unscored(f"the score rule gave {score.value}, which is outside 0 to 100")
        return score

    async def speech(self, sample: Sample, response: Response, said: Sequence[str]) -> dict[str, float]:
        """Predicted MOS, and the speech's error rate against the model's own text. A dialogue averages its turns."""
        if not response.spoken:
            return {}
        turns = list(zip(response.turns, said, strict=True))
        opinions = await _all(
            self._context.mos(turn.audio) for turn, words in turns if turn.audio and (words or _audible(turn))
        )
        measured = {"mos": [opinion for opinion in opinions if opinion is not None]}
        if benchmark(sample.dataset.benchmark).measures_error_rate(sample.dataset):
            language = sample.dataset.language or None
            written = [(turn.text, words) for turn, words in turns if turn.text and turn.text.strip()]
            measured["error_rate"] = [100 * error_rate(text, words, language) for text, words in written]
        return {name: statistics.fmean(values) for name, values in measured.items() if values}

    async def _heard(self, turn: Utterance, language: str | None) -> str:
        return (await self._context.transcribe(turn.audio, language)).strip() if turn.audio and turn.duration_s else ""


def timings(response: Response) -> dict[str, float]:
    """A dialogue averages its turns."""
    measured = {
        "first_audio": [turn.first_audio_s for turn in response.turns if turn.first_audio_s is not None],
        "total_time": [turn.total_s for turn in response.turns if turn.total_s is not None],
        "rtf": [turn.total_s / turn.duration_s for turn in response.turns if turn.total_s and turn.duration_s],
    }
    return {name: round(statistics.fmean(values), 6) for name, values in measured.items() if values}


def _audible(turn: Utterance) -> bool:
    return turn.audio is not None and audio.read(turn.audio).onset_s() is not None


async def _all(calls: Iterable[Awaitable[T]]) -> list[T]:
    pending = list(calls)
    return [await pending[0]] if len(pending) == 1 else list(await asyncio.gather(*pending))
