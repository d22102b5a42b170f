"""Resolves the paths that a manifest names, and hashes, links and atomically writes files."""

import hashlib
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from pytest_spokenbench.core.errors import InputError

_CLOCK_TICK_NS = 2_000_000_000
"""A file that changed this recently may change again with no change in its times."""
_resolved: Callable[[str], str] = lru_cache(maxsize=4096)(os.path.realpath)


def inside(root: Path, named: str, place: str) -> Path:
    """Resolve a path that the manifest at `place` names, and refuse one that leads outside `root`, even by a link.

    The file need not exist: one missing recording costs its sample, not the run.
    """
    if "\0" in named:
        raise InputError(f"{place}: {named!r} is not a file name. Remove the NUL character.")
    base = _resolved(str(root))
    path = os.path.normpath(os.path.join(base, named.strip().replace("\\", "/")))
    folder, name = os.path.split(path)
    real = os.path.join(_resolved(folder), name)
    if os.path.islink(real):
        real = os.path.realpath(real)
    if not real.startswith(base.rstrip(os.sep) + os.sep) and not _is_hub_blob(base, real):
        raise InputError(f"{place}: {named!r} leads outside {base}. Move the file there and give its relative path.")
    return Path(path)


def file_hash(path: str | Path, stat: os.stat_result | None = None) -> str:
    """Return the SHA-256 of the file's content, cached for as long as the file is unchanged."""
    stat = stat or os.stat(path)
    if time.time_ns() - stat.st_ctime_ns < _CLOCK_TICK_NS:
        return _hash.__wrapped__(str(path), stat.st_size)
    return _hash(str(path), stat.st_size, stat.st_ino, stat.st_mtime_ns, stat.st_ctime_ns)


def require_writable(path: Path, option: str) -> None:
    """Raises InputError unless a file can be written there, once its folders are made. It leaves nothing behind."""
    try:
        nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
        if nearest != path:
            tempfile.TemporaryFile(dir=nearest).close()
        elif path.is_file() or path.is_dir():
            path.open("ab").close()
    except OSError as error:
        raise InputError(f"{option}: {path} cannot be written ({error.strerror}). Give another path.") from error


def write_atomically(path: Path, data: bytes) -> None:
    """Replace `path` in one step, so that a reader finds the old content or the new."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def link_or_copy(source: Path | str, target: Path | str) -> None:
    """Hard-link `target` to the file that `source` is or points to, or copy it where no link can be made."""
    try:
        os.link(os.path.realpath(source) if os.path.islink(source) else source, target)
    except OSError:
        shutil.copyfile(source, target)


@lru_cache(maxsize=1 << 14)
def _hash(path: str, size: int, *_version: int) -> str:
    with open(path, "rb", buffering=0) as file:
        return (hashlib.sha256(file.read()) if size < 1 << 20 else hashlib.file_digest(file, "sha256")).hexdigest()


def _is_hub_blob(base: str, real: str) -> bool:
    """Check for a file in the Hugging Face cache's `blobs` folder, which a snapshot of that repository links to."""
    repository, found, _ = base.partition(f"{os.sep}snapshots{os.sep}")
    return bool(found) and Path(real).parent == Path(repository, "blobs")
