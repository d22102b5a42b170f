"""Asks an adapter directly, as the model host would, and makes the questions."""

import asyncio
import time
from contextvars import ContextVar
from dataclasses import dataclass
from unittest import mock

import av
import numpy as np
from PIL import Image

from pytest_spokenbench import Message, Part
from pytest_spokenbench.audio import Clip, decode, from_array, join
from pytest_spokenbench.models.host import turn
from pytest_spokenbench.providers.service import RetryPolicy
from tests.support.model_servers import KEY


@dataclass
class Answer:
    text: str
    clip: Clip | None
    state: object
    chunks: int
    latency_s: float
    cut_by: str | None


def connect(adapter, server, target="test-model", **options):
    model = adapter.load(target, base_url=server.url, api_key=KEY, **options)
    model.service.retry_policy = RetryPolicy(attempts=3, first_wait_s=0.01)
    return model


async def hear(model, conversation):
    chunks, started = [], []

    in_turn = ContextVar("in_turn", default=False)
    in_turn.set(True)

    def restart():
        if in_turn.get():
            chunks.clear()
            started.append(time.monotonic())

    with mock.patch.object(turn, "restart", restart):
        async for chunk in model.respond(conversation):
            chunks.append(chunk)
    latency_s, sounds = time.monotonic() - started[-1], [chunk for chunk in chunks if chunk.audio is not None]
    if sounds and isinstance(sounds[0].audio, bytes):
        clip = decode(b"".join(chunk.audio for chunk in sounds))
    else:
        clip = join([from_array(chunk.audio, chunk.sample_rate) for chunk in sounds]) if sounds else None
    text, cut_by = "".join(chunk.text or "" for chunk in chunks), next(filter(None, (c.cut_by for c in chunks)), None)
    return Answer(text, clip, chunks[-1].state, len(sounds), latency_s, cut_by)


def ask(model, *conversation):
    async def once():
        try:
            return await hear(model, conversation)
        finally:
            await model.close()

    return asyncio.run(once())


def user(*parts):
    return Message("user", [Part("text", text=part) if isinstance(part, str) else part for part in parts])


def assistant(text, *parts, state=None):
    return Message("assistant", [*parts, *([Part("text", text=text)] if text else [])], state=state)


def noise(path, rate=16_000, channels=1, seconds=0.5):
    """Different for each file name."""
    frames = np.random.default_rng(list(path.name.encode())).uniform(-0.3, 0.3, (int(rate * seconds), channels))
    path.write_bytes(Clip(frames.astype(np.float32), rate).wav())
    return Part("audio", path=str(path))


def picture(path, colour="red"):
    """PNG, whatever the name says."""
    Image.new("RGB", (56, 56), colour).save(path, "PNG")
    return Part("image", path=str(path))


def film(path, frames=20):
    """Ten frames a second, each 10 levels redder than the one before."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate=10, width=64, height=64)
        for index in range(frames):
            container.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (64, 64), (index * 10, 0, 0)))))
        container.mux(stream.encode())
    return Part("video", path=str(path))
