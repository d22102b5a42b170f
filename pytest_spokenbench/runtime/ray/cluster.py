"""The Placement that `--ray` chooses. Ray itself is imported only by the driver process."""

import asyncio
import os
import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import msgspec

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings
from pytest_spokenbench.models.fingerprint import fingerprint
from pytest_spokenbench.models.lookup import find_adapter
from pytest_spokenbench.runtime.placement import NoRoom, replica_count
from pytest_spokenbench.runtime.processes import ChildProcess, Json, Process
from pytest_spokenbench.runtime.ray.remote import Remote, ask
from pytest_spokenbench.runtime.ray.resources import measurer_gpus, replica_gpus

_CONNECT_S = 120
_MOST_LOSSES = 8
"""In a row and with no result between them. By then it is not bad luck, and retrying would never end."""
_MEASURER = "the measuring models"


class Cluster:
    _driver: ChildProcess

    def __init__(self, address: str, scratch: Path) -> None:
        self._address = address
        self._scratch = scratch
        self._nodes = self._gpus = self._measurer_gpus = 0
        self._gpu_is_spare = False
        self._placing_measurer = asyncio.Lock()
        self._latest: dict[str, Remote] = {}
        self._losses: Counter[str] = Counter()
        self._model: asyncio.Future[Json] | None = None
        self._weights: tuple[str | None, str] | None = None
        """The checkpoint's hash, and where it was first seen."""

    async def connect(self, model: ModelSettings, measure: MeasureSettings) -> None:
        if find_spec("ray") is None:
            raise InputError("--ray needs Ray. Install pytest-spokenbench with its `ray` extra.")
        argv = [sys.executable, "-P", "-m", f"{__package__}.driver"]
        # Ray puts a driver's working folder on the import path of its actors, so that must not be the user's project.
        env = {**os.environ, "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_AUTO_CONNECT": "0"}
        self._driver = await ChildProcess.start(argv, env, str(self._scratch), self._scratch)
        try:
            found = await asyncio.wait_for(ask(self._driver, {"op": "connect", "address": self._address}), _CONNECT_S)
        except TimeoutError:
            raise InputError(f"--ray={self._address}: Ray gave no answer in {_CONNECT_S} s. Check it.") from None
        if "died" in found:
            raise StopRun(f"--ray={self._address}: Ray ended while it connected.\n{self._driver.printed()}")
        self._nodes, self._gpus = found["nodes"], found["gpus"]
        self._measurer_gpus = measurer_gpus(model, measure, self._gpus)
        self._gpu_is_spare = measure.device is None and self._measurer_gpus > 0

    async def model_host(self, settings: ModelSettings, replica: int) -> Process:
        self._model = self._model or asyncio.ensure_future(asyncio.to_thread(self._describe, settings))
        order = {**await asyncio.shield(self._model), "gpus": replica_gpus(settings, replica, self._gpus)}
        role = f"replica {replica + 1} of the model"
        try:
            process, started = await self._start(role, order)
        except NoRoom:
            if not await self._free_spare_gpu():
                raise
            process, started = await self._start(role, order)
        self._weights = self._weights or (started["weights"], f"the node {started['node']}")
        if started["weights"] != self._weights[0]:
            await process.kill()
            raise StopRun(
                f"{order['weights']}: the Ray node {started['node']} does not have the same files there as "
                f"{self._weights[1]}. Copy the checkpoint to that path on every node."
            )
        return process

    async def measurer(self, settings: MeasureSettings) -> Process:
        async with self._placing_measurer:
            try:
                return (await self._start(_MEASURER, {"gpus": self._measurer_gpus}))[0]
            except NoRoom:
                if not self._gpu_is_spare:
                    raise
                return (await self._start(_MEASURER, {"gpus": 0}))[0]

    async def close(self) -> None:
        if hasattr(self, "_driver"):
            await self._driver.kill()

    async def _free_spare_gpu(self) -> bool:
        """When no replica has a place, the model gets the GPU that the measuring models took only as it was spare."""
        async with self._placing_measurer:
            running = {role: process for role, process in self._latest.items() if process.alive}
            if not self._gpu_is_spare or set(running) != {_MEASURER}:
                return False
            self._measurer_gpus, self._gpu_is_spare = 0, False
            await running[_MEASURER].kill()
            return True

    def _describe(self, settings: ModelSettings) -> Json:
        adapter = find_adapter(settings)
        weights = settings.checkpoint or adapter.target
        if content := fingerprint(weights):
            self._weights = (content, "this machine")
        return {
            "model": msgspec.to_builtins(settings),
            "adapter": msgspec.to_builtins(adapter),
            "adapter_hash": fingerprint(adapter.source, "*.py"),
            "weights": weights,
            "cwd": str(Path.cwd()),
            "replicas_per_node": -(-replica_count(settings) // max(self._nodes, 1)),
        }

    async def _start(self, role: str, order: Json) -> tuple[Remote, Json]:
        if (before := self._latest.pop(role, None)) and before.death and before.death.lost:
            self._losses[role] += 1
        while self._losses[role] < _MOST_LOSSES:
            started = await ask(self._driver, {"op": "start", "order": order})
            if not self._driver.alive:
                raise StopRun(f"The Ray cluster at {self._address} is lost. Start it again.")
            if "no_room" in started:
                raise NoRoom(f"The Ray cluster has no place for {role}: {started['no_room']}. Add or free a node.")
            if "died" not in started:
                self._latest[role] = Remote(self._driver, started["seat"], lambda: self._losses.pop(role, 0))
                return self._latest[role], started
            self._losses[role] += 1
        raise StopRun(f"Ray lost {role} {_MOST_LOSSES} times in a row. Look for the cause in the nodes' logs.")
