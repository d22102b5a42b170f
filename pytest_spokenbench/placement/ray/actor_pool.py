"""Finds a node for each actor. When there is none it raises NoRoom, where Ray itself would wait for ever."""

import asyncio
import time
from dataclasses import dataclass
from typing import Any

import ray

from pytest_spokenbench import __version__
from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.placement.ray.actor import NodeActor
from pytest_spokenbench.placement.ray.messages import NoRoom

_CPUS = 0.1
"""What an actor reserves. It keeps actors off a head with no CPUs, yet lets any number share the other nodes."""
_SCHEDULING_TIMEOUT_S = 120
_INSTALL = f"On every node, run `pip install .` in a clone of version {__version__}, with the Python that runs Ray."


@dataclass(eq=False)
class ActorHandle:
    """A running actor, with its node, its GPUs and the number of calls that it has yet to answer."""

    actor: Any
    node: str
    address: str
    gpus: float
    calls: int = 0
    ended: bool = False


class ActorPool:
    """Creates and removes actors, and tracks the GPUs that they hold on each node."""

    def __init__(self) -> None:
        self._actor_class = ray.remote(NodeActor)
        self._handles: list[ActorHandle] = []

    async def create(self, gpus: float) -> ActorHandle:
        """Create an actor and check its node's version. Raises NoRoom, StopRun, or Ray's error if the node is lost."""
        await self._require_room(gpus)
        actor = self._actor_class.options(num_cpus=_CPUS, num_gpus=gpus, scheduling_strategy="SPREAD").remote()
        try:
            version, node = await self._wait_for_start(actor, gpus)
            address = next(each["NodeManagerAddress"] for each in ray.nodes() if each["NodeID"] == node)
            if version != __version__:
                raise StopRun(f"The Ray node {address} has pytest-spokenbench {version}. {_INSTALL}")
        except Exception:
            ray.kill(actor)
            raise
        self._handles.append(handle := ActorHandle(actor, node, address, gpus))
        return handle

    def release(self, handle: ActorHandle) -> None:
        """Kill the actor, unless calls are in flight. Those must still learn how the child ended."""
        handle.ended = True
        if not handle.calls and handle in self._handles:
            self._handles.remove(handle)
            ray.kill(handle.actor)

    async def _wait_for_start(self, actor: Any, gpus: float) -> tuple[str, str]:
        """Wait until Ray has scheduled the actor, and return its version and node."""
        hello = asyncio.ensure_future(actor.hello.remote())
        deadline = time.monotonic() + _SCHEDULING_TIMEOUT_S
        while not (await asyncio.wait([hello], timeout=1))[0]:
            await self._require_room(gpus)
            if time.monotonic() > deadline:
                raise NoRoom(f"other jobs have held {_needs(gpus)} for {_SCHEDULING_TIMEOUT_S} s")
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
            ours = sum(handle.gpus for handle in self._handles if handle.node == node["NodeID"] and not handle.ended)
            if ours + gpus <= node["Resources"].get("GPU", 0) + 1e-6:
                return
        raise NoRoom(f"no node is left with {_needs(gpus)}")


async def working_nodes() -> list[dict[str, Any]]:
    """Ray's records of the nodes that are up and offer a CPU."""
    nodes = await asyncio.to_thread(ray.nodes)
    return [node for node in nodes if node["Alive"] and node["Resources"].get("CPU", 0) >= _CPUS]


def _needs(gpus: float) -> str:
    return f"the {gpus:g} GPU{'s' * (gpus > 1)} that it needs" if gpus else "the CPU that it needs"
