"""Prepares a reply for Distill-MOS, so that its score follows neither the reply's length nor its silence."""

import numpy as np

from pytest_spokenbench.audio.clip import Clip, Frames
from pytest_spokenbench.measure.audio_model import RATE

WINDOW_FRAMES = 122_880
"""The model scores exactly 7.68 s at a time."""

_BLOCK = RATE // 100
_LOUD_BLOCKS = 20
_SILENCE = 10 ** (-40 / 20)
_HALF_PAUSE_BLOCKS = 5
_SPEEDS = (1, 0.96, 1.04, 0.92, 1.08, 0.98, 1.02, 0.94, 1.06)


def prepared(frames: Frames) -> Frames:
    """Remove the clip's silence, and repeat what is left if it is shorter than a window."""
    return _filled(_without_silence(frames))


def _without_silence(frames: Frames) -> Frames:
    """Cut the silence at both ends, and shorten each pause to 0.1 s.

    Silence is 40 dB below the loudest 0.2 s. With a fixed level, turning a reply down would hide its noise, and with
    the peak, a click would.
    """
    # Blocks are counted from the peak, so that silence before the speech does not move their edges.
    before = -int(np.abs(frames).argmax()) % _BLOCK if len(frames) else 0
    blocks = np.pad(frames, (before, -(before + len(frames)) % _BLOCK)).reshape(-1, _BLOCK)
    levels = blocks.std(axis=1)
    if not levels.any():
        return frames[:0]
    has_sound = levels > _SILENCE * np.sort(levels[levels > 0])[-_LOUD_BLOCKS:][0]
    first, last = np.flatnonzero(has_sound)[[0, -1]]
    near_sound = np.convolve(has_sound, np.ones(2 * _HALF_PAUSE_BLOCKS + 1))[_HALF_PAUSE_BLOCKS:] > 0
    return np.asarray(blocks[first : last + 1][near_sound[first : last + 1]]).ravel()


def _filled(frames: Frames) -> Frames:
    """Repeat a short clip to the length of a window, each time at a slightly different speed.

    The model hears zero padding as a fault, and exact copies of one word as a stutter.
    """
    if len(frames) >= WINDOW_FRAMES:
        return frames
    if not len(frames):
        return np.zeros(WINDOW_FRAMES, np.float32)
    # A fade of one block at each end keeps the joins from clicking.
    ramp = np.minimum(np.arange(1, len(frames) + 1, dtype=np.float32) / _BLOCK, 1)
    faded = (frames * ramp * ramp[::-1])[:, None]
    copies, count = [], 0
    for speed in _SPEEDS:
        copies.append(Clip(faded, round(RATE * speed)).mono(RATE))
        if (count := count + len(copies[-1])) >= WINDOW_FRAMES:
            break
    return np.resize(np.concatenate(copies), WINDOW_FRAMES)
