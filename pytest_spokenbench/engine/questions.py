"""What the model hears: written questions spoken in a voice, and recordings degraded by a condition."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench import audio
from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.core.samples import Dataset, Input, Sample, Variant
from pytest_spokenbench.core.settings import QuestionSettings


class Questions:
    """Knows a run's `--voices` and `--conditions`. Raises InputError for one that is mistyped."""

    def __init__(self, settings: QuestionSettings) -> None:
        self._voices = settings.voices
        self._conditions = {}
        if settings.conditions:
            from pytest_spokenbench.audio.conditions import parse_conditions

            self._conditions = {
                each.name: each for each in parse_conditions(settings.conditions, Path(settings.folder))
            }

    def variants(self, dataset: Dataset, written: bool) -> dict[str, Variant]:
        """The ways in which the dataset is asked, by what follows the `@` in their keys."""
        voices = {"": ""}
        if written:
            from pytest_spokenbench.audio.synthesis import voice_name, voices_for

            first, *others = voices_for(dataset.language, self._voices)
            voices = {"": first} | {f"voice:{voice_name(voice)}": voice for voice in others}
        return {
            "+".join(filter(None, (label, condition))): Variant(voice=voice, condition=condition)
            for condition in self._conditions or [""]
            for label, voice in voices.items()
        }

    def signature(self, dataset: Dataset) -> Signature:
        """What degrades the dataset's questions. Raises Skipped where that would change what they ask."""
        name = dataset.condition.partition("+")[2] if dataset.condition.startswith("voice:") else dataset.condition
        if not name:
            return {}
        if benchmark(dataset.benchmark).asks_about_sound(dataset.clean):
            raise Skipped("the sound is the question here, so a condition would ask another")
        return {"condition": self._conditions[name].signature()}

    @contextlib.contextmanager
    def as_heard(self, sample: Sample) -> Iterator[Sample]:
        """The sample with the audio that the model gets. Degraded files last until the context ends."""
        if sample.variant.condition and not any(p.kind in ("audio", "speech") for t in sample.turns for p in t.inputs):
            raise Skipped("the question has no audio to degrade")
        if sample.variant.condition and not sample.takes_conditions:
            raise Skipped("a live conversation is timed on clean audio, so it takes no condition")
        with tempfile.TemporaryDirectory(prefix="heard-") as folder:
            turns = []
            for number, turn in enumerate(sample.turns):
                paths = (Path(folder, f"{number}-{place}.wav") for place in range(len(turn.inputs)))
                inputs = (self._heard(part, sample.variant, next(paths)) for part in turn.inputs)
                turns.append(replace(turn, inputs=tuple(inputs)))
            yield replace(sample, turns=tuple(turns))

    def _heard(self, part: Input, variant: Variant, path: Path) -> Input:
        if part.kind == "speech":
            from pytest_spokenbench.audio.synthesis import speak

            part = Input("audio", str(speak(part.value, variant.voice)))
        if part.kind != "audio" or not variant.condition:
            return part
        clip = self._conditions[variant.condition].apply(audio.read_data(part.value), f"{variant.original}/{path.stem}")
        path.write_bytes(clip.wav())
        return Input("audio", str(path))
