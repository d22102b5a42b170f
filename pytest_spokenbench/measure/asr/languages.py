"""Which language each part of a clip is in. Told the wrong one, Whisper translates or leaves words out."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.measure.audio_model import RATE

Odds = dict[str, float]

_SURE = 0.9
_LONG_ENOUGH_S = 3
_DISTINCT = ("en", "zh")
"""The languages that Whisper tells from all others in a second or two. Spanish may pass for Portuguese that long."""


def likeliest(odds: Odds) -> str:
    return max(odds, key=lambda language: odds[language])


def by_language(phrases: Sequence[Frames], odds: Sequence[Odds], main: str) -> list[tuple[str, Frames]]:
    """The phrases joined into runs of one language. A phrase leaves the main language only on good evidence."""
    labelled = [(_language(frames, shares, main), frames) for frames, shares in zip(phrases, odds, strict=True)]
    return [
        (language, np.concatenate([frames for _, frames in run]))
        for language, run in groupby(labelled, key=lambda pair: pair[0])
    ]


def _language(frames: Frames, odds: Odds, main: str) -> str:
    language = likeliest(odds)
    trusted = language in _DISTINCT or len(frames) >= _LONG_ENOUGH_S * RATE
    return language if trusted and odds[language] >= _SURE else main
