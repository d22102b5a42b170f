"""Finds where a recording has sound, and the pitch of that sound."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pytest_spokenbench.audio.clip import AUDIBLE, Frames

BLOCK_S = 0.02
FEWEST_VOICED_BLOCKS = 5
"""With fewer, a recording has no pitch."""
_SPEECH_RANGE = 10 ** (-30 / 20)
"""A block this far below the loud parts counts as a gap, however noisy the recording."""
_LOWEST_HZ, _HIGHEST_HZ = 60, 600
_PERIODIC = 0.2
_NEAR_DEEPEST = 0.02
"""The period is the first dip that is nearly the deepest. A strong second harmonic makes a shallower one before it."""


def block_levels(frames: Frames, step: int) -> Frames:
    """Return the RMS level of each block of `step` frames, without any DC offset."""
    return np.asarray(frames[: len(frames) // step * step].reshape(-1, step).std(axis=1))


def active_blocks(levels: Frames) -> NDArray[np.intp]:
    """Return the numbers of the blocks that have sound."""
    audible = levels[levels > AUDIBLE]
    floor = max(AUDIBLE, _SPEECH_RANGE * float(np.percentile(audible, 95))) if len(audible) else AUDIBLE
    return np.flatnonzero(levels > floor)


def block_pitches(frames: Frames, starts: NDArray[np.intp], rate: int) -> list[float]:
    """Estimate the pitch of each voiced block with YIN (de Cheveigné and Kawahara, 2002)."""
    longest, shortest = rate // _LOWEST_HZ, rate // _HIGHEST_HZ
    size = 2 * longest + 1
    windows, lags = sliding_window_view(np.pad(frames, (0, size)), size), np.arange(1, longest + 1)
    padded = 1 << size.bit_length()
    pitches: list[float] = []
    for first in range(0, len(starts), 256):
        blocks = windows[starts[first : first + 256]].astype(float)
        spectra = np.fft.rfft(blocks, padded) * np.fft.rfft(blocks[:, :longest], padded).conj()
        energy = np.cumsum(blocks**2, axis=1)
        shifted = energy[:, lags + longest - 1] - energy[:, lags - 1]
        difference = energy[:, [longest - 1]] + shifted - 2 * np.fft.irfft(spectra, padded)[:, lags]
        relative = (difference * lags + 1e-9) / (np.cumsum(difference, axis=1) + 1e-9)
        depths = np.where(lags[1:-1] >= shortest, _dip_depths(relative), np.inf)
        dips = depths < np.minimum(_PERIODIC, _NEAR_DEEPEST + 2 * depths.min(axis=1, keepdims=True))
        pitches += (rate / lags[1:-1][dips.argmax(axis=1)][dips.any(axis=1)]).tolist()
    return pitches


def _dip_depths(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """The value at each local minimum by parabolic interpolation, and infinity elsewhere. The ends are left out."""
    before, at, after = rows[:, :-2], rows[:, 1:-1], rows[:, 2:]
    lowest = at - (before - after) ** 2 / np.maximum(8 * (before - 2 * at + after), 1e-12)
    return np.where((at <= before) & (at <= after), np.maximum(lowest, 0), np.inf)


def at_most(blocks: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """Up to `count` of the blocks, evenly spread."""
    return blocks.take(np.linspace(0, len(blocks) - 1, min(count, len(blocks))).round().astype(np.intp))
