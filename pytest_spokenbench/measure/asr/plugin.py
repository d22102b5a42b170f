"""A user's own transcriber, and how it runs in the measuring process."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.plugins import resolve, user_traceback
from pytest_spokenbench.core.versions import instance_version
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.measure.asr import DECODING, pauses
from pytest_spokenbench.measure.audio_model import AudioModel
from pytest_spokenbench.measure.base import Request, Result


class Transcriber(ABC):
    """Turns speech into text. Subclass it, and name the subclass with `--asr`."""

    name: str = ""
    """It goes into signatures. The default is the name of the class."""
    version: str = ""
    """Raise it whenever a transcript may change, since they are cached. The default is a hash of the class's code."""

    def load(self) -> None:  # noqa: B027
        """Loads the weights. It is called once, and not at all when every transcript is cached."""

    @abstractmethod
    def transcribe(self, frames: Frames, language: str | None) -> str:
        """The words in 16 kHz mono float32 frames. `language` is an ISO 639-1 code, or None if it may be any."""


class PluginTranscriber(AudioModel):
    """Gives a `Transcriber` one clip at a time. Silence gets an empty transcript without a call."""

    def __init__(self, spec: str) -> None:
        super().__init__(spec)
        self._transcriber = resolve("transcriber", spec, Transcriber)

    def name(self) -> str:
        transcriber = self._transcriber
        return f"{transcriber.name or type(transcriber).__name__}@{instance_version(transcriber, Transcriber)}"

    def identity(self) -> dict[str, Any]:
        kind = type(self._transcriber)
        return {"transcriber": self.name(), "class": f"{kind.__module__}.{kind.__qualname__}", "decoding": DECODING}

    def load(self) -> None:
        try:
            self._transcriber.load()
        except Exception as error:
            raise StopRun(user_traceback(error)) from error

    def measure_clips(self, clips: Sequence[Frames], requests: Sequence[Request]) -> Sequence[Result]:
        return [
            {"text": self._text(frames, request["language"])} for frames, request in zip(clips, requests, strict=True)
        ]

    def _text(self, frames: Frames, language: str | None) -> str:
        text = self._transcriber.transcribe(frames.copy(), language) if len(pauses.trimmed(frames)) else ""
        if not isinstance(text, str):
            raise TypeError(f"transcribe returned {text!r:.60}, and must return a str")
        return storable(text)
