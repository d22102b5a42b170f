"""Downloads a benchmark's files from the Hugging Face Hub."""

import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from pytest_spokenbench.core.errors import InputError, SpokenbenchError
from pytest_spokenbench.files.paths import file_hash, inside


def download_files(repository: str, patterns: Sequence[str], folder: Path) -> list[Path]:
    """Download a dataset repository's matching files into `folder`, resuming any partial download."""
    from filelock import FileLock
    from huggingface_hub import HfApi

    folder.mkdir(parents=True, exist_ok=True)
    files = []
    try:
        with FileLock(folder / ".download.lock"):
            for pattern in patterns:
                parent = pattern.rpartition("/")[0] or None
                listed = HfApi().list_repo_tree(repository, parent, repo_type="dataset")
                found = [
                    entry for entry in listed if hasattr(entry, "size") and PurePosixPath(entry.path).match(pattern)
                ]
                if not found:
                    raise InputError(f"{repository}: has no {pattern} any more. Download it by hand and use --data.")
                files += [_fetch(repository, entry, inside(folder, entry.path, repository)) for entry in found]
    except SpokenbenchError:
        raise
    except Exception as error:
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise InputError(
            f"{repository}: cannot be downloaded ({cause}). Check the connection, or set HF_ENDPOINT to a mirror, and "
            "run the command again: it goes on where it stopped."
        ) from error
    return files


def _fetch(repository: str, entry: Any, target: Path) -> Path:
    """Download one file. Unlike `hf_hub_download`, this can resume, which matters for an archive of 30 GB."""
    from huggingface_hub import hf_hub_url
    from huggingface_hub.file_download import http_get
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    if target.is_file() and _is_intact(target, entry):
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    part = target.with_name(f".{target.name}.{entry.blob_id[:12]}.part")
    with part.open("ab") as file:
        if (done := file.seek(0, os.SEEK_END)) < entry.size:
            url = hf_hub_url(repository, entry.path, repo_type="dataset")
            options = {"resume_size": done, "expected_size": entry.size, "displayed_filename": entry.path}
            http_get(url, file, headers=build_hf_headers(), **options)
    if not _is_intact(part, entry):
        part.unlink()
        raise InputError(f"{repository}: {entry.path} arrived damaged and was removed. Run the command again.")
    return part.replace(target)


def _is_intact(path: Path, entry: Any) -> bool:
    """Check a file against the Hub's listing, which has the SHA-256 of a large file and the Git id of a small one."""
    from huggingface_hub.utils.sha import git_hash

    if path.stat().st_size != entry.size:
        return False
    return bool(file_hash(path) == entry.lfs.sha256 if entry.lfs else git_hash(path.read_bytes()) == entry.blob_id)
