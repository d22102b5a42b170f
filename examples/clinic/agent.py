"""A small phone agent for the clinic. It hears with Whisper, follows `receptionist.py`, and speaks with Piper."""

import json

import numpy as np
import soundfile
from receptionist import FAULTS, STYLES, Receptionist

from pytest_spokenbench import Reply

_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"


def load(quirk="", speaks="yes"):
    """`quirk` is one of the receptionist's faults or styles. With `speaks=no`, it answers in text."""
    if quirk not in ("", *FAULTS, *STYLES):
        raise ValueError(f"there is no quirk {quirk!r}; choose from {', '.join(FAULTS + STYLES)}")
    return Agent(ears(), voice() if speaks == "yes" else None, quirk)


class Agent:
    languages = ("en",)
    input_rate, input_channels = 16_000, 1
    tools = True
    speaks_first = True
    plain_options = ("quirk", "speaks")

    def __init__(self, hear, speak, quirk):
        self.hear, self.speak, self.quirk = hear, speak, quirk
        self.text_only = speak is None

    def respond(self, conversation, tools):
        """The call's generator is kept in each reply's `state`."""
        if not conversation:
            talk, news = Receptionist(self.quirk).talk(), None
        else:
            talk, last = conversation[0].state, conversation[-1]
            news = json.loads(last.text) if last.role == "tool" else self.hear(last.audio)
        step = talk.send(news)
        if isinstance(step, dict):
            return Reply(tool_calls=[step], state=talk)
        audio, rate = self.speak(step) if self.speak else (None, None)
        return Reply(audio, rate, step, talk, hung_up=step.endswith("Goodbye."))


def ears():
    from transformers import pipeline

    whisper = pipeline("automatic-speech-recognition", "openai/whisper-base")

    def hear(path):
        frames, _ = soundfile.read(path, dtype="float32")
        return whisper(frames, generate_kwargs={"language": "en", "num_beams": 1})["text"]

    return hear


def voice():
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice, SynthesisConfig

    model, settings = (hf_hub_download("rhasspy/piper-voices", name) for name in (_VOICE, f"{_VOICE}.json"))
    piper, steady = PiperVoice.load(model, settings), SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)

    def speak(text):
        sentences = [chunk.audio_float_array for chunk in piper.synthesize(text, steady)]
        return np.concatenate(sentences), piper.config.sample_rate

    return speak
