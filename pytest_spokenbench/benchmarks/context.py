"""The measuring models and judges of one run, as a score rule sees them."""

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.judges.base import Judge
from pytest_spokenbench.measure.base import MeasurementClient

_QUICK_ASR = "openai/whisper-small"
_PAPER_ASR = "openai/whisper-large-v3"
_PAPER_CHINESE_ASR = "funasr:paraformer-zh"
_PAPER_EMOTION = "funasr:emotion2vec_plus_large"


class ScoringContext:
    """Every call is cached by content, and batched with whatever else is waiting."""

    def __init__(
        self, settings: MeasureSettings, measurements: MeasurementClient, judge: Judge, audio_judge: Judge | None
    ) -> None:
        self.settings = settings
        self.judge = judge
        self.audio_judge = audio_judge
        self._measurements = measurements
        paper = settings.preset == "paper"
        self._mos = settings.mos or ("utmos" if paper else "distill-mos")
        self._emotion = settings.emotion or (_PAPER_EMOTION if paper else None)

    async def check(self) -> None:
        """Raise for a bad key or a mistyped model, without loading anything."""
        for judge in filter(None, (self.judge, self.audio_judge)):
            await judge.check()
        if self.settings.asr:
            await self.asr_name(None)
        if self.settings.mos:
            await self.mos_name()
        if self.settings.emotion:
            await self.emotion_name()

    async def transcribe(self, audio: str, language: str | None) -> str:
        """What was said, or "" for silence. With no language, any is recognised."""
        request = {"audio": audio, "language": language}
        return str((await self._measurements.measure("asr", self._asr(language), request))["text"])

    async def asr_name(self, language: str | None) -> str:
        return await self._measurements.model_name("asr", self._asr(language))

    async def mos(self, audio: str) -> float | None:
        """Predicted mean opinion score, or None with `--mos=none`."""
        if self._mos == "none":
            return None
        return float((await self._measurements.measure("mos", self._mos, {"audio": audio}))["mos"])

    async def mos_name(self) -> str:
        return self._mos if self._mos == "none" else await self._measurements.model_name("mos", self._mos)

    async def emotions(self, audio: str) -> dict[str, float]:
        """The probability of each emotion that the model knows."""
        return dict((await self._measurements.measure("emotion", self._emotion_spec(), {"audio": audio}))["emotions"])

    async def emotion_name(self) -> str:
        return await self._measurements.model_name("emotion", self._emotion_spec())

    def _asr(self, language: str | None) -> str:
        if self.settings.asr or self.settings.preset != "paper":
            return self.settings.asr or _QUICK_ASR
        return _PAPER_CHINESE_ASR if language == "zh" else _PAPER_ASR

    def _emotion_spec(self) -> str:
        if self._emotion is None:
            raise Skipped("needs an emotion model: pass --emotion=ID")
        return self._emotion
