"""Which identity a result is cached under, with the measuring process's own logic around a scripted model."""

import asyncio

import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.measure.base import MeasuringModel
from pytest_spokenbench.measure.service.cache import Cache
from pytest_spokenbench.measure.service.process import MeasuringRunner
from pytest_spokenbench.measure.service.queue import MeasurementQueue
from pytest_spokenbench.measure.service.supervisor import MeasuringSupervisor


class Scripted(MeasuringModel):
    """Takes one request at a time. At the request numbered 2, its attributes are updated with `change`."""

    def __init__(self, device, /, **change):
        self.device, self.weights, self.change, self.measured = device, "1", change, []

    def name(self):
        return f"scripted@{self.identity()['weights']}"

    def identity(self):
        if self.weights is None:
            raise InputError("no weights in this folder")
        return {"weights": self.weights, "device": self.device}

    def load(self):
        self.measured.clear()

    def measure(self, requests):
        (request,) = requests
        if request["n"] == 2:
            vars(self).update(self.change)
        self.measured.append(request["n"])
        return [{"by": self.device}]


class InThisProcess:
    """Both the placement and its process."""

    alive = True

    def __init__(self, model):
        self.runner = MeasuringRunner(model)

    def measuring_supervisor(self, settings):
        return MeasuringSupervisor(lambda: asyncio.sleep(0, self))

    async def call(self, request):
        return self.runner.answer(request)

    def take_output(self):
        return ""


def measure(folder, model):
    async def main():
        queue = MeasurementQueue(InThisProcess(model).measuring_supervisor(MeasureSettings()), Cache(folder))
        return await asyncio.gather(*(queue.measure("asr", "scripted", {"n": n}) for n in range(4)))

    return [result["by"] for result in asyncio.run(main())]


def test_results_after_a_fall_back_to_the_cpu_are_not_cached_as_the_gpus(tmp_path):
    assert measure(tmp_path, Scripted("gpu", device="cpu")) == ["gpu", "gpu", "cpu", "cpu"]
    assert (measure(tmp_path, gpu := Scripted("gpu")), gpu.measured) == (["gpu"] * 4, [2, 3])
    assert (measure(tmp_path, cpu := Scripted("cpu")), cpu.measured) == (["cpu"] * 4, [0, 1])


@pytest.mark.parametrize("on_disk", ["2", None], ids=["replaced", "deleted"])
def test_results_stay_those_of_the_loaded_weights_whatever_happens_on_disk(tmp_path, on_disk):
    assert measure(tmp_path, Scripted("gpu", weights=on_disk)) == ["gpu"] * 4
    assert (measure(tmp_path, again := Scripted("gpu")), again.measured) == (["gpu"] * 4, [])
