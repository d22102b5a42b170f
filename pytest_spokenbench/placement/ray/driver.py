"""The process that calls Ray on the engine's behalf. Its actors end with it, however it ends.

Ray ends a driver that loses its cluster, without warning. Because the driver is a process of its own, the engine
survives that, and can report it and keep the run's work.
"""

import asyncio
import json
import socket
import sys
import traceback
from pathlib import Path

import msgspec
import ray

from pytest_spokenbench.core.errors import SpokenbenchError, StopRun
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.placement.ray import file_transfer, messages
from pytest_spokenbench.placement.ray.actor_pool import ActorHandle, ActorPool, working_nodes
from pytest_spokenbench.placement.ray.messages import ChildReport, ClusterSize, DriverError, NoRoom, StartedActor
from pytest_spokenbench.processes.child import LINE_LIMIT

_PORT_CHECK_S = 10


class _RayDriver:
    """Starts actors, and relays the engine's requests to them by number."""

    def __init__(self) -> None:
        self._pool = ActorPool()
        self._actors: list[ActorHandle] = []
        self._adapter_code: file_transfer.Files | None = None

    async def answer(self, request: messages.DriverRequest) -> ClusterSize | StartedActor | ChildReport | DriverError:
        try:
            if request["op"] == "connect":
                return await _connect(request["address"])
            if request["op"] == "start":
                return await self._start(request)
            return await self._relay(request)
        except NoRoom as error:
            return DriverError(error="no_room", message=str(error))
        except SpokenbenchError as error:
            reason = str(error)
        except ray.exceptions.RayTaskError as error:
            reason = f"A Ray node gave up: {error.cause!r}. Put that right and resume."
        except ray.exceptions.OutOfMemoryError:
            return DriverError(error="killed", message="was killed by Ray, short of memory")
        except ray.exceptions.RayError:
            return DriverError(error="lost", message="was lost with its node")
        except OSError as error:
            reason = f"{error.filename or 'A file'}: {error.strerror or error}. Put that right and resume."
        except Exception:
            reason = f"An error in spokenbench itself; please report it:\n{traceback.format_exc()}"
        return DriverError(error="stop", message=reason)

    async def _start(self, request: messages.StartRequest) -> StartedActor:
        # The code is read once, so that editing the adapter during a run cannot change a replica that starts later.
        if request["model"] and self._adapter_code is None:
            self._adapter_code = file_transfer.adapter_code(msgspec.convert(request["model"]["adapter"], Adapter))
        handle = await self._pool.create(request["gpus"])
        try:
            code = self._adapter_code if request["model"] else {}
            refusal, weights_hash = await handle.actor.start.remote(request, code)
            if refusal is not None:
                raise StopRun(f"On the Ray node {handle.address}: {refusal}")
        except Exception:
            self._pool.release(handle)
            raise
        self._actors.append(handle)
        return {"actor": len(self._actors) - 1, "node": handle.address, "weights_hash": weights_hash}

    async def _relay(self, request: messages.ActorRequest) -> ChildReport:
        handle = self._actors[request["actor"]]
        handle.calls += 1
        try:
            if request["op"] == "call":
                report = await _call(handle, request["request"])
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
                self._pool.release(handle)


async def _call(handle: ActorHandle, request: messages.ChildRequest) -> ChildReport:
    """Send a request with its files, and write a reply's audio where the engine expects it."""
    returned: tuple[ChildReport, bytes | None] = await handle.actor.call.remote(request, file_transfer.pack(request))
    report, audio = returned
    if request["op"] == "respond" and audio is not None:
        Path(request["audio_file"]).write_bytes(audio)
    return report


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
    nodes = await working_nodes()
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
