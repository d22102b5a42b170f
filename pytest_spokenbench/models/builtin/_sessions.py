"""The base class of the adapters that hold one session for a whole dialogue."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import Any

from pytest_spokenbench.core.errors import SessionLost
from pytest_spokenbench.models.builtin._served import Emit, ServedModel
from pytest_spokenbench.models.contract import Message, Reply
from pytest_spokenbench.models.host import turn


class SessionModel(ServedModel):
    """A model whose service remembers the dialogue, its own speech included, for as long as a connection lasts.

    A history cannot be put into a new session: these services take none of their own speech back, and may ignore the
    user's earlier audio or go on in text. So the session travels from turn to turn as the reply's `state`.
    """

    def __init__(self, provider: str, spec: str, *, speaks: bool, timeout_s: float) -> None:
        super().__init__(provider, spec, speaks=speaks, timeout_s=timeout_s)
        self._between_turns: dict[object, tuple[Any, AsyncExitStack]] = {}
        """Each session that waits for its next turn, with what closes it, by the state that names it."""

    @abstractmethod
    async def open_session(self, cleanup: AsyncExitStack) -> Any: ...

    @abstractmethod
    async def take_turn(self, session: Any, conversation: Sequence[Message], emit: Emit) -> None:
        """Send the conversation's last message, and emit the whole reply or raise."""

    async def attempt(self, conversation: Sequence[Message], emit: Emit, cleanup: AsyncExitStack) -> None:
        if len(conversation) == 1:
            session = await self.open_session(cleanup)
        elif kept := self._between_turns.pop(conversation[-2].state, None):
            session, closing = kept
            cleanup.push_async_callback(closing.aclose)
        else:
            raise SessionLost(f"{self.service.name} lost its session in turn {len(conversation) // 2 + 1}")
        await self.take_turn(session, conversation, emit)
        if (pending := turn.current.get()) and not pending.request["last_turn"]:
            self._between_turns[state := object()] = session, cleanup.pop_all()
            emit(Reply(state=state))

    async def close(self) -> None:
        for _, closing in self._between_turns.values():
            self.close_later(closing)
        self._between_turns.clear()
        await super().close()
