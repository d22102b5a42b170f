"""Keeps a line's comfort noise out of the speech that is found on it."""

from collections.abc import Sequence

import numpy as np

from pytest_spokenbench.audio.clip import Clip
from pytest_spokenbench.audio.prosody import block_levels
from pytest_spokenbench.core.samples import Span

_REMEMBERED_BLOCKS = 1_000


class NoiseFloor:
    """The median level of the latest sound that was not speech.

    The voice detector takes the quietest part of a clip for its noise. A gap between packets is quieter than that, and
    the detector then moves each edge of the speech out into the noise.
    """

    def __init__(self) -> None:
        self._levels = np.zeros(0, np.float32)

    def trimmed(self, heard: Clip, speech: Sequence[Span]) -> list[Span]:
        """Learns from the rest of the clip, and gives the speech without the noise at its edges."""
        size = heard.rate // 100
        levels, block_s = block_levels(heard.mono(), size), size / heard.rate
        spans = [(round(start / block_s), min(round(end / block_s), len(levels))) for start, end in speech]
        is_noise = np.ones(len(levels), bool)
        for first, last in spans:
            is_noise[first:last] = False
        self._levels = np.concatenate([self._levels, levels[is_noise]])[-_REMEMBERED_BLOCKS:]
        noise = float(np.median(self._levels)) if len(self._levels) else 0.0
        found = []
        for first, last in spans:
            loud = first + np.flatnonzero(levels[first:last] >= min(2 * noise, levels[first:last].max() / 4))
            found.append((int(loud[0]) * block_s, int(loud[-1] + 1) * block_s))
        return found
