"""The Placement of a run that `evaluate` started: its caller hosts the model, and keeps the measuring process."""

import asyncio
import contextlib
import hashlib
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import msgspec

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings
from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.measure.service.messages import MeasuringOp
from pytest_spokenbench.measure.service.supervisor import MeasuringModelId, MeasuringProcess, MeasuringSupervisor
from pytest_spokenbench.models.lookup import CALLER_VARIABLE, OBJECT, Adapter
from pytest_spokenbench.models.pool.replicas import ReplicaPool
from pytest_spokenbench.placement.lifeline import MEASURING_SOCKET, MODEL_SOCKET
from pytest_spokenbench.placement.local import Placement, ThisMachine, measuring_environment
from pytest_spokenbench.processes.child import LINE_LIMIT, PLAIN_OUTPUT, BorrowedProcess

_VARIABLES = (
    "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "OMP_NUM_THREADS", "PYTHONPATH", "XDG_CACHE_HOME", "TORCH_HOME", "HF_",
    "CT2_", "MODELSCOPE_", "SPOKENBENCH_",
)  # fmt: skip
"""How those that bear on measuring begin. Training libraries set others at any time, which must cost no reload."""
_BUSY_S = 30
"""How long a kept process may take to finish the batch of a run that was interrupted."""


def local_placement(scratch: Path) -> Placement:
    """The Placement of a run without a cluster."""
    folder = os.environ.get(CALLER_VARIABLE)
    return _WithCaller(scratch, Path(folder)) if folder else ThisMachine(scratch)


class _WithCaller(ThisMachine):
    def __init__(self, scratch: Path, folder: Path) -> None:
        super().__init__(scratch)
        self._folder = folder

    def replica_pool(self, settings: ModelSettings, adapter: Adapter) -> ReplicaPool:
        if settings.spec.startswith(OBJECT):
            return ReplicaPool(settings, adapter, self._reach_caller)
        return super().replica_pool(settings, adapter)

    def measuring_supervisor(self, settings: MeasureSettings) -> MeasuringSupervisor:
        return _KeptSupervisor(settings, self._folder)

    async def _reach_caller(self, _replica: int) -> BorrowedProcess:
        """Connect to the model in the caller's process.

        After a reply that overran, the caller takes up the new connection once the model has let go.
        """
        reader, writer = await asyncio.open_unix_connection(self._folder / MODEL_SOCKET, limit=LINE_LIMIT)
        return BorrowedProcess(os.open(os.devnull, os.O_RDWR), reader, writer)


class _Kept(msgspec.Struct):
    """What one engine tells the next about the measuring process."""

    group: int = 0
    set_up: str = ""
    """A hash of its working folder and of the variables that bear on it."""
    names: dict[str, str] = {}
    """What each model called itself when the process first saw it, by kind and spec."""
    loaded: set[MeasuringModelId] = set()


class _KeptProcess(BorrowedProcess):
    def __init__(self, group: int, log: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        super().__init__(log, reader, writer)
        self._group = group

    async def kill(self, *, hung: bool = False) -> None:
        if self.alive:
            _kill(self._group)
        await asyncio.shield(self._listening)


class _KeptSupervisor(MeasuringSupervisor):
    """Takes over the measuring process of the previous run if it still fits, and leaves it running for the next."""

    def __init__(self, settings: MeasureSettings, folder: Path) -> None:
        super().__init__(self._take_over_or_start)
        self._settings = settings
        self._socket, self._log, self._notes = (folder / (MEASURING_SOCKET + end) for end in ("", ".log", ".msgpack"))
        self._kept = msgspec.msgpack.decode(self._notes.read_bytes(), type=_Kept) if self._notes.exists() else _Kept()

    async def load(self, model: MeasuringModelId) -> MeasuringProcess:
        process = await super().load(model)
        if model not in self._kept.loaded:
            self._kept.loaded.add(model)
            self._save()
        return process

    async def close(self) -> None:
        self.stopped = StopRun("the run has ended")
        if isinstance(self._process, _KeptProcess):
            await self._process.hang_up()

    async def _describe_or_load(self, op: MeasuringOp, model: MeasuringModelId) -> MeasuringProcess:
        process, key = await super()._describe_or_load(op, model), f"{model.kind} {model.spec}"
        if self._kept.names.setdefault(key, self.latest[model]["name"]) != self.latest[model]["name"]:
            # The weights on disk have changed, and the old ones must not measure under the new name.
            await process.kill()
            del self.latest[model]
            return await self._describe_or_load(op, model)
        self._save()
        return process

    async def _take_over_or_start(self) -> _KeptProcess:
        env = measuring_environment(self._settings)
        bearing = sorted((name, value) for name, value in env.items() if name.startswith(_VARIABLES))
        set_up = hashlib.sha256(ascii([Path.cwd(), bearing]).encode()).hexdigest()
        if self._process is None and (process := await self._connect(_BUSY_S)):
            if self._kept.set_up == set_up:
                self._in_memory |= self._kept.loaded
                return process
            await process.kill()
        self._kept = _Kept(self._spawn(env), set_up)
        self._save()
        if process := await self._connect(None):
            return process
        raise StopRun(f"The measuring process cannot start.\n{self._log.read_text(errors='replace')[-4000:]}")

    async def _connect(self, limit_s: float | None) -> _KeptProcess | None:
        """Connect to the kept measuring process, or return None if it is gone, declines or hangs."""
        with contextlib.suppress(ConnectionError, FileNotFoundError):
            reader, writer = await asyncio.open_unix_connection(self._socket, limit=LINE_LIMIT)
            try:
                if await asyncio.wait_for(reader.readline(), limit_s):
                    log = os.open(self._log, os.O_RDWR | os.O_CREAT, 0o600)
                    return _KeptProcess(self._kept.group, log, reader, writer)
            except TimeoutError:
                _kill(self._kept.group)
            writer.close()
        return None

    def _spawn(self, env: dict[str, str]) -> int:
        """Start a measuring process, and return its group. The socket is bound here, so it can be reached at once."""
        self._socket.unlink(missing_ok=True)
        self._log.unlink(missing_ok=True)
        argv = [sys.executable, "-P", "-m", "pytest_spokenbench.placement.kept_process", str(self._socket.parent)]
        with socket.socket(socket.AF_UNIX) as listener, self._log.open("ab") as log:
            listener.bind(str(self._socket))
            listener.listen()
            return subprocess.Popen(
                [*argv, str(listener.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[listener.fileno()],
                env={**env, **PLAIN_OUTPUT},
                start_new_session=True,
            ).pid

    def _save(self) -> None:
        write_atomically(self._notes, msgspec.msgpack.encode(self._kept))


def _kill(group: int) -> None:
    """Kill a process group.

    Call it only while connected to the process, since its number may be given to another once it has ended.
    """
    if group:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal.SIGKILL)
