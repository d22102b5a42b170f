"""A process on a node, as the engine sees it."""

import asyncio
import contextlib
from collections.abc import Callable

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.runtime.processes import Json, Process, ProcessDied

_PEEK_EVERY_S = 1
_KILL_S = 3


async def ask(driver: Process, request: Json) -> Json:
    try:
        outcome = await driver.call(request)
    except ProcessDied:
        return {"died": {"how": "was lost with its cluster", "from_outside": True, "lost": True}}
    if "stop" in outcome:
        raise StopRun(outcome["stop"])
    return outcome


class Remote:
    def __init__(self, driver: Process, seat: int, on_result: Callable[[], object]) -> None:
        self._driver = driver
        self._seat = seat
        self._on_result = on_result
        self._printed = self._line = ""
        self.death: ProcessDied | None = None
        self._killing: asyncio.Future[Json] | None = None
        self._watching = asyncio.create_task(self._watch())

    @property
    def alive(self) -> bool:
        return self.death is None

    async def call(self, message: Json) -> Json:
        if self.death:
            raise self.death
        answer: Json = (await self._ask("call", message=message))["answer"]
        if message["op"] in ("respond", "measure"):
            self._on_result()
        return answer

    def printed(self) -> str:
        printed, self._printed = self._printed, ""
        return printed

    def last_line(self) -> str:
        return self._line

    async def kill(self, *, hung: bool = False) -> None:
        if self._killing is None:
            self.death = self.death or ProcessDied("was ended", from_outside=True)
            self._killing = asyncio.ensure_future(self._ask("kill", hung=hung))
        # A hang has no limit here: either the node confirms it, or Ray gives the node up.
        await asyncio.wait([self._killing], timeout=None if hung else _KILL_S)
        if self._killing.done() and not self._killing.cancelled() and (error := self._killing.exception()) and hung:
            raise error

    async def _ask(self, op: str, **request: object) -> Json:
        outcome = await ask(self._driver, {"op": op, "seat": self._seat, **request})
        self._printed += outcome.get("printed", "")
        if died := outcome.get("died"):
            death = ProcessDied(died["how"], from_outside=died["from_outside"], lost=died["lost"])
            self.death = self.death or death
            if not death.lost:
                self._on_result()
            raise death
        return outcome

    async def _watch(self) -> None:
        """Fetches progress bars, and notices a node that is lost while it has no work."""
        with contextlib.suppress(ProcessDied, StopRun):
            while self.alive:
                self._line = (await self._ask("peek"))["line"]
                await asyncio.sleep(_PEEK_EVERY_S)
