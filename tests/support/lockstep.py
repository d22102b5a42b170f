"""An adapter that holds a served model's live conversation in step with its server, on a clock that no load disturbs.

The server ends its answer to each frame with the text `ACK`, and only then does the next frame's time pass.
"""

import asyncio
import importlib
from types import SimpleNamespace

from machine import Machine

from pytest_spokenbench.models.builtin import openai_realtime

ACK = "\u2063"


class Lockstep:
    def __init__(self, model):
        self.model, self.machine = model, Machine()
        self.input_rate, self.close = model.input_rate, model.close
        openai_realtime.time = SimpleNamespace(monotonic=lambda: self.machine.now_s)

    async def converse(self, microphone):
        answered = asyncio.Semaphore(0)

        async def frames():
            async for frame in self.machine.paced(microphone):
                yield frame
                await answered.acquire()

        async for reply in self.model.converse(frames()):
            if ACK in (reply.text or ""):
                answered.release()
            else:
                yield reply


def load(adapter, target, **options):
    return Lockstep(importlib.import_module(f"pytest_spokenbench.models.builtin.{adapter}").load(target, **options))
