"""One open call's audio in both directions, kept in real time for as long as its WebSocket lasts."""

import asyncio
from array import array
from bisect import bisect
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import numpy as np
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from pytest_spokenbench.audio.clip import Clip
from pytest_spokenbench.core.errors import ModelFailed, Unscored
from pytest_spokenbench.files.limits import MAX_AUDIO_S
from pytest_spokenbench.models.builtin.phone.framing import Audio, Clear, Event, Framing, Mark
from pytest_spokenbench.models.builtin.phone.lag import LagMeter
from pytest_spokenbench.models.contract import Reply
from pytest_spokenbench.models.host.playback import Playback
from pytest_spokenbench.providers.faults import excerpt

FRAME_S = 0.02
MAX_MESSAGE_BYTES = 8 << 20
CLOSING_S = 1.0
"""How long the agent gets to act on our hang-up, and again to close its side."""
_KEY_GAP_S = 0.2
_JITTER_S = 0.1
"""Audio that comes up to this late is joined to what came before, as a telephone's jitter buffer would join it."""
_MAX_QUEUED_S = 300
_MESSAGES_A_MINUTE, _BYTES_A_MINUTE = 40_000, 32 << 20
_MESSAGES_AT_ONCE, _BYTES_AT_ONCE = 32, 4_096
_PONG_S = 5.0


