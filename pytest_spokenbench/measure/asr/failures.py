"""Detects Whisper's usual failures in a chunk's transcript: loops, dropped words and hallucinations."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.audio.clip import Frames
from pytest_spokenbench.measure.asr import pauses
from pytest_spokenbench.measure.audio_model import RATE

FULL_WINDOW_S = 30
"""The window that Whisper was trained on."""
_LOOP_COMPRESSION = 2.4
_UNSURE_LOG_PROBABILITY = -0.7
# Ordinary speech has 3 to 5 tokens a second, and Chinese 5 to 7.
_FEWEST_TOKENS_PER_S = 2.0
_FEWEST_CHINESE_TOKENS_PER_S = 3.0
_SLACK_S = 1.0
_BRIEF_S = 2.0
_DETECTOR_BLOCK = 512
_SHORTEST_LOOP_TOKENS = 12


@dataclass(frozen=True)
class AsrChunk:
    """At most 30 s of audio, which Whisper decodes in one pass."""

    frames: Frames
    window_s: int
    """The length of the encoder's input, to which the chunk is padded with silence."""
    language: str | None = None
    retries: int = 3
    """How many more times a fault may send this audio back, so that the cost stays in proportion to its length."""

    @property
    def duration_s(self) -> float:
        return len(self.frames) / RATE

    @property
    def is_brief(self) -> bool:
        """Whether it is a word or two. With no context Whisper is unsure of those, and doubts that they are speech."""
        return self.duration_s < _BRIEF_S

    def speech_s(self, start_s: float, end_s: float) -> float:
        return pauses.speech_between_s(self.frames, start_s, end_s)


@dataclass(frozen=True)
class Segment:
    start_s: float
    end_s: float
    text: str
    tokens: int


@dataclass(frozen=True)
class Attempt:
    """The result of decoding a chunk once."""

    segments: list[Segment]
    cut_off: bool
    log_probability: float
    """The mean over the tokens."""
    no_speech: float
    stuck: bool = False
    """It was cut off early, because it had outrun ordinary speech and was only repeating itself."""
    languages: dict[str, float] = field(default_factory=dict)
    """The probability of each language, if that was asked for."""
    states: NDArray[np.float16] | None = field(default=None, compare=False, repr=False)
    """The encoder's output, where it was kept."""


class DecodingFault(IntEnum):
    """What went wrong in an attempt, ordered from best to worst."""

    NONE = 0
    DROPPED_WORDS = 1
    LOOP = 2


def fault(chunk: AsrChunk, attempt: Attempt) -> DecodingFault:
    if _has_looped(chunk, attempt):
        return DecodingFault.LOOP
    return DecodingFault.DROPPED_WORDS if _has_dropped_words(chunk, attempt) else DecodingFault.NONE


def transcript_of(chunk: AsrChunk, attempt: Attempt) -> str:
    """Return the attempt's text, without what Whisper placed after the end of the audio or could not fit into it."""
    text = "".join(segment.text for segment in attempt.segments if segment.start_s < chunk.duration_s).strip()
    if attempt.cut_off and not attempt.stuck:
        whole = sum(len(segment.text) for segment in attempt.segments)
        text = text[: int(whole * chunk.duration_s / chunk.window_s / 2)]
    return text if any(character.isalnum() for character in text) else ""


def ends_in_repetition(tokens: Sequence[int]) -> bool:
    """Whether the last dozen tokens, or the whole second half, say one thing at least three times over."""
    tails = (tokens[-length:] for length in (_SHORTEST_LOOP_TOKENS, max(_SHORTEST_LOOP_TOKENS, len(tokens) // 2)))
    return any(0 < 3 * len(set(pairwise(tail))) < len(tail) for tail in tails)


def _has_looped(chunk: AsrChunk, attempt: Attempt) -> bool:
    text = "".join(segment.text for segment in attempt.segments).encode()
    past_the_end = any(segment.start_s >= chunk.duration_s for segment in attempt.segments)
    return attempt.cut_off or past_the_end or len(text) > _LOOP_COMPRESSION * len(zlib.compress(text))


def _has_dropped_words(chunk: AsrChunk, attempt: Attempt) -> bool:
    """Whether there is sound that no segment covers, or a segment with too few words for its length."""
    fewest = _FEWEST_CHINESE_TOKENS_PER_S if chunk.language == "zh" else _FEWEST_TOKENS_PER_S
    covered_s = 0.0
    for segment in attempt.segments:
        if chunk.speech_s(covered_s, segment.start_s) > _SLACK_S:
            return True
        if chunk.speech_s(segment.start_s, segment.end_s) > segment.tokens / fewest + _SLACK_S:
            return True
        covered_s = segment.end_s
    return not attempt.segments or chunk.speech_s(covered_s, chunk.duration_s) > _SLACK_S / 2


def is_unsure(attempt: Attempt) -> bool:
    return attempt.log_probability < _UNSURE_LOG_PROBABILITY


def is_hallucinated(chunk: AsrChunk, attempt: Attempt) -> bool:
    """Check for words found in mere noise. The voice detector misses some singing, so Whisper must be in doubt too."""
    if not (attempt.no_speech > 0.2 or is_unsure(attempt) or fault(chunk, attempt)):
        return False
    from faster_whisper.vad import get_vad_model

    frames = chunk.frames / np.abs(chunk.frames).max(initial=1e-6)
    padded = np.pad(frames, (0, 2 * _DETECTOR_BLOCK - len(frames) % _DETECTOR_BLOCK))
    return bool(get_vad_model()(padded).max() < (0.6 if attempt.no_speech > 0.5 and not chunk.is_brief else 0.3))
