"""Loads the starter conversations, in which an overlap is timed from when the model starts to speak."""

from pathlib import Path

import msgspec
from msgspec import Struct

from pytest_spokenbench.benchmarks.duplex.catalogue import dataset_of
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Cue, Input, Sample, Script, Turn
from pytest_spokenbench.files.paths import inside
from pytest_spokenbench.files.text import read_rows, storable
from pytest_spokenbench.live.timing import CARRY_ON_TASKS, OVERLAP_TASKS, TASKS

_FILE = "duplex.jsonl"
_LISTEN_S = 6.0
_LISTEN_AFTER_OVERLAP_S = 2.0


class _Part(Struct, forbid_unknown_fields=True):
    audio: str
    text: str
    delay_s: float
    after_reply: bool = False


class _Row(Struct, forbid_unknown_fields=True):
    task: str
    id: int
    parts: list[_Part]


def load(path: Path) -> list[Sample]:
    file = path / _FILE
    return [_sample(row, path, f"{file}:{number}") for number, row in read_rows(file)] if file.is_file() else []


def _sample(fields: dict[str, object], folder: Path, place: str) -> Sample:
    try:
        row = msgspec.convert(fields, _Row)
        if row.task not in TASKS or len(row.parts) <= (row.task in OVERLAP_TASKS):
            raise ValueError("its task is unknown, or it has too few parts")
        if not all(0 <= part.delay_s <= 60 for part in row.parts):
            raise ValueError("a delay is not from 0 to 60 s")
    except (msgspec.ValidationError, ValueError) as error:
        raise InputError(f"{place}: is not a starter conversation ({error}). Restore the file.") from error
    dataset = dataset_of(row.task, "en", "custom")
    inputs = tuple(Input("audio", str(inside(folder, part.audio, place))) for part in row.parts)
    cues = tuple(Cue(part.delay_s, part.after_reply) for part in row.parts)
    script = Script(row.task, cues, _LISTEN_AFTER_OVERLAP_S if row.task in CARRY_ON_TASKS else _LISTEN_S)
    turn = Turn(inputs, storable(" … ".join(part.text for part in row.parts)))
    return Sample(f"{dataset.key}/{row.id}", dataset, (turn,), script=script)
