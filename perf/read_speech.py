"""People's recordings of known words, as a model's replies to URO-Bench's Repeat."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import pytest_spokenbench as sb
from pytest_spokenbench.audio import Clip, read
from pytest_spokenbench.files.text import read_rows

_STEP, _FIRST = 160, 10
_TUNING_SPEAKERS = ("george", "lucas", "yweweler")


class Reading(NamedTuple):
    """A reply, and what it is scored against."""

    path: Path
    language: str
    reference: str
    text: str | None
    """What the model claims to have said."""


def reference_folder(name: str) -> Path:
    if not (folder := Path(os.environ.get("SPOKENBENCH_REFERENCE_DATA", ""), name).resolve()).is_dir():
        raise SystemExit(f"Set SPOKENBENCH_REFERENCE_DATA to a folder that has {name}/.")
    return folder


def unseen(language: str) -> list[Reading]:
    """The half on which nothing was tuned: three of the digits' six speakers, or every other Mandarin sentence."""
    folder = reference_folder("read-speech")
    rows = [row for _, row in read_rows(folder / "texts.jsonl") if row["language"] == language]
    found = [Reading(folder / row["file"], language, row["text"], row["text"]) for row in rows]
    if language == "zh":
        return found[1::2]
    return [each for each in found if each.path.stem.split("_")[1] not in _TUNING_SPEAKERS]


class Reader:
    """A model that knows a question by its length, and gives the recording with that number."""

    def __init__(self, readings: Sequence[Reading]) -> None:
        self._readings = readings

    def respond(self, conversation: Sequence[sb.Message]) -> sb.Reply:
        reading = self._readings[len(read(Path(conversation[-1].audio or "")).frames) // _STEP - _FIRST]
        clip = read(reading.path)
        return sb.Reply(clip.frames, clip.rate, reading.text)


def write_questions(readings: Sequence[Reading], root: Path) -> list[int]:
    """Write the data to which a `Reader` of the same readings replies, and return each question's length in frames."""
    lengths = [_STEP * (number + _FIRST) for number in range(len(readings))]
    for number, reading in enumerate(readings):
        (folder := root / ("Repeat-zh" if reading.language == "zh" else "Repeat")).mkdir(parents=True, exist_ok=True)
        Clip(np.full((lengths[number], 1), 0.1, np.float32), 16_000).save(folder / f"{number}.wav")
        row = {"id": number, "source_wav": f"{number}.wav", "source_text": "Go on.", "target_text": reading.reference}
        with (folder / "test.jsonl").open("a") as manifest:
            print(json.dumps(row), file=manifest)
    return lengths
