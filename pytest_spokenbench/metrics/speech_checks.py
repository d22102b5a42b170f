"""The speech checks as metrics. A reply is decoded and analysed once for all of them, and the result is cached."""

import asyncio
import statistics
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from pytest_spokenbench import audio
from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.records import Waveform
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.measure.audio_model import HEARING
from pytest_spokenbench.metrics import Metric
from pytest_spokenbench.metrics.reply_analysis import VERSION, Findings, listen
from pytest_spokenbench.text import normalise

_KEPT = 4096
_threads = ThreadPoolExecutor(2, thread_name_prefix="speech-checks")
"""Few, since each holds a decoded reply."""


class _Subject(NamedTuple):
    """All that the findings depend on."""

    audio_hash: str
    text: str | None
    transcript: str
    language: str | None
    may_sing: bool


_recent: OrderedDict[_Subject, Findings] = OrderedDict()


class _Check(Metric):
    """A check that is read from the reply's findings."""

    step = "transcribe"

    async def measure(self, reply: Response, context: ScoringContext) -> float | None:
        if not reply.spoken or not reply.audio or not reply.duration_s:
            return None
        return (await _findings(reply, reply.audio, context)).values.get(self.name)

    def combine(self, values: Sequence[float]) -> float:
        """The worst turn's value. Where both directions count and every turn is in range, the mean."""
        if self.definition.higher_is_better is False:
            return max(values)
        if self.definition.higher_is_better:
            return min(values)
        if outside := list(filter(self.definition.is_outside, values)):
            middle = statistics.fmean(filter(None, self.definition.normal or ()))
            return max(outside, key=lambda value: abs(value - middle))
        return round(statistics.fmean(values), 2)

    async def version(self, context: ScoringContext, *, spoken: bool) -> str | None:
        return VERSION if spoken else None


class _WrongLanguage(_Check):
    """It has no value where any language will do, or where the transcriber could not tell."""

    async def measure(self, reply: Response, context: ScoringContext) -> float | None:
        dataset = reply.sample.dataset
        if reply.turns[-1].spoken_language and benchmark(dataset.benchmark).reply_language(dataset):
            return 100.0 * bool(wrong_language(reply))
        return None


CHECKS = tuple(
    (_WrongLanguage if name == "wrong_language" else _Check)(name, each) for name, each in SPEECH_CHECKS.items()
)


def wrong_language(reply: Response) -> str | None:
    """The language in which the response's last reply was spoken, if its dataset expects another."""
    dataset, spoken = reply.sample.dataset, reply.turns[-1].spoken_language
    return spoken if benchmark(dataset.benchmark).reply_language(dataset) not in (None, spoken) else None


def waveform_of(reply: Response) -> Waveform | None:
    """The outline of the response's last reply, with what the speech checks found in it."""
    if not reply.audio or not reply.duration_s:
        return None
    try:
        subject = _subject(reply, reply.audio)
        return (_recent.get(subject) or _listen(reply.audio, subject)).waveform
    except Unscored:
        return None  # The checks have reported it.


async def _findings(reply: Response, path: Path, context: ScoringContext) -> Findings:
    subject = _subject(reply, path)

    async def compute() -> dict[str, Any]:
        found = await asyncio.get_running_loop().run_in_executor(_threads, _listen, path, subject)
        return dict(msgspec.to_builtins(found))

    if subject not in _recent:
        key = [VERSION, HEARING, normalise.signature(subject.language), *subject]
        _recent[subject] = msgspec.convert(await context.cached(key, compute), Findings)
        if len(_recent) > _KEPT:
            _recent.popitem(last=False)
    return _recent[subject]


def _subject(reply: Response, path: Path) -> _Subject:
    dataset = reply.sample.dataset
    language = reply.turns[-1].spoken_language or dataset.language or None
    may_sing = benchmark(dataset.benchmark).scores_wordless_sound(dataset)
    try:
        return _Subject(file_hash(path), reply.text, reply.transcript, language, may_sing)
    except OSError as error:
        raise Unscored(f"{path}: cannot be read ({error.strerror})") from error


def _listen(path: Path, subject: _Subject) -> Findings:
    return listen(audio.read_data(path), subject.text, subject.transcript, subject.language, may_sing=subject.may_sing)
