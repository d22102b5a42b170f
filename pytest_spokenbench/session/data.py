"""Loads what `--data` names, or the starter set."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

import pytest_spokenbench
from pytest_spokenbench.benchmarks import BUILT_IN_BENCHMARKS, benchmarks
from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.core.errors import InputError, SpokenbenchError
from pytest_spokenbench.core.plugins import user_traceback
from pytest_spokenbench.core.samples import Dataset, Sample
from pytest_spokenbench.files.unpack import unpack_archive


def starter_folder() -> Path:
    """The built-in starter set: inside the package when it came from a wheel, and beside it in a checkout."""
    package = Path(pytest_spokenbench.__file__).resolve().parent
    return package / "starter" if (package / "starter").is_dir() else package.parent / "fixtures"


def load_samples(paths: Sequence[str]) -> Iterator[Sample]:
    """Every sample under these paths, or with no path, the starter set of each benchmark."""
    others = [each.starter for each in benchmarks().values() if each.starter]
    starters = list(dict.fromkeys([starter_folder(), *(Path(path).resolve() for path in others)]))
    spanning = {name for name, each in benchmarks().items() if each.spans_folders}
    origins: dict[str, Path] = {}
    for path in dict.fromkeys(Path(path) for path in paths) or starters:
        datasets: dict[str, Dataset] = {}
        ids: set[str] = set()
        is_starter = any(map(path.resolve().is_relative_to, starters))
        for sample in _load(path):
            key = sample.dataset.key
            unit = sample.id if sample.dataset.benchmark in spanning else key
            if origins.setdefault(unit, path) != path:
                raise InputError(f"{unit} is in both {origins[unit]} and {path}. Give --data only one of them.")
            if sample.id in ids:
                raise InputError(f"{path}: holds {sample.id} twice. Give --data the folder of one edition.")
            ids.add(sample.id)
            if key not in datasets:
                datasets[key] = replace(sample.dataset, source="starter") if is_starter else sample.dataset
            yield replace(sample, dataset=datasets[key])
        if not ids:
            layouts = "; ".join(f"{each.title}: {each.layout}" for each in benchmarks().values() if each.layout)
            raise InputError(f"{path}: holds no data that is recognised. Expected {layouts}.")


def _load(path: Path) -> Iterator[Sample]:
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Check --data, or run `spokenbench download`.")
    try:
        is_zip = path.suffix.lower() == ".zip" and path.is_file()
        root = unpack_archive(path) if is_zip else path
        if root == starter_folder():
            yield from (sample for name, each in BUILT_IN_BENCHMARKS.items() for sample in each.load(root / name))
            return
        # Another package's starter set is for its own benchmark alone, whatever its files are called.
        owners = [each for each in benchmarks().values() if each.starter and Path(each.starter).resolve() == root]
        for each in owners or benchmarks().values():
            yield from each.load(root) if each.name in BUILT_IN_BENCHMARKS else _load_checked(each, root)
    except OSError as error:
        raise InputError(f"{error.filename or path}: cannot be read ({error.strerror}). Check --data.") from error


def _load_checked(benchmark: Benchmark, path: Path) -> Iterator[Sample]:
    """The samples of another package's benchmark, with a clear error for one that would break the run later."""
    try:
        for given in benchmark.load(path):
            sample = msgspec.json.decode(msgspec.json.encode(given, enc_hook=os.fspath), type=Sample)
            key = sample.dataset.key
            if not key.startswith(f"{benchmark.name}/") or key == f"{benchmark.name}/overall":
                raise ValueError(f"the dataset key {key!r} must be {benchmark.name}/NAME, with any NAME but overall")
            if not sample.id.startswith(f"{key}/") or not sample.turns:
                raise ValueError(f"the sample {sample.id!r} needs a turn, and an id that starts with {key}/")
            yield sample
    except (SpokenbenchError, OSError):
        raise
    except Exception as error:
        raise InputError(f"{path}: {benchmark.title} cannot load it.\n{user_traceback(error)}") from error
