"""Encodes media for a hosted service, and decodes the audio that it streams back."""

import base64
import binascii
import mimetypes
import re
import wave
from pathlib import Path

import numpy as np

from pytest_spokenbench.core.errors import Skipped, Unscored
from pytest_spokenbench.models.contract import Message, Part, Reply

# Some benchmark files have the extension of another format than the one they hold.
_SIGNATURES = {
    "audio/wav": rb"RIFF....WAVE",
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/gif": rb"GIF8",
}
_CONTAINERS = (b"RIFF", b"fLaC", b"OggS", b"ID3\x03", b"ID3\x04")


def file_bytes(part: Part) -> bytes:
    try:
        return Path(str(part.path)).read_bytes()
    except OSError as error:
        raise Unscored(f"the question's {part.kind} file cannot be read: {error}") from None


def mime_type(part: Part, data: bytes) -> str:
    """The media type, from the file's first bytes if they are known, and otherwise from its name."""
    found = next((mime for mime, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL)), None)
    return found or mimetypes.guess_type(str(part.path))[0] or f"{part.kind}/mp4"


def to_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def data_url(part: Part) -> str:
    data = file_bytes(part)
    return f"data:{mime_type(part, data)};base64,{to_base64(data)}"


def pcm_of(part: Part, rate: int) -> bytes:
    """Read a WAV file's frames without the header. Raises Unscored unless they are 16-bit mono at `rate`."""
    with wave.open(str(part.path)) as file:
        if (file.getframerate(), file.getnchannels(), file.getsampwidth()) != (rate, 1, 2):
            raise Unscored(f"{part.path} was not converted to 16-bit mono at {rate} Hz")
        return bytes(file.readframes(file.getnframes()))


def history_text(reply: Message) -> str:
    """The text that stands for an earlier reply in the history. No service takes its own speech back as bytes."""
    if not reply.text and any(part.kind == "audio" and _has_frames(part) for part in reply.parts):
        raise Skipped("the service takes its earlier replies only as text, and one has speech with no transcript")
    return reply.text or ""


def _has_frames(part: Part) -> bool:
    with wave.open(str(part.path)) as file:
        return bool(file.getnframes())


class AudioStream:
    """Turns pieces of a reply's audio, cut anywhere, into chunks.

    The first bytes tell a file from bare 16-bit frames, since servers send either whichever was asked for.
    """

    def __init__(self, rate: int) -> None:
        self.rate = rate
        self._is_file: bool | None = None
        self._base64_rest = ""
        self._rest = b""

    def feed_base64(self, text: str) -> Reply | None:
        """Like `feed`, for base64 that may be cut anywhere and may have padding in the middle."""
        text = self._base64_rest + text.replace("\n", "").replace("\r", "")
        whole = len(text) // 4 * 4
        text, self._base64_rest = text[:whole], text[whole:]
        runs = re.findall(r"[^=]+=*", text) if "=" in text[:-2] else [text]
        try:
            return self.feed(b"".join(binascii.a2b_base64(run, strict_mode=True) for run in runs))
        except ValueError:
            raise ValueError("the server sent audio that is not base64") from None

    def feed(self, data: bytes) -> Reply | None:
        """Add the next piece, and return a chunk if any audio is ready."""
        data = self._rest + data
        if self._is_file is None and len(data) >= len(_CONTAINERS[0]):
            self._is_file = data.startswith(_CONTAINERS)
        ready = 0 if self._is_file is None else len(data) if self._is_file else len(data) // 2 * 2
        data, self._rest = data[:ready], data[ready:]
        if not data:
            return None
        if self._is_file:
            return Reply(audio=_open_ended(data))
        return Reply(audio=np.frombuffer(data, "<i2"), sample_rate=self.rate)


def _open_ended(piece: bytes) -> bytes:
    """Mark a WAV header's length as unknown if it counts only its own piece, so that later frames are decoded too."""
    at = piece.find(b"data", 12, 256) + 4
    if piece.startswith(b"RIFF") and at > 12 and int.from_bytes(piece[at : at + 4], "little") == len(piece) - at - 4:
        return piece[:at] + b"\xff" * 4 + piece[at + 4 :]
    return piece
