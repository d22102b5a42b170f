"""The loaded samples, written once to the scratch folder, so that no process has to hold or load them all."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Dataset, Sample
from pytest_spokenbench.core.selection import choose, matches, wants
from pytest_spokenbench.core.settings import Selection

_SAMPLES, _INDEX = "samples.msgpack", "index.msgpack"
_DECODER = msgspec.msgpack.Decoder(Sample)


class Entry(Struct, array_like=True, gc=False):
    id: str
    offset: int
    size: int
    chosen: bool = False


class Listing(Struct):
    dataset: Dataset
    entries: list[Entry]


class _Index(Struct):
    listings: list[Listing]
    markers: dict[str, frozenset[str]]
    """The tags of each benchmark. Workers learn them here, so that they need not import the benchmarks."""


class Collected(Struct, array_like=True, gc=False):
    """A test of one sample that survived `-k` and `-m`."""

    nodeid: str
    sample_id: str
    scorers: tuple[str, ...]
    counts: bool
    """Whether it is a benchmark's own test, whose record goes into the scores."""


class Collection(Struct):
    """What collection found, which under xdist only the workers know."""

    tests: list[Collected]
    uses_model: bool
    problem: str = ""

    @staticmethod
    def path(scratch: Path) -> Path:
        return scratch / "collection.msgpack"

    @classmethod
    def read(cls, scratch: Path) -> "Collection":
        return msgspec.msgpack.decode(cls.path(scratch).read_bytes(), type=cls)


def write_plan(
    scratch: Path, samples: Iterable[Sample], selection: Selection, markers: dict[str, frozenset[str]]
) -> None:
    listings: dict[str, Listing] = {}
    items: dict[str, str] = {}
    with (scratch / _SAMPLES).open("wb") as file:
        for sample in samples:
            listing = listings.setdefault(sample.dataset.key, Listing(sample.dataset, []))
            listing.entries.append(Entry(sample.id, file.tell(), file.write(msgspec.msgpack.encode(sample))))
            items[sample.id] = sample.item
    for pattern in selection.datasets:
        if not any(matches(listing.dataset, pattern) for listing in listings.values()):
            raise InputError(f"--datasets: {pattern!r} matches no dataset. {_suggestion(pattern, list(listings))}")
    for listing in listings.values():
        if wants(selection, listing.dataset):
            chosen = choose(selection, [(entry.id, items[entry.id]) for entry in listing.entries])
            for entry in listing.entries:
                entry.chosen = entry.id in chosen
    (scratch / _INDEX).write_bytes(msgspec.msgpack.encode(_Index(list(listings.values()), markers)))


class Plan:
    def __init__(self, scratch: Path) -> None:
        index = msgspec.msgpack.decode((scratch / _INDEX).read_bytes(), type=_Index)
        self.listings = index.listings
        self.benchmarks = list(index.markers)
        self.markers = sorted({*index.markers, *(tag for tags in index.markers.values() for tag in tags)})
        self._entries = {entry.id: entry for listing in self.listings for entry in listing.entries}
        self._file = os.open(scratch / _SAMPLES, os.O_RDONLY)

    def __contains__(self, sample_id: str) -> bool:
        return sample_id in self._entries

    def sample(self, sample_id: str) -> Sample:
        entry = self._entries[sample_id]
        return _DECODER.decode(os.pread(self._file, entry.size, entry.offset))

    def samples(self) -> Iterator[Sample]:
        """Every sample in the data, chosen or not."""
        return map(self.sample, self._entries)

    def close(self) -> None:
        os.close(self._file)


def _suggestion(pattern: str, keys: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(pattern if "/" in pattern else f"{keys[0].partition('/')[0]}/{pattern}", keys, n=3)
    return (
        f"Did you mean {' or '.join(close)}?"
        if close
        else f"The data has {', '.join(keys[:6])}{'...' * (len(keys) > 6)}"
    )
