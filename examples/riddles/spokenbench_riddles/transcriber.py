"""English transcription with wav2vec 2.0."""

import numpy as np
from numpy.typing import NDArray

import pytest_spokenbench as sb


class Wav2Vec2(sb.Transcriber):
    name = "wav2vec2-base-960h"
    version = "1"

    def load(self) -> None:
        from transformers import pipeline

        self.recognise = pipeline("automatic-speech-recognition", "facebook/wav2vec2-base-960h")

    def transcribe(self, frames: NDArray[np.float32], language: str | None) -> str:
        if language not in ("en", None):
            raise sb.Unscored(f"wav2vec2 knows only English, and this reply should be in {language!r}")
        return str(self.recognise(frames)["text"]).lower()
