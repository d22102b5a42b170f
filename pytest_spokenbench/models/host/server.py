"""Answers the engine's requests: `load` once, then `respond` and `end`, then `close`."""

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
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TextIO

from pytest_spokenbench.core.errors import SpokenbenchError, StopRun
from pytest_spokenbench.files.limits import MAX_LOG_BYTES
from pytest_spokenbench.models.host import loading
from pytest_spokenbench.models.host.caller import ModelCaller, seed_everything
from pytest_spokenbench.models.host.conversation import Conversation
from pytest_spokenbench.models.host.messages import (
    EndRequest,
    HostError,
    HostRequest,
    LoadRequest,
    ReplyFields,
    RespondRequest,
)
from pytest_spokenbench.models.host.turn import PendingReply, current

_BATCH_WAIT_S = 0.05
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def serve(channel: int) -> None:
    """Answer requests on the socket with this file descriptor, until told to close."""
    os.set_inheritable(channel, False)
    faulthandler.enable()
    # The engine sends this signal before it kills a model that hangs, to get its stack into the log.
    faulthandler.register(signal.SIGUSR1)
    HostServer(socket.socket(fileno=channel)).run()


class HostServer:
    """Reads requests, hands them to the model singly, concurrently or in batches, and sends the answers."""

    def __init__(self, channel: socket.socket) -> None:
        channel.setblocking(True)
        self._channel = channel
        self._sending = threading.Lock()
        self._requests: queue.Queue[HostRequest] = queue.Queue()
        self._caller = ModelCaller()
        self._batch_size = 1
        self._pool: ThreadPoolExecutor | None = None

    def run(self) -> None:
        """Serve until a `close` request. The model works on the main thread unless it runs concurrently."""
        threading.Thread(target=self._read, daemon=True).start()
        while True:
            requests = self._next_batch()
            last = requests[-1]
            if last["op"] == "close":
                self._caller.close()
                self._send(last, {})
                return
            self._respond_to([each for each in requests if each["op"] == "respond"])
            if last["op"] == "load":
                self._load(last)
            elif last["op"] == "end":
                self._run_soon(self._end, last)

    def _respond_to(self, requests: list[RespondRequest]) -> None:
        if len(requests) > 1:
            for batch in self._caller.split([PendingReply(each) for each in requests]):
                self._respond_together(batch)
        elif requests:
            self._run_soon(self._respond, requests[0])

    def _run_soon(self, answer: Callable[[Any], None], request: HostRequest) -> None:
        if self._pool is not None:
            self._pool.submit(answer, request)
        else:
            answer(request)

    def _end(self, request: EndRequest) -> None:
        self._caller.end_dialogue(request["dialogue"])
        self._send(request, {})

    def _read(self) -> None:
        for line in self._channel.makefile("rb"):
            self._requests.put(json.loads(line))

    def _next_batch(self) -> list[HostRequest]:
        """Wait for a request, and briefly for more if the model takes batches."""
        batch = [self._requests.get()]
        deadline = time.monotonic() + _BATCH_WAIT_S
        while len(batch) < self._batch_size and batch[-1]["op"] == "respond":
            try:
                batch.append(self._requests.get(timeout=max(0, deadline - time.monotonic())))
            except queue.Empty:
                break
        return batch

    def _loader(self, request: LoadRequest) -> Any:
        return loading.import_loader(request["adapter"])

    def _load(self, request: LoadRequest) -> None:
        try:
            loader = self._loader(request)
            bound = loading.bind_arguments(loader, request)
            if request["only_import"]:
                self._send(request, {})
                return
            seed_everything(request["seed"])
            self._caller.model = self._caller.resolve(loader(*bound.args, **bound.kwargs))
            capabilities = loading.read_capabilities(self._caller.model)
        except BaseException as error:
            self._send(request, _error_answer(error))
            return
        concurrency = request["concurrency"] or capabilities["concurrency"] or 1
        if capabilities["batch_size"]:
            self._batch_size = capabilities["batch_size"]
        elif concurrency > 1:
            self._pool = ThreadPoolExecutor(concurrency)
            sys.stdout, sys.stderr = _OutputPerReply(sys.stdout), _OutputPerReply(sys.stderr)
        self._send(request, capabilities)

    def _respond(self, request: RespondRequest) -> None:
        pending = Conversation(request) if "script" in request else PendingReply(request)
        pending.send_notice = lambda: self._send(request, {"notice": True})
        current.set(pending)
        try:
            self._caller.respond(pending)
        except BaseException as error:
            self._caller.end_turn(pending, failed=True)
            self._send(request, _error_answer(error, pending.printed.getvalue()))
        else:
            self._send_reply(pending)

    def _respond_together(self, batch: list[PendingReply]) -> None:
        if len(batch) == 1:
            self._respond(batch[0].request)
            return
        try:
            self._caller.respond_batch(batch)
        except BaseException:
            # One bad sample must not fail the others.
            for pending in batch:
                self._respond(pending.request)
            return
        for pending in batch:
            self._send_reply(pending)

    def _send_reply(self, pending: PendingReply) -> None:
        self._caller.end_turn(pending)
        answer: ReplyFields | HostError
        try:
            answer = pending.finish()
        except OSError as error:
            cause = f"{pending.request['audio_file']}: cannot be written ({error.strerror})"
            answer = _error_answer(StopRun(f"{cause}. Free some space and resume."), pending.printed.getvalue())
        self._send(pending.request, answer)

    def _send(self, request: HostRequest, answer: Mapping[str, object]) -> None:
        line = json.dumps({"call": request["call"], **answer}).encode() + b"\n"
        with self._sending:
            self._channel.sendall(line)


class _OutputPerReply:
    """Replaces stdout or stderr when replies run concurrently, so that what each prints goes to its own sample."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        pending = current.get()
        if pending is None:
            return self._stream.write(text)
        pending.printed.write(text[: max(0, MAX_LOG_BYTES - pending.printed.tell())])
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _error_answer(error: BaseException, printed: str = "") -> HostError:
    """Turn an exception into an answer. Our own frames are left out of the model's traceback."""
    if isinstance(error, OSError) and error.errno in _DISK_FULL:
        # A full disk is not the model's fault, so the sample must not count as failed.
        error = StopRun(f"The model cannot write a file: {error}. Free some space and resume.")
    if isinstance(error, SpokenbenchError):
        return {"error": type(error).__name__, "message": str(error), "traceback": "", "printed": printed}
    report = traceback.TracebackException.from_exception(error)
    ours = (str(Path(__file__).parent), "<frozen importlib")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    return {
        "error": "Raised",
        "message": f"{type(error).__name__}: {error}"[:1000],
        "traceback": "".join(report.format())[-MAX_LOG_BYTES:],
        "printed": printed,
    }
