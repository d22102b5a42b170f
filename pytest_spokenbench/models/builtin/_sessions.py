"""The base classes of the adapters that hold one session for a whole conversation or dialogue."""

import asyncio
from abc import abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import Any, NoReturn

from pytest_spokenbench.core.errors import SessionLost, SpokenbenchError
from pytest_spokenbench.models.builtin._served import Emit, ServedModel, ServiceClient, Tools
from pytest_spokenbench.models.contract import Message, Reply
from pytest_spokenbench.models.host import turn
from pytest_spokenbench.models.host.conversation import Conversation, fell_behind
from pytest_spokenbench.models.host.cueing import FRAME_S
from pytest_spokenbench.providers.access import Access
from pytest_spokenbench.providers.faults import Rejected, Transient, classify_error

_QUEUED_REPLIES = 64


class ConversingModel(ServiceClient):
    """A model whose service holds a live conversation in one session."""

    @abstractmethod
    async def open_live_session(self, cleanup: AsyncExitStack) -> Any:
        """Open a session in which the service detects turns and interruptions itself."""

    @abstractmethod
    async def send_frame(self, session: Any, frame: bytes) -> None: ...

    @abstractmethod
    def live_replies(self, session: Any) -> AsyncIterator[Reply | None]:
        """All that the model says in a live session, with a flush wherever the service reports an interruption.

        It returns only if the model's side has ended the conversation, and raises if the session breaks.
        """

    def diagnosed(self, error: Exception) -> Exception:
        """An error of the service's SDK, in a shape that `classify_error` knows."""
        return error

    async def converse(self, microphone: AsyncIterator[bytes]) -> AsyncIterator[Reply]:
        """One session for the whole conversation. If it breaks, the conversation is held again from its start."""
        cleanup, sessions = AsyncExitStack(), []

        async def connect() -> None:
            try:
                async with asyncio.timeout(self._timeout_s):
                    sessions.append(await self.open_live_session(cleanup))
            except TimeoutError:
                raise Transient(f"no session opened in {self._timeout_s:g} s; see the option timeout") from None
            except Exception as error:
                raise self.diagnosed(error) from None

        replies: asyncio.Queue[Reply | None] = asyncio.Queue(_QUEUED_REPLIES)
        tasks: list[asyncio.Future[Any]] = []
        try:
            await self._within_budget(connect)
            tasks += map(
                asyncio.create_task, (self._speak(sessions[-1], microphone), self._listen(sessions[-1], replies))
            )
            while not any(task.done() for task in tasks[:2]):
                tasks[2:] = [taking := asyncio.ensure_future(replies.get())]
                await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                if taking.done():
                    if (reply := taking.result()) is not None:
                        yield reply
                    replies.task_done()
            for task in tasks[:2]:
                if task.done() and isinstance(error := task.exception(), Exception):
                    self._raise_lost(error)
        except Rejected as rejected:
            self._stop_if_thinking_is_wrong(rejected)
            raise
        finally:
            for task in tasks:
                task.cancel()
            self.close_later(cleanup)

    async def _speak(self, session: Any, microphone: AsyncIterator[bytes]) -> None:
        conversation = turn.current.get()
        async for frame in microphone:
            # This adapter is ours, so its delays are never the model's.
            if isinstance(conversation, Conversation) and (lag_s := conversation.lag_s) > FRAME_S:
                raise fell_behind(lag_s)
            await self.send_frame(session, frame)

    async def _listen(self, session: Any, replies: asyncio.Queue[Reply | None]) -> None:
        async for reply in self.live_replies(session):
            await replies.put(reply)
        await replies.join()

    def _raise_lost(self, error: Exception) -> NoReturn:
        if isinstance(error, SpokenbenchError) and not isinstance(error, Transient):
            raise error
        if (fault := classify_error(self.diagnosed(error))) is None:
            raise error
        self.service.raise_if_final(fault)
        raise SessionLost(f"{self.service.name} lost its session in mid-conversation ({fault.detail})") from None


class SessionModel(ConversingModel, ServedModel):
    """A model whose service remembers the dialogue, its own speech included, for as long as a connection lasts.

    A history cannot be put into a new session: these services take none of their own speech back, and may ignore the
    user's earlier audio or go on in text. So the session travels from turn to turn as the reply's `state`.
    """

    def __init__(self, access: Access, spec: str, *, speaks: bool, timeout_s: float) -> None:
        super().__init__(access, spec, speaks=speaks, timeout_s=timeout_s)
        self._between_turns: dict[object, tuple[Any, AsyncExitStack]] = {}
        """Each session that waits for its next turn, with what closes it, by the state that names it."""

    @abstractmethod
    async def open_session(self, tools: Tools, cleanup: AsyncExitStack) -> Any: ...

    @abstractmethod
    async def take_turn(self, session: Any, conversation: Sequence[Message], emit: Emit) -> list[dict[str, Any]]:
        """Send the user's last message or the tools' last results. Emit the whole reply, and return its tool calls."""

    async def attempt(self, conversation: Sequence[Message], tools: Tools, emit: Emit, cleanup: AsyncExitStack) -> None:
        replies = [message for message in conversation if message.role == "assistant"]
        if not replies:
            session = await self.open_session(tools, cleanup)
        elif kept := self._between_turns.pop(replies[-1].state, None):
            session, closing = kept
            cleanup.push_async_callback(closing.aclose)
        else:
            number = sum(message.role == "user" for message in conversation)
            raise SessionLost(f"{self.service.name} lost its session in turn {number}")
        if calls := await self.take_turn(session, conversation, emit):
            emit(Reply(tool_calls=calls))
        if (pending := turn.current.get()) and pending.dialogue_goes_on(len(calls)):
            self._between_turns[state := object()] = session, cleanup.pop_all()
            turn.close_with_dialogue(partial(self._close_session, state))
            emit(Reply(state=state))

    async def _close_session(self, state: object) -> None:
        if kept := self._between_turns.pop(state, None):
            self.close_later(kept[1])

    async def close(self) -> None:
        for _, closing in self._between_turns.values():
            self.close_later(closing)
        self._between_turns.clear()
        await super().close()


def new_results(conversation: Sequence[Message]) -> list[tuple[dict[str, Any], str]]:
    """The calls whose results end the conversation, each with its result as JSON."""
    last = max(place for place, message in enumerate(conversation) if message.role != "tool")
    return [(message.tool_call or {}, message.text or "") for message in conversation[last + 1 :]]
