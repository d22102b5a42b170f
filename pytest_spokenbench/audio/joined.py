"""Finds the audio files in bytes that may hold several, joined end to end."""

import re
from collections.abc import Iterator

_ID3 = rb"ID3[\x02-\x04]\x00[\x00\x10\x20\x40\x80\xc0][\x00-\x7f]{4}"
_MP3_FRAME = rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]"
_TAG = re.compile(_ID3)
_MP3 = re.compile(rb"ID3|" + _MP3_FRAME)
_MP3_HEADER = re.compile(_ID3 + b"|" + _MP3_FRAME + rb".{2,4}\x00{7,32}(?:Xing|Info|VBRI)", re.DOTALL)
# Each is long enough not to turn up in audio by chance.
_HEADERS = [
    re.compile(header, re.DOTALL)
    for header in (
        rb"RIF[FX]....WAVE(?:fmt |JUNK|LIST|bext)",
        rb"RF64....WAVEds64",
        rb"riff\x2e\x91\xcf\x11",
        rb"fLaC[\x00\x80]\x00\x00\x22",
        rb"OggS\x00\x02\x00{8}",
        rb"\x00\x00\x00.ftyp",
        rb"\x1aE\xdf\xa3.{1,8}B\x86\x81",
        rb"FORM....AIF[FC]",
        rb"caff\x00\x01\x00\x00",
        rb"\.snd\x00\x00\x00",
        rb"NIST_1A\n",
        rb"#!AMR(?:-WB)?\n",
        rb"0&\xb2u\x8ef\xcf\x11",
    )
]
_WAV, _FLAC, _OGG = _HEADERS[0], _HEADERS[3], _HEADERS[4]


def is_mp3(data: bytes) -> bool:
    """Whether the data starts as an MP3 file does, with a tag or a frame."""
    return bool(_MP3.match(data))


def split_files(data: bytes) -> Iterator[bytes]:
    """Split the data wherever another file starts. Decoders stop at the end of the first."""
    for piece in _split_alike(data):
        rest = piece
        while end := _start_of_another_format(rest):
            yield rest[:end]
            rest = rest[end:]
            if is_mp3(rest):
                *whole, rest = list(_split_mp3(rest)) or [b""]
                yield from whole
        if rest:
            yield rest


def _start_of_another_format(data: bytes) -> int:
    """Where a WAV, FLAC, Ogg or MP3 file follows one in another of these formats, or 0.

    Other containers may hold such headers themselves, and so may a WAV file, of which only the stated end counts.
    """
    if data.startswith(b"RIFF"):
        end = 8 + int.from_bytes(data[4:8], "little")
        return end if end > 8 and (_MP3_HEADER.match(data, end) or any(h.match(data, end) for h in _HEADERS)) else 0
    if is_mp3(data):
        others = [_WAV, _FLAC, _OGG]
    elif data.startswith(b"fLaC"):
        others = [_WAV, _OGG, _MP3_HEADER]
    elif data.startswith(b"OggS"):
        others = [_WAV, _MP3_HEADER, *[_FLAC] * (b"\x7fFLAC" not in data[:64])]
    else:
        others = []
    return min((found.start() for header in others if (found := header.search(data, 1))), default=0)


def _split_alike(data: bytes) -> Iterator[bytes]:
    """Split the data wherever another file of the first one's format starts."""
    if is_mp3(data):
        yield from _split_mp3(data)
        return
    start = 0
    if header := next((header for header in _HEADERS if header.match(data)), None):
        for match in header.finditer(data, 1):
            if not _is_another_track(data, match.start()):
                yield data[start : match.start()]
                start = match.start()
    yield data[start:]


def _is_another_track(data: bytes, place: int) -> bool:
    """Whether an Ogg stream's first page follows that of another stream, with which it shares a file."""
    return data.startswith(b"OggS", place) and data.startswith(b"OggS\0\2", data.rfind(b"OggS", 0, place))


def _split_mp3(data: bytes) -> Iterator[bytes]:
    """Yield each file without its leading tags, which may hold any bytes. A tag with no audio after it is dropped."""
    start = 0
    while start < len(data):
        if tag := _TAG.match(data, start):
            start = tag.end() + sum(byte << 7 * place for place, byte in enumerate(reversed(tag[0][6:])))
            continue
        following = _MP3_HEADER.search(data, start + 1)
        end = following.start() if following else len(data)
        piece = data[start:end].lstrip(b"\0")
        if piece and not (piece.startswith((b"TAG", b"3DI")) and len(piece) <= 138):
            yield piece
        start = end
