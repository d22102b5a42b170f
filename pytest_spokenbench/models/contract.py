"""What an adapter is given and what it returns. Python 3.9 and its standard library only.

Plain classes, not dataclasses: every pytest run imports this module, and it must cost next to nothing.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from pytest_spokenbench.core.errors import Skipped


class Part:
    """One piece of a message: `text` for the kind "text", else the `path` of an "audio", "image" or "video" file.

    A model with "keys" in its `inputs` may also get that kind, whose `text` has the keys that the user pressed.
    """

    __slots__ = ("kind", "path", "text")

    def __init__(self, kind: str, *, text: str | None = None, path: str | None = None) -> None:
        self.kind = kind
        self.text = text
        self.path = path

    def __repr__(self) -> str:
        return (
            f"Part({self.kind!r}, text={self.text!r})"
            if self.path is None
            else f"Part({self.kind!r}, path={self.path!r})"
        )


class Message:
    """What the "user" or the "assistant" said, or the result of a "tool" as JSON text.

    The assistant's carries the `state` and the `tool_calls` of its reply. A tool's has the `tool_call` that it answers.
    A call is a dict with `id`, `name` and `arguments`.
    """

    __slots__ = ("parts", "role", "state", "tool_call", "tool_calls")

    def __init__(
        self,
        role: str,
        parts: Iterable[Part],
        *,
        state: Any = None,
        tool_calls: Iterable[dict[str, Any]] = (),
        tool_call: dict[str, Any] | None = None,
    ) -> None:
        self.role = role
        self.parts = tuple(parts)
        self.state = state
        self.tool_calls = list(tool_calls)
        self.tool_call = tool_call

    @property
    def audio(self) -> str | None:
        """The path of the first audio part, a PCM WAV file."""
        return next((part.path for part in self.parts if part.kind == "audio"), None)

    @property
    def text(self) -> str | None:
        """The text parts, one a line."""
        texts = [part.text for part in self.parts if part.text is not None and part.kind != "keys"]
        return "\n".join(texts) if texts else None

    @property
    def keys(self) -> str:
        """The keys that the user pressed on the telephone, such as "123#"."""
        return "".join(part.text or "" for part in self.parts if part.kind == "keys")

    def __repr__(self) -> str:
        return f"Message({self.role!r}, {list(self.parts)!r})"


class MixedMessage(Message):
    """A question in several parts, put to a model that did not declare its `inputs`.

    Such a model that reads `.audio` would miss the rest and score near chance, so the sample is skipped instead.
    """

    __slots__ = ()

    @property
    def audio(self) -> str | None:
        raise Skipped(
            "the question has several parts and the model reads only `.audio`; declare `inputs` and read `.parts`"
        )


class Reply:
    """A model's answer, or one chunk of it.

    `audio` is a NumPy array or torch tensor (with `sample_rate`), encoded bytes, or a path. `text` is what the model
    meant to say. `state` is any object; it comes back on this reply's message in the later turns of the dialogue.
    `tool_calls` are dicts with a `name`, `arguments` as a dict or as JSON text, and optionally an `id`.
    In a live conversation, `flush` drops the audio that is queued and has not been played.
    `cut_by` names the model option whose limit cut the reply short, such as "max_tokens", or is "filter".
    `hung_up` says that the model ended the call after this reply.
    """

    __slots__ = ("audio", "cut_by", "flush", "hung_up", "sample_rate", "state", "text", "tool_calls")

    def __init__(
        self,
        audio: Any = None,
        sample_rate: int | None = None,
        text: str | None = None,
        state: Any = None,
        *,
        tool_calls: Iterable[dict[str, Any]] | None = None,
        flush: bool = False,
        cut_by: str | None = None,
        hung_up: bool = False,
    ) -> None:
        self.hung_up = bool(hung_up)
        self.cut_by = cut_by
        self.flush = bool(flush)
        self.audio = audio
        self.sample_rate = sample_rate
        self.text = text
        self.state = state
        self.tool_calls = tool_calls

    def __repr__(self) -> str:
        return f"Reply(audio={type(self.audio).__name__}, sample_rate={self.sample_rate!r}, text={self.text!r})"
