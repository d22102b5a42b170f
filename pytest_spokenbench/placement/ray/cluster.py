"""The Placement that `--ray` chooses, and the GPUs that it asks for. Only the driver process imports Ray itself."""

import asyncio
import math
import os
import sys
from collections import Counter
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import msgspec

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings
from pytest_spokenbench.models.fingerprint import fingerprint
from pytest_spokenbench.models.lookup import DIALLED, REPLAY, SERVED, Adapter
from pytest_spokenbench.models.pool.replicas import replica_count
from pytest_spokenbench.placement.ray.messages import ClusterSize, ModelSetup, NoRoom, ProcessLost, StartedActor
from pytest_spokenbench.placement.ray.remote import RayMeasuringSupervisor, RayReplicaPool, RemoteProcess, ask
from pytest_spokenbench.processes.child import ChildProcess, ProcessDied

_CONNECT_S = 120
_MAX_LOSSES = 8
"""How often one process may be lost with no result in between. By then it is not bad luck, so the run stops."""
_MEASURING = "the measuring models"
_NEED_NO_GPU = (*SERVED, *DIALLED, REPLAY)


class Cluster:
    """Starts processes on the nodes of a Ray cluster. Each has a role, which names it in messages across restarts."""

    _driver: ChildProcess

    def __init__(self, address: str, scratch: Path) -> None:
        self._address = address
        self._scratch = scratch
        self._nodes = self._measuring_gpus = 0
        self._gpus = 0.0
        self.measures_apart = False
        """Whether the model and the measuring models each have GPUs of their own."""
        self._measuring_gpu_is_optional = False
        self._starting_measuring = asyncio.Lock()
        self._processes: dict[str, RemoteProcess] = {}
        self._losses: Counter[str] = Counter()
        self._model_setup: asyncio.Future[ModelSetup] | None = None
        self._weights: tuple[str | None, str] | None = None
        """The checkpoint's hash, and where it was first seen."""

    async def connect(self, model: ModelSettings, measure: MeasureSettings) -> None:
        """Start the driver, join the cluster, and check that it has enough GPUs."""
        if find_spec("ray") is None:
            raise InputError("--ray needs Ray. Run `pip install ray` on every node.")
        argv = [sys.executable, "-P", "-m", f"{__package__}.driver"]
        # Ray puts a driver's working folder on the import path of its actors, so that must not be the user's project.
        env = {**os.environ, "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_AUTO_CONNECT": "0"}
        self._driver = await ChildProcess.start(argv, env, str(self._scratch), self._scratch)
        try:
            async with asyncio.timeout(_CONNECT_S):
                size: ClusterSize = await ask(self._driver, {"op": "connect", "address": self._address})
        except TimeoutError:
            raise InputError(f"--ray={self._address}: Ray gave no answer in {_CONNECT_S} s. Check it.") from None
        except (ProcessLost, ProcessDied):
            output = self._driver.take_output()
            raise StopRun(f"--ray={self._address}: Ray ended while it connected.\n{output}") from None
        self._nodes, self._gpus = size["nodes"], size["gpus"]
        self._measuring_gpus = measuring_gpus(model, measure, self._gpus)
        self.measures_apart = self._measuring_gpus > 0 and replica_gpus(model, 0, self._gpus) > 0
        self._measuring_gpu_is_optional = measure.device is None and self._measuring_gpus > 0

    def replica_pool(self, settings: ModelSettings, adapter: Adapter) -> RayReplicaPool:
        return RayReplicaPool(settings, adapter, partial(self._start_model_host, settings, adapter))

    def measuring_supervisor(self, settings: MeasureSettings) -> RayMeasuringSupervisor:
        return RayMeasuringSupervisor(self._start_measuring_process)

    @property
    def weights_hash(self) -> str | None:
        """Of the checkpoint that the replicas have loaded, which this machine need not have."""
        return self._weights[0] if self._weights else None

    def require_weights(self, weights_hash: str) -> None:
        """Have a node refused unless its checkpoint is the one that a resumed run began with."""
        self._weights = (weights_hash, "the run that you resume")

    async def close(self) -> None:
        """End the driver, and with it every actor."""
        if hasattr(self, "_driver"):
            await self._driver.kill()

    async def _start_model_host(self, settings: ModelSettings, adapter: Adapter, replica: int) -> RemoteProcess:
        if self._model_setup is None:
            self._model_setup = asyncio.ensure_future(asyncio.to_thread(self._describe_model, settings, adapter))
        setup = await asyncio.shield(self._model_setup)
        role, gpus = f"replica {replica + 1} of the model", replica_gpus(settings, replica, self._gpus)
        try:
            process, started = await self._start(role, gpus, setup)
        except NoRoom:
            if not await self._free_measuring_gpu():
                raise
            process, started = await self._start(role, gpus, setup)
        self._weights = self._weights or (started["weights_hash"], f"the node {started['node']}")
        if started["weights_hash"] != self._weights[0]:
            await process.kill()
            raise StopRun(
                f"{setup['weights']}: the Ray node {started['node']} does not have the same files there as "
                f"{self._weights[1]}. Copy the checkpoint to that path on every node."
            )
        return process

    async def _start_measuring_process(self) -> RemoteProcess:
        async with self._starting_measuring:
            try:
                return (await self._start(_MEASURING, self._measuring_gpus))[0]
            except NoRoom:
                if not self._measuring_gpu_is_optional:
                    raise
                return (await self._start(_MEASURING, 0))[0]

    async def _free_measuring_gpu(self) -> bool:
        """Move the measuring models to a CPU, if no replica is running and the user did not ask for their GPU."""
        async with self._starting_measuring:
            running = [role for role, process in self._processes.items() if process.alive]
            if not self._measuring_gpu_is_optional or running != [_MEASURING]:
                return False
            self._measuring_gpus, self._measuring_gpu_is_optional = 0, False
            await self._processes[_MEASURING].kill()
            return True

    def _describe_model(self, settings: ModelSettings, adapter: Adapter) -> ModelSetup:
        weights = settings.checkpoint or adapter.target
        if weights_hash := fingerprint(weights):
            self._weights = (weights_hash, "this machine")
        return {
            "settings": msgspec.to_builtins(settings),
            "adapter": msgspec.to_builtins(adapter),
            "adapter_hash": fingerprint(adapter.source, "*.py"),
            "weights": weights,
            "cwd": str(Path.cwd()),
            "replicas_per_node": -(-replica_count(settings) // max(self._nodes, 1)),
        }

    async def _start(
        self, role: str, gpus: float, model: ModelSetup | None = None
    ) -> tuple[RemoteProcess, StartedActor]:
        """Start the next process in a role. Raises NoRoom, or StopRun if the role or the cluster is lost for good."""
        if (previous := self._processes.pop(role, None)) and isinstance(previous.death, ProcessLost):
            self._losses[role] += 1
        while self._losses[role] < _MAX_LOSSES:
            try:
                started: StartedActor = await ask(self._driver, {"op": "start", "gpus": gpus, "model": model})
            except NoRoom as reason:
                raise NoRoom(f"The Ray cluster has no place for {role}: {reason}. Add or free a node.") from None
            except (ProcessLost, ProcessDied):
                if not self._driver.alive:
                    raise StopRun(f"The Ray cluster at {self._address} is lost. Start it again.") from None
                self._losses[role] += 1
            else:
                self._processes[role] = RemoteProcess(self._driver, started["actor"], lambda: self._losses.pop(role, 0))
                return self._processes[role], started
        raise StopRun(f"Ray lost {role} {_MAX_LOSSES} times in a row. Look for the cause in the nodes' logs.")


def replica_gpus(settings: ModelSettings, replica: int, cluster_gpus: float) -> float:
    """The GPUs of one replica, which Ray picks. It is a fraction if several replicas name the same device."""
    if devices := settings.devices:
        device = devices[replica % len(devices)]
        sharing = sum(devices[each % len(devices)] == device for each in range(replica_count(settings)))
        # Ray counts in steps of 0.0001, and the shares must fit into one GPU.
        return 0 if device == "cpu" else math.floor(10_000 / sharing) / 10_000
    if (visible := settings.env.get("CUDA_VISIBLE_DEVICES")) is not None:
        return sum(name.strip() not in ("", "-1") for name in visible.split(","))
    return int(cluster_gpus > 0 and settings.spec != "parrot" and not settings.spec.startswith(_NEED_NO_GPU))


def measuring_gpus(model: ModelSettings, measure: MeasureSettings, cluster_gpus: float) -> int:
    """The GPUs for measuring: by default one, if the replicas leave one. Raises InputError if there are too few."""
    taken = math.ceil(sum(replica_gpus(model, each, cluster_gpus) for each in range(replica_count(model))) - 1e-6)
    gpus = int(taken < cluster_gpus if measure.device is None else measure.device != "cpu")
    if taken + gpus > cluster_gpus:
        raise InputError(
            f"--ray: the run needs {taken + gpus} GPUs ({taken} for the model, {gpus} for measuring), and the cluster "
            f"has {cluster_gpus:g}. Add nodes, lower --replicas, or pass --devices=cpu or --measure-device=cpu."
        )
    return gpus
