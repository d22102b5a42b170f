"""An append-only JSON Lines file that survives being killed in mid-write."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.files.limits import MAX_TEXT_BYTES
from pytest_spokenbench.files.text import parse_json

T = TypeVar("T")


class Journal:
    """Appends one JSON line at a time, in UTF-8. Opening a file drops a half-written last line."""

    def __init__(self, path: Path, *, sync: bool = False) -> None:
        self._path = path
        self._sync = sync
        self._file = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o666)
        self._end_last_line()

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

    def _end_last_line(self) -> None:
        size = os.fstat(self._file).st_size
        if not size or os.pread(self._file, 1, size - 1) == b"\n":
            return
        data = self._path.read_bytes()
        tail = data[max(data.rfind(b"\n"), data.rfind(b"\r")) + 1 :]
        if _is_json(tail.decode("utf-8-sig", "surrogateescape")):
            os.write(self._file, b"\n")
        else:
            os.ftruncate(self._file, size - len(tail))


def read_journal(path: Path, kind: type[T]) -> Iterator[T]:
    """Yield every entry in order. A half-written last line is skipped, and damage elsewhere is an error."""
    decoder = msgspec.json.Decoder(kind)
    for number, line in complete_lines(path):
        try:
            yield decoder.decode(line)
        except (msgspec.DecodeError, RecursionError) as error:
            parse_json(line.decode(), path, number)
            raise InputError(f"{path}:{number}: {error}. Restore that line or delete it.") from error


def complete_lines(path: Path) -> Iterator[tuple[int, bytes]]:
    """Stream each line as UTF-8 with its number, except blank lines and a half-written last line."""
    if not path.exists():
        return
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_TEXT_BYTES + 1), ""), 1):
            if len(line) > MAX_TEXT_BYTES:
                raise InputError(f"{path}:{number}: is over the limit of {MAX_TEXT_BYTES:,} bytes. Delete that line.")
            is_complete = line.endswith("\n") or _is_json(line)
            try:
                # A write can stop up to three bytes into a character.
                entry = (line if is_complete else line[:-3]).strip().encode()
            except UnicodeEncodeError as error:
                raise InputError(f"{path}:{number}: the text is not UTF-8. Save the file as UTF-8.") from error
            if entry and is_complete:
                yield number, entry


def _is_json(line: str) -> bool:
    try:
        json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
