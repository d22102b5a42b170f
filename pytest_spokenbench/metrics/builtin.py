"""The built-in metrics: predicted MOS, the speech's error rate, likeness to a voice, and latency."""

import math
from collections.abc import Sequence

from pytest_spokenbench import audio
from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS, DECIMALS
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.core.speech_checks import VOICE_SIMILARITY
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.measure.asr import pauses
from pytest_spokenbench.measure.audio_model import RATE
from pytest_spokenbench.metrics import Metric, MetricStep
from pytest_spokenbench.metrics.speech_checks import CHECKS, wrong_language
from pytest_spokenbench.models.interaction import Reading
from pytest_spokenbench.text.error_rate import error_rate
from pytest_spokenbench.text.markup import without_markup

_SHORTEST_S, _LONGEST_S = 2, 300


class _Mos(Metric):
    """The predicted mean opinion score of a reply that can be heard."""

    step = "speech"

    async def measure(self, reply: Response, context: ScoringContext) -> float | None:
        return await context.mos(reply.audio) if reply.audio and (reply.transcript or is_audible(reply)) else None

    async def version(self, context: ScoringContext, *, spoken: bool) -> str | None:
        return await context.model_name("mos") if spoken else None


class _ErrorRate(Metric):
    """The percentage of the model's own text that its speech got wrong, by the rules of the language spoken."""

    step = "speech"

    async def measure(self, reply: Response, context: ScoringContext) -> float | None:
        dataset, text = reply.sample.dataset, without_markup(reply.text or "")
        if reply.spoken and text.strip() and benchmark(dataset.benchmark).measures_error_rate(dataset):
            language = wrong_language(reply) or dataset.language or None
            return 100 * error_rate(text, reply.transcript, language, literal=context.literal)
        return None


class VoiceSimilarity(Metric):
    """The cosine between the speaker embeddings of a reply and of `--voice-reference`, or 0 if that is negative."""

    def __init__(self, reference: str) -> None:
        """Raises InputError for a recording that cannot serve."""
        super().__init__("voice_similarity", VOICE_SIMILARITY)
        if problem := _reference_problem(reference):
            raise InputError(
                f"--voice-reference={reference}: {problem}. Give a recording of the voice alone, 10 to 30 s long."
            )
        self._reference, self._hash = reference, file_hash(reference)

    async def measure(self, reply: Response, context: ScoringContext) -> float | None:
        if not (reply.spoken and reply.audio and reply.duration_s):
            return None
        if (spoken := await context.voice_embedding(reply.audio)) is None:
            return None
        reference = await context.voice_embedding(self._reference)
        if reference is None or file_hash(self._reference) != self._hash:
            raise StopRun(f"--voice-reference={self._reference} changed during the run. Restore it and resume.")
        cosine = math.fsum(one * other for one, other in zip(spoken, reference, strict=True))
        return round(min(max(cosine, 0.0), 1.0), DECIMALS)

    def combine(self, values: Sequence[float]) -> float:
        return min(values)

    async def version(self, context: ScoringContext, *, spoken: bool) -> str | None:
        return f"{await context.model_name('voice')}+reference@{self._hash[:12]}" if spoken else None


def _reference_problem(reference: str) -> str | None:
    try:
        clip = audio.read(reference)
    except audio.AudioError as error:
        return str(error)
    if clip.duration_s > _LONGEST_S:
        return f"it is over the limit of {_LONGEST_S} s"
    frames = clip.mono(RATE)
    if not len(sound := pauses.trimmed(frames)):
        return "it is silent"
    if (speech_s := pauses.speech_s(sound)) < _SHORTEST_S:
        return f"it has {speech_s:.1f} s of sound, and a voice cannot be told from less than {_SHORTEST_S} s"
    return None


class ReadMetric(Metric):
    """A number that is read off the response once a step has been taken."""

    def __init__(self, reading: Reading, step: MetricStep) -> None:
        super().__init__(reading.name, reading.definition)
        self.step = step
        self._read = reading.read

    async def measure(self, reply: Response, context: ScoringContext) -> float | None:
        return None if (value := self._read(reply)) is None else round(value, 6)


def built_in_metrics(settings: MeasureSettings) -> list[Metric]:
    """The metrics of a run, beside those of `--metric`. Raises InputError for a bad `--voice-reference`."""
    voice = [VoiceSimilarity(settings.voice_reference)] if settings.voice_reference else []
    return [*_ALWAYS, *voice, *CHECKS]


_LATENCIES = {
    "first_audio": lambda reply: reply.first_audio_s,
    "total_time": lambda reply: reply.total_s,
    "rtf": lambda reply: reply.total_s / reply.duration_s if reply.total_s and reply.duration_s else None,
}
_ALWAYS: tuple[Metric, ...] = (
    _Mos("mos", BUILT_IN_METRICS["mos"]),
    _ErrorRate("error_rate", BUILT_IN_METRICS["error_rate"]),
    *(ReadMetric(Reading(name, BUILT_IN_METRICS[name], read), "respond") for name, read in _LATENCIES.items()),
)


def is_audible(reply: Response) -> bool:
    """Whether the response's last reply has any sound in it, words or not."""
    return reply.audio is not None and audio.read(reply.audio).onset_s() is not None
