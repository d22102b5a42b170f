"""The agent's end of a call, for tests to script, and a loopback server that runs such a script for each call."""

import asyncio
import base64
import contextlib
import io
import json
import subprocess
import threading
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from pytest_spokenbench import audio
from pytest_spokenbench.measure.voice_activity import speech_in
from tests.support.project import REPOSITORY, STARTER

PIPECAT_PYTHON = REPOSITORY / ".venv-pipecat/bin/python"
_MU_LAW = {"samplerate": 8000, "format": "RAW", "subtype": "ULAW"}


@cache
def speech(name, rate=8000):
    """A recording of the starter set as 16-bit frames, with speech from its first frame to its last."""
    clip = audio.read(STARTER / f"duplex/{name}.ogg").converted(rate, 1)
    spans = speech_in(clip)
    return np.frombuffer(clip.pcm16(), np.int16)[round(spans[0][0] * rate) : round(spans[-1][1] * rate)]


def silence(seconds, rate=8000):
    return np.zeros(round(seconds * rate), np.int16)


class Peer:
    """One call as its agent sees it. With a `rate`, it takes bare PCM, and otherwise Twilio's messages."""

    def __init__(self, socket, rate=None):
        self.socket, self.rate, self.is_twilio = socket, rate or 8000, rate is None
        self.now = asyncio.get_running_loop().time
        self.messages = []
        """Each message with the time at which it came."""
        self.stream = None
        self.last_sound = None
        self._changed = asyncio.Event()
        self._reading = asyncio.create_task(self._read())

    def events(self, kind):
        return [(at, each) for at, each in self.messages if isinstance(each, dict) and each["event"] == kind]

    async def until(self, condition):
        while not condition():
            self._changed.clear()
            await self._changed.wait()

    async def sound(self):
        """Waits for the caller's next sound."""
        since = self.now()
        await self.until(lambda: self.last_sound is not None and self.last_sound >= since)

    async def question(self, delay_s=0.8):
        """Waits until the caller has spoken and then been quiet for so long."""
        await self.sound()
        while (left_s := self.last_sound + delay_s - self.now()) > 1e-6:
            await asyncio.sleep(left_s)

    async def send(self, event, **fields):
        await self.socket.send(json.dumps({"event": event, "streamSid": self.stream, **fields}))

    async def say(self, *pieces):
        """Sends the audio in one message."""
        frames = np.concatenate(pieces)
        if not self.is_twilio:
            await self.socket.send(frames.tobytes())
            return
        soundfile.write(encoded := io.BytesIO(), frames, **_MU_LAW)
        await self.send("media", media={"payload": base64.b64encode(encoded.getvalue()).decode()})

    async def play(self, *pieces, speed=1.0, jitter_s=0.0):
        """Sends the audio in frames of 20 ms, at this many times real time. Every tenth is late by `jitter_s`."""
        frames, began, size = np.concatenate(pieces), self.now(), self.rate // 50
        for number, first in enumerate(range(0, len(frames), size)):
            late_s = jitter_s if number % 10 == 9 else 0.0
            await asyncio.sleep(began + 0.02 * number / speed + late_s - self.now())
            await self.say(frames[first : first + size])

    async def hang_up(self):
        """Closes the WebSocket once all its audio has been played."""
        await self.send("mark", mark={"name": "last"})
        await self.until(lambda: self.events("mark"))
        await self.socket.close()

    async def _read(self):
        with contextlib.suppress(ConnectionClosed):
            async for packet in self.socket:
                message = frames = packet if isinstance(packet, bytes) else json.loads(packet)
                self.messages.append((self.now(), message))
                if isinstance(message, bytes):
                    frames = np.frombuffer(message, np.int16)
                elif message["event"] == "media":
                    encoded = io.BytesIO(base64.b64decode(message["media"]["payload"]))
                    frames, _ = soundfile.read(encoded, dtype="int16", channels=1, **_MU_LAW)
                else:
                    frames, self.stream = [0], message.get("streamSid")
                if np.ptp(frames) > 300:
                    self.last_sound = self.now()
                self._changed.set()
                if isinstance(message, dict) and message["event"] == "stop":
                    await self.socket.close()


def handler(script, peers, rate=None):
    """A server's handler that runs the script, and keeps the call open until the caller hangs up."""

    async def handle(socket):
        peers.append(peer := Peer(socket, rate))

        async def act():
            await peer.until(lambda: peer.stream or not peer.is_twilio)
            with contextlib.suppress(ConnectionClosed):
                await script(peer)

        acting, closed = asyncio.create_task(act()), asyncio.create_task(socket.wait_closed())
        await asyncio.wait([acting, closed], return_when=asyncio.FIRST_COMPLETED)
        if acting.done():
            acting.result()
        await closed
        acting.cancel()

    return handle


class AgentServer:
    """Serves on loopback from a thread, inside `with`. `peers` has the calls so far."""

    def __init__(self, script, rate=None, **options):
        self.peers = []
        self._handler, self._options = handler(script, self.peers, rate), options
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        async def start():
            return await serve(self._handler, "127.0.0.1", 0, close_timeout=1, **self._options)

        self._thread.start()
        self._server = asyncio.run_coroutine_threadsafe(start(), self._loop).result()
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"ws://127.0.0.1:{self.port}"
        return self

    def __exit__(self, *_):
        async def stop():
            self._server.close()
            await self._server.wait_closed()

        asyncio.run_coroutine_threadsafe(stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


@contextlib.contextmanager
def pipecat_agent(folder, recordings, delay_s):
    """Runs pipecat_agent.py with a greeting and its answers, as frames at 8 kHz. Gives the value for `--model`."""
    for number, frames in enumerate(recordings):
        soundfile.write(folder / f"{number}.wav", frames, 8000, "PCM_16")
    command = [PIPECAT_PYTHON, "-I", Path(__file__).with_name("pipecat_agent.py"), folder, str(delay_s)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield f"twilio:ws://127.0.0.1:{int(process.stdout.readline())}/media"
        assert process.poll() is None, "the agent crashed, or tried to reach another host"
