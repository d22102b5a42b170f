"""The highest frequency at which a voice has energy of its own."""

import math
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.audio.clip import Clip
from pytest_spokenbench.audio.prosody import BLOCK_S, at_most

_BAND_HZ = 250
_BINS = round(_BAND_HZ * BLOCK_S)
"""In each band."""
_HIGHEST_AUDIBLE_HZ = 20_000
_MOST_BLOCKS = 1500
_TREBLE = 10 ** (-55 / 10)
"""A band with less of the strongest band's power is empty. A voice's treble lies 25 to 50 dB below it."""
_ABOVE_HISS = 10
_NEAR_PEAK = 0.7
"""Resampling overshoots the level at which a sound was clipped."""
_LOWEST_IMAGE_HZ = 4000
_COHERENT, _CHANCE = 0.35, 4.0
"""Unrelated frequencies stay under the first coherence, or under the second over the root of the number of blocks."""


def bandwidth(clip: Clip, *, is_clipped: bool) -> float | None:
    """The top of the highest band that is near enough to the strongest, well above its hiss, and no image of a lower.

    Hiss is steady and a voice is not, so a band's hiss is the power of its quietest tenth. Clipping spreads over all
    frequencies, so the blocks that may have it are left out.
    """
    frames, step = clip.mono(), round(clip.rate * BLOCK_S)
    blocks = frames[: len(frames) // step * step].reshape(-1, step)
    # Digital silence would hide the hiss.
    places = at_most(np.flatnonzero(blocks.std(axis=1) > 0), _MOST_BLOCKS)
    if not len(places):
        return None
    blocks, count = blocks[places], int(min(clip.rate / 2, _HIGHEST_AUDIBLE_HZ) // _BAND_HZ)
    spectra = np.fft.rfft((blocks - blocks.mean(axis=1, keepdims=True)) * np.hanning(step))[:, 1 : 1 + count * _BINS]
    bands = (np.abs(spectra) ** 2).reshape(len(blocks), count, _BINS).mean(axis=2)
    least = np.maximum(bands.mean(axis=0).max() * _TREBLE, np.percentile(bands, 10, axis=0) * _ABOVE_HISS)
    peaks = np.abs(blocks).max(axis=1)
    kept = peaks < _NEAR_PEAK * peaks.max() if is_clipped else np.ones(len(blocks), bool)
    voiced = np.flatnonzero(bands[kept].sum(axis=0) / len(blocks) > least)
    phases = (spectra / (np.abs(spectra) + 1e-20)).astype(np.complex64)
    is_image = partial(_is_image, phases, places)
    # Where images overlap, none stands out. So a few bands near the top are tried, and the lowest image ends the voice.
    if any(map(is_image, voiced[::-4][:3])):
        voiced = voiced[voiced < next(filter(is_image, voiced))]
    return float((voiced[-1] + 1) * _BAND_HZ) if len(voiced) else None


def _is_image(phases: NDArray[np.complex64], places: NDArray[np.intp], band: int) -> bool:
    """Whether the top of the spectrum up to this band only copies lower frequencies, as crude upsampling makes it.

    A copy keeps in phase with its source, upright or mirrored, from block to block. Three bands decide together,
    since a copy of a weak frequency drowns in noise.
    """
    if band * _BAND_HZ < _LOWEST_IMAGE_HZ:
        return False
    top = np.arange((band - 2) * _BINS, (band + 1) * _BINS)
    tested = phases[:, top]
    # A block holds half a frame more of a rate such as 11,025 Hz, which turns the phase of every other block.
    tested = np.hstack([tested, tested * (1 - 2 * (places[:, None] % 2)).astype(np.float32)])
    sums = np.abs(np.hstack([tested, tested.conj()]).T @ phases[:, : top[-1]]).reshape(4, len(top), -1).max(axis=0)
    is_lower = np.arange(top[-1]) <= top[:, None] - _BINS
    coherence = float(np.median((sums * is_lower).max(axis=1))) / len(phases)
    return coherence > max(_COHERENT, _CHANCE / math.sqrt(len(phases)))
