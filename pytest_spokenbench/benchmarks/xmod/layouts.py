"""Finds the question files and the media of one edition of XModBench under a path."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from pytest_spokenbench.benchmarks.xmod.catalogue import MODALITIES, subtask_named
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.paths import inside
from pytest_spokenbench.files.tables import SEARCH_DEPTH, list_entries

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
_UNDER_DATA = re.compile(r"(?:.*/benchmark/|(?:\./)?(?:benchmark/)?)(Data/.+)", re.DOTALL)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_DEEPEST = 64
"""The most parts of a path that are looked for here."""


class Edition(NamedTuple):
    layout: Layout
    files: tuple[Path, ...]
    root: Path
    """The folder that holds `Data/`. It lies above the path given when that is, say, `data_lite`."""


class MediaPaths:
    """Where the media that a question names lies on this machine. Nothing is opened, and nothing need exist."""

    def __init__(self, root: Path, given: Path) -> None:
        """`root` holds `Data/`. Where it lies above the path that the user gave, nothing else in it can be named."""
        given = Path(os.path.abspath(given if given.is_dir() else given.parent))  # noqa: PTH100
        self._root = root
        self._own = root if root.is_relative_to(given) else given
        self._found: dict[tuple[str, str], str] = {}
        if (root / "Data.zip").is_file() and not (root / "Data").is_dir():
            raise InputError(f"{root / 'Data.zip'}: has not been unpacked. Unzip it there, to make the folder Data.")

    def find(self, folder: str, named: str, place: str) -> str:
        """The path on this machine of the file that a question names. `folder` is that of the question file."""
        if (found := self._found.get((folder, named))) is None:
            found = self._found[folder, named] = str(self._locate(named.strip().replace("\\", "/"), folder, place))
        return found

    def _locate(self, named: str, folder: str, place: str) -> Path:
        if ".." not in named.split("/") and (official := _UNDER_DATA.fullmatch(named)):
            return inside(self._root, official[1], place)
        if _ABSOLUTE.match(named):
            return self._rerooted(named, place)
        beside = os.path.join(os.path.relpath(folder, self._own), named)  # noqa: PTH118
        path = inside(self._own, beside, place)
        return path if ".." in named.split("/") or os.path.exists(path) else inside(self._own, named, place)  # noqa: PTH110

    def _rerooted(self, named: str, place: str) -> Path:
        """A path of another machine: its longest ending that exists here.

        A file name alone is no match, since every singer has a `portrait.jpg`.
        """
        parts = [part for part in named.split("/") if part not in ("", ".", "..")][-_DEEPEST:]
        if named.startswith(f"{self._own}/"):
            return inside(self._own, os.path.relpath(named, self._own), place)
        for start in range(len(parts) - 1):
            ending = "/".join(parts[start:])
            for base, prefix in self._homes:
                if os.path.exists(f"{base}/{prefix}{ending}"):  # noqa: PTH110
                    return inside(base, prefix + ending, place)
        return inside(self._root, "/".join(["Data", *parts[-2:]]), place)

    @cached_property
    def _homes(self) -> list[tuple[Path, str]]:
        """The folders in which to look for a path of another machine.

        The film and singer media were moved into `Data/`, perhaps into a folder of it.
        """
        folders = sorted(path.name for path in (self._root / "Data").glob("*/"))
        return [(self._own, ""), (self._root, "Data/"), *((self._root, f"Data/{name}/") for name in folders)]


def find_edition(path: Path) -> Edition | None:
    if not path.is_dir():
        for layout, name in _FILE_NAMES.items():
            if name.fullmatch(path.name) and (layout != "tasks" or subtask_named(path.parent.name)):
                return Edition(layout, (path,), _root(path.parent, layout))
        return None
    found = list(_search(path, SEARCH_DEPTH))
    if len(found) > 1:
        raise InputError(
            f"{path}: holds XModBench twice, in {found[0].files[0].parent} and {found[1].files[0].parent}. "
            "Give --data one of them."
        )
    return found[0] if found else None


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
