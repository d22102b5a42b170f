"""One turn in progress: its clock, and the chunks that the model has given so far."""

from __future__ import annotations

import array
import io
import math
import os
import time
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import ModelFailed
from pytest_spokenbench.files.limits import MAX_AUDIO_S, MAX_MEDIA_BYTES, MAX_REPLY_CHARS, MAX_REPLY_CHUNKS, MIN_RATE
from pytest_spokenbench.models.contract import Reply

current: ContextVar[Turn | None] = ContextVar("turn", default=None)


def restart() -> None:
    """For an adapter about to retry: forget what this turn has yielded, and start its clock again."""
    turn = current.get()
    if turn is not None:
        turn.begin()


def time_limit_s() -> float:
    """`--timeout-per-reply`, for an adapter that would rather give up by itself than be taken for hung."""
    turn = current.get()
    return math.inf if turn is None else turn.limit_s


class Turn:
    def __init__(self, spool: str, limit_s: float) -> None:
        self._spool = spool
        self.limit_s = limit_s
        self.printed = io.StringIO()
        self.begin()

    def begin(self) -> None:
        self.state: Any = None
        self._texts: list[str] = []
        self._chunks: list[dict[str, Any]] = []
        self._audio: list[bytes] = []
        self._rate: int | None = None
        self._bytes = self._chars = self._count = 0
        self._total_s = self._audio_s = 0.0
        self._started = time.perf_counter()

    def add(self, reply: Any) -> None:
        at_s = time.perf_counter() - self._started
        self._count += 1
        if self._count > MAX_REPLY_CHUNKS:
            raise ModelFailed(f"the reply is over the limit of {MAX_REPLY_CHUNKS:,} chunks")
        if isinstance(reply, str):
            reply = Reply(text=reply)
        if not isinstance(reply, Reply):
            raise ModelFailed(f"respond gave {type(reply).__name__}; it must give Reply(audio=..., sample_rate=...)")
        if reply.state is not None:
            self.state = reply.state
        if reply.sample_rate is not None:
            self._rate = _whole_rate(reply.sample_rate)
        if reply.text is not None:
            self._add_text(reply.text)
        if reply.audio is not None:
            self._add_audio(reply.audio, at_s)

    def end(self) -> None:
        self._total_s = time.perf_counter() - self._started

    def result(self) -> dict[str, Any]:
        if self._chunks:
            with Path(self._spool).open("wb") as file:
                file.writelines(self._audio)
        text = "".join(self._texts) if self._texts else None
        return {"text": text, "chunks": self._chunks, "total_s": self._total_s}

    def _add_text(self, text: Any) -> None:
        if not isinstance(text, str):
            raise ModelFailed(f"the reply's text is a {type(text).__name__}; it must be a str")
        self._chars += len(text)
        if self._chars > MAX_REPLY_CHARS:
            raise ModelFailed(f"the reply's text is over the limit of {MAX_REPLY_CHARS:,} characters")
        self._texts.append(text)

    def _add_audio(self, audio: Any, at_s: float) -> None:
        """Copies it at once, since a model may reuse its buffer or its file."""
        chunk: dict[str, Any] = {"at_s": at_s, "rate": self._rate}
        if isinstance(audio, (str, os.PathLike)):
            try:
                self._make_room(Path(audio).stat().st_size)
                data = Path(audio).read_bytes()
            except OSError as error:
                raise ModelFailed(f"the reply's audio file {audio} cannot be read ({error.strerror})") from None
        elif isinstance(audio, (bytes, bytearray, io.BytesIO)):
            data = audio.getvalue() if isinstance(audio, io.BytesIO) else bytes(audio)
            self._make_room(len(data))
        else:
            chunk["dtype"], chunk["shape"], data = self._frames(audio)
            # A model that never stops is cut off here, before it fills the memory. The engine checks odd rates.
            if self._rate is not None and self._rate >= MIN_RATE:
                self._audio_s += max(chunk["shape"], default=1) / self._rate
            if self._audio_s > MAX_AUDIO_S:
                raise ModelFailed(f"the reply's audio is over the limit of {MAX_AUDIO_S:,} s")
        self._audio.append(data)
        self._chunks.append({**chunk, "size": len(data)})

    def _frames(self, audio: Any) -> tuple[str, list[int], bytes]:
        if hasattr(audio, "detach"):
            audio = audio.detach().cpu()
            audio = (audio.float() if audio.is_floating_point() else audio).numpy()
        if hasattr(audio, "dtype") and hasattr(audio, "tobytes") and getattr(audio.dtype, "kind", "") in tuple("iuf"):
            self._make_room(audio.nbytes)
            return audio.dtype.str, list(audio.shape), audio.tobytes()
        if isinstance(audio, (list, tuple)) and all(isinstance(value, (int, float)) for value in audio):
            audio = array.array("q" if all(isinstance(value, int) for value in audio) else "d", audio)
        if isinstance(audio, array.array):
            self._make_room(len(audio) * audio.itemsize)
            return audio.typecode, [len(audio)], audio.tobytes()
        raise ModelFailed(
            f"the reply's audio is a {type(audio).__name__}; give an array, a tensor, encoded bytes or a path"
        )

    def _make_room(self, size: int) -> None:
        self._bytes += size
        if self._bytes > MAX_MEDIA_BYTES:
            raise ModelFailed(f"the reply's audio is over the limit of {MAX_MEDIA_BYTES:,} bytes")


def _whole_rate(rate: Any) -> int:
    try:
        return round(float(rate))
    except (TypeError, ValueError, OverflowError):
        raise ModelFailed(f"the reply's sample_rate is {rate!r}; it must be a number of Hz") from None
