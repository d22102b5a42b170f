"""The engine's side of losing nodes, with scripted processes: real nodes here would all have the same hardware."""

import asyncio
import contextlib

import pytest

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings
from pytest_spokenbench.measure.service.cache import Cache
from pytest_spokenbench.measure.service.queue import MeasurementQueue
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.placement.ray import remote
from pytest_spokenbench.placement.ray.cluster import Cluster
from pytest_spokenbench.placement.ray.messages import NoRoom, ProcessLost


class Node:
    """A measuring process or a model host, which is lost at its first request with the op `lost_at`."""

    def __init__(self, precision="int8", name="asr@1", lost_at=None):
        self.precision, self.name, self.lost_at = precision, name, lost_at
        self.alive, self.measured = True, 0

    async def call(self, request):
        await asyncio.sleep(0)
        if request["op"] == self.lost_at:
            self.alive = False
            raise ProcessLost
        identity = {"precision": self.precision}
        if request["op"] in ("load", "respond", "close"):
            return {}
        outcomes = [{"result": {"by": self.precision}, "identity": identity} for _ in request["batch"]]
        self.measured += len(outcomes)
        return {"name": self.name, "identity": identity, "batch_size": 2, "device": "cpu", "outcomes": outcomes}

    def take_output(self):
        return ""

    async def kill(self):
        self.alive = False


class Nodes:
    def __init__(self, *nodes):
        self.left = list(nodes)

    async def start(self, *_):
        if not self.left:
            raise NoRoom("no node is left")
        return self.left.pop(0)

    def measuring_supervisor(self, settings):
        return remote.RayMeasuringSupervisor(self.start)


def measure(folder, *nodes):
    async def main():
        measuring = MeasurementQueue(Nodes(*nodes).measuring_supervisor(MeasureSettings()), Cache(folder))
        results = await asyncio.gather(*(measuring.measure("asr", "asr", {"n": n}) for n in range(5)))
        return [result["by"] for result in results]

    return asyncio.run(main())


@pytest.mark.parametrize("lost_at", ["describe", "load_weights", "measure"])
def test_results_are_cached_under_the_hardware_that_made_them(tmp_path, lost_at):
    assert measure(tmp_path, *(Node("float16", lost_at=lost_at) for _ in range(4)), Node("int8")) == ["int8"] * 5
    assert measure(tmp_path, Node("float16")) == ["float16"] * 5
    assert measure(tmp_path, again := Node("int8")) == ["int8"] * 5
    assert again.measured == 0


def test_other_weights_on_the_next_node_stop_the_run(tmp_path):
    with pytest.raises(StopRun, match="began with asr@1, but the measuring process now has asr@2"):
        measure(tmp_path, Node(lost_at="measure"), Node(name="asr@2"))


async def replying_host(pool):
    async def dialogue(host):
        await host.call({"op": "respond"})
        return host

    return await pool.run(dialogue)


def test_a_replica_with_no_place_gets_no_work_until_a_node_joins(monkeypatch):
    async def main():
        nodes = Nodes(Node(lost_at="load"), Node(lost_at="load"), Node(lost_at="respond"), second := Node())
        pool = remote.RayReplicaPool(ModelSettings(spec="mine", replicas=2), Adapter(), nodes.start)
        await pool.load()
        assert await replying_host(pool) is second

        async def keep_busy(host):
            assert host is second
            waiting = asyncio.create_task(replying_host(pool))
            await asyncio.sleep(0.05)
            assert not waiting.done()
            nodes.left.append(joined := Node())
            assert await asyncio.wait_for(waiting, 30) is joined

        await pool.run(keep_busy)

    monkeypatch.setattr(remote, "_LOOK_FOR_ROOM_S", 0.01)
    asyncio.run(main())


def test_the_run_stops_when_no_replica_has_a_place():
    async def main():
        nodes = Nodes(Node(lost_at="respond"), Node(lost_at="respond"))
        pool = remote.RayReplicaPool(ModelSettings(spec="mine", replicas=2), Adapter(), nodes.start)
        await pool.load()
        await replying_host(pool)

    with pytest.raises(StopRun, match="no node is left"):
        asyncio.run(main())


def test_a_node_that_is_lost_while_the_model_closes_is_no_error():
    async def main():
        pool = remote.RayReplicaPool(ModelSettings(spec="mine"), Adapter(), Nodes(node).start)
        await pool.load()
        await pool.close()

    node = Node(lost_at="close")
    asyncio.run(main())
    assert not node.alive


class Driver:
    """Its actors are lost at their first request, except for every `works_every`th, which answers one."""

    alive = True

    def __init__(self, works_every):
        self.works_every, self.actors, self.answered = works_every, 0, set()

    async def call(self, request):
        if request["op"] == "start":
            self.actors += 1
            return {"actor": self.actors}
        if request["op"] == "last_line":
            return {"last_line": ""}
        if self.actors % self.works_every or self.actors in self.answered:
            return {"lost": True}
        self.answered.add(self.actors)
        return {"answer": {}}


def test_only_losses_with_no_result_between_them_stop_the_run(tmp_path):
    async def lose(times, driver):
        cluster = Cluster("auto", tmp_path)
        cluster._driver = driver
        for _ in range(times):
            process = await cluster._start_measuring_process()
            with contextlib.suppress(ProcessLost):
                while True:
                    await process.call({"op": "measure"})
        return driver.actors

    assert asyncio.run(lose(30, Driver(works_every=5))) == 30
    with pytest.raises(StopRun, match="Ray lost the measuring models 8 times in a row"):
        asyncio.run(lose(9, Driver(works_every=100)))
