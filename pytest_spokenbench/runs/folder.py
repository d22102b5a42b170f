"""The run folder: where its files are, and how it is opened and written."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.records import FORMAT, Manifest, Record
from pytest_spokenbench.files.paths import inside, write_atomically
from pytest_spokenbench.files.text import read_json
from pytest_spokenbench.runs.journal import read_journal

T = TypeVar("T")

MANIFEST = "run.json"
SAMPLES = "samples.jsonl"
SUMMARY = "summary.json"
REPLIES = "replies.jsonl"
OWN_TESTS = "own-tests.jsonl"
ENDED_EARLY = "the test ended early"
"""Opens the reason of a sample that something of the project's own, such as a fixture, skipped or failed."""
NEVER_RAN = "the run ended before this sample was scored; continue it with --resume"


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Manifest
    records: dict[str, Record]
    """One for every selected sample, by id, in the manifest's order."""

    def media(self, relative: str) -> Path:
        """The file that a record names. A run from a stranger cannot point outside its folder."""
        return inside(self.folder, relative, str(self.folder / SAMPLES))


def is_run(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def open_run(folder: Path) -> Run:
    """A run, finished or not. A selected sample with no line is `unscored`."""
    manifest = read_manifest(folder)
    return Run(folder, manifest, account_for(manifest, read_records(folder)))


def read_manifest(folder: Path) -> Manifest:
    if not is_run(folder):
        raise InputError(f"{folder}: not a run folder, since it has no {MANIFEST}. Give the folder that --out named.")
    return read_stored(folder / MANIFEST, Manifest)


def read_records(folder: Path) -> Iterator[Record]:
    for record in read_journal(folder / SAMPLES, Record):
        counts = record.status in ("scored", "failed")
        if counts != (record.score is not None) or not 0 <= (record.score or 0) <= 100:
            raise InputError(
                f"{folder / SAMPLES}: {record.id} is {record.status} with a score of {record.score}. "
                "Delete its line, and score it again with --resume."
            )
        yield record


def account_for(manifest: Manifest, records: Iterable[Record]) -> dict[str, Record]:
    """The last record of every selected sample, and an `unscored` one for each that has none."""
    latest = {record.id: record for record in records}
    return {
        sample_id: latest.get(sample_id) or Record(sample_id, dataset, "unscored", None, None, NEVER_RAN)
        for dataset, ids in manifest.selected.items()
        for sample_id in ids
    }


def read_stored(path: Path, kind: type[T]) -> T:
    """A JSON file of ours, which starts with its format number."""
    return convert_stored(read_json(path), kind, str(path))


def convert_stored(value: Any, kind: type[T], place: str) -> T:
    found = value.get("format") if isinstance(value, dict) else None
    if not str(found).isdecimal():
        raise InputError(f"{place}: has no `format` number, so spokenbench did not write it. Check the path.")
    if int(str(found)) > FORMAT:
        raise InputError(
            f"{place}: is in format {found}, and this version reads up to {FORMAT}. Upgrade pytest-spokenbench."
        )
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: {error}. Restore the file, or write it again.") from error


def write_stored(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n")


def require_unused(folder: Path, apart_from: Collection[Path] = ()) -> None:
    """A used folder is never overwritten."""
    if folder.exists() and (not folder.is_dir() or any(entry not in apart_from for entry in folder.iterdir())):
        hint = ", or continue that run with --resume" if is_run(folder) else ""
        raise InputError(f"{folder}: is already in use. Give --out a new folder{hint}.")
