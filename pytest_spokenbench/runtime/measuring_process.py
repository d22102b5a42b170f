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

from pytest_spokenbench.core.errors import SpokenbenchError, StopRun, Unscored
from pytest_spokenbench.measure.base import MeasuringModel, Request

_BUILDERS = {
    "asr": "pytest_spokenbench.measure.asr",
    "mos": "pytest_spokenbench.measure.mos",
    "emotion": "pytest_spokenbench.measure.emotion",
    "local-judge": "pytest_spokenbench.measure.text_models",
}


def serve(channel: socket.socket) -> None:
    channel.setblocking(True)
    for line in channel.makefile("rb"):
        request = json.loads(line)
        try:
            answer = _answer(request)
        except SpokenbenchError as error:
            answer = {"error": str(error)}
        except Exception:
            answer = {"error": traceback.format_exc()}
        channel.sendall(json.dumps({"call": request["call"], **answer}).encode() + b"\n")


@cache
def _instrument(kind: str, spec: str) -> MeasuringModel:
    instrument: MeasuringModel = importlib.import_module(_BUILDERS[kind]).build(spec)
    return instrument


def _answer(request: dict[str, Any]) -> dict[str, Any]:
    instrument = _instrument(request["kind"], request["spec"])
    if request["op"] == "measure":
        return {"results": _measure(instrument, request["requests"])}
    described = {"name": instrument.name(), "identity": instrument.identity()}
    if request["op"] == "load":
        _return_free_memory()
        instrument.load()
    return {**described, "batch_size": instrument.batch_size}


def _return_free_memory() -> None:
    """glibc keeps what earlier batches freed, and the next model would be loaded on top of that."""
    with contextlib.suppress(OSError, AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def _measure(instrument: MeasuringModel, requests: list[Request]) -> list[dict[str, Any]]:
    try:
        results = instrument.measure(requests)
    except StopRun:
        raise
    except Exception as error:
        if len(requests) > 1:
            return [result for request in requests for result in _measure(instrument, [request])]
        results = [Unscored(f"{type(error).__name__}: {error}")]
    checked = [result if _finite(result) else Unscored("its result was not a number") for result in results]
    return [{"error": str(result)} if isinstance(result, Unscored) else {"result": result} for result in checked]


def _finite(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_finite, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, float) or math.isfinite(value)


if __name__ == "__main__":
    # Where they share cores, the model under test goes first: its latency is being measured.
    os.nice(5)
    serve(socket.socket(fileno=int(sys.argv.pop())))
