"""The adapter for an agent behind a WebSocket. Each dialogue or live conversation is one call."""

import asyncio
import re
import ssl
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidMessage, InvalidStatus, InvalidURI
from websockets.uri import parse_uri

from pytest_spokenbench import audio
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.measure.voice_activity import speech_in
from pytest_spokenbench.models.builtin._served import ServiceClient
from pytest_spokenbench.models.builtin.phone.call import Call, Patience, Said
from pytest_spokenbench.models.builtin.phone.framing import Framing, TwilioFraming
from pytest_spokenbench.models.builtin.phone.lag import LagMeter, lagged
from pytest_spokenbench.models.builtin.phone.line import CLOSING_S, FRAME_S, MAX_MESSAGE_BYTES, Line
from pytest_spokenbench.models.contract import Message, Reply
from pytest_spokenbench.models.host import turn
from pytest_spokenbench.models.host.conversation import Conversation
from pytest_spokenbench.models.host.cueing import longest_s
from pytest_spokenbench.providers.access import Access
from pytest_spokenbench.providers.clients import socket_without_redirects

_OPENING_S = 10.0
_NOISE_S = 0.5
"""For how long a quiet line is heard before a live conversation, to learn the level of its noise."""
_HEADER = re.compile(r"[\w!#$%&'*+.^`|~-]+:[ -~]*", re.ASCII)
_ADVICE = 'Give its key in the address, or as in --model-option=\'headers={"Authorization": "Bearer KEY"}\'.'


