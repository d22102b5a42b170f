"""Unpacks archives once, into the cache, without letting them write anywhere else."""

import hashlib
import math
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from gzip import BadGzipFile
from pathlib import Path, PurePosixPath

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.settings import cache_dir
from pytest_spokenbench.files.limits import MAX_ARCHIVE_FILES, MAX_UNPACKED_BYTES


def unpacked(source: Path, fill: Callable[[Path], None], suffix: str = "") -> Path:
    """Return the cache folder for this version of `source`, calling `fill` to create its content the first time.

    A `suffix` names a further folder for the same version.
    """
    found = source.stat()
    version = f"{source.resolve()} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
    name = hashlib.sha256(version.encode(errors="replace")).hexdigest()[:16]
    return fill_once(cache_dir() / "unpacked" / name / f"{source.stem}{suffix}", fill)


def unpack_archive(archive: Path) -> Path:
    """Return a folder in the cache with the files of a zip or tar archive, which is unpacked only the first time."""
    return unpacked(archive, partial(unzip if archive.suffix.lower() == ".zip" else _untar, archive))


def fill_once(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Create `folder` with `fill` unless it exists. It appears atomically, however many processes ask for it."""
    from filelock import FileLock

    if folder.is_dir():
        return folder
    draft = folder.with_name(f".{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f".{folder.name}.lock")):
            if not folder.is_dir():
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                try:
                    fill(draft)
                    draft.rename(folder)
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise cache_error(folder, error) from error
    return folder


def cache_error(folder: Path, error: OSError) -> InputError:
    return InputError(f"{folder}: cannot be written ({error.strerror}). Free space, or move SPOKENBENCH_CACHE.")


def unzip(archive: Path, folder: Path) -> None:
    """Extract an archive into `folder`. Names and sizes are checked first, so a refused archive writes nothing."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    try:
        with _opened(archive) as source:
            members = _members(archive, source, shutil.disk_usage(folder).free)
            console = Console(stderr=True)
            label = escape(f"unpacking {archive.name}")
            for member, name in track(members, label, console=console, transient=True, disable=not console.is_terminal):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with source.open(member) as packed, (folder / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, FileExistsError, NotADirectoryError) as error:
        raise InputError(f"{archive}: cannot be unpacked ({error}). Download or pack it again.") from error


def _untar(archive: Path, folder: Path) -> None:
    """Extract a tar archive in one pass. It has no index, so each file is checked as it comes."""
    size = 0
    try:
        with tarfile.open(archive) as source:
            for count, member in enumerate(source, 1):
                if (size := size + member.size) > MAX_UNPACKED_BYTES or count > MAX_ARCHIVE_FILES:
                    raise InputError(
                        f"{archive}: is over the limit of {MAX_ARCHIVE_FILES:,} files or {MAX_UNPACKED_BYTES:,} bytes. "
                        "If you trust it, unpack it yourself."
                    )
                name = PurePosixPath(member.name)
                if name.is_absolute() or ".." in name.parts or not (member.isfile() or member.isdir()):
                    raise InputError(
                        f"{archive}: {member.name!r} is a link or leads outside the archive. Pack plain files only."
                    )
                if packed := source.extractfile(member):
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    with (folder / name).open("wb") as file:
                        shutil.copyfileobj(packed, file)
    except (tarfile.TarError, BadGzipFile, zlib.error, EOFError, FileExistsError, NotADirectoryError) as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise InputError(f"{archive}: cannot be unpacked ({cause}). Download or pack it again.") from error


def listing(archive: Path) -> dict[PurePosixPath, tuple[int, int]]:
    """The size and CRC-32 of each file that `unzip` extracts."""
    try:
        with _opened(archive) as source:
            return {name: (member.file_size, member.CRC) for member, name in _members(archive, source, math.inf)}
    except zipfile.BadZipFile as error:
        raise InputError(f"{archive}: cannot be read ({error}). Download or pack it again.") from error


def _opened(archive: Path) -> zipfile.ZipFile:
    """Open the archive with its names as UTF-8, which macOS writes without marking them so."""
    try:
        return zipfile.ZipFile(archive, metadata_encoding="utf-8")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{archive}: the name {error.object.decode(errors='replace')!r} in it is not UTF-8. Unpack it yourself "
            "and give the folder."
        ) from error


def _members(archive: Path, source: zipfile.ZipFile, free_bytes: float) -> list[tuple[zipfile.ZipInfo, PurePosixPath]]:
    listed = source.infolist()
    size = sum(member.file_size for member in listed)
    if len(listed) > MAX_ARCHIVE_FILES or size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"{archive}: {len(listed):,} files of {size:,} bytes is over the limit of {MAX_ARCHIVE_FILES:,} files or "
            f"{MAX_UNPACKED_BYTES:,} bytes. If you trust it, unpack it yourself and give the folder."
        )
    if size > free_bytes:
        raise InputError(f"{archive}: needs {size:,} bytes, and {free_bytes:,} are free. Move SPOKENBENCH_CACHE.")
    members = []
    for member in listed:
        text = member.filename.replace("\\", "/")
        name = PurePosixPath(text)
        if name.is_absolute() or ".." in name.parts or stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"{archive}: {text!r} is a link or leads outside the archive. Pack plain files only.")
        if name.parts and not text.endswith("/") and "__MACOSX" not in name.parts:
            members.append((member, name))
    return members
