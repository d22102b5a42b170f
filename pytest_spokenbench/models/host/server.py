"""Answers the engine's requests: `load` once, then `respond`, then `close`."""

from __future__ import annotations

import errno
import faulthandler
import json
import os
import queue
import signal
import socket
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TextIO

from pytest_spokenbench.core.errors import SpokenbenchError
from pytest_spokenbench.files.limits import MAX_LOG_BYTES
from pytest_spokenbench.models.host import loading
from pytest_spokenbench.models.host.driver import Driver, seed_everything
from pytest_spokenbench.models.host.turn import Turn, current

_BATCH_WAIT_S = 0.05
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def serve(channel: int) -> None:
    os.set_inheritable(channel, False)
    faulthandler.enable()
    # Before it kills a model that hangs, the engine asks where.
    faulthandler.register(signal.SIGUSR1)
    _Server(socket.socket(fileno=channel)).run()


class _Server:
    def __init__(self, channel: socket.socket) -> None:
        channel.setblocking(True)
        self._channel = channel
        self._sending = threading.Lock()
        self._requests: queue.Queue[dict[str, Any]] = queue.Queue()
        self._driver = Driver()
        self._batch_size = 1
        self._pool: ThreadPoolExecutor | None = None

    def run(self) -> None:
        """The model works on the main thread unless it is asked for several replies at once."""
        threading.Thread(target=self._read, daemon=True).start()
        self._load(self._requests.get())
        while True:
            batch = self._next_batch()
            if batch[-1]["op"] == "close":
                self._driver.close()
                self._send(batch[-1], {})
                return
            if len(batch) > 1:
                self._respond_together(batch)
            elif self._pool is not None:
                self._pool.submit(self._respond, batch[0])
            else:
                self._respond(batch[0])

    def _read(self) -> None:
        for line in self._channel.makefile("rb"):
            self._requests.put(json.loads(line))

    def _next_batch(self) -> list[dict[str, Any]]:
        batch = [self._requests.get()]
        deadline = time.monotonic() + _BATCH_WAIT_S
        while len(batch) < self._batch_size and batch[-1]["op"] == "respond":
            try:
                batch.append(self._requests.get(timeout=max(0, deadline - time.monotonic())))
            except queue.Empty:
                break
        return batch

    def _load(self, request: dict[str, Any]) -> None:
        try:
            loader = loading.import_loader(request["adapter"])
            bound = loading.arguments(loader, request)
            seed_everything(request["seed"])
            self._driver.model = self._driver.resolve(loader(*bound.args, **bound.kwargs))
            declared = loading.declarations(self._driver.model)
        except BaseException as error:
            self._send(request, _described(error))
            return
        concurrency = request["concurrency"] or declared["concurrency"] or 1
        if declared["batch_size"]:
            self._batch_size = declared["batch_size"]
        elif concurrency > 1:
            self._pool = ThreadPoolExecutor(concurrency)
            sys.stdout, sys.stderr = _ByTurn(sys.stdout), _ByTurn(sys.stderr)
        self._send(request, {"declared": declared})

    def _respond(self, request: dict[str, Any]) -> None:
        turn = Turn(request["spool"], request["limit_s"])
        current.set(turn)
        try:
            self._driver.respond(request, turn)
        except BaseException as error:
            self._driver.remember(request, None)
            self._send(request, {**_described(error), "printed": turn.printed.getvalue()})
        else:
            self._deliver(request, turn)

    def _respond_together(self, batch: list[dict[str, Any]]) -> None:
        turns = [Turn(request["spool"], request["limit_s"]) for request in batch]
        try:
            self._driver.respond_batch(batch, turns)
        except BaseException:
            # One bad sample must not fail the others.
            for request in batch:
                self._respond(request)
            return
        for request, turn in zip(batch, turns):
            self._deliver(request, turn)

    def _deliver(self, request: dict[str, Any], turn: Turn) -> None:
        self._driver.remember(request, turn)
        try:
            answer = turn.result()
        except OSError as error:
            message = f"{request['spool']}: cannot be written ({error.strerror}). Free some space and resume."
            answer = {"error": "StopRun", "message": message}
        self._send(request, {**answer, "printed": turn.printed.getvalue()})

    def _send(self, request: dict[str, Any], answer: dict[str, Any]) -> None:
        line = json.dumps({"call": request["call"], **answer}).encode() + b"\n"
        with self._sending:
            self._channel.sendall(line)


class _ByTurn:
    """With several replies in flight, sends what each one prints to its own sample."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        turn = current.get()
        if turn is None:
            return self._stream.write(text)
        turn.printed.write(text[: max(0, MAX_LOG_BYTES - turn.printed.tell())])
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _described(error: BaseException) -> dict[str, Any]:
    if isinstance(error, SpokenbenchError):
        return {"error": type(error).__name__, "message": str(error)}
    if isinstance(error, OSError) and error.errno in _DISK_FULL:
        # Not the model's doing, so the sample must not stand as failed.
        return {"error": "StopRun", "message": f"The model cannot write a file: {error}. Free some space and resume."}
    report = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parent), "<frozen importlib")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    return {
        "error": "Raised",
        "message": f"{type(error).__name__}: {error}"[:1000],
        "traceback": "".join(report.format())[-MAX_LOG_BYTES:],
    }