class Line:
    """Sends a frame every 20 ms, and plays what the agent sends. Times are seconds since the call was answered."""

    def __init__(self, connection: ClientConnection, framing: Framing, lag: LagMeter) -> None:
        self.rate = framing.rate
        self.ended_s: float | None = None
        """When the agent hung up, or the line failed."""
        self.ending = ""
        """How the WebSocket was closed, in words."""
        self.unplayed_s = 0.0
        """How much of its audio the agent cut off by closing the WebSocket."""
        self.ignored = ""
        """What was wrong with the first message that broke the protocol."""
        self._connection, self._framing, self._lag = connection, framing, lag
        # All the frames of one read are parsed at once. asyncio's 256 KB of empty ones would hold up every other call.
        connection.transport.max_size = _BYTES_AT_ONCE  # type: ignore[attr-defined]
        self._loop = asyncio.get_running_loop()
        self._began = self._loop.time()
        self._ended = asyncio.Event()
        self._fault: Exception | None = None
        self._playback = Playback(MAX_AUDIO_S)
        self._starts, self._arrivals = array("d"), array("d")
        """For each chunk of the agent's audio, where it lies in the track and when it came."""
        self._marks: deque[tuple[float, str]] = deque()
        self._keys: deque[tuple[float, str]] = deque()
        self._speech = bytearray()
        self._frames_sent = self._messages = self._bytes = 0
        self._listener: Callable[[Reply], None] | None = None
        self._sending = asyncio.create_task(self._send_in_real_time())
        self._receiving = asyncio.create_task(self._receive())

    @property
    def now_s(self) -> float:
        return self._loop.time() - self._began

    @property
    def queued_to_s(self) -> float:
        """When all the audio that the agent has sent will have been played."""
        return len(self._playback.track) / self.rate

    def say(self, pcm: bytes) -> float:
        """Has the audio sent in place of silence, and returns when it starts."""
        self._speech = bytearray(pcm)
        return self._frames_sent * FRAME_S

    def press(self, keys: str, from_s: float) -> float:
        """Has the keys pressed one after another, and returns when the last one is."""
        first = round(from_s / FRAME_S) + 1
        self._keys.extend((first * FRAME_S + place * _KEY_GAP_S, key) for place, key in enumerate(keys))
        return self._keys[-1][0]

    def hand_over(self, listener: Callable[[Reply], None] | None) -> None:
        """Gives the listener the agent's audio from now on. It sends the frames itself, with `send_frame`."""
        self._listener = listener
        if listener and (queued := self._playback.track[round(self.now_s * self.rate) :]):
            listener(Reply(queued, self.rate))

    async def send_frame(self, pcm: bytes) -> None:
        with suppress(ConnectionClosed):
            await self._connection.send(self._framing.audio(pcm))

    def heard(self, start_s: float, end_s: float) -> Clip:
        """The agent's side of the call between two times."""
        first, last = round(start_s * self.rate), round(end_s * self.rate)
        frames, played = np.zeros((last - first, 1), np.float32), self._playback.track[first:last]
        frames[: len(played), 0] = np.frombuffer(played, np.int16) / 32768
        return Clip(frames, self.rate)

    def arrived_s(self, at_s: float) -> float:
        """When the audio at this place in the track came."""
        return self._arrivals[self._chunk_at(at_s)]

    def audible_s(self, at_s: float) -> float:
        """When the audio at this place could first be heard. That is later if it was moved up to close a gap."""
        chunk = self._chunk_at(at_s)
        return at_s + max(0.0, self._arrivals[chunk] - self._starts[chunk])

    def lag_s(self, start_s: float, end_s: float) -> float:
        """The longest that this process was held up between two times."""
        return self._lag.worst_s(self._began + start_s, self._began + end_s)

    async def wait_until(self, at_s: float) -> None:
        """Returns early if the call ends."""
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._began + at_s):
                await self._ended.wait()

    def raise_fault(self) -> None:
        """Raises the error that ended the call, if one did."""
        if self._fault:
            raise self._fault

    def require_playable(self) -> None:
        """Raises ModelFailed if the agent has sent only what breaks the protocol, which says more than a score of 0."""
        if self.ignored and not self.queued_to_s:
            raise ModelFailed(f"the agent sent no audio that could be played. It sent {self.ignored}")

    async def require_alive(self) -> None:
        """Raises Unscored if a ping gets no answer, since a dead network is as silent as a mute agent."""
        try:
            with suppress(ConnectionClosed):
                async with asyncio.timeout(_PONG_S):
                    await (await self._connection.ping())
        except TimeoutError:
            raise Unscored("the line went dead: the agent's server said nothing, and did not answer a ping") from None

    async def hang_up(self) -> None:
        """Ends the call. An agent that is told so gets a moment to save its work and close the WebSocket."""
        self._sending.cancel()
        with suppress(ConnectionClosed, TimeoutError):
            async with asyncio.timeout(2 * CLOSING_S):
                if self.ended_s is None:
                    for packet in self._framing.stop():
                        await self._connection.send(packet)
                        await self.wait_until(self.now_s + CLOSING_S)
                    await self._connection.close()
        self._receiving.cancel()
        self._end()

    async def _send_in_real_time(self) -> None:
        """A frame goes out when its time is over, as from a microphone. Those that are overdue go out at once."""
        size, send = 2 * round(FRAME_S * self.rate), self._connection.send
        with suppress(ConnectionClosed):
            for packet in self._framing.start():
                await send(packet)
            while (due_s := (self._frames_sent + 1) * FRAME_S) < MAX_AUDIO_S:
                await asyncio.sleep(due_s - self.now_s)
                frame, self._speech[:size] = bytes(self._speech[:size]).ljust(size, b"\0"), b""
                self._frames_sent += 1
                if self._listener is None:
                    await self.send_frame(frame)
                while self._keys and self._keys[0][0] < due_s + FRAME_S / 2:
                    await send(self._framing.key(self._keys.popleft()[1]))
                while self._marks and self._marks[0][0] <= self.now_s:
                    await send(self._framing.mark(self._marks.popleft()[1]))
            self._end(Unscored(f"the call lasted longer than the limit of {MAX_AUDIO_S:,} s"))

    async def _receive(self) -> None:
        try:
            while True:
                packet = await self._connection.recv()
                self._count(len(packet))
                self._handle(self._framing.read(packet))
                if self._messages % _MESSAGES_AT_ONCE == 0:
                    # `recv` does not wait while messages are queued, and the other calls share this loop.
                    await asyncio.sleep(0)
        except ConnectionClosed as closed:
            self.ending = excerpt(str(closed))
            if (unplayed_s := self.queued_to_s - self.now_s) > _JITTER_S:
                self.unplayed_s = unplayed_s
                self._clear()
            self._end(_fault_of(closed, self.ending))
        except Exception as error:
            self._end(error)

    def _count(self, size: int) -> None:
        self._messages += 1
        self._bytes += size
        minutes = 1 + self.now_s // 60
        if self._messages > _MESSAGES_A_MINUTE * minutes or self._bytes > _BYTES_A_MINUTE * minutes:
            raise _flooded(f"{self._messages:,} messages of {self._bytes:,} bytes in {self.now_s:.1f} s")

    def _handle(self, event: Event) -> None:
        if isinstance(event, Audio):
            self._play(array("h", event.pcm))
        elif isinstance(event, Mark):
            self._marks.append((self.queued_to_s, event.name))
        elif isinstance(event, Clear):
            self._clear()
        else:
            self.ignored = self.ignored or event.problem

    def _play(self, frames: "array[int]") -> None:
        if not frames:
            return
        now_s, start_s = self.now_s, self.queued_to_s
        if start_s + len(frames) / self.rate > now_s + _MAX_QUEUED_S:
            raise _flooded(f"over {_MAX_QUEUED_S} s of audio that was still to be played")
        if now_s - start_s > _JITTER_S and now_s - start_s > _JITTER_S + self.lag_s(start_s, now_s):
            start_s = now_s
        self._playback.add(frames, self.rate, start_s)
        self._starts.append(start_s)
        self._arrivals.append(now_s)
        if self._listener:
            self._listener(Reply(frames, self.rate))

    def _clear(self) -> None:
        now_s = self.now_s
        self._playback.flush(now_s)
        kept = bisect(self._starts, now_s)
        del self._starts[kept:], self._arrivals[kept:]
        if self._marks and self._marks[-1][0] > now_s:
            self._marks = deque((0.0, name) for _, name in self._marks)
        if self._listener:
            self._listener(Reply(flush=True))

    def _chunk_at(self, at_s: float) -> int:
        return max(0, bisect(self._starts, at_s) - 1)

    def _end(self, fault: Exception | None = None) -> None:
        if self.ended_s is None:
            self.ended_s, self._fault = self.now_s, fault
            self._ended.set()
            self._sending.cancel()
            self._connection.transport.abort()


def _flooded(what: str) -> ModelFailed:
    return ModelFailed(f"the agent flooded the line with {what}")


def _fault_of(closed: ConnectionClosed, how: str) -> Exception | None:
    """What a closed WebSocket means for the sample. None if the agent hung up."""
    if closed.sent and closed.sent.code == CloseCode.MESSAGE_TOO_BIG and not closed.rcvd_then_sent:
        return _flooded(f"a message of over {MAX_MESSAGE_BYTES:,} bytes")
    if closed.rcvd and closed.rcvd.code in (CloseCode.NORMAL_CLOSURE, CloseCode.NO_STATUS_RCVD):
        return None
    # A server's keepalive gives this code too, and there the network may be at fault.
    if closed.rcvd and closed.rcvd.code == CloseCode.INTERNAL_ERROR and "keepalive" not in closed.rcvd.reason:
        return ModelFailed(f"the agent ended the call with an error ({how})")
    return Unscored(f"the line was dropped ({how}). An agent that means to hang up must close with the code 1000")
