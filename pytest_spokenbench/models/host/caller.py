"""Calls a loaded model, whether it is plain or async, whole or streamed, single or batched."""

from __future__ import annotations

import asyncio
import copy
import inspect
import random
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import Any

from pytest_spokenbench.core.errors import ModelFailed
from pytest_spokenbench.models.contract import Message, MixedMessage, Part
from pytest_spokenbench.models.host.conversation import Conversation
from pytest_spokenbench.models.host.loading import takes_tools
from pytest_spokenbench.models.host.messages import RespondRequest
from pytest_spokenbench.models.host.turn import PendingReply


def seed_everything(seed: int) -> None:
    """Seed `random`, and NumPy and torch if the model has imported them."""
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


class ModelCaller:
    """Holds the model, and the `state` that its replies returned in each unfinished dialogue."""

    def __init__(self) -> None:
        self.model: Any = None
        self._states: dict[int, list[Any]] = {}
        self._closers: dict[int, Callable[[], Awaitable[None]]] = {}
        self._ended: set[int] = set()
        """The dialogues that the engine has ended. A reply that it had stopped waiting for may still be under way."""
        self._loop: asyncio.AbstractEventLoop | None = None
        self._lock = threading.Lock()

    def resolve(self, value: Any) -> Any:
        """Await the value if it is awaitable. All calls share one event loop, so that a model can keep a client."""
        if not inspect.isawaitable(value):
            return value
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, daemon=True).start()
        result, error = asyncio.run_coroutine_threadsafe(_result_or_error(value), self._loop).result()
        if error is not None:
            raise error
        return result

    def respond(self, pending: PendingReply) -> None:
        """Have the model answer one request, and collect its reply in `pending`."""
        if isinstance(pending, Conversation):
            seed_everything(pending.request["seed"])
            self.resolve(pending.hold(self.model))
            return
        if not hasattr(self.model, "respond") or not self._can_take("respond", pending):
            self.respond_batch([pending])
            return
        (conversation,), tools = self._begin("respond", [pending])
        self._collect(self.resolve(self.model.respond(conversation, **tools)), pending)

    def split(self, batch: Sequence[PendingReply]) -> list[list[PendingReply]]:
        """Divide a batch into those that `respond_batch` can take, each with one list of tools."""
        groups: dict[object, list[PendingReply]] = {}
        for pending in batch:
            key = repr(pending.request.get("tools")) if self._can_take("respond_batch", pending) else pending
            groups.setdefault(key, []).append(pending)
        return list(groups.values())

    def respond_batch(self, batch: Sequence[PendingReply]) -> None:
        conversations, tools = self._begin("respond_batch", batch)
        replies = list(self.resolve(self.model.respond_batch(conversations, **tools)))
        if len(replies) != len(batch):
            raise ModelFailed(f"respond_batch gave {len(replies)} replies to {len(batch)} conversations")
        for reply, pending in zip(replies, batch):
            self._collect(reply, pending)

    def end_turn(self, pending: PendingReply, *, failed: bool = False) -> None:
        """Keep the reply's state for later turns, or let go of the dialogue if it has ended or failed."""
        dialogue = pending.request["dialogue"]
        self._states.setdefault(dialogue, []).append(pending.state)
        if pending.closer is not None:
            self._closers[dialogue] = pending.closer
        if failed or dialogue in self._ended or not pending.dialogue_goes_on(len(pending.calls)):
            self._let_go(dialogue)

    def end_dialogue(self, dialogue: int) -> None:
        self._ended.add(dialogue)
        self._let_go(dialogue)

    def close(self) -> None:
        if callable(getattr(self.model, "close", None)):
            self.resolve(self.model.close())

    def _let_go(self, dialogue: int) -> None:
        """Drop a dialogue's states, and close its connection."""
        self._states.pop(dialogue, None)
        if closer := self._closers.pop(dialogue, None):
            self.resolve(closer())

    def _can_take(self, method: str, pending: PendingReply) -> bool:
        return not pending.request.get("tools") or takes_tools(self.model, method)

    def _begin(self, method: str, batch: Sequence[PendingReply]) -> tuple[list[list[Message]], dict[str, Any]]:
        """Seed the model and start the replies' clocks. Returns the conversations, and `tools=` if the method takes it.

        The tools are a copy, since a batch that fails is asked again.
        """
        conversations = [self._conversation(pending.request) for pending in batch]
        seed_everything(batch[0].request["seed"])
        takes = takes_tools(self.model, method)
        tools = {"tools": copy.deepcopy(batch[0].request.get("tools", []))} if takes else {}
        for pending in batch:
            pending.takes_calls = takes
            pending.begin()
        return conversations, tools

    def _collect(self, answer: Any, pending: PendingReply) -> None:
        if hasattr(answer, "__aiter__"):
            self.resolve(_collect_async(answer, pending))
            return
        for chunk in answer if isinstance(answer, Iterator) else [answer]:
            pending.add(chunk)
        pending.end()

    def _conversation(self, request: RespondRequest) -> list[Message]:
        kept = self._states.get(request["dialogue"], [])
        # With turn detection, a reply that was never played is taken back.
        del kept[sum(message["role"] == "assistant" for message in request["messages"]) :]
        states = iter(kept)
        messages = []
        for message in request["messages"]:
            parts = [Part(part["kind"], text=part["text"], path=part["path"]) for part in message["parts"]]
            calls = copy.deepcopy(message.get("calls", []))
            if message["role"] == "assistant":
                messages.append(Message("assistant", parts, state=next(states), tool_calls=calls))
            elif message["role"] == "tool":
                messages.append(Message("tool", parts, tool_call=calls[0]))
            else:
                mixed = getattr(self.model, "inputs", None) is None and [part.kind for part in parts] != ["audio"]
                messages.append((MixedMessage if mixed else Message)("user", parts))
        return messages


async def _collect_async(chunks: Any, pending: PendingReply) -> None:
    async for chunk in chunks:
        pending.add(chunk)
    pending.end()


async def _result_or_error(awaitable: Awaitable[Any]) -> tuple[Any, BaseException | None]:
    """Return the result or the error. If it were raised, a `sys.exit()` would stop the loop for every request."""
    try:
        return await awaitable, None
    except BaseException as error:
        return None, error
