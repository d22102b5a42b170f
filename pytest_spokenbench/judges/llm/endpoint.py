"""The connection to a judge's model. It counts tokens, and fits requests to the size and features that it takes."""

import asyncio
import hashlib
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from pytest_spokenbench.core.errors import StopRun, Unscored
from pytest_spokenbench.judges.base import Usage
from pytest_spokenbench.judges.llm.providers import CHAT_CLIENTS, Attachment, ChatClient, ChatRequest, ChatResponse
from pytest_spokenbench.measure.base import MeasurementClient, Result
from pytest_spokenbench.providers.access import Access
from pytest_spokenbench.providers.faults import FaultKind, ProviderFault, Transient, classify_error
from pytest_spokenbench.providers.limit import ConcurrencyLimit
from pytest_spokenbench.providers.secrets import redact
from pytest_spokenbench.providers.service import HostedService

_LISTING_TIMEOUT_S = 10.0
_PROBE = "Say OK."

MAX_ATTACHMENT_BYTES = 14_000_000
"""Base64 makes this 18.7 MB, and services take 20 MB a request."""
_MP3_RATES = {8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000}
_BLOCK_FRAMES = 1 << 16


@dataclass(frozen=True)
class JudgeAddress:
    provider: str
    model: str
    access: Access

    @property
    def name(self) -> str:
        return f"{self.provider}:{self.model}"

    @property
    def identity(self) -> list[str]:
        """The judge's part of a cache key. The URL is redacted, so that a new password keeps the cache."""
        return [self.provider, self.model, redact(self.access.url or "")]


class Endpoint:
    def __init__(self, address: JudgeAddress, limit: ConcurrencyLimit, role: str) -> None:
        self.address = address
        self.usage = Usage()
        place = f" at {address.access.url}" if address.access.url else ""
        self.service = HostedService(f"The {role} {address.name}{place}", limit, address.access.advice)
        self._chat: ChatClient | None = None
        self._connecting = asyncio.Lock()
        self._unsupported: frozenset[str] = frozenset()

    async def ask(self, request: ChatRequest) -> ChatResponse:
        chat = await self._connected()
        answer = await self.service.with_retries(partial(self._attempt, chat, request))
        self.usage.requests += 1
        self.usage.input_tokens += answer.input_tokens
        self.usage.output_tokens += answer.output_tokens
        self.usage.cached_tokens += answer.cached_tokens
        return answer

    async def check(self, measurements: MeasurementClient, *, hears: bool) -> None:
        """Check the key and model id with the free model list or, failing that, with one tiny request for each key."""
        chat = await self._connected()
        probe = partial(self._probe, hears)
        try:
            if await asyncio.wait_for(chat.is_listed(), _LISTING_TIMEOUT_S):
                return
        except Exception as error:  # Compatible servers answer this request with anything at all.
            fault = classify_error(error)
            # A key may be allowed to chat but not to list models.
            if fault and fault.kind is FaultKind.BAD_KEY and fault.status != 403 and "scope" not in fault.detail:
                self.service.raise_if_final(fault)
            if fault and fault.kind is FaultKind.UNREACHABLE:
                await probe()
                return
        key_hash = hashlib.sha256(chat.key.encode()).hexdigest()[:12]
        await measurements.cached(["judge check", *self.address.identity, hears, key_hash], probe)

    async def close(self) -> None:
        with suppress(StopRun):  # Calls that are still queued must not be paid for.
            self.service.stop("was closed, as the run has ended.")
        if self._chat:
            await self._chat.close()

    async def _attempt(self, chat: ChatClient, request: ChatRequest) -> ChatResponse:
        """Send the request, dropping each optional feature that the server rejects, for the rest of the run."""
        without = self._unsupported
        while True:
            try:
                answer = await chat.ask(request, without)
            except (AttributeError, LookupError, TypeError, ValueError) as error:
                # The SDKs do not check a response's shape, so a wrong one fails wherever it is first read.
                raise Transient("the response is malformed:") from error
            except Exception as error:
                fault = classify_error(error)
                if not fault or not (feature := _rejected_feature(chat, fault, without, request)):
                    raise
                without |= {feature}
            else:
                self._unsupported |= without
                return answer

    async def _probe(self, hears: bool) -> Result:
        try:
            await self.ask(ChatRequest(_PROBE, max_tokens=16, audio=_silence() if hears else None))
        except Unscored as error:
            self.service.stop(
                f"{str(error).removeprefix(redact(self.service.name)).strip()} Check the model id and the server."
            )
        return {}

    async def _connected(self) -> ChatClient:
        async with self._connecting:
            if self._chat is None:
                build = CHAT_CLIENTS[self.address.provider]
                self._chat = await asyncio.to_thread(build, self.address.model, self.address.access)
            return self._chat


def _rejected_feature(
    chat: ChatClient, fault: ProviderFault, without: frozenset[str], request: ChatRequest
) -> str | None:
    """Return the feature that the error names, or else the schema, which servers also reject without naming it."""
    if fault.kind is not FaultKind.REJECTED or fault.status not in {400, 415, 422}:
        return None
    for feature, complaint in chat.optional_features:
        if feature not in without and re.search(complaint, fault.detail, re.I):
            return feature
    return "schema" if request.schema and "schema" not in without else None


def attach(wav: bytes) -> Attachment:
    """Attach the WAV file as it is, or as mono MP3 if it is too large. Nothing is cut."""
    if len(wav) <= MAX_ATTACHMENT_BYTES:
        return Attachment(wav, "wav")
    import soundfile

    from pytest_spokenbench.audio import AudioError, decode

    try:
        clip = decode(wav)
    except AudioError as error:
        raise Unscored(f"The recording cannot be sent to the judge: {error}.") from error
    rate = clip.rate if clip.rate in _MP3_RATES else 24_000
    frames, buffer = clip.mono(rate), io.BytesIO()
    # At most 80 kbit/s at any rate, so the longest audio that we decode fits.
    level = 0.6 if rate < 32_000 else 0.85
    with soundfile.SoundFile(
        buffer, "w", rate, 1, format="MP3", compression_level=level, bitrate_mode="CONSTANT"
    ) as file:
        for start in range(0, len(frames), _BLOCK_FRAMES):
            file.write(frames[start : start + _BLOCK_FRAMES])
    return Attachment(buffer.getvalue(), "mp3")


def _silence() -> Attachment:
    """Make half a second of silence, because audio models refuse a request with no audio in it."""
    import numpy as np

    from pytest_spokenbench.audio.clip import Clip

    return Attachment(Clip(np.zeros((8_000, 1), np.float32), 16_000).wav(), "wav")
