"""The measuring process: it holds each measuring model once, and runs one batch at a time."""

import contextlib
import ctypes
import importlib
import json
import math
import os
import socket
import sys
import traceback
from functools import cache
from typing import Any

from pytest_spokenbench.core.errors import InputError, SpokenbenchError, StopRun, Unscored
from pytest_spokenbench.measure.base import MeasuringModel, Request
from pytest_spokenbench.runtime.measuring_messages import (
    Identity,
    Measurement,
    MeasuringAnswer,
    MeasuringError,
    MeasuringRequest,
)

_BUILDERS = {
    "asr": "pytest_spokenbench.measure.asr",
    "mos": "pytest_spokenbench.measure.mos",
    "emotion": "pytest_spokenbench.measure.emotion",
    "judge": "pytest_spokenbench.measure.chat_model",
    "local-judge": "pytest_spokenbench.measure.text_models",
}


def serve(channel: socket.socket) -> None:
    """Answer the engine's requests, one after another, until it closes the socket."""
    channel.setblocking(True)
    for line in channel.makefile("rb"):
        request: MeasuringRequest = json.loads(line)
        answer: MeasuringAnswer | MeasuringError
        try:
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

    def answer(self, request: MeasuringRequest) -> MeasuringAnswer:
        if request["op"] != "measure":
            self._name, self._identity = self._model.name(), self._model.identity()
        if request["op"] == "load_weights":
            _return_free_memory()
            self._model.load()
            self._update_identity()
        outcomes = self._measure(request["batch"]) if request["batch"] else []
        size = self._model.batch_size
        return {"name": self._name, "identity": self._identity, "batch_size": size, "outcomes": outcomes}

    def _measure(self, batch: list[Request]) -> list[Measurement | MeasuringError]:
        """Measure the batch. If that raises, each request is measured alone, so that one cannot fail the others."""
        try:
            results = self._model.measure(batch)
        except StopRun:
            raise
        except Exception as error:
            if len(batch) > 1:
                return [outcome for request in batch for outcome in self._measure([request])]
            results = [Unscored(f"{type(error).__name__}: {error}")]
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


@cache
def _runner(kind: str, spec: str) -> MeasuringRunner:
    return MeasuringRunner(importlib.import_module(_BUILDERS[kind]).build(spec))


def _return_free_memory() -> None:
    """Make glibc release what earlier batches freed, or the next model would be loaded on top of that."""
    with contextlib.suppress(OSError, AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def _finite(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)


if __name__ == "__main__":
    # Where they share cores, the model under test goes first: its latency is being measured.
    os.nice(5)
    serve(socket.socket(fileno=int(sys.argv.pop())))
