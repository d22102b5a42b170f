"""Holds live conversations through the real host, without pytest, and reads their timelines."""

from functools import cache
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from pytest_spokenbench import audio
from pytest_spokenbench.benchmarks.duplex import Duplex
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.live.interaction import with_speech
from tests.support.hosting import responses
from tests.support.project import STARTER

TALKERS = Path(__file__).with_name("talkers.py")
RATE = 24_000


@cache
def starter():
    return {sample.id.removeprefix("duplex/"): sample for sample in Duplex().load(STARTER / "duplex")}


def clip(name):
    return audio.read(STARTER / f"duplex/{name}.ogg").converted(RATE, 1)


@cache
def answer():
    """Some seven seconds of speech, with sound from its first frame."""
    gap = audio.Clip(np.zeros((RATE // 5, 1), np.float32), RATE)
    return audio.join([clip("opening/101"), gap, clip("opening/102"), gap, clip("opening/103")])


def speech_file(folder):
    (path := folder / "speech.wav").write_bytes(answer().wav())
    return path


def talker(folder, settings=(), **options):
    """The settings of a model of talkers.py, on the `steps` clock unless `settings` names the other."""
    options = {name: str(value) for name, value in {"speech": speech_file(folder), **options}.items()}
    return ModelSettings(spec=str(TALKERS), options=options, **{"clock": "steps", **dict(settings)})


def hold(folder, settings, samples, log=None):
    """For each sample, held at once: the reply with the speech on its timeline, or the error."""
    found = zip(samples, responses(folder, settings, samples, log), strict=True)
    return [each if isinstance(each, Exception) else timed(sample, each.turns[0]) for sample, each in found]


def timed(sample, reply):
    """No transcriber is needed: whatever is speech is taken for words."""
    reply = with_speech(sample, reply)
    return replace(reply, timeline=replace(reply.timeline, said_after="Some words." * bool(reply.timeline.model)))
