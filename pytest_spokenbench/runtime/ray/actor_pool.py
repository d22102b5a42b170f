"""Finds a node for each actor, and says so when there is none, where Ray itself would wait for ever."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

import ray

from pytest_spokenbench import __version__
from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.runtime.placement import NoRoom
from pytest_spokenbench.runtime.ray.actor import Host

_CPUS = 0.1
"""Keeps actors off a head that offers no CPU, yet lets those of a lost node move in with the others."""
_PATIENCE_S = 120
_INSTALL = f"Install pytest-spokenbench {__version__} on every node, in the Python that runs Ray."


@dataclass(eq=False)
class ActorHandle:
    actor: Any
    node: str
    address: str
    gpus: float
    calls: int = 0
    ended: bool = False


class ActorPool:
    def __init__(self) -> None:
        self._actors = ray.remote(Host)
        self._taken: list[ActorHandle] = []

    async def take(self, gpus: float) -> ActorHandle:
        """Raises NoRoom, StopRun, or Ray's error if the node was lost meanwhile."""
        await self._require_room(gpus)
        actor = self._actors.options(num_cpus=_CPUS, num_gpus=gpus, scheduling_strategy="SPREAD").remote()
        try:
            version, node = await self._greeting(actor, gpus)
            address = next(each["NodeManagerAddress"] for each in ray.nodes() if each["NodeID"] == node)
            if version != __version__:
                raise StopRun(f"The Ray node {address} has pytest-spokenbench {version}. {_INSTALL}")
        except Exception:
            ray.kill(actor)
            raise
        self._taken.append(seat := ActorHandle(actor, node, address, gpus))
        return seat

    def leave(self, seat: ActorHandle) -> None:
        """Calls in flight still get their own account of how the child ended."""
        seat.ended = True
        if not seat.calls and seat in self._taken:
            self._taken.remove(seat)
            ray.kill(seat.actor)

    async def _greeting(self, actor: Any, gpus: float) -> tuple[str, str]:
        hello = asyncio.ensure_future(actor.hello.remote())
        deadline = time.monotonic() + _PATIENCE_S
        while not (await asyncio.wait([hello], timeout=1))[0]:
            await self._require_room(gpus)
            if time.monotonic() > deadline:
                raise NoRoom(f"other jobs have held {_wanted(gpus)} for {_PATIENCE_S} s")
        try:
            version, node = hello.result()
        except ray.exceptions.RayError as error:
            if isinstance(error, ray.exceptions.RayTaskError) or getattr(error, "actor_init_failed", False):
                cause = str(error).strip().splitlines()[-1]
                raise StopRun(f"A Ray node cannot import pytest-spokenbench ({cause}). {_INSTALL}") from None
            raise
        return version, node

    async def _require_room(self, gpus: float) -> None:
        for node in await working_nodes():
            ours = sum(seat.gpus for seat in self._taken if seat.node == node["NodeID"] and not seat.ended)
            if ours + gpus <= node["Resources"].get("GPU", 0) + 1e-6:
                return
        raise NoRoom(f"no node is left with {_wanted(gpus)}")


async def working_nodes() -> list[dict[str, Any]]:
    nodes = await asyncio.to_thread(ray.nodes)
    return [node for node in nodes if node["Alive"] and node["Resources"].get("CPU", 0) >= _CPUS]


def _wanted(gpus: float) -> str:
    return f"the {gpus:g} GPU{'s' * (gpus > 1)} that it needs" if gpus else "the CPU that it needs"
