"""Splits a clip by spoken language. Given the wrong language, Whisper translates or leaves words out."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.measure.audio_model import RATE

Probabilities = dict[str, float]

_MIN_PROBABILITY = 0.9
_LONG_ENOUGH_S = 3
_DISTINCT = ("en", "zh")
"""Whisper detects these reliably in a second or two of speech, where it may still take Spanish for Portuguese."""


def likeliest(detected: Probabilities) -> str:
    return max(detected, key=lambda language: detected[language])


def by_language(phrases: Sequence[Frames], detected: Sequence[Probabilities], main: str) -> list[tuple[str, Frames]]:
    """Join consecutive phrases of one language. A phrase counts as `main` unless another is detected reliably."""
    labelled = [(_language(frames, each, main), frames) for frames, each in zip(phrases, detected, strict=True)]
    return [
        (language, np.concatenate([frames for _, frames in run]))
        for language, run in groupby(labelled, key=lambda pair: pair[0])
    ]


def _language(frames: Frames, detected: Probabilities, main: str) -> str:
    language = likeliest(detected)
    trusted = language in _DISTINCT or len(frames) >= _LONG_ENOUGH_S * RATE
    return language if trusted and detected[language] >= _MIN_PROBABILITY else main
