"""Measures a reply's speaking rate, pitch, loudness and pauses, for a judge that takes no audio."""

import math
import re
from typing import NamedTuple

import numpy as np

from pytest_spokenbench.audio.clip import Clip
from pytest_spokenbench.audio.prosody import BLOCK_S, FEWEST_VOICED_BLOCKS, active_blocks, block_levels, block_pitches

VERSION = "delivery/3"
"""Part of a signature. Raise it with any change to the measures or their description."""

_PAUSE_S = 0.3
_LEVEL_DBFS = -23.0
_HIGHEST_PEAK = 0.98
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+(?:['’.,][^\W_\u3400-\u9fff]+)*")


class Delivery(NamedTuple):
    speech_s: float
    """From the first sound to the last."""
    words_per_min: float
    """A Chinese character counts as a word."""
    loudness_dbfs: float
    """RMS level, gaps left out."""
    pauses_s: tuple[float, ...]
    voiced_share: float
    """The share of the speech that has a pitch, which is near 0 for a whisper."""
    pitch_hz: float | None
    """The median."""
    pitch_range_semitones: float | None
    """From the 10th to the 90th percentile."""


def measure(clip: Clip, transcript: str) -> Delivery | None:
    """Measure how the clip was spoken, or return None for silence."""
    frames, step = clip.mono(), round(clip.rate * BLOCK_S)
    levels = block_levels(frames, step)
    if not len(active := active_blocks(levels)):
        return None
    block_s = step / clip.rate
    speech_s = float(active[-1] - active[0] + 1) * block_s
    gaps_s = (np.diff(active) - 1) * block_s
    pitches = block_pitches(frames, active * step, clip.rate)
    pitch = spread = None
    if len(pitches) >= FEWEST_VOICED_BLOCKS:
        low, pitch, high = np.percentile(pitches, [10, 50, 90]).tolist()
        spread = 12 * math.log2(high / low)
    return Delivery(
        speech_s,
        60 * len(_WORD.findall(transcript)) / speech_s,
        10 * math.log10(np.mean(levels[active] ** 2)),
        tuple(gaps_s[gaps_s >= _PAUSE_S].tolist()),
        len(pitches) / len(active),
        pitch,
        spread,
    )


def describe(clip: Clip, transcript: str) -> str:
    if (found := measure(clip, transcript)) is None:
        return "silence"
    pitch = "no pitch"
    if found.pitch_hz is not None:
        pitch = f"median pitch {found.pitch_hz:.0f} Hz, ranging over {found.pitch_range_semitones:.1f} semitones"
    pauses = f", the longest {max(found.pauses_s):.1f} s" if found.pauses_s else ""
    return (
        f"{found.speech_s:.1f} s at {found.words_per_min:.0f} words a minute; {pitch}; "
        f"{found.voiced_share:.0%} voiced; loudness {found.loudness_dbfs:.0f} dBFS; "
        f"pauses of {_PAUSE_S} s or more: {len(found.pauses_s)}{pauses}"
    )


def levelled(clips: list[Clip]) -> list[Clip]:
    """Bring one speaker's turns to a standard loudness, or as near as they get without clipping.

    All get the same gain, so that a turn which was asked to be softer still is.
    """
    levels = [block_levels(clip.mono(), round(clip.rate * BLOCK_S)) for clip in clips]
    speech = [level for each in levels for level in each[active_blocks(each)].tolist()]
    if not speech:
        return clips
    peak = max(float(np.abs(clip.frames).max(initial=0)) for clip in clips)
    gain = min(10 ** (_LEVEL_DBFS / 20) / math.sqrt(np.mean(np.square(speech))), _HIGHEST_PEAK / peak)
    return [Clip(clip.frames * np.float32(gain), clip.rate) for clip in clips]
