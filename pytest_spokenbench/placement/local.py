"""Decides where the model's replicas and the measuring models run, and with which environment."""

import os
import sys
from functools import partial
from pathlib import Path
from typing import Protocol

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings
from pytest_spokenbench.measure.hardware import cores
from pytest_spokenbench.measure.service.supervisor import MeasuringSupervisor
from pytest_spokenbench.models import host
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.models.pool.replicas import ReplicaPool, replica_count
from pytest_spokenbench.processes.child import ChildProcess

# Makes tqdm print download bars although the output is not a terminal, so that they can be shown as progress.
_SHOW_BARS = {"TQDM_POSITION": "-1"}


class Placement(Protocol):
    """Where a run's processes live: on this machine, or on a cluster. No process starts until it is needed."""

    def replica_pool(self, settings: ModelSettings, adapter: Adapter) -> ReplicaPool: ...

    def measuring_supervisor(self, settings: MeasureSettings) -> MeasuringSupervisor: ...


class ThisMachine:
    """The Placement that runs every process as a child of this one."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch

    def replica_pool(self, settings: ModelSettings, adapter: Adapter) -> ReplicaPool:
        return ReplicaPool(settings, adapter, partial(self.start_model_host, settings))

    def measuring_supervisor(self, settings: MeasureSettings) -> MeasuringSupervisor:
        return MeasuringSupervisor(partial(self.start_measuring_process, settings))

    async def start_model_host(self, settings: ModelSettings, replica: int) -> ChildProcess:
        """Start a model host in the model's own Python and folder, with its share of the devices and cores."""
        env = {**_SHOW_BARS, **os.environ}
        if settings.python:
            env.pop("PYTHONHOME", None)
            env.pop("VIRTUAL_ENV", None)
            env["PATH"] = os.pathsep.join([str(Path(settings.python).parent), env.get("PATH", os.defpath)])
        if (replicas := replica_count(settings)) > 1:
            env.setdefault("OMP_NUM_THREADS", str(max(1, cores() // replicas)))
        env |= settings.env
        if settings.devices:
            device = settings.devices[replica % len(settings.devices)]
            env["CUDA_VISIBLE_DEVICES"] = _visible(device, env.get("CUDA_VISIBLE_DEVICES"), "--devices")
        argv = [settings.python or sys.executable, str(Path(host.__file__).with_name("start.py"))]
        return await ChildProcess.start(argv, env, settings.cwd, self._scratch)

    async def start_measuring_process(self, settings: MeasureSettings) -> ChildProcess:
        argv = [sys.executable, "-P", "-m", "pytest_spokenbench.measure.service.process"]
        return await ChildProcess.start(argv, measuring_environment(settings), None, self._scratch)


def measuring_environment(settings: MeasureSettings) -> dict[str, str]:
    # Threads that spin while they wait would take the cores from the model under test.
    env = {**_SHOW_BARS, "OMP_WAIT_POLICY": "PASSIVE", **os.environ}
    if settings.device is not None:
        env["CUDA_VISIBLE_DEVICES"] = _visible(settings.device, env.get("CUDA_VISIBLE_DEVICES"), "--measure-device")
    return env


def _visible(device: str, inherited: str | None, option: str) -> str:
    """The CUDA_VISIBLE_DEVICES that selects `device`. A number counts within the inherited GPUs, as `cuda:N` does."""
    if device == "cpu":
        return ""
    if inherited is None:
        return device
    allowed = [name.strip() for name in inherited.split(",") if name.strip()]
    if device.isdecimal() and int(device) < len(allowed):
        return allowed[int(device)]
    if not device.isdecimal() and device in allowed:
        return device
    raise InputError(
        f"{option} names GPU {device}, but CUDA_VISIBLE_DEVICES={inherited} leaves {len(allowed)}. "
        "Count from 0 within those."
    )
