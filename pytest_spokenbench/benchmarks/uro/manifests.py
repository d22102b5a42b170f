"""Finds URO-Bench's manifests under a path, and reads their rows from JSON Lines, CSV, Excel or parquet."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.tables import SEARCH_DEPTH, Row, columns_of, list_entries, read_table
from pytest_spokenbench.files.text import fold_keys, read_rows
from pytest_spokenbench.files.workbook import read_workbook

SETTINGS_FILE = "dataset.json"
_MANIFEST = re.compile(r"test\.(jsonl|csv|tsv)|test(-.*)?\.parquet", re.IGNORECASE)
_WORKBOOK = "test.xlsx"
_FIELDS = re.compile(
    r"id|source_wav\d*|(source|target)_text|reference|emotion|style|requirement|dialogue|mode|language"
    r"|choices|question"
)
"""Every field that the loader reads."""
_METADATA = ("metadata.csv", "metadata.jsonl")
_SPLITS = ("test", "validation", "dev", "train")
"""The folders of Hugging Face's audiofolder layout. The first that is there is the one to score on."""


class Subset(NamedTuple):
    name: str
    files: Sequence[Path]
    rows: Sequence[Row]


def find_subsets(path: Path) -> list[Subset]:
    if path.is_dir():
        return list(_search(path, SEARCH_DEPTH))
    if path.suffix.lower() == ".xlsx":
        return _sheets(path)
    if _is_our_metadata(path):
        return [_audiofolder(path)]
    if not _is_ours(path):
        return []
    return [_read(path.parent.name if _MANIFEST.fullmatch(path.name) else path.stem, [path])]


def settings_file(manifest: Path) -> Path:
    """Where the dataset's mode and language may be: beside the manifest, or above the folder of its split."""
    beside = manifest.with_name(SETTINGS_FILE)
    return beside if beside.is_file() or manifest.name.lower() not in _METADATA else _home(manifest) / SETTINGS_FILE


def _search(folder: Path, depth: int, *, is_part: bool = False) -> Iterator[Subset]:
    """Yield the datasets in a folder and below it.

    `is_part` marks a split or a folder inside a dataset, whose metadata file is no dataset of its own.
    """
    entries = list_entries(folder)
    files = [Path(entry) for entry in entries if _MANIFEST.fullmatch(entry.name) and _is_ours(Path(entry))]
    workbooks = [Path(entry) for entry in entries if entry.name.lower() == _WORKBOOK]
    if files:
        listed = _at_most_one([file for file in files if file.suffix.lower() != ".parquet"])
        yield _read(folder.name, listed or files)
    elif workbooks:
        yield from _sheets(*_at_most_one(workbooks))
    elif not is_part:
        yield from map(_audiofolder, _metadata(entries))
    if depth:
        for entry in entries:
            if entry.is_dir():
                is_part = bool(files or workbooks) or entry.name.lower() in _SPLITS
                yield from _search(Path(entry), 0 if files else depth - 1, is_part=is_part)


def _read(name: str, files: Sequence[Path]) -> Subset:
    return Subset(name, files, [row for path in files for row in read_table(path, "source_wav")])


def _at_most_one(files: list[Path]) -> list[Path]:
    if len(files) > 1:
        raise InputError(
            f"{files[0].parent}: has both {files[0].name} and {files[1].name}. Keep one, or give it to --data."
        )
    return files


def _is_ours(path: Path) -> bool:
    """Whether the file is a URO-Bench manifest. Other benchmarks come as parquet, JSON Lines and CSV too."""
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return any(name.startswith("source_wav") for name in columns_of(path))
    if suffix == ".jsonl" and not _MANIFEST.fullmatch(path.name):
        return any({"source_wav", "dialogue"} & fold_keys(row).keys() for _, row in read_rows(path))
    if suffix == ".csv" and path.is_file():
        # OpenAudioBench's column. A table with neither is taken, so that the message can say what it lacks.
        return columns_of(path) & {"source_wav", "audio_filename"} != {"audio_filename"}
    return suffix in (".jsonl", ".csv", ".tsv")


def _sheets(path: Path) -> list[Subset]:
    """A subset for each sheet that has samples. Where there are several, each has its sheet's name as well."""
    name = path.parent.name if path.name.lower() == _WORKBOOK else path.stem
    tables = {title: table for title, table in read_workbook(path, "source_wav", _FIELDS).items() if table}
    if len(tables) > 1:
        return [Subset(f"{name}-{title.strip()}", (path,), rows) for title, rows in tables.items()]
    return [Subset(name, (path,), next(iter(tables.values()), []))]


def _metadata(entries: Sequence[os.DirEntry[str]]) -> list[Path]:
    """The metadata file among a folder's entries, or else that of its first split which has one."""
    splits = [entry for split in _SPLITS for entry in entries if entry.name.lower() == split and entry.is_dir()]
    for listing in (entries, *map(list_entries, splits)):
        named = [Path(entry) for entry in listing if entry.name.lower() in _METADATA]
        if found := [path for path in named if _is_our_metadata(path)]:
            return _at_most_one(found)
    return []


def _is_our_metadata(path: Path) -> bool:
    """Whether the file is the audiofolder metadata of a dataset that URO-Bench's rules should score.

    Any dataset on the Hub may have this layout, so it takes our settings or our fields to make one ours.
    """
    if path.name.lower() not in _METADATA or not path.is_file():
        return False
    names = columns_of(path)
    has_our_fields = "file_name" in names and (names & {"source_text", "target_text"} or names >= {"mode", "language"})
    return not names & {"source_wav", "official_answer"} and bool(has_our_fields or settings_file(path).is_file())


def _home(metadata: Path) -> Path:
    return metadata.parent.parent if metadata.parent.name.lower() in _SPLITS else metadata.parent


def _audiofolder(path: Path) -> Subset:
    rows = list(read_table(path, "file_name"))
    for row in rows:
        if not isinstance(named := row.get("file_name"), str) or not named.strip():
            raise InputError(f"{row.place}: has no file_name. Give the path of the recording, relative to this file.")
        row.fields.update(source_wav=named, source_text=row.fields.get("source_text", row.fields.get("transcription")))
    return Subset(_home(path).name, (path,), rows)
