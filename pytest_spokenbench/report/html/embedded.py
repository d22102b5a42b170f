"""Compresses media into `data:` addresses, for a page that must be one file of bounded size."""

import base64
import io
import mimetypes
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

import numpy as np

from pytest_spokenbench import audio
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import MediaKind
from pytest_spokenbench.report.html.media import MISSING, for_page

BUDGET_BYTES = 20_000_000
MAX_VIDEO_BYTES = 2_000_000
_PICTURE_PIXELS = 640
_MP3_RATE = 22_050
_MP3_BITS_PER_CHANNEL = 32_000
LEFT_OUT = "#left-out"
"""The address of a file that there was no room for."""


def embed(
    records: Sequence[Record], find: Callable[[str], Path], budget_bytes: int, first: Collection[str] = ()
) -> tuple[list[Record], dict[str, str], int]:
    """The records for a page, the `data:` text behind each of their addresses, and how many lack some media.

    The ids in `first` are served first and then the lowest scores, a whole sample at a time, until one does not fit.
    A file that several samples share is stored once.
    """
    data: dict[str, str] = {}
    fresh: dict[str, str] = {}
    room, cut = budget_bytes, set()

    def address(kind: MediaKind, relative: str) -> str:
        key = f"#file:{relative}"
        if key in data or key in fresh:
            return key
        encoded = _data_address(kind, find(relative)) if room > 0 else LEFT_OUT
        if encoded == LEFT_OUT:
            cut.add(number)
        if encoded in (MISSING, LEFT_OUT):
            return encoded
        fresh[key] = encoded
        return key

    shown = list(records)
    for number in sorted(range(len(records)), key=lambda n: (records[n].id not in first, records[n].score or 0)):
        shown[number] = for_page(records[number], address)
        room -= sum(map(len, fresh.values()))
        if room >= 0:
            data |= fresh
        fresh.clear()
        if room < 0:
            shown[number] = for_page(records[number], address)
    return shown, data, len(cut)


def _data_address(kind: MediaKind, path: Path) -> str:
    from PIL.Image import DecompressionBombError

    if not path.is_file():
        return MISSING
    if kind == "video" and path.stat().st_size > MAX_VIDEO_BYTES:
        return LEFT_OUT
    try:
        if kind == "audio":
            mime, content = "audio/mpeg", _mp3(audio.read(path))
        elif kind == "image":
            mime, content = "image/webp", _webp(path)
        else:
            mime, content = mimetypes.guess_type(path)[0] or "video/mp4", path.read_bytes()
    except (audio.AudioError, OSError, DecompressionBombError):
        return MISSING
    return f"data:{mime};base64,{base64.b64encode(content).decode()}"


def _mp3(clip: audio.Clip) -> bytes:
    """Encode a clip as MP3, which every browser plays. Stereo is kept, since some questions are about direction."""
    import av

    clip = clip if clip.channels <= 2 else clip.converted(channels=1)
    layout = "stereo" if clip.channels == 2 else "mono"
    # A reply with no frames still gets a player, which plays a moment of silence.
    frames = np.pad(clip.frames, ((0, max(0, clip.rate // 10 - len(clip.frames))), (0, 0)))
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(frames.T), format="fltp", layout=layout)
    frame.sample_rate = clip.rate
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp3") as container:
        stream = container.add_stream("libmp3lame", rate=_MP3_RATE, layout=layout, options={"compression_level": "7"})
        stream.bit_rate = _MP3_BITS_PER_CHANNEL * clip.channels
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return buffer.getvalue()


def _webp(path: Path) -> bytes:
    from PIL import Image, ImageOps

    buffer = io.BytesIO()
    with Image.open(path) as picture:
        picture.thumbnail((_PICTURE_PIXELS, _PICTURE_PIXELS))
        ImageOps.exif_transpose(picture).convert("RGBA").save(buffer, "WEBP", quality=75)
    return buffer.getvalue()
