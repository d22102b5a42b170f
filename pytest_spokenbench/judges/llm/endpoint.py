"""A judge's model at its address: the connection, what the server turned out not to take, and the cost."""

import asyncio
import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.judges.base import Usage
from pytest_spokenbench.judges.llm.providers import CHATS, Answer, Attachment, Chat, Question
from pytest_spokenbench.measure.base import MeasurementClient, Result
from pytest_spokenbench.providers.clients import KEY_NAMES
from pytest_spokenbench.providers.faults import Fault, Kind, Transient, diagnose
from pytest_spokenbench.providers.limit import Limit
from pytest_spokenbench.providers.secrets import redact
from pytest_spokenbench.providers.service import Service

_LISTING_TIMEOUT_S = 10.0
_PROBE = "Say OK."


@dataclass(frozen=True)
class Address:
    provider: str
    model: str
    base_url: str | None

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def identity(self) -> list[str]:
        """Its part of a cache key. A new password in the URL does not make a new judge."""
        return [self.provider, self.model, redact(self.base_url or "")]


class Endpoint:
    def __init__(self, address: Address, limit: Limit, role: str) -> None:
        self.address = address
        self.usage = Usage()
        place = f" at {address.base_url}" if address.base_url else ""
        self.service = Service(f"The {role} {address.name}{place}", limit, KEY_NAMES[address.provider])
        self._chat: Chat | None = None
        self._connecting = asyncio.Lock()
        self._without: frozenset[str] = frozenset()

    async def ask(self, question: Question) -> Answer:
        chat = await self._connected()
        answer = await self.service.with_retries(partial(self._attempt, chat, question))
        self.usage.requests += 1
        self.usage.input_tokens += answer.input_tokens
        self.usage.output_tokens += answer.output_tokens
        return answer

    async def check(self, measurements: MeasurementClient, *, hears: bool) -> None:
        """Ask the free models endpoint. Where that settles nothing, ask the model for a word, once for each key."""
        chat = await self._connected()
        probe = partial(self._probe, hears)
        try:
            if await asyncio.wait_for(chat.is_listed(), _LISTING_TIMEOUT_S):
                return
        except Exception as error:  # Compatible servers answer this request with anything at all.
            fault = diagnose(error)
            # A key may be allowed to chat but not to list models.
            if fault and fault.kind is Kind.BAD_KEY and fault.status != 403 and "scope" not in fault.detail:
                self.service.raise_if_final(fault)
            if fault and fault.kind is Kind.UNREACHABLE:
                await probe()
                return
        key_hash = hashlib.sha256(chat.key.encode()).hexdigest()[:12]
        await measurements.cached(["judge check", *self.address.identity, hears, key_hash], probe)

    async def close(self) -> None:
        with suppress(StopRun):  # Calls that are still queued must not be paid for.
            self.service.stop("was closed, as the run has ended.")
        if self._chat:
            await self._chat.close()

    async def _attempt(self, chat: Chat, question: Question) -> Answer:
        """Ask, leaving out whatever the server rejects. What then works holds for the rest of the run."""
        without = self._without
        while True:
            try:
                answer = await chat.ask(question, without)
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                # The SDKs do not check a response's shape, so a wrong one fails wherever it is first read.
                raise Transient("the response is malformed:") from error
            except Exception as error:
                if not (fault := diagnose(error)) or not (extra := _suspect(chat, fault, without, question)):
                    raise
                without |= {extra}
            else:
                self._without |= without
                return answer

    async def _probe(self, hears: bool) -> Result:
        try:
            await self.ask(Question(_PROBE, max_tokens=16, audio=_silence() if hears else None))
        except Unscored as error:
            self.service.stop(
                f"{str(error).removeprefix(redact(self.service.name)).strip()} Check the model id and the server."
            )
        return {}

    async def _connected(self) -> Chat:
        async with self._connecting:
            if self._chat is None:
                build = CHATS[self.address.provider]
                self._chat = await asyncio.to_thread(build, self.address.model, self.address.base_url)
            return self._chat


def _suspect(chat: Chat, fault: Fault, without: frozenset[str], question: Question) -> str | None:
    """The extra that the server names, or else the schema, which servers also reject without saying so."""
    if fault.kind is not Kind.REJECTED or fault.status not in {400, 415, 422}:
        return None
    for extra, complaint in chat.extras:
        if extra not in without and re.search(complaint, fault.detail, re.I):
            return extra
    return "schema" if question.schema and "schema" not in without else None


def _silence() -> Attachment:
    """Audio models refuse a request with no audio in it."""
    import numpy as np

    from pytest_spokenbench.audio.clip import Clip

    return Attachment(Clip(np.zeros((8_000, 1), np.float32), 16_000).wav(), "wav")
