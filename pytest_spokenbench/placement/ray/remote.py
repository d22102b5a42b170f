"""The engine's side of the Ray driver, and of the processes that it runs on nodes."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Any, overload

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.placement.ray import messages
from pytest_spokenbench.placement.ray.messages import NoRoom, ProcessLost
from pytest_spokenbench.processes.child import ChildProcess, ProcessDied

_POLL_S = 1
_KILL_TIMEOUT_S = 3


@overload
async def ask(driver: ChildProcess, request: messages.ConnectRequest) -> messages.ClusterSize: ...
@overload
async def ask(driver: ChildProcess, request: messages.StartRequest) -> messages.StartedActor: ...
@overload
async def ask(driver: ChildProcess, request: messages.ActorRequest) -> messages.ChildReport: ...
async def ask(driver: ChildProcess, request: messages.DriverRequest) -> Any:
    """Return the driver's answer, or raise the error that it reports. If the driver has died, everything is lost."""
    try:
        answer = await driver.call(request)
    except ProcessDied:
        raise ProcessLost from None
    if "error" not in answer:
        return answer
    failure: messages.DriverError = answer
    if failure["error"] == "killed":
        raise ProcessDied(failure["message"], from_outside=True)
    raise {"stop": StopRun, "no_room": NoRoom, "lost": ProcessLost}[failure["error"]](failure["message"])


class RemoteProcess:
    """A model host or measuring process on a node. Paths in its requests are those of the engine's machine.

    Beside ProcessDied, its calls can raise ProcessLost. `on_result` is called when work ends in any other way.
    """

    def __init__(self, driver: ChildProcess, actor: int, on_result: Callable[[], object]) -> None:
        self._driver = driver
        self._actor = actor
        self._on_result = on_result
        self._output = self._last_line = ""
        self.death: ProcessDied | ProcessLost | None = None
        self._killing: asyncio.Future[messages.ChildReport] | None = None
        self._polling = asyncio.create_task(self._poll())

    @property
    def alive(self) -> bool:
        return self.death is None

    async def call(self, request: messages.ChildRequest) -> Any:
        if self.death:
            raise self.death
        report = await self._ask({"op": "call", "actor": self._actor, "request": request})
        if request["op"] in ("respond", "measure"):
            self._on_result()
        return report["answer"]

    def take_output(self) -> str:
        output, self._output = self._output, ""
        return output

    def last_line(self) -> str:
        return self._last_line

    async def kill(self, *, hung: bool = False) -> None:
        """End it. If it only seemed `hung` because its node could not be reached, this raises ProcessLost."""
        if self._killing is None:
            self.death = self.death or ProcessDied("was ended", from_outside=True)
            request = messages.ControlRequest(op="kill_hung" if hung else "kill", actor=self._actor)
            self._killing = asyncio.ensure_future(self._ask(request))
        # A hang has no limit here: either the node confirms it, or Ray gives the node up.
        await asyncio.wait([self._killing], timeout=None if hung else _KILL_TIMEOUT_S)
        if self._killing.done() and not self._killing.cancelled() and (error := self._killing.exception()) and hung:
            raise error

    async def _ask(self, request: messages.ActorRequest) -> messages.ChildReport:
        try:
            report = await ask(self._driver, request)
            self._output += report.get("printed", "")
            if report.get("lost"):
                raise ProcessLost
            if "died" in report:
                raise ProcessDied(report["died"], from_outside=report["from_outside"])
        except (ProcessDied, ProcessLost) as death:
            self.death = self.death or death
            if isinstance(death, ProcessDied):
                self._on_result()
            raise
        return report

    async def _poll(self) -> None:
        """Keep the last line fresh for progress bars. This also notices a node that is lost while it has no work."""
        with contextlib.suppress(ProcessDied, ProcessLost, StopRun):
            while self.alive:
                self._last_line = (await self._ask({"op": "last_line", "actor": self._actor}))["last_line"]
                await asyncio.sleep(_POLL_S)
