"""The `Clip` class: audio in memory, with resampling, joining and WAV encoding."""

import io
import wave
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import NDArray

from pytest_spokenbench.core.errors import SpokenbenchError
from pytest_spokenbench.files.paths import write_atomically

Frames = NDArray[np.float32]

AUDIBLE = 10 ** (-50 / 20)
"""Audio below this level (-50 dBFS RMS over 10 ms) counts as silence."""
_OPPOSITE_PHASE = -0.5
"""Two channels whose correlation is below this would largely cancel in a mix."""


class AudioError(SpokenbenchError):
    """The audio is unusable. The caller adds where it came from and whose fault that is."""


@dataclass(frozen=True)
class Clip:
    frames: Frames
    """Shape (frames, channels), full scale at 1."""
    rate: int

    @property
    def duration_s(self) -> float:
        return len(self.frames) / self.rate

    @property
    def channels(self) -> int:
        return int(self.frames.shape[1])

    def converted(self, rate: int | None = None, channels: int | None = None) -> "Clip":
        """Resample the clip, or change its number of channels."""
        frames = self.frames
        if channels and channels != self.channels:
            frames = np.repeat(_mixed_down(frames), channels, axis=1)
        if rate and rate != self.rate and len(frames):
            frames = soxr.resample(frames, self.rate, rate)
        return Clip(frames, rate or self.rate)

    def mono(self, rate: int | None = None) -> Frames:
        """Mix the clip down to one channel, as a flat array."""
        return np.ascontiguousarray(self.converted(rate, 1).frames[:, 0])

    def onset_s(self) -> float | None:
        """Return the time of the first sound, or None for silence."""
        step = max(1, self.rate // 100)
        blocks = self.frames[: len(self.frames) // step * step].reshape(-1, step * self.channels)
        loud = np.flatnonzero(blocks.std(axis=1) > AUDIBLE)
        return float(loud[0]) * step / self.rate if len(loud) else None

    def pcm16(self) -> bytes:
        """Encode as interleaved little-endian 16-bit PCM. Audio that was 16-bit comes out bit for bit."""
        return np.clip(np.rint(self.frames * 32768), -32768, 32767).astype("<i2").tobytes()

    def wav(self) -> bytes:
        """Encode as a 16-bit WAV file with no tags."""
        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as file:
            file.setparams((self.channels, 2, self.rate, 0, "NONE", ""))
            file.writeframes(self.pcm16())
        return buffer.getvalue()

    def save(self, path: Path) -> None:
        """Write a WAV file in one step, making its folder if need be."""
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, self.wav())


def join(clips: Sequence[Clip]) -> Clip:
    """Concatenate clips, converting each to the rate and channels of the first."""
    first = clips[0]
    if len(clips) == 1:
        return first
    return Clip(np.concatenate([clip.converted(first.rate, first.channels).frames for clip in clips]), first.rate)


def _mixed_down(frames: Frames) -> Frames:
    """Average the channels, after inverting any that is in opposite phase to the loudest."""
    if frames.shape[1] > 1 and len(frames) > 1:
        covariance = np.cov(frames, rowvar=False, dtype=np.float32)
        levels = np.sqrt(covariance.diagonal())
        opposite = covariance[levels.argmax()] < _OPPOSITE_PHASE * levels * levels.max()
        frames = np.where(opposite, -frames, frames)
    return np.asarray(frames.mean(axis=1, keepdims=True))
