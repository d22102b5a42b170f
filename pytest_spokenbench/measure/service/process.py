"""The measuring process: it holds each measuring model once, and runs one batch at a time."""

import contextlib
import ctypes
import json
import math
import os
import pkgutil
import socket
import sys
import traceback
from typing import Any

from pytest_spokenbench.core.errors import InputError, SpokenbenchError, StopRun, Unscored
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.gpu import is_out_of_memory, set_up_fault, why_torch_is_on_the_cpu
from pytest_spokenbench.core.plugins import users_code
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.base import MeasuringModel, Request
from pytest_spokenbench.measure.service.messages import (
    Identity,
    Measurement,
    MeasuringAnswer,
    MeasuringError,
    MeasuringRequest,
)

_BUILDERS = {
    "asr": "pytest_spokenbench.measure.asr:build",
    "mos": "pytest_spokenbench.measure.mos:build",
    "emotion": "pytest_spokenbench.measure.emotion:build",
    "voice": "pytest_spokenbench.measure.voice:XVector",
    "judge": "pytest_spokenbench.measure.chat_model:ChatModel",
    "half-judge": "pytest_spokenbench.measure.half_model:HalfModel",
    "caller": "pytest_spokenbench.measure.caller_model:CallerModel",
    "entailment": "pytest_spokenbench.measure.text_models:EntailmentModel",
    "local-judge": "pytest_spokenbench.measure.text_models:build",
}
_NO_CUDA_IN_CTRANSLATE2 = (
    "CTranslate2 finds no GPU. Its wheel for ARM has no CUDA, so build it from source there, and elsewhere update the "
    "driver"
)
_runners: "dict[tuple[str, str], MeasuringRunner]" = {}


def serve(channel: socket.socket) -> None:
    """Answer the engine's requests, one after another, until it closes the socket."""
    channel.setblocking(True)
    for line in channel.makefile("rb"):
        request: MeasuringRequest = json.loads(line)
        answer: MeasuringAnswer | MeasuringError
        try:
            with users_code():
                answer = _runner(request["kind"], request["spec"]).answer(request)
        except SpokenbenchError as error:
            answer = {"error": str(error)}
        except Exception:
            answer = {"error": traceback.format_exc()}
        channel.sendall(json.dumps({"call": request["call"], **answer}).encode() + b"\n")


class MeasuringRunner:
    """Answers the requests for one measuring model, and labels each result with the model's identity."""

    _name: str
    _identity: Identity

    def __init__(self, model: MeasuringModel) -> None:
        self._model = model
        self._device = self._why_cpu = ""

    def answer(self, request: MeasuringRequest) -> MeasuringAnswer:
        if request["op"] != "measure":
            self._name, self._identity = self._model.name(), self._model.identity()
        if request["op"] in ("fetch", "download"):
            self._model.fetch()
        if request["op"] == "load_weights" or (request["op"] == "download" and self._model.downloads_on_load):
            self._load()
        outcomes = self._measure(request["batch"]) if request["batch"] else []
        return MeasuringAnswer(
            name=self._name,
            identity=self._identity,
            batch_size=self._model.batch_size,
            downloads_on_load=self._model.downloads_on_load,
            needs_trial=self._is_meant_for_gpu,
            device=self._device,
            why_cpu=self._why_cpu,
            outcomes=outcomes,
        )

    @property
    def _is_meant_for_gpu(self) -> bool:
        return self._model.library is not None and hardware.device() == "cuda"

    def _load(self) -> None:
        """Load the model and, on a GPU, run it once: a library may see a GPU that it has no code for."""
        if self._device:
            return
        _return_free_memory()
        on_torch, device = self._model.library == "torch", "cpu"
        if self._is_meant_for_gpu:
            device = hardware.torch_device() if on_torch else hardware.ctranslate2_device()
            if device == "cpu":
                self._why_cpu = why_torch_is_on_the_cpu() if on_torch else _NO_CUDA_IN_CTRANSLATE2
        try:
            self._model.load()
            if device == "cuda":
                self._model.try_out()
        except (RuntimeError, ValueError) as error:
            if device == "cpu":
                raise
            raise StopRun(_gpu_problem(str(error))) from error
        self._device = device
        self._update_identity()

    def _measure(self, batch: list[Request]) -> list[Measurement | MeasuringError]:
        """Measure the batch. If that raises, each request is measured alone, so that one cannot fail the others."""
        try:
            with users_code():
                results = self._model.measure(batch)
        except StopRun:
            raise
        except Exception as error:
            if len(batch) > 1:
                return [outcome for request in batch for outcome in self._measure([request])]
            return [MeasuringError(error=f"{type(error).__name__}: {error}", unexpected=True)]
        self._update_identity()
        checked = [result if _finite(result) else Unscored("its result was not a number") for result in results]
        return [
            {"error": str(result)} if isinstance(result, Unscored) else {"result": result, "identity": self._identity}
            for result in checked
        ]

    def _update_identity(self) -> None:
        """Follow a change of hardware. A change to the weights on disk is ignored, as the loaded ones stay in use."""
        with contextlib.suppress(InputError):
            if (identity := self._model.identity()) != self._identity and self._model.name() == self._name:
                self._identity = identity


def _runner(kind: str, spec: str) -> MeasuringRunner:
    if (kind, spec) not in _runners:
        _runners[kind, spec] = MeasuringRunner(pkgutil.resolve_name(_BUILDERS[kind])(spec))
    return _runners[kind, spec]


def has_other_weights() -> bool:
    """Whether a model's weights on disk are no longer those that it was loaded from."""
    try:
        return any(each._device and each._model.name() != each._name for each in _runners.values())
    except SpokenbenchError:
        return True


def _gpu_problem(error: str) -> str:
    fix = set_up_fault(error) or "Check the driver and the library's build"
    if is_out_of_memory(error):
        fix = "There is too little free memory. Pass --unload-model, name another GPU with --measure-device=N"
    return f"it failed on the GPU ({one_line(error, 200)}). {fix}, or pass --measure-device=cpu."


def _return_free_memory() -> None:
    """Make glibc release what earlier batches freed, or the next model would be loaded on top of that."""
    with contextlib.suppress(OSError, AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def _finite(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)


if __name__ == "__main__":
    # Where they share cores, the model under test goes first.
    os.nice(5)
    serve(socket.socket(fileno=int(sys.argv.pop())))
