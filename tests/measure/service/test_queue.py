"""The queue in front of the measuring process, with a scripted process behind it."""

import asyncio

import pytest

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.measure.service.cache import Cache
from pytest_spokenbench.measure.service.queue import MeasurementQueue
from pytest_spokenbench.measure.service.supervisor import MeasuringSupervisor
from pytest_spokenbench.processes.child import Priority, ProcessDied, priority


class Doubler:
    """Both the placement and its process. It dies on the number 13, and cannot load the spec "missing"."""

    def __init__(self):
        self.batches, self.alive = [], False

    def measuring_supervisor(self, settings):
        return MeasuringSupervisor(self.start)

    async def start(self):
        self.alive = True
        return self

    async def call(self, request):
        await asyncio.sleep(0.001)
        if request["op"] == "load_weights" and request["spec"] == "missing":
            return {"error": "no such weights"}
        if numbers := [each["n"] for each in request["batch"]]:
            self.batches.append(numbers)
        if 13 in numbers:
            self.alive = False
            raise ProcessDied("crashed", from_outside=False)
        identity = {"weights": request["spec"]}
        outcomes = [{"result": {"twice": 2 * number}, "identity": identity} for number in numbers]
        return {"name": request["spec"], "identity": identity, "batch_size": 4, "device": "cpu", "outcomes": outcomes}

    def take_output(self):
        return ""

    async def kill(self):
        self.alive = False


def measure(folder, numbers, awaited=(), spec="doubler"):
    async def one(measuring, number):
        priority.set(Priority(awaited=number in awaited))
        return (await measuring.measure("asr", spec, {"n": number}))["twice"]

    async def main():
        measuring = MeasurementQueue(process.measuring_supervisor(MeasureSettings()), Cache(folder))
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
