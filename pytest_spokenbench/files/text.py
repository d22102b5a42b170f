"""Reads text, JSON and JSON Lines in the encodings that editors and shells save them in."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.limits import MAX_JSON_DEPTH, MAX_TEXT_BYTES


def read_text(path: Path) -> str:
    """Read a UTF-8, UTF-16 or UTF-32 file, with or without a byte order mark, and convert its line ends to LF."""
    try:
        with path.open("rb") as file:
            # A pipe or a device has no size to ask for.
            data = b"" if (size := path.stat().st_size) > MAX_TEXT_BYTES else file.read(size or MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}). Check the path.") from error
    if max(size, len(data)) > MAX_TEXT_BYTES:
        raise InputError(f"{path}: is over the limit of {MAX_TEXT_BYTES:,} bytes. Split the file.")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}:{line}: the text is not UTF-8 or UTF-16. Save the file as UTF-8.") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def peek(path: Path, size_bytes: int) -> str:
    """The start of a file, to tell whose it is. Bytes that are not text are left for its own reader to name."""
    with path.open("rb") as file:
        data = file.read(size_bytes)
    return data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def read_rows(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object of a JSON Lines file with its line number, skipping blank lines."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line := line.strip():
            yield number, parse_row(line, path, number)


def parse_row(line: str, path: Path, number: int) -> dict[str, Any]:
    """Parse line `number` of a JSON Lines file, which must hold one object."""
    if line in ("[", "{"):
        raise InputError(f"{path}:{number}: is JSON spread over lines. Put one whole object on each line.")
    if not isinstance(row := parse_json(line, path, number), dict):
        raise InputError(f"{path}:{number}: expected an object in braces. Put one JSON object on each line.")
    return row


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    """Parse `text`, which starts at `first_line` of `path`."""
    too_deep = f"{path}:{first_line}: JSON is nested over the limit of {MAX_JSON_DEPTH} levels. Flatten it."
    try:
        value = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        place = f"{path}:{first_line + error.lineno - 1}"
        raise InputError(f"{place}: not valid JSON at column {error.colno} ({error.msg}). Fix that line.") from error
    except RecursionError:
        raise InputError(too_deep) from None
    except ValueError as error:
        raise InputError(f"{path}:{first_line}: not valid JSON ({error}). Fix that line.") from error
    if text.count("[") + text.count("{") > MAX_JSON_DEPTH and _depth(value) > MAX_JSON_DEPTH:
        raise InputError(too_deep)
    return value


def fold_keys(row: Mapping[str, Any]) -> dict[str, Any]:
    """Normalise the row's field names, so that `Source WAV` becomes `source_wav`."""
    return {field_name(key): value for key, value in row.items()}


def field_name(written: str) -> str:
    return "_".join(written.lower().replace("-", " ").split())


def storable(text: str) -> str:
    """Replace lone surrogates, which neither UTF-8 nor xdist can carry."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [node for node in level if isinstance(node, list | dict)]:
        depth += 1
        level = [child for node in level for child in (node.values() if isinstance(node, dict) else node)]
    return depth
