"""Identifies what is being evaluated by content, so that new weights under an old name are noticed."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from pytest_spokenbench.core.records import ModelInfo
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.models.imports import adapter_files, own_modules, search_path
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.models.read_paths import read_paths
from pytest_spokenbench.providers.masking import given_model, secrets_in
from pytest_spokenbench.providers.secrets import is_secret_name, without_keys, without_values, words_in

_MOST_FILES = 2000
"""A folder with more files is a store of data, and no one model."""
_PLACE = r"(?:dir|directory|folder|path|file|root|home|to)"
_NOT_READ = re.compile(
    r"(?:log|logging|out|output|cache|tmp|temp|scratch|work|save|dump|trace|debug|result|report|offload"
    rf"|key|token|cred|credential|cookie|hf|torch|cuda|library|pythonpath)s?{_PLACE}?"
)
"""The last word of a name, before any word for a place, whose value is an output, a key or installed software."""
_NO_INPUT = (".env", ".key", ".pem", ".wav", ".mp3", ".flac", ".ogg", ".pcm")
"""Keys may be rotated, and the audio that a model's code reads is mostly what another program has just made for it."""
_WRITTEN = re.compile(r"(?:^|/)(?:logs?|cache|tmp)/|\.(?:log|lock|pid|tmp)$")
_TOKEN = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z0-9]{14,}|[A-Za-z]{20,}|[0-9a-f]{8}(?:-[0-9a-f]{4,12}){4}")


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


def model_files(settings: ModelSettings, adapter: Adapter) -> dict[str, dict[str, str]]:
    """The hashes for `ModelInfo.files`: of what the options and variables name, and the adapter imports or reads."""
    secrets = secrets_in(given_model(settings))

    def storable(label: str) -> str:
        label = without_keys(without_values(label.encode(errors="replace").decode(), secrets.keys | secrets.suspects))
        return _TOKEN.sub(lambda token: f"[{hashlib.sha256(token[0].encode()).hexdigest()[:5]}]", label)

    cwd = Path(settings.cwd or "").resolve()
    found: dict[str, dict[str, set[Path]]] = {}
    for flag, values in (("--model-option", settings.options), ("--model-env", settings.env)):
        for name, value in values.items():
            for text in _paths_in(name, value):
                for label, file in _named_files(cwd / os.path.expanduser(text), cwd).items():  # noqa: PTH111
                    found.setdefault(f"{flag}={name}", {}).setdefault(label, set()).add(file)
    if adapter.source:
        env = os.environ | settings.env
        folders = search_path(env.get("PYTHONPATH", ""), cwd, same_python=not settings.python)
        given = env | settings.options
        given |= {"checkpoint": settings.checkpoint} if settings.checkpoint else {}
        code, home = adapter_files(Path(adapter.source)), Path(adapter.folder or "").resolve()
        found[ModelInfo.IMPORTS] = own_modules(code, [home, *folders], cwd, given)
        code = code.union(*found[ModelInfo.IMPORTS].values())
        # What is given has been hashed already, or was left out for its name.
        known = [settings.checkpoint, *settings.options.values(), *settings.env.values()]
        for path in sorted(read_paths(code, cwd, given) - {cwd / value for value in known if value}):
            name = "." if cwd.is_relative_to(path) or home.is_relative_to(path) else storable(path.name)
            for label, file in _read_files(path, cwd, home).items():
                found.setdefault(f"the path {name} in its code", {}).setdefault(label, set()).add(file)

    hashes: dict[str, dict[str, str]] = {}
    with ThreadPoolExecutor(8) as pool:
        for origin, files in found.items():
            stored: dict[str, set[Path]] = {}
            for label in sorted(files):
                stored.setdefault(storable(label), set()).update(files[label])
            if stored:
                hashes[origin] = dict(zip(stored, pool.map(_joint_hash, stored.values()), strict=True))
    return hashes


def _joint_hash(files: Iterable[Path]) -> str:
    digests = sorted({file_hash(file) for file in files if os.access(file, os.R_OK)})
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()[:16]


def _paths_in(name: str, value: object) -> Iterator[str]:
    """The parts of a value that may name something for the model to read: itself, or those of a list or of JSON."""
    if name in ("PATH", "HOME") or _names_no_input(name):
        return
    if isinstance(value, dict):
        yield from (path for key, each in value.items() for path in _paths_in(key, each))
    elif isinstance(value, list):
        yield from (path for each in value for path in _paths_in(name, each))
    elif isinstance(value, str) and "://" not in value.partition("{")[0]:
        try:
            parsed = json.loads(value)
        except (ValueError, RecursionError):
            yield from filter(None, {value, *map(str.strip, re.split(r"[,:;=]", value))})
        else:
            yield from _paths_in(name, parsed) if isinstance(parsed, dict | list) else [value]


def _names_no_input(name: str) -> bool:
    words = [word for word in words_in(name) if not re.fullmatch(_PLACE, word)]
    return is_secret_name(name) or bool(words and _NOT_READ.fullmatch(words[-1]))


def _read_files(path: Path, cwd: Path, home: Path) -> dict[str, Path]:
    """The files that decide the replies, at a path that the code reads.

    A folder, or a file outside the project, counts only if it has weights. Any other may belong to the machine.
    """
    if path.name.startswith(".") or path.suffix in _NO_INPUT or _names_no_input(path.stem):
        return {}
    if path.is_file() and (path.is_relative_to(cwd) or path.is_relative_to(home)):
        return _named_files(path, cwd)
    try:
        beside = [path] if path.is_file() else list(path.iterdir())
    except OSError:
        return {}
    return _named_files(path, cwd) if any(each.name.endswith(ModelInfo.WEIGHTS) for each in beside) else {}


def _named_files(path: Path, cwd: Path) -> dict[str, Path]:
    """The file, or those in the folder, without logs. Of a project's folder or a huge one, only its own weights."""
    try:
        if path.is_file():
            return {} if _WRITTEN.search(path.name) else {path.name: path}
        is_broad = any(each.is_relative_to(path.resolve()) for each in (cwd, Path.cwd(), Path.home()))
        files = [] if is_broad else list(islice(_files(path, set()), _MOST_FILES + 1))
        if is_broad or len(files) > _MOST_FILES:
            files = [each for each in path.iterdir() if each.name.endswith(ModelInfo.WEIGHTS) and each.is_file()]
    except (OSError, ValueError):
        return {}
    named = {file.relative_to(path).as_posix(): file for file in files}
    return {name: file for name, file in named.items() if not _WRITTEN.search(name)}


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
