"""The JSON messages between the engine and the measuring process."""

from typing import Any, Literal, NotRequired, TypedDict, final

from pytest_spokenbench.measure.base import Request, Result

MeasuringOp = Literal["describe", "fetch", "download", "load_weights", "measure"]
Identity = dict[str, Any]
"""What `MeasuringModel.identity` returns. It is part of the cache key, and opaque otherwise."""


class MeasuringRequest(TypedDict):
    """Describe a measuring model, fetch its weights, load it, or have it measure the `batch`.

    `download` is `fetch`, but it also loads a model whose weights come only in that way.
    """

    call: NotRequired[int]
    """Added when the request is sent. The answer repeats it."""
    op: MeasuringOp
    kind: str
    spec: str
    batch: list[Request]


@final
class Measurement(TypedDict):
    """One result, with the identity that the model had when it made the result."""

    result: Result
    identity: Identity


@final
class MeasuringError(TypedDict):
    """Takes the place of a whole answer, or of one measurement."""

    error: str
    unexpected: NotRequired[bool]
    """The model raised, as opposed to turning this one request down."""


@final
class MeasuringAnswer(TypedDict):
    """Says which model answered, and holds an outcome for each request in the batch."""

    name: str
    identity: Identity
    batch_size: int
    downloads_on_load: bool
    needs_trial: bool
    """Whether it is meant for a GPU that this machine has, and so may fail or move to the CPU when it is loaded."""
    device: str
    """Where it runs. Empty until it is loaded."""
    why_cpu: str
    """The cause and the fix, if it runs on the CPU beside a GPU."""
    outcomes: list[Measurement | MeasuringError]
