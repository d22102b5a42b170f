"""Prepares a sample's media for a model: checked, converted, and under names that give nothing away."""

import asyncio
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
from pytest_spokenbench.core.samples import Input, Sample
from pytest_spokenbench.files.limits import MAX_MEDIA_BYTES
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.host.messages import PartFields

T = TypeVar("T")

_SMALL_BYTES = 256 << 10
_REMEMBERED_BYTES = 64 << 20
_VIDEO_CONTAINERS = "mov,mp4,matroska,webm,avi,ogg,mpegts,flv,gif"


class Stager:
    """Writes a fresh copy of each input, so a model that changes or deletes one harms nothing. It is thread-safe."""

    def __init__(self, folder: Path, capabilities: ModelCapabilities) -> None:
        self._folder = folder
        self._capabilities = capabilities
        self._names = itertools.count()
        self._lock = threading.Lock()
        self._recent: OrderedDict[Input, bytes] = OrderedDict()
        self._recent_bytes = 0

    def new_path(self, suffix: str) -> str:
        return f"{self._folder}/{next(self._names)}{suffix}"

    def stage(self, part: Input, files: list[str], *, remember: bool = True) -> PartFields:
        """Return the part as the host takes it, and add its copy to `files`. Raises Unscored for an unusable file.

        With `remember`, the converted content is kept in memory for other samples that use the same file.
        """
        if part.kind == "text":
            return {"kind": "text", "text": part.value, "path": None}
        data = self._remembered(part) if remember else self._converted(part)
        files.append(path := self.new_path(".wav" if part.kind == "audio" else os.path.splitext(part.value)[1].lower()))
        with open(path, "wb") as file:
            file.write(data)
        return {"kind": part.kind, "text": None, "path": path}

    def _remembered(self, part: Input) -> bytes:
        with self._lock:
            if part in self._recent:
                self._recent.move_to_end(part)
                return self._recent[part]
        try:
            data = self._converted(part)
        except Exception as error:
            cause = getattr(error, "strerror", None) or error
            raise Unscored(f"the data file {part.value} is unusable: {cause}") from error
        with self._lock:
            self._recent_bytes += len(data) - len(self._recent.pop(part, b""))
            self._recent[part] = data
            while self._recent_bytes > _REMEMBERED_BYTES:
                self._recent_bytes -= len(self._recent.popitem(last=False)[1])
        return data

    def _converted(self, part: Input) -> bytes:
        with open(part.value, "rb", buffering=0) as file:
            if os.fstat(file.fileno()).st_size > MAX_MEDIA_BYTES:
                raise ValueError(f"it is over the limit of {MAX_MEDIA_BYTES:,} bytes")
            data = file.read()
        if part.kind == "audio":
            return audio.as_wav(data, self._capabilities.input_rate, self._capabilities.input_channels)
        (_check_image if part.kind == "image" else _check_video)(data)
        return data


async def with_media(sample: Sample, work: Callable[[], T]) -> T:
    """Run `work` on a sample's files, in a thread unless they are so small that the handover would cost more."""
    try:
        size = sum(os.stat(part.value).st_size for turn in sample.turns for part in turn.inputs if part.kind != "text")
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
