"""The queue in front of the measuring process, with a scripted process behind it."""

import asyncio

import pytest

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.runtime.cache import Cache
from pytest_spokenbench.runtime.measurement_queue import MeasurementQueue
from pytest_spokenbench.runtime.priority import Priority, priority
from pytest_spokenbench.runtime.processes import ProcessDied


class Doubler:
    """Both the placement and its process. It dies on the number 13, and cannot load the spec "missing"."""

    def __init__(self):
        self.batches, self.alive = [], False

    async def measurer(self, settings):
        self.alive = True
        return self

    async def call(self, message):
        await asyncio.sleep(0.001)
        if message["op"] == "load" and message["spec"] == "missing":
            return {"error": "no such weights"}
        if message["op"] != "measure":
            return {"name": message["spec"], "identity": {"weights": message["spec"]}, "batch_size": 4}
        self.batches.append(numbers := [request["n"] for request in message["requests"]])
        if 13 in numbers:
            self.alive = False
            raise ProcessDied("crashed", from_outside=False)
        return {"results": [{"result": {"twice": 2 * number}} for number in numbers]}

    def printed(self):
        return ""

    async def kill(self):
        self.alive = False


def measure(folder, numbers, awaited=(), spec="doubler"):
    async def one(measuring, number):
        priority.set(Priority(awaited=number in awaited))
        return (await measuring.measure("asr", spec, {"n": number}))["twice"]

    async def main():
        measuring = MeasurementQueue(MeasureSettings(), process, Cache(folder))
        return await asyncio.gather(*(one(measuring, number) for number in numbers), return_exceptions=True)

    process = Doubler()
    return asyncio.run(main()), process.batches


def test_requests_go_in_batches_with_the_awaited_ones_first(tmp_path):
    results, batches = measure(tmp_path, range(10), awaited={8})
    assert results == [2 * number for number in range(10)]
    assert batches == [[8, 0, 1, 2], [3, 4, 5, 6], [7, 9]]
    assert measure(tmp_path, range(11))[1] == [[10]]
    assert measure(tmp_path, [1], spec="other weights")[1] == [[1]]


def test_a_request_that_kills_the_process_is_unscored_alone(tmp_path):
    (first, fatal, last), _ = measure(tmp_path, [12, 13, 14])
    assert (first, last) == (24, 28)
    assert isinstance(fatal, Unscored)


def test_a_model_that_cannot_load_stops_the_run(tmp_path):
    for error in measure(tmp_path, [1, 2], spec="missing")[0]:
        with pytest.raises(StopRun, match="missing cannot be loaded: no such weights"):
            raise error
