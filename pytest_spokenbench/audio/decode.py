"""Turns files, bytes and arrays into clips, or says exactly why they are unusable."""

import io
import itertools
import re
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray

from pytest_spokenbench.audio.clip import AUDIBLE, AudioError, Clip, join
from pytest_spokenbench.audio.joined import is_mp3, split_files
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.files.limits import MAX_AUDIO_S, MAX_CHANNELS, MAX_MEDIA_BYTES, MAX_RATE, MIN_RATE

# Left to guess, the decoders take some raw PCM for MPEG audio, and give noise.
_KNOWN_START = re.compile(
    rb"RIF[FX]|RF64|riff|fLaC|OggS|ID3|FORM|caff|\.snd|NIST|#!AMR|\x1aE\xdf\xa3|0&\xb2u|....(?:ftyp|moov|mdat)"
    rb"|\xff[\xe2\xe3\xf2\xf3\xfa\xfb\xf1\xf9][\x10-\xef]",
    re.DOTALL,
)
_UNKNOWN = "not audio in a known format (WAV, FLAC, MP3, Ogg, M4A or WebM), or damaged"
_PLAIN_WAV = struct.Struct("<4sI12sHHIIHH4sI")
_CHUNK_NAME = re.compile(rb"[ -~]{4}")
_MOST_STRAY_BYTES = 16
_UNKNOWN_LENGTH = 2**63 - 1
_SPIKE = 10
"""A value this many times the 99th percentile of the audible ones is a spike. Speech peaks at about three times it."""
# Playlists and the like would make FFmpeg open the other files or addresses that they name.
_CONTAINERS = "mov,mp4,m4a,matroska,webm,ogg,mp3,aac,flac,wav,aiff,caf,asf,amr"


def read(path: str | Path) -> Clip:
    """Read a WAV file of any bit depth, or a FLAC, MP3, Ogg, M4A or WebM file."""
    try:
        if (size := Path(path).stat().st_size) > MAX_MEDIA_BYTES:
            raise AudioError(f"{size:,} bytes is over the limit of {MAX_MEDIA_BYTES:,}")
        return decode(Path(path).read_bytes())
    except OSError as error:
        raise AudioError(error.strerror or str(error)) from error


def read_data(path: str | Path) -> Clip:
    """Read a sample's question or reply. Raises Unscored, which costs only that sample, if the file is unusable."""
    try:
        return read(path)
    except AudioError as error:
        raise Unscored(f"the data file {path} is unusable: {error}") from error


def decode(data: bytes) -> Clip:
    """Decode the bytes of an audio file, or of several joined end to end. A streamed WAV may have wrong sizes."""
    if not data:
        raise AudioError("the file is empty")
    if not _KNOWN_START.match(data):
        raise AudioError(_UNKNOWN)
    return _joined(
        _decode_one(piece) if _KNOWN_START.match(piece) and not is_mp3(piece) else _decode_with_ffmpeg(piece)
        for piece in split_files(data)
    )


def as_wav(data: bytes, rate: int | None, channels: int | None) -> bytes:
    """Convert an audio file's bytes to 16-bit WAV with no tags. Data already in that form is not decoded."""
    if len(data) > _PLAIN_WAV.size:
        _, found_channels, found_rate, _, _, _, _, size = _PLAIN_WAV.unpack_from(data)[3:]
        frame = 2 * found_channels
        header = b"RIFF", size + 36, b"WAVEfmt \x10\0\0\0", 1, found_channels, found_rate, frame * found_rate, frame, 16
        if (
            _PLAIN_WAV.unpack_from(data) == (*header, b"data", len(data) - _PLAIN_WAV.size)
            and (rate or found_rate, channels or found_channels) == (found_rate, found_channels)
            and MIN_RATE <= found_rate <= MAX_RATE
            and 0 < size <= MAX_AUDIO_S * found_rate * frame
        ):
            return data
    return decode(data).converted(rate, channels).wav()


def from_array(array: NDArray[Any], rate: int | None) -> Clip:
    """Make a clip from an integer or float array, with channels first or last."""
    if rate is None:
        raise AudioError("an array needs its rate: return Reply(audio=frames, sample_rate=...)")
    _check_rate(rate)
    if array.size == 0:
        return Clip(np.zeros((0, 1), np.float32), rate)
    frames = as_frames(array)
    _check_length(len(frames) / rate, rate, frames.shape[1])
    return _checked(_to_unit_range(frames), rate)


def as_frames(array: NDArray[Any]) -> NDArray[Any]:
    """Reshape the array to (frames, channels), taking the shorter axis as the channels."""
    frames = np.squeeze(array)
    if frames.ndim < 2:
        return frames.reshape(-1, 1)
    if frames.ndim > 2 or min(frames.shape) > MAX_CHANNELS:
        raise AudioError(f"an array of shape {array.shape} is not audio: give (frames,) or (frames, channels)")
    return frames.T if frames.shape[0] < frames.shape[1] else frames


def _to_unit_range(frames: NDArray[Any]) -> NDArray[Any]:
    if frames.dtype.kind == "f":
        return frames
    if frames.dtype.kind not in "iu":
        raise AudioError(f"an array of {frames.dtype} is not audio: give integers or floats")
    bits = 8 * frames.dtype.itemsize
    if frames.dtype.kind == "u":
        return np.asarray(frames / 2.0 ** (bits - 1) - 1)
    # Wide integers often hold narrower frames: a Python list of 16-bit values becomes int64.
    peak = max(int(frames.max()), -int(frames.min()))
    used = next(width for width in (16, 24, 32, 64) if peak <= 2 ** (width - 1))
    return np.asarray(frames / 2.0 ** (min(bits, used) - 1))


