"""The process that calls Ray on the engine's behalf. Its actors end with it, however it ends.

Ray ends a driver that loses its cluster, without warning. Because the driver is a process of its own, the engine
survives that, and can report it and keep the run's work.
"""

import asyncio
import json
import socket
import sys
import time
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import ray

from pytest_spokenbench import __version__
from pytest_spokenbench.core.errors import SpokenbenchError, StopRun
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.placement.ray import file_transfer, messages
from pytest_spokenbench.placement.ray.actor import NodeActor
from pytest_spokenbench.placement.ray.messages import ClusterSize, NoRoom, Report, StartedActor
from pytest_spokenbench.processes.child import LINE_LIMIT

_CPUS = 0.1
"""What an actor reserves. It keeps actors off a head with no CPUs, yet lets any number share the other nodes."""
_SCHEDULING_TIMEOUT_S = 120
_INSTALL = f"On every node, run `pip install .` in a clone of version {__version__}, with the Python that runs Ray."
_PORT_CHECK_S = 10


@dataclass(eq=False)
class _ActorHandle:
    """A running actor, with its node, its GPUs and the number of calls that it has yet to answer."""

    actor: Any
    node: str
    address: str
    gpus: float
    calls: int = 0
    ended: bool = False

    def end(self) -> None:
        """Kill the actor, unless calls are in flight. Those must still learn how the child ended."""
        self.ended = True
        if not self.calls:
            ray.kill(self.actor)


class _RayDriver:
    """Starts actors, and relays the engine's requests to them by number.

    When no node has room for an actor it raises NoRoom, where Ray itself would wait for ever.
    """

    def __init__(self) -> None:
        self._actor_class = ray.remote(NodeActor)
        self._actors: list[_ActorHandle] = []
        self._adapter_code: file_transfer.Files | None = None

    async def answer(self, request: messages.DriverRequest) -> ClusterSize | StartedActor | Report:
        try:
            if request["op"] == "connect":
                return await _connect(request["address"])
            if request["op"] == "start":
                return await self._start(request)
            return await self._relay(request)
        except NoRoom as error:
            return {"no_room": str(error)}
        except SpokenbenchError as error:
            reason = str(error)
        except ray.exceptions.RayTaskError as error:
            reason = f"A Ray node gave up: {error.cause!r}. Put that right and resume."
        except ray.exceptions.OutOfMemoryError:
            return {"died": "was killed by Ray, short of memory", "from_outside": True}
        except ray.exceptions.RayError:
            return {"lost": True}
        except OSError as error:
            reason = f"{error.filename or 'A file'}: {error.strerror or error}. Put that right and resume."
        except Exception:
            reason = f"An error in spokenbench itself; please report it:\n{traceback.format_exc()}"
        return {"stop": reason}

    async def _start(self, request: messages.StartRequest) -> StartedActor:
        # The code is read once, so that editing the adapter during a run cannot change a replica that starts later.
        if request["model"] and self._adapter_code is None:
            self._adapter_code = file_transfer.adapter_code(msgspec.convert(request["model"]["adapter"], Adapter))
        number = await self._create(request["gpus"])
        handle = self._actors[number]
        try:
            code = self._adapter_code if request["model"] else {}
            refusal, weights_hash = await handle.actor.start.remote(request, code)
            if refusal is not None:
                raise StopRun(f"On the Ray node {handle.address}: {refusal}")
        except Exception:
            handle.end()
            raise
        return {"actor": number, "node": handle.address, "weights_hash": weights_hash}

    async def _create(self, gpus: float) -> int:
        """Create an actor, check its node's version, and return its number. Raises Ray's error if the node is lost."""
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
        self._actors.append(_ActorHandle(actor, node, address, gpus))
        return len(self._actors) - 1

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
        for node in await _working_nodes():
            ours = sum(handle.gpus for handle in self._actors if handle.node == node["NodeID"] and not handle.ended)
            if ours + gpus <= node["Resources"].get("GPU", 0) + 1e-6:
                return
        raise NoRoom(f"no node is left with {_needs(gpus)}")

    async def _relay(self, request: messages.ActorRequest) -> Report:
        """Pass a request on with its files, and write a reply's audio where the engine expects it."""
        handle = self._actors[request["actor"]]
        handle.calls += 1
        try:
            if request["op"] == "call":
                inner = request["request"]
                returned: tuple[Report, bytes | None] = await handle.actor.call.remote(inner, file_transfer.pack(inner))
                report, audio = returned
                if inner["op"] == "respond" and audio is not None:
                    Path(inner["audio_file"]).write_bytes(audio)
            elif request["op"] == "last_line":
                report = await handle.actor.last_line.remote()
            else:
                handle.ended = True
                report = await handle.actor.kill.remote(request["op"] == "kill_hung")
            handle.ended |= "died" in report
            return report
        except ray.exceptions.RayError:
            handle.ended = True
            raise
        finally:
            handle.calls -= 1
            if handle.ended:
                handle.end()


async def _working_nodes() -> list[dict[str, Any]]:
    """Ray's records of the nodes that are up and offer a CPU."""
    nodes = await asyncio.to_thread(ray.nodes)
    return [node for node in nodes if node["Alive"] and node["Resources"].get("CPU", 0) >= _CPUS]


def _needs(gpus: float) -> str:
    return f"the {gpus:g} GPU{'s' * (gpus > 1)} that it needs" if gpus else "the CPU that it needs"


async def _connect(address: str) -> ClusterSize:
    try:
        if address != "auto":
            # Ray would try a wrong address for many minutes.
            host, _, port = address.rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), _PORT_CHECK_S).close()
        ray.init(address, include_dashboard=False, log_to_driver=False)
    except Exception as error:
        raise StopRun(
            f"--ray={address}: cannot join the cluster ({error.__cause__ or error}). Check the address, and run "
            "pytest on one of its nodes: `ray start --address=HOST:PORT --num-cpus=0 --num-gpus=0` makes this one."
        ) from None
    nodes = await _working_nodes()
    return {"nodes": len(nodes), "gpus": sum(node["Resources"].get("GPU", 0) for node in nodes)}


async def _serve(channel: socket.socket) -> None:
    driver = _RayDriver()
    reader, writer = await asyncio.open_connection(sock=channel, limit=LINE_LIMIT)

    async def send_answer(request: messages.DriverRequest) -> None:
        writer.write(json.dumps({"call": request["call"], **await driver.answer(request)}).encode() + b"\n")

    async with asyncio.TaskGroup() as tasks:
        async for line in reader:
            tasks.create_task(send_answer(json.loads(line)))


if __name__ == "__main__":
    asyncio.run(_serve(socket.socket(fileno=int(sys.argv.pop()))))
