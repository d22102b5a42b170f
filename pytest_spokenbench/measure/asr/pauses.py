"""Finds the pauses in speech, to drop silence and to cut between words."""

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.audio.clip import AUDIBLE, Frames
from pytest_spokenbench.audio.prosody import block_levels
from pytest_spokenbench.measure.audio_model import RATE

_BLOCK = RATE // 100
_BELOW_LOUDEST = 10 ** (-40 / 20)
_MARGIN_BLOCKS = 20
_PAUSE_BLOCKS = 15


def trimmed(frames: Frames) -> Frames:
    """Remove all silence that is more than 0.2 s from any sound. A silent clip becomes empty."""
    levels = block_levels(frames, _BLOCK)
    if not len(levels) or levels.max() <= AUDIBLE:
        return frames[:0]
    near_sound = _moving_mean(_has_sound(levels).astype(np.float32), 2 * _MARGIN_BLOCKS + 1) > 0
    return frames[: len(levels) * _BLOCK].reshape(-1, _BLOCK)[near_sound].ravel()


def with_margins(frames: Frames) -> Frames:
    """Trim the clip, with 0.2 s of silence at both ends. Whisper mishears a word that begins at once."""
    return trimmed(np.pad(frames, _MARGIN_BLOCKS * _BLOCK))


def speech_s(frames: Frames) -> float:
    """Return the clip's duration without its pauses."""
    return float(_has_sound(block_levels(frames, _BLOCK)).sum()) * _BLOCK / RATE


def speech_between_s(frames: Frames, start_s: float, end_s: float) -> float:
    """Return how much of this part of the clip is sound that stands out from the whole clip's background noise."""
    levels = block_levels(frames, _BLOCK)
    if not levels.any():
        return 0.0
    background = min(3 * float(np.percentile(levels[levels > 0], 5)), float(levels.max()) / 10)
    has_speech = _has_sound(levels) & (levels > background)
    return float(has_speech[int(start_s * RATE) // _BLOCK : int(end_s * RATE) // _BLOCK].sum()) * _BLOCK / RATE


def pieces(frames: Frames, longest_s: float) -> list[Frames]:
    """Split the clip at its quietest points into pieces of at most `longest_s`, and at least a third of that."""
    longest, found = int(longest_s * RATE), []
    while len(frames) > longest:
        cut = _quietest(frames, longest // 3, min(longest, len(frames) - longest // 3))
        found.append(frames[:cut])
        frames = frames[cut:]
    return [*found, frames] if len(frames) else found


def phrases(frames: Frames, shortest_s: float) -> list[Frames]:
    """Split the clip at every pause that leaves at least `shortest_s` on both sides, the quietest pause first."""
    shortest = int(shortest_s * RATE)
    if len(frames) <= 2 * shortest + _BLOCK:
        return [frames]
    cut, half = _quietest(frames, shortest, len(frames) - shortest), _PAUSE_BLOCKS * _BLOCK // 2
    if frames[cut - half : cut + half].std() > frames.std() / 10:
        return [frames]
    return phrases(frames[:cut], shortest_s) + phrases(frames[cut:], shortest_s)


def _quietest(frames: Frames, start: int, end: int) -> int:
    """Find the middle of the best pause between two frames. A long pause is preferred to a gap in a word."""
    levels = block_levels(frames[: end + RATE], _BLOCK)
    loudness = _moving_mean(levels, _PAUSE_BLOCKS) + _moving_mean(levels, 2 * _MARGIN_BLOCKS)
    first = start // _BLOCK + 1
    return (first + int(loudness[first : end // _BLOCK].argmin())) * _BLOCK


def _has_sound(levels: Frames) -> NDArray[np.bool_]:
    # Quiet speech keeps its soft sounds, even those that would count as silence alone.
    return levels > min(AUDIBLE, float(levels.max(initial=0)) * _BELOW_LOUDEST)


def _moving_mean(values: Frames, width: int) -> Frames:
    return np.convolve(values, np.full(width, 1 / width, np.float32))[width // 2 : width // 2 + len(values)]
