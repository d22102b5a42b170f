"""Looks through a `--data` path for the files that may be a benchmark's."""

import os
from collections.abc import Iterator
from pathlib import Path

SEARCH_DEPTH = 4


def list_entries(folder: Path | os.DirEntry[str]) -> list[os.DirEntry[str]]:
    """A folder's entries in order of name, without hidden ones and such as `__MACOSX`."""
    with os.scandir(folder) as found:
        return sorted((entry for entry in found if not entry.name.startswith((".", "__"))), key=lambda e: e.name)


def find_files(path: Path, suffixes: tuple[str, ...], depth: int = SEARCH_DEPTH) -> Iterator[Path]:
    """The files with one of these suffixes, in any letter case, at `path` or up to `depth` folders below it."""
    if not path.is_dir():
        if path.suffix.lower() in suffixes:
            yield path
        return
    for entry in list_entries(path):
        if not entry.is_dir():
            if entry.name.lower().endswith(suffixes):
                yield Path(entry)
        elif depth:
            yield from find_files(Path(entry), suffixes, depth - 1)
