"""Reads parquet files from the Hugging Face Hub, whose cells hold the media files themselves."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.limits import MAX_UNPACKED_BYTES
from pytest_spokenbench.files.text import read_rows
from pytest_spokenbench.files.unpack import unpacked

_ROWS = "rows.jsonl"


def column_names(path: Path) -> list[str]:
    with _opened(path) as file:
        return list(file.schema_arrow.names)


def rows_with_media(path: Path) -> tuple[Path, list[dict[str, Any]]]:
    """Extract the media to a cache folder. Return it and the rows, with a relative path in each media cell."""
    folder = unpacked(path, lambda draft: _extract(path, draft))
    return folder, [row for _, row in read_rows(folder / _ROWS)]


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield file
    except (pyarrow.ArrowException, OSError) as error:
        if isinstance(error, OSError) and error.errno and path.is_file():
            raise
        raise InputError(f"{path}: is not a whole parquet file ({error}). Download it again.") from error


def _extract(path: Path, folder: Path) -> None:
    numbers = itertools.count(1)
    written = 0

    def plain(value: Any) -> Any:
        nonlocal written
        if isinstance(value, list):
            return [plain(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "bytes" not in value:
            return {key: plain(item) for key, item in value.items()}
        if not isinstance(value["bytes"], bytes):
            return None
        if (written := written + len(value["bytes"])) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path}: its media are over the limit of {MAX_UNPACKED_BYTES:,} bytes. Split the file.")
        suffix = re.search(r"\.[A-Za-z0-9]{1,5}\Z", str(value.get("path")))
        name = f"{next(numbers)}{suffix[0] if suffix else '.wav'}"
        (folder / name).write_bytes(value["bytes"])
        return name

    with _opened(path) as file, (folder / _ROWS).open("w", encoding="utf-8") as rows:
        for batch in file.iter_batches(batch_size=32):
            rows.writelines(json.dumps(plain(row), default=str) + "\n" for row in batch.to_pylist())
