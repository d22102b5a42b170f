"""The messages between the engine, the Ray driver and the actors, and the errors that only a cluster can cause."""

from typing import Any, Literal, TypedDict

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.measure.service.messages import MeasuringRequest
from pytest_spokenbench.models.host.messages import HostRequest, NumberedRequest

ChildRequest = HostRequest | MeasuringRequest


class ProcessLost(Exception):
    """A process is gone through no fault of the request, as when its node is lost. Only this package catches it."""


class NoRoom(StopRun):
    """No node has the resources for a process at present. The run can go on while another replica is running."""


class ModelSetup(TypedDict):
    """What a node needs to start a model host. The first two are a ModelSettings and an Adapter, as JSON values."""

    settings: dict[str, Any]
    adapter: dict[str, Any]
    adapter_hash: str | None
    weights: str | None
    cwd: str
    replicas_per_node: int


class ConnectRequest(NumberedRequest):
    """Join the cluster."""

    op: Literal["connect"]
    address: str


class StartRequest(NumberedRequest):
    """Start an actor around a model host, or with no `model` around the measuring process."""

    op: Literal["start"]
    gpus: float
    model: ModelSetup | None


class CallRequest(NumberedRequest):
    """Pass a request on to an actor's child."""

    op: Literal["call"]
    actor: int
    request: ChildRequest


class ControlRequest(NumberedRequest):
    """Fetch the last line that an actor's child printed, or kill the child."""

    op: Literal["last_line", "kill", "kill_hung"]
    actor: int


ActorRequest = CallRequest | ControlRequest
DriverRequest = ConnectRequest | StartRequest | ActorRequest


class ClusterSize(TypedDict):
    """The answer to a ConnectRequest. It counts the nodes that can take work."""

    nodes: int
    gpus: float


class StartedActor(TypedDict):
    """The answer to a StartRequest. `weights_hash` is that of the node's copy of the checkpoint."""

    actor: int
    node: str
    weights_hash: str | None


class Report(TypedDict, total=False):
    """The answer to an ActorRequest, or to any request that failed.

    `died` and `from_outside` describe a ProcessDied, `lost` a ProcessLost, `no_room` a NoRoom and `stop` a StopRun.
    """

    answer: Any
    printed: str
    last_line: str
    died: str
    from_outside: bool
    lost: bool
    no_room: str
    stop: str
