"""`--datasets`, `--limit` and `--shard`: the same samples on every machine, whatever order the data comes in."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from itertools import zip_longest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import listed
from pytest_spokenbench.core.samples import Dataset, benchmark_of
from pytest_spokenbench.core.settings import Selection


def matches(dataset: Dataset, pattern: str) -> bool:
    """By key (`uro/Repeat`), by name (`Repeat`), or by a group that it is in (`uro/basic/en`), in any letter case."""
    pattern = pattern.lower().rstrip("/")
    return any(name.lower() == pattern or fnmatchcase(name.lower(), pattern) for name in _names(dataset, pattern))


def wants(selection: Selection, dataset: Dataset) -> bool:
    return not selection.datasets or any(matches(dataset, pattern) for pattern in selection.datasets)


def require_matches(patterns: Iterable[str], datasets: Collection[Dataset]) -> None:
    """Raise InputError for a pattern that matches none of the datasets, or a bare name that two benchmarks have."""
    for pattern in patterns:
        matched: dict[str, list[str]] = {}
        for dataset in datasets:
            if matches(dataset, pattern):
                matched.setdefault(dataset.benchmark, []).append(dataset.key)
        if not matched:
            keys = [dataset.key for dataset in datasets]
            raise InputError(f"--datasets: {pattern!r} matches no dataset. {_suggestion(pattern, keys)}")
        if len(matched) > 1 and not any(character in pattern.rstrip("/") for character in "/*?["):
            raise InputError(
                f"--datasets: {pattern!r} is ambiguous. It may mean {', or '.join(map(listed, matched.values()))}. "
                "Give a full key, or BENCHMARK/* for all of one benchmark."
            )


def choose(selection: Selection, samples: Sequence[tuple[str, str]]) -> set[str]:
    """The ids to run among one dataset's samples, each given as its id and its item."""
    if selection.limit is not None:
        ranked = sorted(samples, key=lambda sample: (_rank("limit", sample[1] or sample[0]), sample[0]))
        samples = ranked[: selection.limit]
    index, count = selection.shard or (1, 1)
    return {sample_id for sample_id, _ in samples if count == 1 or _rank("shard", sample_id) % count == index - 1}


def in_turn(datasets: Iterable[Sequence[tuple[str, str, int]]], seed: int) -> list[str]:
    """The ids in a seeded order that takes from every dataset in turn. Each sample is its id, item and repeat.

    Samples of one item stand at the same place in their datasets, and repeats come after all first tries.
    """
    shuffled = [sorted(each, key=lambda sample: (sample[2], _rank(f"order/{seed}", sample[1]))) for each in datasets]
    return [sample[0] for row in zip_longest(*shuffled) for sample in row if sample]


def _names(dataset: Dataset, pattern: str) -> Iterator[str]:
    yield dataset.key
    yield dataset.key.partition("/")[2]
    parts = dataset.key.split("/")
    tags = [dataset.benchmark, *dataset.tags.values()]
    # A wildcard goes by keys alone, or `uro/*-zh` and `*en*` would catch groups that nobody meant.
    if not any(character in pattern.removesuffix("/*") for character in "*?["):
        for path in (parts, tags):
            for length in range(1, len(path) + 1):
                yield "/".join(path[:length])
                yield "/".join(path[:length]) + "/"
        yield from (f"{dataset.benchmark}/{tag}" for tag in dataset.tags.values())


def _suggestion(pattern: str, keys: Sequence[str]) -> str:
    if not keys:
        return "The data has none."
    if close := get_close_matches(pattern if "/" in pattern else f"{benchmark_of(keys[0])}/{pattern}", keys, n=3):
        return f"Did you mean {' or '.join(close)}?"
    return f"The data has {listed(keys, 6)}."


def _rank(purpose: str, name: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{purpose}/{name}".encode()).digest()[:8])
