"""Decides which language is spoken, and where. Given the wrong one, Whisper translates or leaves words out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.measure.asr import pauses
from pytest_spokenbench.measure.audio_model import RATE

Probabilities = dict[str, float]

_MIN_PROBABILITY = 0.9
_LONG_ENOUGH_S = 3
_DISTINCT = ("en", "zh")
"""Whisper detects these reliably in a second or two of speech, where it may still take Spanish for Portuguese."""
_SHORTEST_S = 1
"""Less speech is a word or two, which many languages may share: "OK", "B", "Beijing"."""
_ALIKE = (("zh", "yue"), ("hi", "ur"), ("id", "ms"), ("no", "nn"), ("bs", "hr", "sr"))
"""Languages that sound too much alike for Whisper to overrule the one that is expected."""
_MAIN_SHARE = 0.8


def likeliest(detected: Probabilities) -> str:
    return max(detected, key=lambda language: detected[language])


def counting_as(expected: str | None, detected: Probabilities) -> Probabilities:
    """Add the probabilities of the languages that sound like the expected one to its own."""
    alike = next((group for group in _ALIKE if expected in group), ())
    merged = {language: probability for language, probability in detected.items() if language not in alike}
    return merged | {expected: sum(detected.get(each, 0) for each in alike)} if expected and alike else merged


def can_be_named(frames: Frames) -> bool:
    """Whether there is enough speech to tell its language."""
    return pauses.speech_s(frames) >= _SHORTEST_S


def confident(frames: Frames, detected: Probabilities, expected: str | None) -> str | None:
    """Return the language of the audio, or None if it is too short or the detection is in doubt."""
    if not detected or detected[language := likeliest(detected)] < _MIN_PROBABILITY:
        return None
    easy = language in (expected, *_DISTINCT) or expected in _DISTINCT
    return language if pauses.speech_s(frames) >= (_SHORTEST_S if easy else _LONG_ENOUGH_S) else None


def main_language(stretches: Iterable[tuple[str | None, int]]) -> str | None:
    """Return the language of at least four fifths of these (language, length), or None for a mixture."""
    lengths: Counter[str | None] = Counter()
    for language, length in stretches:
        lengths[language] += length
    return next((language for language, part in lengths.items() if part >= _MAIN_SHARE * lengths.total()), None)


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
