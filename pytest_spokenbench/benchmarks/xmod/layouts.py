"""Finds the question files of one edition of XModBench under a path."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pytest_spokenbench.benchmarks.xmod.catalogue import MODALITIES, subtask_named
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.search import SEARCH_DEPTH, list_entries

Layout = Literal["data", "tasks", "data_lite"]
"""Each is named after its official folder: merged JSON Lines, a JSON file for each cell, and Lite."""

_MODALITY = f"(?:{'|'.join(MODALITIES)})"
_FILE_NAMES: dict[Layout, re.Pattern[str]] = {
    "data": re.compile(rf"{_MODALITY}_{_MODALITY}\.jsonl", re.IGNORECASE),
    # `..._audio_vision_text.json` is an extra setting with two conditions.
    "tasks": re.compile(rf"(?!\.|.*audio_vision_text)(?:.*_)?{_MODALITY}_{_MODALITY}\.json", re.IGNORECASE),
    "data_lite": re.compile(r"[atv]2[atv]\.jsonl", re.IGNORECASE),
}
"""In order of preference. The official repository has all three, and they ask the same questions."""
_FAMILY_FOLDER = re.compile(r"0[1-5]_(?:perception|spatial|speech|temporal|extern?al)", re.IGNORECASE)


@dataclass(frozen=True)
class Edition:
    layout: Layout
    files: tuple[Path, ...]
    root: Path
    """The folder that holds `Data/`. It lies above the path given when that is, say, `data_lite`."""


def find_edition(path: Path) -> Edition | None:
    if not path.is_dir():
        return _single_file(path)
    found = list(_search(path, SEARCH_DEPTH))
    if len(found) > 1:
        raise InputError(
            f"{path}: holds XModBench twice, in {found[0].files[0].parent} and {found[1].files[0].parent}. "
            "Give --data one of them."
        )
    return found[0] if found else None


def _single_file(path: Path) -> Edition | None:
    for layout, name in _FILE_NAMES.items():
        if name.fullmatch(path.name) and (layout != "tasks" or subtask_named(path.parent.name)):
            return Edition(layout, (path,), _root(path.parent, layout))
    return None


def _search(folder: Path, depth: int) -> Iterator[Edition]:
    for layout in _FILE_NAMES:
        for home in (folder, folder / layout):
            if files := tuple(_files(home, layout)):
                yield Edition(layout, files, _root(home, layout))
                return
    for child in _folders(folder) if depth else ():
        if child.name not in ("Data", "archived"):
            yield from _search(child, depth - 1)


def _files(folder: Path, layout: Layout) -> Iterator[Path]:
    if not folder.is_dir():
        return
    if layout != "tasks" or subtask_named(folder.name):
        yield from (Path(entry) for entry in list_entries(folder) if _FILE_NAMES[layout].fullmatch(entry.name))
        return
    in_family = _FAMILY_FOLDER.fullmatch(folder.name)
    for child in _folders(folder):
        if subtask_named(child.name) if in_family else _FAMILY_FOLDER.fullmatch(child.name):
            yield from _files(child, layout)


def _folders(folder: Path) -> list[Path]:
    return [Path(entry) for entry in list_entries(folder) if entry.is_dir()]


def _root(home: Path, layout: Layout) -> Path:
    """The folder that should hold `Data/`, found by going up through the official folders and no further."""
    home = Path(os.path.abspath(home))  # noqa: PTH100
    if layout == "tasks":
        home = home.parent if subtask_named(home.name) and _FAMILY_FOLDER.fullmatch(home.parent.name) else home
        home = home.parent if _FAMILY_FOLDER.fullmatch(home.name) else home
    return home.parent if home.name == layout and not (home / "Data").is_dir() else home
