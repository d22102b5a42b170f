"""What the speech checks measure in the sound alone. Only the loudness depends on the recording's gain."""

import math
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_spokenbench.audio.bandwidth import bandwidth
from pytest_spokenbench.audio.clip import Clip, Frames
from pytest_spokenbench.audio.prosody import (
    BLOCK_S,
    FEWEST_VOICED_BLOCKS,
    active_blocks,
    at_most,
    block_levels,
    block_pitches,
)

Span = tuple[float, float]
"""A start and an end, in seconds."""
Mask = NDArray[np.bool_]

_RATE = 16_000
_STEP = round(_RATE * BLOCK_S)
_HIGHEST_LOUDNESS_RATE = 24_000
_QUIETEST_LUFS = -70.0
_PITCH_BLOCKS = 200
_CLIPPING_BLOCKS = 3000
_PEAKS = 120
_CLICK_BLOCKS = 3
_BREATH_BLOCKS = 12
"""A gap of up to this length is part of speaking."""
_STEADY_BLOCKS = 40
_NOISE_SWING_DB, _BACKGROUND_SWING_DB = 4, 12
"""The level of speech swings further than either within that many blocks."""
_BACKGROUND_DB = -15
"""Steady sound that is this far below the speech is a pause, and louder sound is noise."""
_STOP_DB = -30
_RUMBLE_HZ = 80
_FAINT_DB, _ABOVE_BACKGROUND_DB = -25, 24
_FADE_DB, _FADE_BLOCKS = 6, 8
"""A sound that falls by this much within so many hundredths of a second is ending by itself."""

_CEILING_BAND = 0.04
"""How far from the ceiling a clipped frame may lie, since resampling leaves ripples on a flat top."""
_CEILINGS = np.arange(0.7, 1.01, 0.01)
"""The levels that are tried, as shares of the peak. Resampling overshoots the ceiling."""
_SPIKES = 0.002
"""The share of the frames that may lie above the peak, as a click does."""
_PILE_MARGIN = 1.5
_FLAT = 1e-3
_PURE = 1e-3


class Acoustics(NamedTuple):
    loudness_lufs: float
    clipped_percent: float
    """Of the frames that have sound, in the worst channel."""
    clipped: list[Span]
    pitch_hz: float | None
    bandwidth_hz: float | None
    """The highest frequency at which the voice has energy."""
    sound: Span
    """From the first sound to the last."""
    speaking_s: float
    """The time spent speaking, without noise and pauses."""
    beats: int
    """How often the level swells and falls. Speech has about four beats for every five syllables."""
    pauses: list[Span]
    """The wait for the first sound is one of them, and the silence after the last is not."""
    noises: list[Span]
    ending_db: float
    """The level just before the sound stops, against the loud parts. Speech that runs its course has faded by then."""
    stops_short: bool
    """Whether the recording itself ends in a soft sound that was not fading."""


def analyse(clip: Clip) -> Acoustics | None:
    """Measure a clip, or return None if it has no sound at any gain."""
    frames = clip.mono(_RATE) if clip.duration_s >= BLOCK_S else np.zeros(0, np.float32)
    frames = frames - np.float32(frames.mean() if len(frames) else 0)
    levels = block_levels(frames, _STEP)
    if not len(levels) or (top := float(np.sort(levels)[-_CLICK_BLOCKS - 1 :][0])) < 2**-15:
        return None
    active = np.zeros(len(levels), bool)
    active[active_blocks(levels * (0.25 / top))] = True
    loud = float(np.percentile(levels[active], 95))
    background = _steady(levels, _BACKGROUND_SWING_DB, loud * _gain(_BACKGROUND_DB))
    sound = _without_clicks(active & ~background)
    if not sound.any():
        sound = active
    noise = sound & _steady(levels, _NOISE_SWING_DB, math.inf)
    blocks = np.flatnonzero(sound)
    start, end = int(blocks[0]), int(blocks[-1]) + 1
    gaps = _runs(~sound[:end])
    breaths = sum(min(_BREATH_BLOCKS, last - first) for first, last in gaps if first)
    clipped_percent, clipped = _clipping(clip, blocks)
    return Acoustics(
        loudness_lufs=_loudness(clip, start * BLOCK_S, end * BLOCK_S),
        clipped_percent=clipped_percent,
        clipped=_spans(_runs(_without_gaps(clipped, _BREATH_BLOCKS))),
        pitch_hz=_pitch(frames / np.float32(top), blocks),
        bandwidth_hz=bandwidth(clip, is_clipped=clipped_percent > 0),
        sound=(start * BLOCK_S, end * BLOCK_S),
        speaking_s=(int((sound & ~noise).sum()) + breaths) * BLOCK_S,
        beats=_beats(levels * (sound & ~noise) / loud),
        pauses=_spans(gaps),
        noises=_spans(_runs(noise)),
        ending_db=_ending_db(frames[max(0, end - 10) * _STEP : (end + 2) * _STEP], loud),
        stops_short=_stops_short(clip, loud),
    )


