"""Places a model's audio on a conversation's clock, as a loudspeaker would play it."""

from __future__ import annotations

import io
import os
import wave
from array import array
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import ModelFailed
from pytest_spokenbench.files.limits import MAX_AUDIO_S, MAX_CHANNELS, MAX_MEDIA_BYTES, MAX_RATE, MIN_RATE
from pytest_spokenbench.models.host.turn import without_tensor

_FULL_SCALE = {"h": 32768.0, "f": 1.0}
_AUDIBLE_SWING = 0.02
_WANTED = "give an array of floats or 16-bit integers, 16-bit PCM as bytes, or a 16-bit WAV file"


class Playback:
    """One mono track. A chunk plays once it has arrived and the one before has ended, so delays and gaps stay in."""

    def __init__(self, longest_s: float) -> None:
        """Audio that would play after `longest_s` is not kept, which bounds the memory."""
        self.track: array[Any] = array("h")
        self.rate = 0
        self.cuts: list[float] = []
        """When a flush dropped some audio."""
        self.audible_swing = _AUDIBLE_SWING
        """How far a sound must swing from peak to peak, where full scale is 1."""
        self._longest_s = longest_s
        self._total_s = 0.0

    def add(self, frames: array[Any], rate: int, at_s: float) -> None:
        """Queues 16-bit or float frames that arrived at `at_s`. Raises ModelFailed."""
        if not MIN_RATE <= rate <= MAX_RATE or self.rate not in (0, rate):
            wanted = f"{self.rate:,} Hz, as before" if self.rate else f"from {MIN_RATE:,} to {MAX_RATE:,} Hz"
            raise ModelFailed(f"the reply's sample_rate is {rate:,}; it must be {wanted}")
        self.rate = rate
        self._total_s += len(frames) / rate
        if self._total_s > MAX_AUDIO_S:
            raise ModelFailed(f"the reply's audio is over the limit of {MAX_AUDIO_S:,} s")
        self._pad(min(at_s, self._longest_s))
        frames = frames[: max(0, round(self._longest_s * rate) - len(self.track))]
        if frames.typecode != self.track.typecode:
            self.track, frames = _as_floats(self.track), _as_floats(frames)
        self.track.extend(frames)

    def flush(self, at_s: float) -> None:
        """Drops what has not been played by then."""
        if len(self.track) > (played := round(at_s * self.rate)):
            del self.track[played:]
            self.cuts.append(at_s)

    def end(self, at_s: float) -> None:
        """Makes the track exactly as long as the conversation."""
        self.rate = self.rate or 16_000
        del self.track[round(at_s * self.rate) :]
        self._pad(at_s)

    def first_sound_s(self, from_s: float, to_s: float) -> float | None:
        """When there is first something to hear between two times."""
        last, step = min(round(to_s * self.rate), len(self.track)), self.rate // 100 or 1
        for start in range(round(from_s * self.rate), last, step):
            block = self.track[start : start + step]
            if max(block) - min(block) > self.audible_swing * _FULL_SCALE[block.typecode]:
                return start / self.rate
        return None

    def _pad(self, to_s: float) -> None:
        self.track.frombytes(bytes(self.track.itemsize * max(0, round(to_s * self.rate) - len(self.track))))


def mono_frames(audio: Any) -> tuple[array[Any], int | None]:
    """A chunk as 16-bit or float frames, with its rate if it states one. NumPy is not imported. Raises ModelFailed."""
    try:
        if isinstance(audio, (str, os.PathLike)):
            with Path(audio).open("rb") as file:
                return _from_wav(file.read(MAX_MEDIA_BYTES))
        if isinstance(audio, (bytes, bytearray, memoryview, io.BytesIO)):
            data = audio.getvalue() if isinstance(audio, io.BytesIO) else bytes(audio)
            if data.startswith((b"RIFF", b"OggS", b"fLaC", b"ID3\x03", b"ID3\x04")):
                return _from_wav(data)
            return array("h", data), None
        audio = without_tensor(audio)
        if hasattr(audio, "dtype"):
            return _from_numpy(audio), None
        if isinstance(audio, array):
            return array("f" if audio.typecode in "fd" else "h", audio), None
        return array("h" if all(isinstance(value, int) for value in audio) else "f", audio), None
    except (OSError, EOFError, wave.Error, TypeError, ValueError, OverflowError) as error:
        raise ModelFailed(f"the reply's audio cannot be played ({error}); {_WANTED}") from None


def _from_wav(data: bytes) -> tuple[array[Any], int]:
    with wave.open(io.BytesIO(data)) as file:
        if file.getsampwidth() != 2:
            raise ValueError(f"it has {8 * file.getsampwidth()} bits")
        frames, count = array("h", file.readframes(file.getnframes())), file.getnchannels()
        if count > 1:
            frames = array("h", (sum(each) // count for each in zip(*(frames[n::count] for n in range(count)))))
        return frames, file.getframerate()


def _from_numpy(audio: Any) -> array[Any]:
    frames, kind = audio.squeeze(), audio.dtype.kind
    if not frames.size:
        return array("h")
    if frames.ndim > 2 or (frames.ndim == 2 and min(frames.shape) > MAX_CHANNELS):
        raise ValueError(f"it has the shape {audio.shape}")
    if kind != "f" and (kind != "i" or audio.dtype.itemsize < 2 or frames.min() < -32768 or frames.max() > 32767):
        raise ValueError(f"its values are {audio.dtype}")
    if frames.ndim == 2:
        frames = frames.mean(axis=int(frames.shape[0] > frames.shape[1]))
    typecode = "f" if kind == "f" else "h"
    return array(typecode, frames.astype(typecode).tobytes())


def _as_floats(frames: array[Any]) -> array[Any]:
    return frames if frames.typecode == "f" else array("f", (value / _FULL_SCALE["h"] for value in frames))
