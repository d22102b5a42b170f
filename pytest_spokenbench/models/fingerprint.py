"""Identifies what is being evaluated by content, so that new weights under an old name are noticed."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from pytest_spokenbench.files.paths import file_hash


def fingerprint(path: str | None, pattern: str = "*") -> str | None:
    """The hash of a file, or of the matching files in a folder. None for what is not on this disk, such as a hub id."""
    try:
        if path is None or not (root := Path(path)).exists():
            return None
    except OSError:
        return None
    if root.is_file():
        return file_hash(root)[:32]
    files = sorted(file for file in _files(root, set()) if file.match(pattern))
    with ThreadPoolExecutor(8) as pool:
        lines = [
            f"{file.relative_to(root)} {digest}" for file, digest in zip(files, pool.map(file_hash, files), strict=True)
        ]
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:32]


def _files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Walk a folder, leaving out hidden files, bytecode, and runs that were stored beside the weights."""
    seen.add(folder.resolve())
    for entry in folder.iterdir():
        if entry.name.startswith((".", "__pycache__")):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.resolve() not in seen and not (entry / "run.json").exists():
            yield from _files(entry, seen)
