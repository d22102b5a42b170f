"""The process that speaks to Ray for the engine.

Ray ends a driver that loses its cluster, without warning. In a process of its own, that leaves the engine to say so
and to keep the run's work. Its actors end with it, however it ends.
"""

import asyncio
import itertools
import json
import socket
import sys
import traceback
from pathlib import Path

import msgspec
import ray

from pytest_spokenbench.core.errors import SpokenbenchError, StopRun
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.runtime.placement import NoRoom
from pytest_spokenbench.runtime.processes import LINE_LIMIT, Json
from pytest_spokenbench.runtime.ray import file_transfer
from pytest_spokenbench.runtime.ray.actor_pool import ActorHandle, ActorPool, working_nodes

_KNOCK_S = 10


class _Driver:
    def __init__(self) -> None:
        self._seats = ActorPool()
        self._by_number: dict[int, ActorHandle] = {}
        self._numbers = itertools.count()
        self._code: file_transfer.Files | None = None

    async def answer(self, request: Json) -> Json:
        try:
            if request["op"] == "connect":
                return await _connect(request["address"])
            if request["op"] == "start":
                return await self._start(request["order"])
            return await self._relay(self._by_number[request["seat"]], request)
        except NoRoom as error:
            return {"no_room": str(error)}
        except SpokenbenchError as error:
            return {"stop": str(error)}
        except ray.exceptions.RayTaskError as error:
            return {"stop": f"A Ray node gave up: {error.cause!r}. Put that right and resume."}
        except ray.exceptions.OutOfMemoryError:
            return {"died": {"how": "was killed by Ray, short of memory", "from_outside": True, "lost": False}}
        except ray.exceptions.RayError:
            return {"died": {"how": "was lost with its node", "from_outside": True, "lost": True}}
        except OSError as error:
            return {"stop": f"{error.filename or 'A file'}: {error.strerror or error}. Put that right and resume."}
        except Exception:
            return {"stop": f"An error in spokenbench itself; please report it:\n{traceback.format_exc()}"}

    async def _start(self, order: Json) -> Json:
        # Read once, so that editing the adapter during a run cannot change a replica that is started later.
        if "adapter" in order and self._code is None:
            self._code = file_transfer.adapter_code(msgspec.convert(order["adapter"], Adapter))
        seat = await self._seats.take(order["gpus"])
        try:
            started = await seat.actor.start.remote(order, self._code if "adapter" in order else {})
            if "refused" in started:
                raise StopRun(f"On the Ray node {seat.address}: {started['refused']}")
        except Exception:
            self._seats.leave(seat)
            raise
        self._by_number[number := next(self._numbers)] = seat
        return {**started, "seat": number, "node": seat.address}

    async def _relay(self, seat: ActorHandle, request: Json) -> Json:
        seat.calls += 1
        outcome: Json
        try:
            if request["op"] == "call":
                outcome = await _call(seat, request["message"])
            elif request["op"] == "kill":
                seat.ended = True
                outcome = await seat.actor.kill.remote(request["hung"])
            else:
                outcome = await seat.actor.peek.remote()
            seat.ended |= "died" in outcome
            return outcome
        except ray.exceptions.RayError:
            seat.ended = True
            raise
        finally:
            seat.calls -= 1
            if seat.ended:
                self._seats.leave(seat)


async def _call(seat: ActorHandle, message: Json) -> Json:
    returned: tuple[Json, bytes | None] = await seat.actor.call.remote(message, file_transfer.pack(message))
    outcome, audio = returned
    if audio is not None:
        Path(message["spool"]).write_bytes(audio)
    return outcome


async def _connect(address: str) -> Json:
    try:
        if address != "auto":
            # Ray would try a wrong address for many minutes.
            host, _, port = address.rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), _KNOCK_S).close()
        ray.init(address, include_dashboard=False, log_to_driver=False)
    except Exception as error:
        raise StopRun(
            f"--ray={address}: cannot join the cluster ({error.__cause__ or error}). Check the address, and run "
            "pytest on one of its nodes: `ray start --address=HOST:PORT --num-cpus=0 --num-gpus=0` makes this one."
        ) from None
    nodes = await working_nodes()
    return {"nodes": len(nodes), "gpus": sum(node["Resources"].get("GPU", 0) for node in nodes)}


async def _serve(channel: socket.socket) -> None:
    driver = _Driver()
    reader, writer = await asyncio.open_connection(sock=channel, limit=LINE_LIMIT)

    async def attend(request: Json) -> None:
        writer.write(json.dumps({"call": request["call"], **await driver.answer(request)}).encode() + b"\n")

    async with asyncio.TaskGroup() as tasks:
        async for line in reader:
            tasks.create_task(attend(json.loads(line)))


if __name__ == "__main__":
    asyncio.run(_serve(socket.socket(fileno=int(sys.argv.pop()))))
