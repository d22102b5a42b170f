"""The measuring models and judges of one run, as score rules and metrics see them."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.records import CheckKind, VerdictRecord
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.core.signatures import NONE
from pytest_spokenbench.judges.base import Case, Exchange, Usage
from pytest_spokenbench.judges.lookup import Judges
from pytest_spokenbench.judges.rubrics import BATTLE, Rubric
from pytest_spokenbench.measure import emotion, voice
from pytest_spokenbench.measure.base import MeasurementClient, Result, Transcription
from pytest_spokenbench.text.normalise import guess_language

if TYPE_CHECKING:
    from pytest_spokenbench.caller.base import Caller


class Score(Struct, frozen=True):
    """What a score rule found."""

    value: float
    """From 0 to 100."""
    reason: str
    verdicts: tuple[VerdictRecord, ...] = ()
    flags: tuple[str, ...] = ()
    """Words to count and filter by, such as `unparsed` or `estimate`."""
    details: dict[str, Any] = {}
    """JSON values that the benchmark wants to find in the record later."""
    broken: dict[str, CheckKind] = {}
    """For a benchmark whose samples are cases, each check that the reply broke, by a label that is its alone."""


class ScoringContext:
    """What a score rule measures with. Every call is cached by content, and batched with whatever else is waiting."""

    def __init__(self, settings: MeasureSettings, measurements: MeasurementClient, judges: Judges) -> None:
        self.judges = judges
        self.literal = settings.literal
        """Whether transcripts get no second hearing, and Chinese is compared by its characters and not by sound."""
        self._settings = settings
        self._measurements = measurements

    @cached_property
    def caller(self) -> "Caller":
        """What plays the caller in a suite's calls."""
        from pytest_spokenbench.caller.lookup import make_caller

        settings = self._settings
        key_env = settings.caller_key_env or ""
        return make_caller(settings.caller, self._measurements, concurrency=settings.judge_concurrency, key_env=key_env)

    async def usage(self) -> list[tuple[str, Usage]]:
        """The requests and tokens of each judge, and of a caller that words its turns, with their names."""
        used = [(judge.name, judge.usage) for judge in self.judges.all]
        if "caller" in vars(self):
            from pytest_spokenbench.caller.hosted import WordingCaller

            if isinstance(caller := self.caller, WordingCaller) and caller.writer.usage.requests:
                used.append((f"caller {await caller.writer.name()}", caller.writer.usage))
        return used

    async def close(self) -> None:
        if "caller" in vars(self):
            await self.caller.close()

    async def check(self) -> None:
        """Raises for a bad key or a mistyped model, without loading anything."""
        for judge in self.judges.all:
            await judge.check()
        if self._settings.caller != "local":
            await self.caller.check()
        await self.look_up_named_models()

    async def look_up_named_models(self) -> None:
        """Looks up each measuring model that an option names, even if no selected sample needs it."""
        for kind in ("asr", "mos", "emotion"):
            if kind in self._settings.named:
                await self.model_name(kind)
        if self._settings.voice_reference:
            await self.model_name("voice")
        if "judge" in self._settings.named and self._settings.judge != "local":
            with suppress(Skipped):
                await self.judges.signature(BATTLE)

    async def grade(self, response: Response, rubric: Rubric, *, hears: bool = False) -> Score:
        """The judge's verdict on the whole response, as a score. With `hears`, the audio judge gets the last reply."""
        sample = response.sample
        exchanges = tuple(
            Exchange(turn.question, reply.transcript, turn.references)
            for turn, reply in zip(sample.turns, response.turns, strict=True)
        )
        if hears and response.audio is None:
            return Score(0.0, "the last reply has no audio", flags=("no_audio",))
        audio = response.audio.read_bytes() if hears and response.audio else None
        language = sample.dataset.language or guess_language("".join([*sample.references, sample.question]))
        verdict = await self.judges.judge(Case(rubric, exchanges, language, sample.details, audio=audio))
        flags = ("estimate",) * verdict.estimate + ("unparsed",) * verdict.unparsed
        stored = VerdictRecord(rubric.name, verdict.score, verdict.reason, verdict.votes)
        return Score(verdict.score, verdict.reason, (stored,), flags)

    async def transcribe(self, audio: str | Path, language: str | None) -> str:
        """What was said, or "" for silence. `language` is the one expected; with None, any is recognised."""
        return (await self.transcribe_and_detect(audio, language=language)).text

    async def transcribe_and_detect(
        self, audio: str | Path, written: str | None = None, *, language: str | None
    ) -> Transcription:
        """What was said, and in which language if the transcriber detected one with confidence.

        `written` is the model's own text, for a second hearing. It must never be the reference.
        """
        request = {"audio": str(audio), "language": language}
        if written and not self.literal:
            request["written"] = written
        result = await self._measurements.measure("asr", self._spec("asr", language), request)
        return Transcription(str(result["text"]), result.get("language"), result.get("first_hearing", ""))

    async def mos(self, audio: str | Path) -> float | None:
        """The predicted mean opinion score, or None with `--mos=none`."""
        if self._settings.mos == NONE:
            return None
        return float((await self._measurements.measure("mos", self._spec("mos"), {"audio": str(audio)}))["mos"])

    async def emotions(self, audio: str | Path) -> dict[str, float]:
        """The probability of each emotion that the model knows."""
        result = await self._measurements.measure("emotion", self._spec("emotion"), {"audio": str(audio)})
        return dict(result["emotions"])

    async def voice_embedding(self, audio: str | Path) -> list[float] | None:
        """The speaker's x-vector with a length of 1, or None for silence."""
        result = await self._measurements.measure("voice", self._spec("voice"), {"audio": str(audio)})
        return list(found) if (found := result["embedding"]) else None

    async def cached(self, key: Any, compute: Callable[[], Awaitable[Result]]) -> Result:
        """The result stored under the JSON value `key`, or else that of `compute`. It is for built-in metrics."""
        return await self._measurements.cached(key, compute)

    async def model_name(self, kind: str, language: str | None = None) -> str:
        """The name of the `asr`, `mos`, `emotion` or `voice` model, for a signature.

        Raises Skipped if the emotion model is the default and cannot be fetched. One that the user chose stops the run.
        """
        spec = self._spec(kind, language)
        is_optional = kind == "emotion" and self._settings.emotion is None
        if is_optional and (why := await self._measurements.why_unavailable(kind, spec)):
            raise Skipped(f"needs an emotion model: pass --emotion=ID. {why}")
        return spec if (kind, spec) == ("mos", NONE) else await self._measurements.model_name(kind, spec)

    def _spec(self, kind: str, language: str | None = None) -> str:
        if kind == "voice":
            return voice.chosen_model()
        settings = self._settings
        asr = settings.asr_by_language.get(language or "", settings.asr)
        return {"asr": asr, "mos": settings.mos, "emotion": settings.emotion or emotion.default_model()}[kind]
