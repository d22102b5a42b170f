"""The JSON messages between the engine and the measuring process."""

from typing import Any, Literal, TypedDict, final

from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.models.host.messages import NumberedRequest

MeasuringOp = Literal["describe", "load_weights", "measure"]
Identity = dict[str, Any]
"""What `MeasuringModel.identity` returns. It is part of the cache key, and opaque otherwise."""


class MeasuringRequest(NumberedRequest):
    """Describe a measuring model without loading it, load it, or have it measure the `batch`."""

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


@final
class MeasuringAnswer(TypedDict):
    """Says which model answered, and holds an outcome for each request in the batch."""

    name: str
    identity: Identity
    batch_size: int
    outcomes: list[Measurement | MeasuringError]
