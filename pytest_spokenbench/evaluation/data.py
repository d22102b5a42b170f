"""Loads what `--data` names, or the starter set."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

import pytest_spokenbench
from pytest_spokenbench.benchmarks import benchmarks
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Dataset, Sample
from pytest_spokenbench.files.unpack import unpacked, unzip


def starter_folder() -> Path:
    """Inside the package when it came from a wheel, and beside it in a checkout."""
    package = Path(pytest_spokenbench.__file__).resolve().parent
    return package / "starter" if (package / "starter").is_dir() else package.parent / "fixtures"


def load_samples(paths: Sequence[str]) -> Iterator[Sample]:
    origins: dict[str, Path] = {}
    for path in dict.fromkeys(Path(path) for path in paths) or [starter_folder()]:
        datasets: dict[str, Dataset] = {}
        ids: set[str] = set()
        is_starter = path.resolve().is_relative_to(starter_folder())
        for sample in _load(path):
            key = sample.dataset.key
            if origins.setdefault(key, path) != path:
                raise InputError(f"{key} is in both {origins[key]} and {path}. Give --data only one of them.")
            if sample.id in ids:
                raise InputError(f"{path}: holds {sample.id} twice. Give --data the folder of one edition.")
            ids.add(sample.id)
            if key not in datasets:
                datasets[key] = replace(sample.dataset, source="starter") if is_starter else sample.dataset
            yield replace(sample, dataset=datasets[key])
        if not ids:
            layouts = "; ".join(f"{each.title}: {each.layout}" for each in benchmarks().values())
            raise InputError(f"{path}: holds no data that is recognised. Expected {layouts}.")


def _load(path: Path) -> Iterator[Sample]:
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Check --data, or run `spokenbench download`.")
    try:
        root = (
            unpacked(path, lambda draft: unzip(path, draft))
            if path.suffix.lower() == ".zip" and path.is_file()
            else path
        )
        for each in benchmarks().values():
            own = root / each.name
            yield from each.load(own if root == starter_folder() and own.is_dir() else root)
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot be read ({error.strerror}). Check --data.") from error
