"""What the model hears: written questions spoken in a voice, and recordings degraded by a condition."""

import contextlib
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from pytest_spokenbench import audio
from pytest_spokenbench.audio.clip import Clip, join
from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.core.errors import InputError, Skipped
from pytest_spokenbench.core.records import Manifest, Signature
from pytest_spokenbench.core.samples import Dataset, Input, Sample, Variant, is_silence
from pytest_spokenbench.core.settings import QuestionSettings
from pytest_spokenbench.models.capabilities import ModelCapabilities

TEXT_VOICE = "text_voice"
"""The part of a signature that names the voice in which a model that takes no text heard a question's text."""
_PAUSE_S = 0.7


class Questions:
    """Knows a run's `--voices` and `--conditions`. Raises InputError for one that is mistyped."""

    def __init__(self, settings: QuestionSettings) -> None:
        self._voices = settings.voices
        self._speaks_text = False
        self._text_voices: dict[str, str] = {}
        self._conditions = {}
        if settings.conditions:
            from pytest_spokenbench.audio.conditions import parse_conditions

            self._conditions = {
                each.name: each for each in parse_conditions(settings.conditions, Path(settings.folder))
            }

    def suit(self, model: ModelCapabilities) -> None:
        """Has the text spoken, where a benchmark allows that, if the model declares that it takes none."""
        self._speaks_text = bool(model.inputs and "text" not in model.inputs)

    def follow(self, earlier: Manifest) -> None:
        """Asks as an earlier run did, for when its model is not loaded."""
        self._speaks_text = any(TEXT_VOICE in info.signature for info in earlier.datasets.values())

    def voices(self, dataset: Dataset) -> list[str]:
        """The voices that speak the dataset's language. Raises InputError if there is none."""
        from pytest_spokenbench.audio.synthesis import voices_for

        return voices_for(dataset.language, self._voices)

    def voice_signature(self, sample: Sample) -> Signature:
        """What speaks the words of a test's own call."""
        from pytest_spokenbench.audio.synthesis import VERSION, voice_name

        return {"speech": f"{voice_name(self._voice_of(sample))}+{VERSION}"}

    def variants(self, dataset: Dataset, written: bool) -> dict[str, Variant]:
        """The ways in which the dataset is asked, by what follows the `@` in their keys."""
        voices = {"": ""}
        if written:
            from pytest_spokenbench.audio.synthesis import voice_name

            first, *others = self.voices(dataset)
            voices = {"": first} | {f"voice:{voice_name(voice)}": voice for voice in others}
        return {
            "+".join(filter(None, (label, condition))): Variant(voice=voice, condition=condition)
            for condition in self._conditions or [""]
            for label, voice in voices.items()
        }

    def signature(self, dataset: Dataset) -> Signature:
        """What speaks the dataset's text and degrades its audio. Raises Skipped where that cannot be done."""
        signature = {}
        if voice := self._text_voice(dataset.clean):
            from pytest_spokenbench.audio.synthesis import VERSION, voice_name

            signature[TEXT_VOICE] = f"{voice_name(voice)}+{VERSION}"
        name = dataset.condition.partition("+")[2] if dataset.condition.startswith("voice:") else dataset.condition
        if not name:
            return signature
        if not is_silence(name) and benchmark(dataset.benchmark).asks_about_sound(dataset.clean):
            raise Skipped("the sound is the question here, so a condition would ask another")
        return signature | {"condition": self._conditions[name].signature()}

    def alters(self, sample: Sample) -> bool:
        """Whether the model gets other files than the sample's own."""
        return bool(sample.is_written or sample.variant.condition or self._text_voice(sample.dataset))

    def as_offered(self, sample: Sample) -> Sample:
        """The sample with the kinds of input that the model gets, to check that it takes them. No audio is made."""
        if not self._text_voice(sample.dataset):
            return sample
        turns = (
            replace(turn, inputs=tuple(Input("speech", p.value) if p.kind == "text" else p for p in turn.inputs))
            for turn in sample.turns
        )
        return replace(sample, turns=tuple(turns))

    @contextlib.contextmanager
    def as_heard(self, sample: Sample, first_turn: int = 0) -> Iterator[Sample]:
        """The sample with the audio that the model gets. Degraded files last until the context ends.

        `first_turn` is the place of its first turn in the whole dialogue, which seeds that turn's noise.
        """
        if sample.variant.condition and not any(p.kind in ("audio", "speech") for t in sample.turns for p in t.inputs):
            raise Skipped("the question has no audio to degrade")
        if sample.variant.condition and not sample.takes_conditions:
            raise Skipped("a live conversation is timed on clean audio, so it takes no condition")
        with tempfile.TemporaryDirectory(prefix="heard-") as folder:
            turns = []
            for number, turn in enumerate(sample.turns, first_turn):
                paths = (Path(folder, f"{number}-{place}.wav") for place in range(len(turn.inputs)))
                inputs = [self._heard(part, sample, next(paths)) for part in turn.inputs]
                if voice := self._text_voice(sample.dataset):
                    inputs = _with_text_spoken(inputs, voice, Path(folder, f"{number}.wav"))
                turns.append(replace(turn, inputs=tuple(inputs)))
            yield replace(sample, turns=tuple(turns))

    def _voice_of(self, sample: Sample) -> str:
        """A test's own call has no voice of its own until its language is known, and then takes the first."""
        return sample.variant.voice or self.voices(sample.dataset)[0]

    def _text_voice(self, dataset: Dataset) -> str:
        """The voice that speaks the dataset's text, or "" if the model gets it as it is."""
        if not (self._speaks_text and benchmark(dataset.benchmark).text_may_be_spoken(dataset)):
            return ""
        if dataset.language not in self._text_voices:
            try:
                self._text_voices[dataset.language] = self.voices(dataset)[0]
            except InputError as error:
                raise Skipped(f"the model takes no text, and the question cannot be spoken. {error}") from error
        return self._text_voices[dataset.language]

    def _heard(self, part: Input, sample: Sample, path: Path) -> Input:
        variant = sample.variant
        if part.kind == "speech":
            from pytest_spokenbench.audio.synthesis import speak

            part = Input("audio", str(speak(part.value, self._voice_of(sample))))
        if part.kind != "audio" or not variant.condition:
            return part
        clip = self._conditions[variant.condition].apply(audio.read_data(part.value), f"{variant.original}/{path.stem}")
        path.write_bytes(clip.wav())
        return Input("audio", str(path))


def _with_text_spoken(inputs: list[Input], voice: str, path: Path) -> list[Input]:
    """The inputs with their audio and then their text as one recording. No condition touches the spoken text."""
    from pytest_spokenbench.audio.synthesis import speak

    if not (lines := [line for part in inputs if part.kind == "text" for line in part.value.splitlines()]):
        return inputs
    # Without a full stop, the voice would run one option into the next one's letter.
    words = " ".join(
        line if re.search(r"[.?!:。？！]$", line) else f"{line}." for line in map(str.strip, lines) if line
    )
    spoken = audio.read_data(speak(words, voice))
    pause = Clip(np.zeros((round(_PAUSE_S * spoken.rate), 1), np.float32), spoken.rate)
    clips = [clip for part in inputs if part.kind == "audio" for clip in (audio.read_data(part.value), pause)]
    path.write_bytes(join([*clips, spoken]).wav())
    return [*(part for part in inputs if part.kind not in ("audio", "text")), Input("audio", str(path))]
