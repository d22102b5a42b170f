"""Names and fetches a model's weights: a folder, or a Hugging Face id with an optional `@revision`.

An id means the revision in the hub's cache, so a run needs no network and a score never changes under its old name.
"""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.measure.base import MeasuringModel

_HUB_ID = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*(?:@[\w./-]+)?")
_SETTINGS = re.compile(r"(?!.*\.index\.|trainer_state)[^.].*\.(?:json|txt|model|jinja)")
# Repositories hold the same weights in several formats. The first of these that a folder has is the one to use.
_FORMATS = (
    re.compile(r"model(?:-\d+-of-\d+)?\.safetensors(?:\.index\.json)?"),
    re.compile(r"pytorch_model(?:-\d+-of-\d+)?\.bin(?:\.index\.json)?"),
    re.compile(r"model\.(?:bin|pt)"),
)
_MODULE_FOLDER = re.compile(r"(?:\d+_\w+)?")


class PretrainedModel(MeasuringModel):
    """A measuring model whose `spec` names its weights."""

    def name(self) -> str:
        return weights_name(self.spec)

    def fetch(self) -> None:
        fetch_weights(self.spec)


def weights_name(spec: str) -> str:
    """Return the name for signatures, such as `openai/whisper-small@973afd2`. It is the same on every machine."""
    folder = _folder(spec)
    return f"{folder.name if folder else spec.partition('@')[0]}@{weights_identity(spec)[:7]}"


def weights_identity(spec: str) -> str:
    """Return the hub's commit, or a hash of a local folder's weights and settings."""
    if (folder := _folder(spec)) is None:
        return _commit(spec)
    names = _needed([path.relative_to(folder).as_posix() for path in (*folder.glob("*"), *folder.glob("*/*"))])
    if not any(pattern.fullmatch(Path(name).name) for name in names for pattern in _FORMATS):
        raise InputError(f"{folder}: no weights in this folder. Give the folder with model.safetensors or model.bin.")
    try:
        return hashlib.sha256("".join(f"{name} {file_hash(folder / name)}\n" for name in names).encode()).hexdigest()
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror}). Restore the file.") from error


def fetch_weights(spec: str, files: Sequence[str] | None = None) -> Path:
    """Download the model's settings and one format of its weights, or just `files`, and return their folder."""
    if folder := _folder(spec):
        return folder
    from huggingface_hub import snapshot_download

    repository, commit = spec.partition("@")[0], _commit(spec)
    snapshot = _hub_folder(repository) / "snapshots" / commit
    wanted = files or _needed(_listing(spec, commit, snapshot))
    if all((snapshot / name).is_file() for name in wanted):
        return snapshot
    with hub_errors(spec):
        return Path(str(snapshot_download(repository, revision=commit, allow_patterns=list(wanted))))


def is_offline() -> bool:
    """Whether HF_HUB_OFFLINE forbids downloads."""
    from huggingface_hub import constants

    return constants.HF_HUB_OFFLINE


def _folder(spec: str) -> Path | None:
    path = Path(spec).expanduser()
    if spec and path.is_dir():
        return path.resolve()
    if path.exists() or not _HUB_ID.fullmatch(spec):
        raise InputError(f"{spec!r} is not a model. Give a Hugging Face id (owner/name) or a model's folder.")
    return None


def _needed(names: Sequence[str]) -> list[str]:
    folders: dict[str, list[str]] = {}
    for name in names:
        folder, _, file = name.rpartition("/")
        if _MODULE_FOLDER.fullmatch(folder):
            folders.setdefault(folder, []).append(file)
    needed = []
    for folder, files in folders.items():
        weights = next(filter(None, ([file for file in files if form.fullmatch(file)] for form in _FORMATS)), [])
        needed += [f"{folder}/{file}".lstrip("/") for file in (*weights, *filter(_SETTINGS.fullmatch, files))]
    return sorted(needed)


def _hub_folder(repository: str) -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE).expanduser() / f"models--{repository.replace('/', '--')}"


@cache
def _commit(spec: str) -> str:
    repository, _, revision = spec.partition("@")
    if re.fullmatch("[0-9a-f]{40}", revision):
        return revision
    reference = _hub_folder(repository) / "refs" / (revision or "main")
    if reference.is_file() and re.fullmatch("[0-9a-f]{40}", commit := reference.read_text().strip()):
        return commit
    from huggingface_hub import HfApi

    with hub_errors(spec):
        return str(HfApi().resolve_revision(repository, revision=revision or None).resolved)


def _listing(spec: str, commit: str, snapshot: Path) -> list[str]:
    """List the repository's files or, with no network, those that an earlier download left."""
    from huggingface_hub import get_cached_repo_tree, list_repo_files
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    repository = spec.partition("@")[0]
    try:
        return [file.path for file in get_cached_repo_tree(repository, revision=commit)]
    except CachedRepoTreeNotFoundError:
        present = [path.relative_to(snapshot).as_posix() for path in snapshot.rglob("*")]
    try:
        with hub_errors(spec):
            return list_repo_files(repository, revision=commit)
    except InputError:
        if any(form.fullmatch(name) for name in present for form in _FORMATS):
            return present
        raise


@contextmanager
def hub_errors(spec: str) -> Iterator[None]:
    """Turn any failure to get this model from the hub into an InputError."""
    try:
        yield
    except Exception as error:
        if is_offline():
            raise InputError(f"{spec} is not in the Hugging Face cache.") from error
        # The hub's client passes on the errors of whichever HTTP library it uses, so no narrower class fits.
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise InputError(
            f"{spec}: not a folder, and Hugging Face did not give it ({cause}). Check the id and the network, "
            "run `hf auth login` if the model is private, or give the folder of a downloaded copy."
        ) from error
