"""People's recordings of known words, to stand for a model's replies."""

import os
from pathlib import Path
from typing import NamedTuple

from pytest_spokenbench.files.text import read_rows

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