def _checked(frames: NDArray[Any], rate: int) -> Clip:
    peak = float(np.abs(frames).max(initial=0))
    if not np.isfinite(peak):
        raise AudioError(f"{np.count_nonzero(~np.isfinite(frames)):,} of {frames.size:,} values are NaN or infinite")
    return Clip(np.asarray(_within_full_scale(frames) if peak > 1 else frames, dtype=np.float32), rate)


def _within_full_scale(frames: NDArray[Any]) -> NDArray[Any]:
    """Turn loud float audio down, because clipping it would add noise that the model never made.

    Spikes are clipped, as a player would clip them. Turning down for their sake would leave the speech inaudible.
    """
    sizes = np.abs(frames)
    highest = _SPIKE * float(np.percentile(sizes[sizes > AUDIBLE], 99))
    peak = max(1.0, float(sizes[sizes <= np.float64(highest)].max()))
    return np.asarray(np.clip(frames / peak, -1, 1))


def _joined(clips: Iterable[Clip]) -> Clip:
    """Join clips as they are decoded, stopping as soon as they are over a limit."""
    kept, seconds = [], 0.0
    for clip in clips:
        kept.append(clip)
        seconds += clip.duration_s
        _check_length(seconds, kept[0].rate, kept[0].channels)
    if not kept:
        raise AudioError(_UNKNOWN)
    return join(kept)


def _decode_one(data: bytes) -> Clip:
    try:
        file = soundfile.SoundFile(io.BytesIO(_with_true_size(data)))
    except soundfile.LibsndfileError:
        return _decode_with_ffmpeg(data)
    with file:
        if file.frames == _UNKNOWN_LENGTH:
            return _decode_with_ffmpeg(data)
        _check_rate(file.samplerate)
        _check_length(file.frames / file.samplerate, file.samplerate, file.channels)
        try:
            # Telephone codecs such as GSM cannot seek, and are read only when given the length.
            return _checked(file.read(file.frames, dtype="float32", always_2d=True), file.samplerate)
        except (soundfile.LibsndfileError, ValueError) as error:
            raise AudioError(f"the audio is damaged ({error})") from error


def _with_true_size(data: bytes) -> bytes:
    """Correct a WAV's size fields, which a streaming writer leaves at 0, at their maximum or at its first chunk's."""
    if not data.startswith(b"RIFF"):
        return data
    place = 12
    while place + 8 <= len(data):
        name, size = data[place : place + 4], int.from_bytes(data[place + 4 : place + 8], "little")
        if name == b"data":
            rest = len(data) - place - 8
            after = data[place + 8 + size + size % 2 :]
            if after.startswith(b"LIST") or (0 < size <= rest and not _is_more_audio(after)):
                return data
            whole = (len(data) - 8).to_bytes(4, "little")
            return data[:4] + whole + data[8 : place + 4] + rest.to_bytes(4, "little") + data[place + 8 :]
        place += 8 + size + size % 2
    return data


def _is_more_audio(after: bytes) -> bool:
    """Whether the bytes after a WAV's stated frames are further frames, and not a chunk, a tag or padding."""
    is_chunk = _CHUNK_NAME.match(after) and int.from_bytes(after[4:8], "little") <= len(after)
    is_tag = after.startswith((b"TAG", b"ID3", b"APETAGEX"))
    return not (is_chunk or is_tag) and len(after.rstrip(b"\0")) > _MOST_STRAY_BYTES


def _decode_with_ffmpeg(data: bytes) -> Clip:
    """Decode what libsndfile cannot, and MP3, which it cuts short when the length in the header is wrong or absent."""
    import av

    try:
        with av.open(io.BytesIO(data), options={"format_whitelist": _CONTAINERS}, metadata_errors="ignore") as file:
            if not file.streams.audio:
                raise AudioError("the file has no sound track")
            runs = itertools.groupby(_ffmpeg_frames(file), lambda it: (it.sample_rate, it.layout.name, it.format.name))
            return _joined(_ffmpeg_clip(frames, rate) for (rate, _, _), frames in runs)
    except (av.FFmpegError, ValueError) as error:
        raise AudioError(_UNKNOWN) from error


def _ffmpeg_frames(container: Any) -> Iterator[Any]:
    import av

    for packet in container.demux(audio=0):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            # MP3 has no container, so tags between or after its frames reach the decoder. Players skip them too.
            if container.format.name != "mp3":
                raise


def _ffmpeg_clip(frames: Iterable[Any], rate: int) -> Clip:
    """Make a clip of FFmpeg's frames, which all have one rate, layout and format."""
    import av

    _check_rate(rate)
    planar, blocks, count = av.AudioResampler(format="fltp"), [], 0
    for packed in frames:
        for frame in planar.resample(packed):
            blocks.append(frame.to_ndarray())
            count += frame.samples
            _check_length(count / rate, rate, len(blocks[-1]))
    return _checked(np.concatenate(blocks, axis=1).T, rate)


def _check_rate(rate: int) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise AudioError(f"a sample rate of {rate} Hz is outside {MIN_RATE:,} to {MAX_RATE:,}")


def _check_length(seconds: float, rate: int, channels: int) -> None:
    most_s = min(MAX_AUDIO_S, MAX_MEDIA_BYTES / (4 * rate * channels))
    if seconds > most_s:
        raise AudioError(f"the audio is over the limit of {most_s:,.0f} s")