class PhoneAgent(ServiceClient):
    """Dials an agent and plays the caller's side. The `Call` travels from turn to turn as the reply's `state`."""

    speaks_first = True
    real_time = True
    input_channels = 1

    def __init__(self, url: str, framing: Callable[[], Framing], headers: dict[str, str], patience: Patience) -> None:
        """`framing` makes the protocol of each call."""
        try:
            address = parse_uri(url)
        except (InvalidURI, ValueError):
            raise InputError(
                "The agent's address must be that of its WebSocket, such as wss://example.com/media or "
                "ws://localhost:8765, and not that of the webhook that answers the call."
            ) from None
        if not all(_HEADER.fullmatch(f"{name}:{value}") for name, value in headers.items()):
            raise InputError("--model-option=headers: a header must be one line of ASCII, with no space in its name.")
        # The rest of the address may hold a key.
        name = f"at {address.host}:{address.port}"
        super().__init__(Access(url, None, False, _ADVICE), name, speaks=True, timeout_s=patience.answer_s)
        protocol = framing()
        self.input_rate = protocol.rate
        self.inputs = ("audio", "keys") if isinstance(protocol, TwilioFraming) else ("audio",)
        self._url, self._framing, self._headers, self._patience = url, framing, headers, patience
        self._lines: set[Line] = set()
        self._detector = ThreadPoolExecutor(1)
        # Reading the certificates and loading the voice detector would hold up the calls that are under way.
        self._tls = ssl.create_default_context() if address.secure else None
        speech_in(audio.Clip(np.sin(np.arange(protocol.rate, dtype=np.float32))[:, None], protocol.rate))

    async def respond(self, conversation: Sequence[Message]) -> AsyncIterator[Reply]:
        """Says the user's last message, and gives the reply.

        With no messages, it dials and gives the greeting. With the agent's own message last, it listens on.
        """
        left_s = _countdown(turn.time_limit_s())
        if not conversation:
            turn.free_the_machine()
            call = await self._dial()
            said = await call.greeting(left_s())
        elif (asked := conversation[-1]).role == "user":
            call = conversation[0].state
            words = await asyncio.to_thread(audio.read, Path(asked.audio)) if asked.audio else None
            said = await call.say(words, asked.keys, left_s(), is_last=turn.is_last(), timed=turn.free_the_machine)
        else:
            turn.free_the_machine()
            call = conversation[0].state
            said = await call.listen_on(left_s())
        frames = said.clip.frames if said.clip else None
        yield Reply(frames, self.input_rate, state=call, hung_up=said.hung_up)
        turn.set_times(_audio_start_s(said), said.total_s)

    async def converse(self, microphone: AsyncIterator[bytes]) -> AsyncIterator[Reply]:
        """Waits out the greeting, and then connects the line to the conversation, whose clock starts only now."""
        conversation = turn.current.get()
        assert isinstance(conversation, Conversation)
        left_s = _countdown(turn.time_limit_s() - longest_s(conversation.request["script"]))
        call = await self._dial()
        line, greeting = call.line, await call.greeting(left_s())
        await line.wait_until(_NOISE_S)
        noise = line.heard(max(0.0, line.now_s - _NOISE_S), line.now_s)
        conversation.hold_as_call(FRAME_S, float(np.ptp(noise.frames)), greeting.clip.wav() if greeting.clip else None)
        line.hand_over(conversation.add)
        try:
            async for frame in microphone:
                if line.ended_s is not None:
                    break
                if (lag_s := conversation.lag_s) > self._patience.lag_s:
                    raise lagged(lag_s)
                await line.send_frame(frame)
        finally:
            line.hand_over(None)
        line.raise_fault()
        line.require_playable()
        yield Reply(hung_up=line.ended_s is not None)

    async def close_client(self) -> None:
        await asyncio.gather(*(line.hang_up() for line in self._lines))

    @cached_property
    def _lag(self) -> LagMeter:
        return LagMeter()

    async def _dial(self) -> Call:
        """Opens a call, which is hung up when its dialogue ends."""
        connections = []

        async def attempt() -> None:
            connections.append(await self._connect())

        await self._within_budget(attempt)
        framing = self._framing()
        if isinstance(framing, TwilioFraming):
            print(f"The call's id is {framing.call_sid}.")
        self._lines.add(line := Line(connections[-1], framing, self._lag))

        async def hang_up() -> None:
            await line.hang_up()
            self._lines.discard(line)
            if line.unplayed_s:
                print(
                    f"The agent hung up with {line.unplayed_s:.1f} s of its audio unplayed, which nobody heard. "
                    "Have it send a mark, and wait for that to come back."
                )
            if line.ignored:
                print(f"The agent sent {line.ignored}. Such messages were ignored.")

        turn.close_with_dialogue(hang_up)
        return Call(line, self._patience, self._detector)

    async def _connect(self) -> ClientConnection:
        try:
            return await connect(
                self._url,
                additional_headers=self._headers,
                ssl=self._tls,
                compression=None,
                open_timeout=_OPENING_S,
                ping_interval=None,
                close_timeout=CLOSING_S,
                max_size=MAX_MESSAGE_BYTES,
                create_connection=socket_without_redirects(),
            )
        except InvalidStatus as error:
            status = error.response.status_code
            if status < 300 or status in (400, 404, 405, 426):
                self.service.stop(f"has no WebSocket at that path (HTTP {status}). Check the address.")
            raise
        except ssl.SSLCertVerificationError as error:
            self.service.stop(f"has a certificate that is not trusted ({error.verify_message}). See SSL_CERT_FILE.")
        except (ConnectionResetError, ssl.SSLError, InvalidMessage) as error:
            raise ConnectionRefusedError(f"{str(error) or 'reset'}; ws:// and wss:// may be mixed up") from None
        except OSError as error:
            # As a refusal, a timeout or a missing route stops a run in which no call has been answered.
            raise ConnectionRefusedError(str(error)) from None


def _countdown(limit_s: float) -> Callable[[], float]:
    """Tells how much time is left. It runs out before the engine's limit, which would end every call in progress."""
    clock = asyncio.get_running_loop().time
    deadline = clock() + max(limit_s / 2, 0.9 * limit_s - 2 * CLOSING_S)
    return lambda: deadline - clock()


def _audio_start_s(said: Said) -> float:
    """When the reply's audio must be said to start, for its first sound to come at the measured time."""
    return said.first_s - ((said.clip.onset_s() or 0.0) if said.clip else 0.0)
