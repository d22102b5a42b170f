"""The interface between the engine and a measuring model."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from pytest_spokenbench.core.errors import Unscored

Request = dict[str, Any]
"""JSON values. The key "audio", if present, is the path of a file; the cache key has its content hash instead."""
Result = dict[str, Any]


class Transcription(NamedTuple):
    """What a transcriber heard in a recording."""

    text: str = ""
    language: str | None = None
    """Set only if it was detected with confidence."""
    first_hearing: str = ""
    """The text before a second hearing changed it, if one did."""


class MeasuringModel(ABC):
    """A measuring model, built in the measuring process from the name that the user gave.

    Building one and asking what it is must be cheap (no torch, no weights), so that a warm cache loads nothing.
    A result may depend on its own request only, never on what shared its batch.
    """

    batch_size: int = 8
    library: Literal["torch", "ctranslate2"] | None = None
    """What runs it on a GPU. None for a model that stays on the CPU, or that chooses its own device."""
    downloads_on_load: bool = False
    """Whether `load` is the only way to get its weights."""

    def __init__(self, spec: str) -> None:
        self.spec = spec

    @abstractmethod
    def name(self) -> str:
        """Return the name for signatures, such as `openai/whisper-small@973afd2`. It is the same on every machine.

        Raises InputError for a model that does not exist, or whose library is not installed.
        """

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """Return all that decides a result beside the request (weights, precision, decoding), for the cache key."""

    def fetch(self) -> None:  # noqa: B027
        """Download and convert the weights, without loading them."""

    def try_out(self) -> None:  # noqa: B027
        """Run the loaded model once on a made-up input. Only that proves that it can run on this GPU."""

    @abstractmethod
    def load(self) -> None:
        """Download and load the weights. Called once, before the first `measure`."""

    @abstractmethod
    def measure(self, requests: Sequence[Request]) -> Sequence[Result | Unscored]:
        """Return one result for each request, in order. A request that cannot be measured gets its error instead."""


class MeasurementClient(Protocol):
    """How judges and score rules reach the measuring models and the cache."""

    async def cached(self, key: Any, compute: Callable[[], Awaitable[Result]]) -> Result:
        """The result stored under the JSON value `key`, or else that of `compute`, run once. Errors are not kept."""

    async def measure(self, kind: str, spec: str, request: Request) -> Result:
        """A cached, batched measurement by a model in the measuring process."""

    async def model_name(self, kind: str, spec: str) -> str:
        """The model's name for a signature. Loads no weights."""

    async def why_unavailable(self, kind: str, spec: str) -> str:
        """Fetches a model that a run can do without. Gives the reason if it cannot be had, and otherwise ""."""
