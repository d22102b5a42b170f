"""Finds URO-Bench's manifests under a path, and reads their rows from JSON Lines, CSV or parquet."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.parquet import column_names, rows_with_media
from pytest_spokenbench.files.spreadsheet import read_sheet
from pytest_spokenbench.files.text import fold_keys, read_rows

_MANIFEST = re.compile(r"test\.(jsonl|csv|tsv)|test(-.*)?\.parquet", re.IGNORECASE)
_SEARCH_DEPTH = 4


@dataclass(frozen=True)
class ManifestRow:
    place: str
    """The file and line, for messages."""
    fields: dict[str, Any]
    root: Path
    """The folder that its audio paths are relative to."""


@dataclass(frozen=True)
class Subset:
    name: str
    files: tuple[Path, ...]

    def rows(self) -> Iterator[ManifestRow]:
        for path in self.files:
            if path.suffix.lower() == ".parquet":
                root, rows = rows_with_media(path)
                yield from (
                    ManifestRow(f"{path}: row {number}", fold_keys(row), root) for number, row in enumerate(rows, 1)
                )
            else:
                lines = read_rows(path) if path.suffix.lower() == ".jsonl" else read_sheet(path, "source_wav")
                yield from (ManifestRow(f"{path}:{number}", fold_keys(row), path.parent) for number, row in lines)


def find_subsets(path: Path) -> list[Subset]:
    if path.is_dir():
        return list(_search(path, _SEARCH_DEPTH))
    if not _is_ours(path):
        return []
    return [Subset(path.parent.name if _MANIFEST.fullmatch(path.name) else path.stem, (path,))]


def _search(folder: Path, depth: int) -> Iterator[Subset]:
    with os.scandir(folder) as found:
        entries = sorted((entry for entry in found if not entry.name.startswith((".", "__"))), key=lambda e: e.name)
    files = [Path(entry) for entry in entries if _MANIFEST.fullmatch(entry.name) and _is_ours(Path(entry))]
    if files:
        listed = [file for file in files if file.suffix.lower() != ".parquet"]
        if len(listed) > 1:
            raise InputError(
                f"{folder}: has both {listed[0].name} and {listed[1].name}. Keep one, or give it to --data."
            )
        yield Subset(folder.name, tuple(listed or files))
    if depth:
        for entry in entries:
            if entry.is_dir():
                yield from _search(Path(entry), 0 if files else depth - 1)


def _is_ours(path: Path) -> bool:
    """Other benchmarks come as parquet and JSON Lines too."""
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return any(name.lower().startswith("source_wav") for name in column_names(path))
    if suffix == ".jsonl" and not _MANIFEST.fullmatch(path.name):
        return any({"source_wav", "dialogue"} & fold_keys(row).keys() for _, row in read_rows(path))
    return suffix in (".jsonl", ".csv", ".tsv")
