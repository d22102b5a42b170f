"""Receipts: `spokenbench download` leaves one in each folder of data, so that an edit can be seen later.

A receipt names files relative to its own folder, so it still holds after that folder is moved, copied or zipped.
"""

import contextlib
import os
import zlib
from collections.abc import Collection, Iterable, Mapping
from functools import cache
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.files.unpack import unpacked

RECEIPT = "spokenbench-download.json"
_MEDIA_READ = 3
"""How many of a dataset's media files are read whole. Reading them all would be up to 30 GB before every run."""
_LARGE_BYTES = 16 << 20
"""The checksum of a larger question file, which holds its own media, is kept in the cache."""

Checksum = tuple[int, int]
"""A file's size and CRC-32, as a zip archive lists them."""


class _Stored(Struct, frozen=True):
    name: str
    files: dict[str, Checksum]


class Receipt:
    """What `download` wrote into one folder."""

    def __init__(self, folder: Path, stored: _Stored) -> None:
        self.name = stored.name
        """What the folder was called then."""
        self.files = stored.files
        self._prefix = os.path.realpath(folder) + os.sep
        self._size = cache(_readable_size)

    @classmethod
    def read(cls, folder: Path) -> "Receipt | None":
        """The folder's receipt, or None if it has none."""
        if not (path := folder / RECEIPT).is_file():
            return None
        try:
            return cls(folder, msgspec.json.decode(path.read_bytes(), type=_Stored))
        except (msgspec.DecodeError, UnicodeError) as error:
            raise InputError(f"{path}: is damaged ({error}). Delete it, and run `spokenbench download`.") from error

    def matches(self, file: Path) -> bool:
        """Whether this file of the folder was downloaded, and is unchanged."""
        if file.stat().st_size < _LARGE_BYTES:
            return self.files.get(file.name) == checksum(file)

        def fill(draft: Path) -> None:
            (draft / "value.json").write_bytes(msgspec.json.encode(checksum(file)))

        stored = (unpacked(file, fill, ".checksum") / "value.json").read_bytes()
        return self.files.get(file.name) == msgspec.json.decode(stored, type=Checksum)

    def matches_media(self, paths: Iterable[str]) -> bool:
        """Whether these files still have their sizes, and a few of them their content. A missing one is no edit."""
        present = []
        for path in dict.fromkeys(paths):
            if (expected := self.files.get(path.removeprefix(self._prefix))) and (size := self._size(path)) is not None:
                if size != expected[0]:
                    return False
                present.append((path, expected))
        spread = present[:: max(1, len(present) // _MEDIA_READ)][:_MEDIA_READ]
        return all(checksum(Path(path)) == expected for path, expected in spread)


def write_receipt(folder: Path, files: Iterable[Path]) -> None:
    """Records these files of the folder as they are now."""
    _write(folder, {file.name: checksum(file) for file in files})


def extend_receipt(folder: Path, files: Iterable[Path]) -> None:
    """Adds these files, at any depth in the folder, to those that its receipt has."""
    earlier = {}
    with contextlib.suppress(InputError):
        earlier = receipt.files if (receipt := Receipt.read(folder)) else {}
    _write(folder, earlier | {file.relative_to(folder).as_posix(): checksum(file) for file in files})


def write_archive_receipts(
    root: Path, listing: Mapping[PurePosixPath, Checksum], folders: Collection[PurePosixPath]
) -> None:
    """Gives a receipt to each of these folders of an archive, unpacked at `root`, that has none.

    It comes from the archive's listing, so files that were edited in the meantime do not pass.
    """
    files: dict[PurePosixPath, dict[str, Checksum]] = {folder: {} for folder in folders}
    for name, found in listing.items():
        for folder in filter(files.__contains__, name.parents):
            files[folder][str(name.relative_to(folder))] = found
    for folder, listed in files.items():
        if (root / folder).is_dir() and not (root / folder / RECEIPT).exists():
            _write(root / folder, listed)


def checksum(path: Path) -> Checksum:
    size = crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            size, crc = size + len(block), zlib.crc32(block, crc)
    return size, crc


def _readable_size(path: str) -> int | None:
    return Path(path).stat().st_size if os.access(path, os.R_OK) else None


def _write(folder: Path, files: dict[str, Checksum]) -> None:
    try:
        write_atomically(folder / RECEIPT, msgspec.json.encode(_Stored(folder.name, files)))
    except OSError as error:
        raise InputError(f"{folder / RECEIPT}: cannot be written ({error.strerror}). Give another --out.") from error
