"""Joins the chunks of a reply into one clip, and works out when its first sound would be heard."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench import audio
from pytest_spokenbench.audio.decode import as_frames
from pytest_spokenbench.core.errors import ModelFailed
from pytest_spokenbench.models.host.messages import AudioChunk

Arrivals = list[tuple[float, float]]
"""When each chunk came and how long it plays, in seconds."""


@contextlib.contextmanager
def _blaming_the_model() -> Iterator[None]:
    try:
        yield
    except audio.AudioError as error:
        raise ModelFailed(f"the reply's audio is unusable: {error}") from error


@_blaming_the_model()
def decode_chunks(chunks: Sequence[AudioChunk], file: Path, start_s: float = 0.0) -> tuple[audio.Clip, Arrivals]:
    """The audio of one call of the model, which began `start_s` into its turn. Raises ModelFailed."""
    content = file.read_bytes()
    ends = itertools.accumulate(chunk["size"] for chunk in chunks)
    pieces = [
        (chunk, content[end - chunk["size"] : end]) for chunk, end in zip(chunks, ends, strict=True) if chunk["size"]
    ]
    if not pieces:
        return audio.Clip(np.zeros((0, 1), np.float32), 16_000), []
    groups: list[list[tuple[AudioChunk, bytes]]] = []
    for chunk, data in pieces:
        if not groups or _starts_new_group(groups[-1][-1][0], chunk, data):
            groups.append([])
        groups[-1].append((chunk, data))
    clips = [_decode(group, chunks[-1]["rate"]) for group in groups]
    arrivals = [
        (start_s + chunk["at_s"], clip.duration_s * chunk["size"] / size)
        for group, clip in zip(groups, clips, strict=True)
        for size in [sum(chunk["size"] for chunk, _ in group)]
        for chunk, _ in group
    ]
    return audio.join(clips), arrivals


@_blaming_the_model()
def assemble(rounds: Sequence[tuple[audio.Clip, Arrivals]]) -> tuple[audio.Clip, float | None]:
    """Return a turn's whole reply, and the seconds from the request to its first sound. Raises ModelFailed."""
    if not (arrivals := [arrival for _, each in rounds for arrival in each]):
        return rounds[0][0], None
    whole = audio.join([clip for clip, each in rounds if each])
    onset_s = whole.onset_s()
    return whole, None if onset_s is None else _played_at(arrivals, onset_s)


def _starts_new_group(previous: AudioChunk, chunk: AudioChunk, data: bytes) -> bool:
    """Whether the chunk must be decoded apart from the previous one: it has another format, or starts a new file."""
    if chunk["dtype"] or previous["dtype"]:
        return (chunk["dtype"], chunk["rate"]) != (previous["dtype"], previous["rate"])
    ogg_start = data.startswith(b"OggS\0\2")
    mp3_start = data.startswith(b"\xff") and (b"Xing" in data[:48] or b"Info" in data[:48])
    return (
        data.startswith((b"RIFF", b"fLaC", b"ID3", b"\x1aE\xdf\xa3")) or data[4:8] == b"ftyp" or ogg_start or mp3_start
    )


def _decode(group: Sequence[tuple[AudioChunk, bytes]], last_rate: int | None) -> audio.Clip:
    first = group[0][0]
    if first["dtype"] is None:
        try:
            clip = audio.decode(b"".join(data for _, data in group))
            if first["rate"] not in (None, clip.rate) and group[0][1].startswith(b"\xff"):
                raise audio.AudioError(f"it is not MP3 at {first['rate']} Hz")
            return clip
        except audio.AudioError as error:
            hint = "; for raw PCM, give np.frombuffer(data, np.int16)" if first["rate"] else ""
            raise audio.AudioError(f"{error}{hint}") from error
    arrays = [np.frombuffer(data, chunk["dtype"]).reshape(chunk["shape"] or 1) for chunk, data in group]
    return audio.from_array(_concatenated(arrays), first["rate"] or last_rate)


def _concatenated(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Join arrays along the time axis of the largest, since a chunk of a few frames may not show its own."""
    axis = int(np.argmax(max(arrays, key=np.size).shape))
    if len({(array.ndim, array.shape[:axis], array.shape[axis + 1 :]) for array in arrays}) == 1:
        return np.concatenate(arrays, axis)
    arrays = [as_frames(array) for array in arrays]
    if len({array.shape[1] for array in arrays}) > 1:
        raise audio.AudioError("its chunks have different numbers of channels")
    return np.concatenate(arrays)


def _played_at(arrivals: Sequence[tuple[float, float]], onset_s: float) -> float:
    """When a player reaches `onset_s`, if it plays each chunk once that has arrived and the one before has ended."""
    clock_s = 0.0
    for arrived_s, duration_s in arrivals:
        clock_s = max(clock_s, arrived_s)
        if onset_s < duration_s - 1e-9:
            break
        clock_s, onset_s = clock_s + duration_s, onset_s - duration_s
    return clock_s + max(0.0, onset_s)
