"""An append-only JSON Lines file that survives being killed in mid-write."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.files.limits import MAX_TEXT_BYTES
from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.files.text import parse_json, read_text

T = TypeVar("T")


class Journal:
    """Appends whole lines. Opening one puts it back in our encoding, and drops a last line that a writer tore."""

    def __init__(self, path: Path, *, sync: bool = False) -> None:
        self._path = path
        self._sync = sync
        if path.exists() and is_resaved(path):
            write_atomically(path, read_text(path).lstrip().encode())
        self._file = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o666)
        self._mend_tail()

    def append(self, entry: object) -> None:
        line = msgspec.json.encode(entry) + b"\n"
        start = os.fstat(self._file).st_size
        try:
            while line:
                line = line[os.write(self._file, line) :]
            if self._sync:
                os.fsync(self._file)
        except OSError as error:
            os.ftruncate(self._file, start)
            raise StopRun(f"{self._path}: cannot be written ({error.strerror}). Free some space and resume.") from error

    def close(self) -> None:
        os.close(self._file)

    def _mend_tail(self) -> None:
        size = os.fstat(self._file).st_size
        if not size or os.pread(self._file, 1, size - 1) == b"\n":
            return
        tail = self._path.read_bytes().rpartition(b"\n")[2]
        if _is_json(tail):
            os.write(self._file, b"\n")
        else:
            os.ftruncate(self._file, size - len(tail))


def read_journal(path: Path, kind: type[T]) -> Iterator[T]:
    """Every entry, in order. A torn last line is passed over; damage elsewhere is an error."""
    if not path.exists():
        return
    decoder = msgspec.json.Decoder(kind)
    for number, line in enumerate(_lines(path), 1):
        if len(line) > MAX_TEXT_BYTES:
            raise InputError(f"{path}:{number}: is over the limit of {MAX_TEXT_BYTES:,} bytes. Delete that line.")
        if not line.strip():
            continue
        try:
            yield decoder.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            if not line.endswith(b"\n") and not _is_json(line):
                return
            parse_json(line.decode(errors="replace"), path, number)
            raise InputError(f"{path}:{number}: {error}. Restore that line or delete it.") from error


def _lines(path: Path) -> Iterator[bytes]:
    """Streams a file as we wrote it, and reads one that an editor saved anew in one piece."""
    if is_resaved(path):
        yield from read_text(path).encode().splitlines(keepends=True)
        return
    with path.open("rb") as file:
        yield from iter(lambda: file.readline(MAX_TEXT_BYTES + 1), b"")


def is_resaved(path: Path) -> bool:
    """Whether it has another encoding or other line ends than ours."""
    with path.open("rb") as file:
        start = file.read(1 << 20)
    return start[:2] not in (b'{"', b"{", b"") or b"\r" in start


def _is_json(line: bytes) -> bool:
    try:
        msgspec.json.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return False
    return True
