"""The model host for an object, which runs in the process and on the thread that called `evaluate`."""

import asyncio
import contextlib
import contextvars
import ctypes
import inspect
import os
import random
import signal
import socket
import sys
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from pytest_spokenbench.models.host.caller import ModelCaller
from pytest_spokenbench.models.host.messages import HostRequest, LoadRequest
from pytest_spokenbench.models.host.server import HostServer
from pytest_spokenbench.models.host.turn import PendingReply

T = TypeVar("T")

_WAKE = signal.SIGURG
"""Ignored by default, so one that comes late does no harm."""
_LET_GO_S = 2


def host(model: object, channel: socket.socket) -> None:
    """Answers the engine until it hangs up. Calls to the model that are then under way are interrupted."""
    with channel, _random_state_kept(), _interruptible():
        contextvars.copy_context().run(_ObjectServer(channel, model).run)


@contextlib.contextmanager
def _random_state_kept() -> Iterator[None]:
    """Puts back the global generators, which are seeded for each reply as they are under pytest."""
    with contextlib.ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state(legacy=False))
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            for device in (torch.cuda, torch.xpu):
                if device.is_initialized():
                    stack.callback(device.set_rng_state_all, device.get_rng_state_all())
            if torch.backends.mps.is_available():
                stack.callback(torch.mps.set_rng_state, torch.mps.get_rng_state())
            # This comes first. A GPU that is not in use yet will start from the last seed that torch was given.
            stack.callback(torch.manual_seed, torch.initial_seed())
        yield


@contextlib.contextmanager
def _interruptible() -> Iterator[None]:
    """Lets a signal wake the main thread from a sleep or a read, so that it sees that its reply is abandoned."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = signal.signal(_WAKE, lambda *_: None)
    try:
        yield
    finally:
        signal.signal(_WAKE, usual)


class _Abandoned(BaseException):
    """Raised in a reply that the engine no longer waits for. Like Ctrl-C, it passes `except Exception`."""


@cache
def _event_loop(_pid: int) -> asyncio.AbstractEventLoop:
    """One loop for all of a process's evaluations, so that a model can keep a client."""
    return asyncio.new_event_loop()


class _ModelLoop:
    """Runs coroutines on the caller's thread. If that has a loop running, or others ask too, it takes a thread."""

    def __init__(self) -> None:
        self._owner: int | None = threading.get_ident()
        with contextlib.suppress(RuntimeError):
            asyncio.get_running_loop()
            self._owner = None
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def run(self, coroutine: Coroutine[Any, Any, T]) -> T:
        loop = _event_loop(os.getpid())
        with self._lock:
            if self._thread is None:
                if threading.get_ident() == self._owner:
                    return loop.run_until_complete(coroutine)
                self._thread = threading.Thread(target=loop.run_forever, daemon=True)
                self._thread.start()
        return asyncio.run_coroutine_threadsafe(coroutine, loop).result()

    def stop(self) -> None:
        if self._thread:
            loop = _event_loop(os.getpid())
            loop.call_soon_threadsafe(loop.stop)
            self._thread.join(_LET_GO_S)


class _ObjectCaller(ModelCaller):
    """Calls a model that is not ours to close or kill, so a reply that must end is interrupted instead."""

    def __init__(self) -> None:
        super().__init__()
        self.interruption: BaseException | None = None
        """Ctrl-C or an exit that came during a reply. It is meant for the caller, and is not the model's failure."""
        self._owner = threading.get_ident()
        self._model_loop = _ModelLoop()
        self._abandoned = False
        self._threads: set[int] = set()
        """Those that are in the model's code, outside the event loop."""
        self._tasks: set[asyncio.Task[Any]] = set()
        self._guard = threading.Lock()

    def respond(self, pending: PendingReply) -> None:
        with self._at_work():
            super().respond(pending)

    def respond_batch(self, batch: Sequence[PendingReply]) -> None:
        with self._at_work():
            super().respond_batch(batch)

    def resolve(self, value: Any) -> Any:
        if not inspect.isawaitable(value):
            return value
        self._leave()
        result, error = self._model_loop.run(self._as_task(value))
        if error is not None:
            raise error
        self._enter()
        return result

    def close(self) -> None:
        """The caller goes on using its model."""

    def abandon(self) -> None:
        """Ends the replies in progress, and refuses further ones. Any thread may call it."""
        with self._guard:
            self._abandoned = True
            while self._threads:
                thread = self._threads.pop()
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(_Abandoned))
                signal.pthread_kill(thread, _WAKE)
            for task in self._tasks:
                task.get_loop().call_soon_threadsafe(task.cancel)

    def wait(self) -> None:
        """Waits for the coroutines that `abandon` cancelled."""
        try:
            if tasks := set(self._tasks):
                self._model_loop.run(asyncio.wait(tasks, timeout=_LET_GO_S))
        finally:
            self._model_loop.stop()

    def _collect(self, answer: Any, pending: PendingReply) -> None:
        try:
            super()._collect(answer, pending)
        finally:
            # One that is left inside `with torch.no_grad()` would keep gradients off in the caller's thread.
            if inspect.isgenerator(answer):
                answer.close()

    @contextlib.contextmanager
    def _at_work(self) -> Iterator[None]:
        try:
            self._enter()
            yield
        except (KeyboardInterrupt, SystemExit) as error:
            if threading.get_ident() == self._owner:
                self.interruption = error
            raise
        finally:
            self._leave()

    def _enter(self) -> None:
        with self._guard:
            if self._abandoned or self.interruption:
                raise _Abandoned
            self._threads.add(threading.get_ident())

    def _leave(self) -> None:
        with self._guard:
            self._threads.discard(threading.get_ident())

    async def _as_task(self, awaitable: Awaitable[Any]) -> tuple[Any, BaseException | None]:
        """Returns the result or the error, since some errors would stop the loop if they were raised."""
        task = asyncio.current_task()
        assert task is not None
        try:
            with self._guard:
                self._tasks.add(task)
                if self._abandoned:
                    task.cancel()
            return await awaitable, None
        except BaseException as error:
            return None, error
        finally:
            with self._guard:
                self._tasks.discard(task)


class _ObjectServer(HostServer):
    """Serves one connection, and leaves the process as it found it."""

    _caller: _ObjectCaller

    def __init__(self, channel: socket.socket, model: object) -> None:
        super().__init__(channel)
        self._caller = _ObjectCaller()
        self._model = model

    def run(self) -> None:
        try:
            super().run()
        finally:
            # Hanging up comes first, so that the run does not take an abandoned reply for a failed one.
            with contextlib.suppress(OSError):
                self._channel.shutdown(socket.SHUT_RDWR)
            self._caller.abandon()
            if self._pool:
                # Only the main thread can be woken. Another that is blocked ends its reply when it next runs.
                joining = threading.Thread(target=partial(self._pool.shutdown, cancel_futures=True), daemon=True)
                joining.start()
                joining.join(_LET_GO_S)
            self._caller.wait()

    def _read(self) -> None:
        with contextlib.suppress(OSError, ValueError):
            super()._read()
        self._caller.abandon()
        self._requests.put({"op": "close", "call": -1})

    def _loader(self, request: LoadRequest) -> Callable[..., Any]:
        return lambda: self._model

    def _load(self, request: LoadRequest) -> None:
        streams = sys.stdout, sys.stderr
        super()._load(request)
        sys.stdout, sys.stderr = streams

    def _send(self, request: HostRequest, answer: Mapping[str, object]) -> None:
        if self._caller.interruption:
            raise self._caller.interruption
        with contextlib.suppress(OSError):
            super()._send(request, answer)
