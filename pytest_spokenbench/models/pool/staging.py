"""Prepares a sample's media for a model: checked, converted, and under names that give nothing away."""

import asyncio
import hashlib
import io
import itertools
import os
import threading
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from pytest_spokenbench import audio
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.samples import WRITTEN, Input, Sample
from pytest_spokenbench.files.limits import MAX_MEDIA_BYTES
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.host.messages import PartFields

T = TypeVar("T")

_SMALL_BYTES = 256 << 10
_REMEMBERED_BYTES = 64 << 20
_VIDEO_CONTAINERS = "mov,mp4,matroska,webm,avi,ogg,mpegts,flv,gif"
_NAMES = itertools.count()


class Conversions:
    """Checks and converts media for one model. It is thread-safe.

    Samples share files, so recent results are kept. They go by content, since a file may be rewritten at any time.
    """

    def __init__(self, capabilities: ModelCapabilities) -> None:
        self._format = capabilities.input_rate, capabilities.input_channels
        self._lock = threading.Lock()
        self._recent: OrderedDict[tuple[str, bytes], bytes] = OrderedDict()
        self._recent_bytes = 0

    def convert(self, kind: str, data: bytes) -> bytes:
        key = kind, hashlib.sha256(data).digest()
        with self._lock:
            if key in self._recent:
                self._recent.move_to_end(key)
                return self._recent[key]
        if kind == "audio":
            data = audio.as_wav(data, *self._format)
        else:
            (_check_image if kind == "image" else _check_video)(data)
        with self._lock:
            self._recent_bytes += len(data) - len(self._recent.pop(key, b""))
            self._recent[key] = data
            while self._recent_bytes > _REMEMBERED_BYTES:
                self._recent_bytes -= len(self._recent.popitem(last=False)[1])
        return data


class Stager:
    """Writes a fresh copy of each input of one sample, so a model that changes or deletes one harms nothing."""

    def __init__(self, folder: Path, conversions: Conversions) -> None:
        self._folder = folder
        self._conversions = conversions
        self._files: list[str] = []

    def new_path(self, suffix: str) -> str:
        """A name for a file that lasts until `close`."""
        self._files.append(path := f"{self._folder}/{next(_NAMES)}{suffix}")
        return path

    def stage(self, part: Input) -> PartFields:
        """Return the part as the host takes it. Raises Unscored for an unusable file."""
        if part.kind in ("text", "keys"):
            return {"kind": part.kind, "text": part.value, "path": None}
        try:
            if os.stat(part.value).st_size > MAX_MEDIA_BYTES:
                raise ValueError(f"it is over the limit of {MAX_MEDIA_BYTES:,} bytes")
            data = self._conversions.convert(part.kind, Path(part.value).read_bytes())
        except Exception as error:
            cause = getattr(error, "strerror", None) or error
            raise Unscored(f"the data file {part.value} is unusable: {cause}") from error
        return self.write(part.kind, data, ".wav" if part.kind == "audio" else os.path.splitext(part.value)[1].lower())

    def stage_clip(self, clip: audio.Clip) -> PartFields:
        return self.write("audio", self._conversions.convert("audio", clip.wav()))

    def write(self, kind: str, data: bytes, suffix: str = ".wav") -> PartFields:
        """Stage the data as it is."""
        Path(path := self.new_path(suffix)).write_bytes(data)
        return {"kind": kind, "text": None, "path": path}

    def close(self) -> None:
        for path in self._files:
            Path(path).unlink(missing_ok=True)


async def with_media(sample: Sample, work: Callable[[], T]) -> T:
    """Run `work` on a sample's files, in a thread unless they are so small that the handover would cost more."""
    try:
        size = sum(
            os.stat(part.value).st_size for turn in sample.turns for part in turn.inputs if part.kind not in WRITTEN
        )
    except OSError:
        size = 0
    return work() if size < _SMALL_BYTES else await asyncio.to_thread(work)


def _check_image(data: bytes) -> None:
    from PIL import Image, UnidentifiedImageError

    try:
        with Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")) as image:
            image.draft("RGB", (64, 64))
            image.load()
    except UnidentifiedImageError:
        raise ValueError("it is not a picture in a known format") from None


def _check_video(data: bytes) -> None:
    """Raise ValueError unless the video is whole. Every packet is read, since a truncated file may start well."""
    import av

    with av.open(io.BytesIO(data), options={"format_whitelist": _VIDEO_CONTAINERS}) as container:
        if not container.streams.video:
            raise ValueError("it has no picture track")
        stream = container.streams.video[0]
        whole = sum(1 for packet in container.demux(stream) if packet.size and not packet.is_corrupt)
        if not whole or whole < stream.frames:
            raise ValueError(f"it is cut short, with {whole} of {stream.frames} frames")
