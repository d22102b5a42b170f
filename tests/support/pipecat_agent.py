"""A phone agent built on Pipecat, with recordings in place of its models: `python pipecat_agent.py FOLDER DELAY_S`.

It runs in the environment that `make .venv-pipecat/.installed` makes, since Pipecat needs older libraries than ours.
It greets with FOLDER/0.wav, answers a call's Nth question with N.wav DELAY_S after the caller's last sound, and stops
when Pipecat's voice detector hears the caller. It prints its port on loopback, and ends when its input is closed.
"""

import os
import sys


def stay_on_loopback(event, arguments):
    """Ends the process before it looks up or dials any other host, whichever library tries to."""
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host != "127.0.0.1":
        print(f"Stopped before reaching {host}.", file=sys.stderr, flush=True)
        os._exit(3)


sys.addaudithook(stay_on_loopback)

# ruff: noqa: E402
import asyncio
import gc
import itertools
import socket
import threading
import time
import wave
from pathlib import Path

import numpy as np
import uvicorn
from fastapi import FastAPI, WebSocket
from loguru import logger
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADParams
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.audio.vad_processor import VADProcessor
from pipecat.processors.frame_processor import FrameProcessor
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.workers.runner import WorkerRunner

RATE = 8000
FOLDER, DELAY_S = Path(sys.argv[1]), float(sys.argv[2])
app, calls = FastAPI(), itertools.count()


class Recordings(FrameProcessor):
    """Stands in for the transcriber, the language model and the voice."""

    def __init__(self):
        super().__init__()
        self._turn, self._last_sound_s, self._answering = 0, 0.0, None
        # A volume of its own keeps each call's transcripts out of the cache.
        self._gain = 1 - next(calls) / 200

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.InputAudioRawFrame):
            if np.frombuffer(frame.audio, np.int16).std() > 60:
                self._last_sound_s = time.monotonic()
            return
        await self.push_frame(frame, direction)
        if isinstance(frame, frames.StartFrame):
            self.create_task(self._say())
        elif isinstance(frame, frames.VADUserStartedSpeakingFrame):
            await self.broadcast_interruption()
            self._answering = self._answering or self.create_task(self._answer())

    async def _answer(self):
        while (left_s := self._last_sound_s + DELAY_S - time.monotonic()) > 0:
            await asyncio.sleep(left_s)
        self._turn, self._answering = self._turn + 1, None
        await self._say()

    async def _say(self):
        with wave.open(str(FOLDER / f"{self._turn}.wav")) as file:
            pcm = (np.frombuffer(file.readframes(file.getnframes()), np.int16) * self._gain).astype(np.int16).tobytes()
        for frame in frames.TTSStartedFrame(), frames.TTSAudioRawFrame(pcm, RATE, 1), frames.TTSStoppedFrame():
            await self.push_frame(frame)


@app.websocket("/media")
async def media(websocket: WebSocket):
    await websocket.accept()
    provider, call = await parse_telephony_websocket(websocket)
    assert provider == "twilio"
    # By default, the serializer hangs up through Twilio's REST API.
    offline = TwilioFrameSerializer.InputParams(auto_hang_up=False)
    serializer = TwilioFrameSerializer(call["stream_id"], call["call_id"], params=offline)
    transport = FastAPIWebsocketTransport(
        websocket, FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=serializer)
    )
    detector = await asyncio.to_thread(SileroVADAnalyzer, params=VADParams(min_volume=0.3))
    pipeline = Pipeline([transport.input(), VADProcessor(vad_analyzer=detector), Recordings(), transport.output()])
    worker = PipelineWorker(pipeline, params=PipelineParams(audio_in_sample_rate=RATE, audio_out_sample_rate=RATE))

    @transport.event_handler("on_client_disconnected")
    async def hung_up(*_):
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    await runner.run()


def main():
    logger.remove()
    logger.add(sys.stderr, level="WARNING")
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
    listening = socket.create_server(("127.0.0.1", 0))
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # Collecting all that was imported would add to the delay that is meant to be known.
    gc.freeze()
    print(listening.getsockname()[1], flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listening])


if __name__ == "__main__":
    main()
