"""Where the model's replicas and the measuring models run, and with which environment."""

import os
import sys
from pathlib import Path
from typing import Protocol

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings
from pytest_spokenbench.measure.hardware import cores
from pytest_spokenbench.models import host
from pytest_spokenbench.runtime.processes import ChildProcess, Process

# Download bars are shown as progress, though the output is not a terminal.
_SHOW_BARS = {"TQDM_POSITION": "-1"}


class NoRoom(StopRun):
    """There is no place for a process at present. The run can go on while another replica has one."""


class Placement(Protocol):
    async def model_host(self, settings: ModelSettings, replica: int) -> Process: ...

    async def measurer(self, settings: MeasureSettings) -> Process: ...


class ThisMachine:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch

    async def model_host(self, settings: ModelSettings, replica: int) -> ChildProcess:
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

    async def measurer(self, settings: MeasureSettings) -> ChildProcess:
        # Threads that spin while they wait would take the cores from the model under test.
        env = {**_SHOW_BARS, "OMP_WAIT_POLICY": "PASSIVE", **os.environ}
        if settings.device is not None:
            env["CUDA_VISIBLE_DEVICES"] = _visible(settings.device, env.get("CUDA_VISIBLE_DEVICES"), "--measure-device")
        argv = [sys.executable, "-P", "-m", "pytest_spokenbench.runtime.measuring_process"]
        return await ChildProcess.start(argv, env, None, self._scratch)


def replica_count(settings: ModelSettings) -> int:
    return settings.replicas or len(settings.devices) or 1


def _visible(device: str, inherited: str | None, option: str) -> str:
    """A number counts within the GPUs that a scheduler has given us, as `cuda:N` does."""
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