def outline(clip: Clip) -> bytes:
    """Return the peak of each of up to 120 equal stretches, with full scale at 255."""
    if not len(clip.frames):
        return b""
    starts = np.linspace(0, len(clip.frames), min(_PEAKS, len(clip.frames)), endpoint=False).astype(int) * clip.channels
    flat = clip.frames.ravel()
    peaks = np.maximum(np.maximum.reduceat(flat, starts), -np.minimum.reduceat(flat, starts))
    return bytes(np.rint(255 * np.minimum(peaks, 1)).astype(np.uint8))


def _loudness(clip: Clip, start_s: float, end_s: float) -> float:
    """The integrated loudness of ITU-R BS.1770, as mono. Sound that is shorter than the meter's block is repeated."""
    import pyloudnorm

    meter = pyloudnorm.Meter(rate := min(clip.rate, _HIGHEST_LOUDNESS_RATE))
    frames = Clip(clip.frames[round(start_s * clip.rate) : round(end_s * clip.rate)], clip.rate).mono(rate)
    frames = np.resize(frames - frames.mean(), max(len(frames), rate // 2))
    return max(_QUIETEST_LUFS, float(meter.integrated_loudness(frames)))


def _pitch(frames: Frames, blocks: NDArray[np.intp]) -> float | None:
    pitches = block_pitches(frames, at_most(blocks, _PITCH_BLOCKS) * _STEP, _RATE)
    return float(np.median(pitches)) if len(pitches) >= FEWEST_VOICED_BLOCKS else None


def _clipping(clip: Clip, blocks: NDArray[np.intp]) -> tuple[float, Mask]:
    """The percentage of clipped frames, and the blocks that have them. Mixing or resampling would blur it."""
    step, chosen = int(clip.rate * BLOCK_S), at_most(blocks, _CLIPPING_BLOCKS)
    starts = np.minimum((chosen * (clip.rate * BLOCK_S)).astype(int), len(clip.frames) - step)
    channels = (sliding_window_view(channel, step)[starts] for channel in clip.frames.T)
    counts = max((_clipped_frames(channel, clip.rate) for channel in channels), key=np.sum)
    clipped = np.zeros(blocks[-1] + 1, bool)
    clipped[chosen] = counts > step / 100
    return 100 * float(counts.mean()) / step, clipped


def _clipped_frames(blocks: Frames, rate: int) -> NDArray[np.float64]:
    """Estimate how many frames are clipped in each row of `blocks`, which are stretches of one channel.

    In speech, each level is rarer than the one below it. Clipping piles frames up at one level instead. That level
    may be any, so turning clipped audio down or resampling it does not hide the clipping.
    """
    counts = np.zeros(len(blocks))
    rows = np.flatnonzero(~_is_pure_tone(blocks, rate))
    if not len(rows):
        return counts
    centred = blocks[rows] - np.float32(blocks.mean())
    counts[rows] = sum(max(_flat(side), _piled_up(side), key=np.sum) for side in (centred, -centred))
    return counts


def _flat(blocks: Frames) -> NDArray[np.float64]:
    """The frames at the very peak, less the one that any peak has."""
    counts = (blocks >= blocks.max() * (1 - _FLAT)).sum(axis=1)
    return np.asarray(counts * (1 - 1 / max(1, counts.sum())))


def _piled_up(blocks: Frames) -> NDArray[np.float64]:
    """The frames near one high level, as far as they outnumber those just below it."""
    positive = np.sort(blocks[blocks > 0])
    if not len(positive):
        return np.zeros(len(blocks))
    ceilings = (positive[int((1 - _SPIKES) * len(positive))] * _CEILINGS).astype(np.float32)
    at, below = (
        np.searchsorted(positive, ceilings * (centre + _CEILING_BAND))
        - np.searchsorted(positive, ceilings * (centre - _CEILING_BAND))
        for centre in (1, 1 - 4 * _CEILING_BAND)
    )
    best = int(np.argmax(piled := at - _PILE_MARGIN * below))
    if piled[best] <= 0:
        return np.zeros(len(blocks))
    near = np.abs(blocks - ceilings[best]) <= _CEILING_BAND * ceilings[best]
    return np.asarray(near.sum(axis=1) * piled[best] / at[best])


def _is_pure_tone(blocks: Frames, rate: int) -> NDArray[np.bool_]:
    """A sine lingers at its peak without being clipped. Each of its frames is a fixed multiple of two others' sum."""
    lag = rate // 1000
    middle, around = blocks[:, lag:-lag], blocks[:, : -2 * lag] + blocks[:, 2 * lag :]
    middle, around = (each - each.mean(axis=1, keepdims=True) for each in (middle, around))
    energy, shared, whole = (
        np.einsum("ij,ij->i", *pair) for pair in ((middle, middle), (middle, around), (around, around))
    )
    return np.asarray(whole * energy - shared**2 <= _PURE * energy**2)


def _ending_db(frames: Frames, loud: float) -> float:
    """The level of the last 10 ms before the sound ends, or falls silent. A room's rumble is left out."""
    step = _STEP // 8
    frames = frames[len(frames) % step :] / np.float32(loud)
    filtered = _without_rumble(frames, _RATE)
    # The filter rings on after a cut, so the end is found without it.
    powers, voice = (np.square(each).reshape(-1, step).mean(axis=1) for each in (frames, filtered))
    heard = np.flatnonzero(powers > _gain(_STOP_DB) ** 2)
    return 10 * float(np.log10(voice[: heard[-1] + 1][-4:].mean() + 1e-12)) if len(heard) else _STOP_DB


def _stops_short(clip: Clip, loud: float) -> bool:
    """Whether the last 10 ms before any digital silence are neither faint, nor background noise, nor a fading sound."""
    frames, step = _without_rumble(np.trim_zeros(clip.mono()), clip.rate), clip.rate // 100
    decibels = 20 * np.log10(block_levels(frames[len(frames) % step :], step) / loud + 1e-6)
    if len(decibels) < 2 * _FADE_BLOCKS:
        return False
    fade_db = decibels[-_FADE_BLOCKS:-2].mean() - decibels[-2:].mean()
    floor_db = np.percentile(decibels, 5)
    return bool(decibels[-1] > max(_FAINT_DB, floor_db + _ABOVE_BACKGROUND_DB) and fade_db < _FADE_DB)


def _without_rumble(frames: Frames, rate: int) -> Frames:
    from scipy.signal import butter, sosfilt

    if not len(frames):
        return frames
    return np.asarray(sosfilt(butter(4, _RUMBLE_HZ, "highpass", fs=rate, output="sos"), frames), np.float32)


def _beats(levels: Frames) -> int:
    from scipy.signal import find_peaks

    decibels = 20 * np.log10(np.convolve(levels, np.ones(3) / 3) + 1e-3)
    return len(find_peaks(decibels, height=-20, prominence=4, distance=5)[0])


def _steady(levels: Frames, swing_db: float, highest: float) -> Mask:
    """The blocks in which the level hardly moves and stays under `highest`, as in hiss, hum or a stuck tone."""
    smoothing = 4
    length = _STEADY_BLOCKS + smoothing - 1
    if len(levels) < length:
        return np.zeros(len(levels), bool)
    windows = sliding_window_view(sliding_window_view(levels, smoothing).mean(axis=1), _STEADY_BLOCKS)
    tops = windows.max(axis=1)
    starts = (tops <= windows.min(axis=1) * _gain(swing_db)) & (tops < highest)
    return np.asarray(np.convolve(starts, np.ones(length)) > 0)


def _without_clicks(sound: Mask) -> Mask:
    """Drops each very short sound that stands alone, so that a click does not end a pause."""
    return sound & _throughout(_without_gaps(sound, _CLICK_BLOCKS * 2), _CLICK_BLOCKS + 1)


def _throughout(mask: Mask, blocks: int) -> Mask:
    """Keeps the runs that have at least this many blocks."""
    kept = mask.copy()
    for first, last in _runs(mask):
        kept[first:last] = last - first >= blocks
    return kept


def _without_gaps(mask: Mask, blocks: int) -> Mask:
    """Joins the runs that are at most this many blocks apart."""
    joined = mask.copy()
    for first, last in _runs(~mask):
        joined[first:last] = first > 0 and last < len(mask) and last - first <= blocks
    return joined


def _runs(mask: Mask) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _spans(runs: list[tuple[int, int]]) -> list[Span]:
    return [(first * BLOCK_S, last * BLOCK_S) for first, last in runs]


def _gain(decibels: float) -> float:
    return float(10 ** (decibels / 20))
