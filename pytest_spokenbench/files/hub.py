"""Downloads a benchmark's files from the Hugging Face Hub."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from pytest_spokenbench.core.errors import InputError, SpokenbenchError
from pytest_spokenbench.files.paths import file_hash, inside
from pytest_spokenbench.files.receipts import extend_receipt

T = TypeVar("T")

_RETRY_WAITS_S = (1, 2, 4, 8, 16)
_MANY_FILES = 50
"""From this many on, files are fetched side by side, under one progress bar."""
_CONNECTIONS = 8


def download_dataset(repository: str, patterns: Sequence[str], folder: Path, *, within: str = "") -> list[Path]:
    """Download the matching files of a Hub dataset's folder `within`, and leave a receipt there for `with_source`.

    A pattern is a path whose last part may be a glob. A partial download is resumed, and a whole one is only checked.
    """
    files = download_files(repository, [str(PurePosixPath(within, pattern)) for pattern in patterns], folder)
    extend_receipt(folder.resolve() / within, files)
    return files


def download_files(repository: str, patterns: Sequence[str], folder: Path) -> list[Path]:
    """Download a dataset repository's matching files into `folder`, resuming any partial download."""
    from filelock import FileLock
    from huggingface_hub import HfApi

    folder.mkdir(parents=True, exist_ok=True)

    @cache
    def listed(parent: str) -> dict[str, Any]:
        entries = _despite_5xx(lambda: list(HfApi().list_repo_tree(repository, parent or None, repo_type="dataset")))
        return {entry.path: entry for entry in entries if hasattr(entry, "size")}

    wanted: dict[Path, Any] = {}
    try:
        with FileLock(folder / ".download.lock"):
            for pattern in patterns:
                entries = listed(pattern.rpartition("/")[0])
                found = [pattern] if pattern in entries else [n for n in entries if PurePosixPath(n).match(pattern)]
                if not found:
                    raise InputError(f"{repository}: has no {pattern} any more. Download it by hand and use --data.")
                wanted |= {inside(folder, name, repository): entries[name] for name in found}
            return _fetch_all(repository, wanted)
    except SpokenbenchError:
        raise
    except Exception as error:
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise InputError(
            f"{repository}: cannot be downloaded ({cause}). Check the connection, or set HF_ENDPOINT to a mirror, and "
            "run the command again: it goes on where it stopped."
        ) from error


def _fetch_all(repository: str, entries: dict[Path, Any]) -> list[Path]:
    from huggingface_hub.utils import tqdm  # type: ignore[attr-defined]

    if len(entries) < _MANY_FILES:
        return [_fetch(repository, entry, target) for target, entry in entries.items()]

    class Hidden(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]

    with ThreadPoolExecutor(_CONNECTIONS) as pool:
        files = pool.map(lambda target: _fetch(repository, entries[target], target, Hidden), entries)
        try:
            return list(tqdm(files, total=len(entries), unit="file", disable=None))  # type: ignore[no-untyped-call]
        finally:
            pool.shutdown(cancel_futures=True)


def _fetch(repository: str, entry: Any, target: Path, progress_bar: Any = None) -> Path:
    """Download one file. Unlike `hf_hub_download`, this can resume, which matters for an archive of 30 GB."""
    from huggingface_hub import hf_hub_url
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    if target.is_file() and _is_intact(target, entry):
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(f".{target.name}.{entry.blob_id[:12]}.part")

    def get_the_rest() -> None:
        with part.open("ab") as file:
            if (done := file.seek(0, os.SEEK_END)) < entry.size:
                url = hf_hub_url(repository, entry.path, repo_type="dataset")
                options = {"resume_size": done, "expected_size": entry.size, "displayed_filename": entry.path}
                http_get(url, file, headers=build_hf_headers(), tqdm_class=progress_bar, **options)

    _despite_5xx(get_the_rest)
    if not _is_intact(part, entry):
        part.unlink()
        raise InputError(f"{repository}: {entry.path} arrived damaged and was removed. Run the command again.")
    return part.replace(target)


def _despite_5xx(request: Callable[[], T]) -> T:
    """Make a request again after a server's error, which the Hub's client does not retry."""
    from huggingface_hub.errors import HfHubHTTPError

    for wait_s in _RETRY_WAITS_S:
        try:
            return request()
        except HfHubHTTPError as error:
            if error.response.status_code < 500:
                raise
        time.sleep(wait_s)
    return request()


def _is_intact(path: Path, entry: Any) -> bool:
    """Check a file against the Hub's listing, which has the SHA-256 of a large file and the Git id of a small one."""
    from huggingface_hub.utils.sha import git_hash

    if path.stat().st_size != entry.size:
        return False
    return bool(file_hash(path) == entry.lfs.sha256 if entry.lfs else git_hash(path.read_bytes()) == entry.blob_id)
