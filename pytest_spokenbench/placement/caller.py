"""The Placement of a run that `evaluate` started: its caller hosts a model object, and keeps the measuring process."""

import asyncio
import contextlib
import os
import signal
from pathlib import Path

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.settings import OBJECT, Caller, MeasureSettings, ModelSettings
from pytest_spokenbench.measure.service.supervisor import MeasuringProcess, MeasuringSupervisor
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.models.pool.replicas import ReplicaPool
from pytest_spokenbench.placement.local import ThisMachine
from pytest_spokenbench.processes.child import BorrowedProcess


class WithCaller(ThisMachine):
    """Borrows the caller's processes. If the kept measuring process ends, a child of the engine takes its place."""

    def __init__(self, scratch: Path, caller: Caller) -> None:
        super().__init__(scratch)
        self._caller = caller

    def replica_pool(self, settings: ModelSettings, adapter: Adapter) -> ReplicaPool:
        if not settings.spec.startswith(OBJECT):
            return super().replica_pool(settings, adapter)
        # After a reply that overran, the caller takes up the new connection once the model has let go.
        return ReplicaPool(settings, adapter, lambda _: BorrowedProcess.connect(self._caller.model_socket))

    def measuring_supervisor(self, settings: MeasureSettings) -> MeasuringSupervisor:
        async def start() -> MeasuringProcess:
            try:
                kept = await _KeptProcess.connect(address := self._caller.measuring_socket, f"{address}.log")
            except OSError:
                return await self.start_measuring_process(settings)
            kept.group = self._caller.measuring_pid
            return kept

        return _Borrower(start)


class _KeptProcess(BorrowedProcess):
    group: int

    async def kill(self, *, hung: bool = False) -> None:
        if self.alive:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.group, signal.SIGKILL)
        await asyncio.shield(self._listening)


class _Borrower(MeasuringSupervisor):
    async def close(self) -> None:
        """Leaves the kept process running for the caller's next run."""
        self.stopped = StopRun("the run has ended")
        if not isinstance(self._process, _KeptProcess):
            await super().close()
