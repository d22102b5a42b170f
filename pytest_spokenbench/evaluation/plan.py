"""The loaded samples, written once to the scratch folder, so that no process has to hold or load them all."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import Dataset, Sample
from pytest_spokenbench.core.selection import choose, matches, wants
from pytest_spokenbench.core.settings import Selection
from pytest_spokenbench.evaluation.messages import Step

_SAMPLES, _INDEX = "samples.msgpack", "index.msgpack"
_DECODER = msgspec.msgpack.Decoder(Sample)


class PlanEntry(Struct, array_like=True, gc=False):
    """Where one sample lies in the file, and whether `--datasets`, `--limit` and `--shard` chose it."""

    id: str
    offset: int
    size: int
    chosen: bool = False


class PlanDataset(Struct):
    """One dataset and all its samples."""

    dataset: Dataset
    entries: list[PlanEntry]


class _Index(Struct):
    listings: list[PlanDataset]
    markers: dict[str, frozenset[str]]
    """The tags of each benchmark. Workers learn them here, so that they need not import the benchmarks."""


class CollectedTest(Struct, array_like=True):
    """A test that asks the model, and that survived `-k` and `-m`."""

    nodeid: str
    record: Record
    """The pending record of its first reply."""
    sample_id: str
    """Empty for a test of the user's own recordings."""
    steps: tuple[Step, ...]
    """Those of the scorer fixtures that it takes."""

    @property
    def counts(self) -> bool:
        """Whether it is a benchmark's test, rather than one of the user's own."""
        return self.record.id == self.sample_id


class Collection(Struct):
    """What collection found, which under xdist only the workers know."""

    tests: list[CollectedTest]
    benchmarks: set[str]
    """Those whose tests were collected, whether or not any is selected."""
    customised: bool
    """Whether the user's code takes part in a benchmark's test, and so may attach metrics of any name."""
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
    """Writes the samples and their index, with the selection applied."""
    listings: dict[str, PlanDataset] = {}
    items: dict[str, str] = {}
    with (scratch / _SAMPLES).open("wb") as file:
        for sample in samples:
            listing = listings.setdefault(sample.dataset.key, PlanDataset(sample.dataset, []))
            listing.entries.append(PlanEntry(sample.id, file.tell(), file.write(msgspec.msgpack.encode(sample))))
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
    """Reads samples one at a time from what `write_plan` wrote."""

    def __init__(self, scratch: Path) -> None:
        index = msgspec.msgpack.decode((scratch / _INDEX).read_bytes(), type=_Index)
        self.listings = index.listings
        self.benchmarks = list(index.markers)
        self.markers = sorted({*index.markers, *(tag for tags in index.markers.values() for tag in tags)})
        self._entries = {entry.id: entry for listing in self.listings for entry in listing.entries}
        self._datasets = {entry.id: listing.dataset.key for listing in self.listings for entry in listing.entries}
        self._file = os.open(scratch / _SAMPLES, os.O_RDONLY)

    def __contains__(self, sample_id: str) -> bool:
        return sample_id in self._entries

    def sample(self, sample_id: str) -> Sample:
        entry = self._entries[sample_id]
        return _DECODER.decode(os.pread(self._file, entry.size, entry.offset))

    def dataset_of(self, sample_id: str) -> str:
        return self._datasets[sample_id]

    def datasets_of(self, sample_ids: Iterable[str]) -> list[Dataset]:
        """The datasets that have any of these samples."""
        wanted = set(map(self.dataset_of, sample_ids))
        return [each.dataset for each in self.listings if each.dataset.key in wanted]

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
