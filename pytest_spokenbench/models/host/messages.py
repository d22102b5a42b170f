"""The JSON messages between the engine and a model host. Both sides import these types."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypedDict, Union, final

if TYPE_CHECKING:
    from typing_extensions import NotRequired


class NumberedRequest(TypedDict, total=False):
    """A request to any child process. `call` is added when it is sent, and the answer repeats it."""

    call: int


class PartFields(TypedDict):
    """The fields of a `contract.Part`."""

    kind: str
    text: str | None
    path: str | None


class RawCall(TypedDict):
    """A tool call as the model made it. Its `arguments` ought to be a JSON object, and its `id` may be empty."""

    id: str
    name: str
    arguments: str


class MessageFields(TypedDict):
    """The fields of a `contract.Message`, without the state, which stays in the host."""

    role: Literal["user", "assistant", "tool"]
    parts: list[PartFields]
    calls: NotRequired[list[dict[str, Any]]]
    """Those that the assistant made, or the one that a tool answers, as the model finds them."""


class LoadRequest(NumberedRequest):
    """Import the adapter and load its model. The answer has the fields of `ModelCapabilities`."""

    op: Literal["load"]
    adapter: dict[str, str | None]
    """The fields of `lookup.Adapter`."""
    checkpoint: str | None
    options: dict[str, str]
    concurrency: int | None
    seed: int
    only_import: bool
    """Stop once the adapter is imported and its options fit."""


class CueFields(TypedDict):
    """When one input of a live conversation is heard, and for how long."""

    delay_s: float
    after_reply: bool
    duration_s: float


class ScriptFields(TypedDict):
    """How the parts of a request's one message are played into a microphone, at `rate` Hz."""

    clock: str
    rate: int
    cues: list[CueFields]
    listen_s: float


class RespondRequest(NumberedRequest):
    """Reply to a user's turn or to the results of tools, and write the reply's audio to `audio_file`.

    With no messages, it asks for a greeting. With the assistant's message last, the user listens on in silence.
    The host may send `{"notice": true}` ahead of the answer, once the rest of the reply is not timed.
    """

    op: Literal["respond"]
    dialogue: int
    messages: list[MessageFields]
    last_turn: bool
    seed: int
    limit_s: float
    audio_file: str
    tools: NotRequired[list[dict[str, Any]]]
    script: NotRequired[ScriptFields]
    """Makes it a live conversation."""


class EndRequest(NumberedRequest):
    """End a dialogue whose last turn was not marked as such. The empty answer comes once its connection is closed."""

    op: Literal["end"]
    dialogue: int


class CloseRequest(NumberedRequest):
    """Close the model and exit."""

    op: Literal["close"]


HostRequest = Union[LoadRequest, RespondRequest, EndRequest, CloseRequest]


class AudioChunk(TypedDict):
    """The next `size` bytes of a reply's audio file: an array if it has a `dtype`, and otherwise encoded audio."""

    at_s: float
    size: int
    rate: int | None
    dtype: str | None
    shape: list[int]


@final
class ReplyFields(TypedDict):
    """The answer to a RespondRequest. `printed` has the model's output if several replies were in progress."""

    text: str | None
    chunks: list[AudioChunk]
    calls: list[RawCall]
    total_s: float
    printed: str
    cut_by: NotRequired[str]
    hung_up: NotRequired[bool]
    starts: NotRequired[list[float]]
    """In a live conversation, when each input began. The one chunk is then the model's whole track."""
    cuts: NotRequired[list[float]]
    greeting: NotRequired[int]
    """The size of a WAV file that follows the track, with what the model said before the conversation began."""


@final
class HostError(TypedDict):
    """The answer to a request that failed. `error` names a class in `core.errors`, or is "Raised" for any other."""

    error: str
    message: str
    traceback: str
    printed: str
