"""Calls a loaded model, whether it is plain or async, whole or streamed, single or batched."""

from __future__ import annotations

import asyncio
import inspect
import random
import sys
import threading
from collections.abc import Awaitable, Iterator, Sequence
from typing import Any

from pytest_spokenbench.core.errors import ModelFailed
from pytest_spokenbench.models.contract import Message, MixedMessage, Part
from pytest_spokenbench.models.host.turn import Turn


def seed_everything(seed: int) -> None:
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


class Driver:
    def __init__(self) -> None:
        self.model: Any = None
        self._states: dict[int, list[Any]] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def resolve(self, value: Any) -> Any:
        """The value, awaited if need be. All async calls share one loop, so that a client can be kept between them."""
        if not inspect.isawaitable(value):
            return value
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, daemon=True).start()
        result, error = asyncio.run_coroutine_threadsafe(_outcome(value), self._loop).result()
        if error is not None:
            raise error
        return result

    def respond(self, request: dict[str, Any], turn: Turn) -> None:
        if not hasattr(self.model, "respond"):
            return self.respond_batch([request], [turn])
        conversation = self._conversation(request)
        seed_everything(request["seed"])
        turn.begin()
        self._collect(self.resolve(self.model.respond(conversation)), turn)
        return None

    def respond_batch(self, requests: Sequence[dict[str, Any]], turns: Sequence[Turn]) -> None:
        conversations = [self._conversation(request) for request in requests]
        seed_everything(requests[0]["seed"])
        for turn in turns:
            turn.begin()
        replies = list(self.resolve(self.model.respond_batch(conversations)))
        if len(replies) != len(turns):
            raise ModelFailed(f"respond_batch gave {len(replies)} replies to {len(turns)} conversations")
        for reply, turn in zip(replies, turns):
            self._collect(reply, turn)

    def remember(self, request: dict[str, Any], turn: Turn | None) -> None:
        """Keep the turn's state until its dialogue ends or fails. It never leaves this process."""
        if turn is None or request["last"]:
            self._states.pop(request["dialogue"], None)
        else:
            self._states.setdefault(request["dialogue"], []).append(turn.state)

    def close(self) -> None:
        if callable(getattr(self.model, "close", None)):
            self.resolve(self.model.close())

    def _collect(self, answer: Any, turn: Turn) -> None:
        if hasattr(answer, "__aiter__"):
            self.resolve(_drain(answer, turn))
            return
        for chunk in answer if isinstance(answer, Iterator) else [answer]:
            turn.add(chunk)
        turn.end()

    def _conversation(self, request: dict[str, Any]) -> list[Message]:
        states = iter(self._states.get(request["dialogue"], ()))
        messages = []
        for message in request["messages"]:
            parts = [Part(part["kind"], text=part.get("text"), path=part.get("path")) for part in message["parts"]]
            if message["role"] == "assistant":
                messages.append(Message("assistant", parts, state=next(states)))
            else:
                mixed = getattr(self.model, "inputs", None) is None and [part.kind for part in parts] != ["audio"]
                messages.append((MixedMessage if mixed else Message)("user", parts))
        return messages


async def _drain(chunks: Any, turn: Turn) -> None:
    async for chunk in chunks:
        turn.add(chunk)
    turn.end()


async def _outcome(awaitable: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    """A `sys.exit()` in a task would otherwise stop the loop under every other request."""
    try:
        return await awaitable, None
    except BaseException as error:
        return None, error
