"""The engine's side of losing nodes, with scripted processes: real nodes here would all have the same hardware."""

import asyncio
import contextlib

import pytest

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.runtime import replicas
from pytest_spokenbench.runtime.cache import Cache
from pytest_spokenbench.runtime.measurement_queue import MeasurementQueue
from pytest_spokenbench.runtime.placement import NoRoom
from pytest_spokenbench.runtime.processes import ProcessDied
from pytest_spokenbench.runtime.ray.cluster import Cluster


class Node:
    def __init__(self, precision="int8", name="asr@1", lost_at=None):
        self.precision, self.name, self.lost_at = precision, name, lost_at
        self.alive, self.measured = True, 0

    async def call(self, message):
        await asyncio.sleep(0)
        if message["op"] == self.lost_at:
            self.alive = False
            raise ProcessDied("was lost with its node", from_outside=True, lost=True)
        if message["op"] != "measure":
            return {"name": self.name, "identity": {"precision": self.precision}, "batch_size": 2, "declared": {}}
        self.measured += len(message["requests"])
        return {"results": [{"result": {"by": self.precision}} for _ in message["requests"]]}

    def printed(self):
        return ""

    async def kill(self):
        self.alive = False


class Nodes:
    def __init__(self, *nodes):
        self.left = list(nodes)

    async def measurer(self, *_):
        if not self.left:
            raise NoRoom("no node is left")
        return self.left.pop(0)

    model_host = measurer


def measure(folder, *nodes):
    async def main():
        measuring = MeasurementQueue(MeasureSettings(), Nodes(*nodes), Cache(folder))
        results = await asyncio.gather(*(measuring.measure("asr", "asr", {"n": n}) for n in range(5)))
        return [result["by"] for result in results]

    return asyncio.run(main())


@pytest.mark.parametrize("lost_at", ["describe", "load", "measure"])
def test_results_are_cached_under_the_hardware_that_made_them(tmp_path, lost_at):
    assert measure(tmp_path, *(Node("float16", lost_at=lost_at) for _ in range(4)), Node("int8")) == ["int8"] * 5
    assert measure(tmp_path, Node("float16")) == ["float16"] * 5
    assert measure(tmp_path, again := Node("int8")) == ["int8"] * 5
    assert again.measured == 0


def test_other_weights_on_the_next_node_stop_the_run(tmp_path):
    with pytest.raises(StopRun, match="began with asr@1, but the measuring process now has asr@2"):
        measure(tmp_path, Node(lost_at="measure"), Node(name="asr@2"))


def test_a_replica_with_no_place_gets_no_work_until_a_node_joins(monkeypatch):
    async def leased(pool):
        async with pool.lease() as replica:
            return replica

    async def main():
        nodes = Nodes(Node(lost_at="load"), Node(lost_at="load"), Node(), Node())
        pool = replicas.Replicas(ModelSettings(spec="mine", replicas=2), Adapter(), nodes)
        await pool.load()
        first = await leased(pool)
        await (await first.running()).kill()
        assert pool.do_without(first)
        async with pool.lease() as second:
            assert second is not first
            assert not pool.do_without(second)
            waiting = asyncio.create_task(leased(pool))
            await asyncio.sleep(0.05)
            assert not waiting.done()
            nodes.left.append(Node())
            assert await asyncio.wait_for(waiting, 30) is first

    monkeypatch.setattr(replicas, "_LOOK_FOR_ROOM_S", 0.01)
    asyncio.run(main())


class Driver:
    """Its actors are lost at their first request, except for every `works_every`th, which answers one."""

    alive = True

    def __init__(self, works_every):
        self.works_every, self.seats, self.answered = works_every, 0, set()

    async def call(self, request):
        if request["op"] == "start":
            self.seats += 1
            return {"seat": self.seats}
        if request["op"] == "peek":
            return {"line": ""}
        if self.seats % self.works_every or self.seats in self.answered:
            return {"died": {"how": "was lost", "from_outside": True, "lost": True}}
        self.answered.add(self.seats)
        return {"answer": {}}


def test_only_losses_with_no_result_between_them_stop_the_run(tmp_path):
    async def lose(times, driver):
        cluster = Cluster("auto", tmp_path)
        cluster._driver = driver
        for _ in range(times):
            process = await cluster.measurer(MeasureSettings())
            with contextlib.suppress(ProcessDied):
                while True:
                    await process.call({"op": "measure"})
        return driver.seats

    assert asyncio.run(lose(30, Driver(works_every=5))) == 30
    with pytest.raises(StopRun, match="Ray lost the measuring models 8 times in a row"):
        asyncio.run(lose(9, Driver(works_every=100)))
