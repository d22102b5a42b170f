"""The loaded samples, written once to the scratch folder, so that no process has to hold or load them all."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import Dataset, Sample, Variant, repeated, under
from pytest_spokenbench.core.selection import choose, in_turn, matches, wants
from pytest_spokenbench.core.settings import Selection
from pytest_spokenbench.engine.rpc.messages import Step

_SAMPLES, _INDEX = "samples.msgpack", "index.msgpack"
_DECODER = msgspec.msgpack.Decoder(Sample)


class PlanEntry(Struct, array_like=True, gc=False):
    """Where one sample lies in the file, and whether `--datasets`, `--limit` and `--shard` chose it."""

    id: str
    offset: int
    size: int
    chosen: bool = False
    tags: tuple[str, ...] = ()
    variant: Variant | None = None


class PlanDataset(Struct):
    """One dataset and all its samples."""

    dataset: Dataset
    entries: list[PlanEntry]

    @property
    def size(self) -> int:
        """How many samples it has, however often each is repeated."""
        return sum(not entry.variant or entry.variant.repeat == 1 for entry in self.entries)


class _Index(Struct):
    listings: list[PlanDataset]
    markers: dict[str, frozenset[str]]
    """The tags of each benchmark. Workers learn them here, so that they need not import the benchmarks."""
    order: list[str] | None = None
    """For a run that may end early, the chosen ids in the order in which they run."""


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


Variants = Callable[[Dataset, bool], dict[str, Variant]]
"""The ways in which a dataset is asked, by what follows the `@`, given whether it has words to synthesise."""


def write_plan(
    scratch: Path,
    samples: Iterable[Sample],
    selection: Selection,
    markers: dict[str, frozenset[str]],
    variants: Variants = lambda dataset, written: {"": Variant()},
    order_seed: int | None = None,
) -> None:
    """Writes the samples and their index, with the selection applied, and an entry for each variant and repeat.

    With `order_seed`, the samples are to run in a seeded order that takes from every dataset in turn.
    """
    listings: dict[str, PlanDataset] = {}
    items: dict[str, str] = {}
    written: set[str] = set()
    live: set[str] = set()
    with (scratch / _SAMPLES).open("wb") as file:
        for sample in samples:
            listing = listings.setdefault(sample.dataset.key, PlanDataset(sample.dataset, []))
            offset, size = file.tell(), file.write(msgspec.msgpack.encode(sample))
            listing.entries.append(PlanEntry(sample.id, offset, size, tags=sample.tags))
            items[sample.id] = sample.item
            if sample.is_written:
                written.add(sample.id)
            if not sample.takes_conditions:
                live.add(sample.id)
    for pattern in selection.datasets:
        if not any(matches(listing.dataset, pattern) for listing in listings.values()):
            raise InputError(f"--datasets: {pattern!r} matches no dataset. {_suggestion(pattern, list(listings))}")
    expanded: list[PlanDataset] = []
    for listing in listings.values():
        if wanted := wants(selection, listing.dataset):
            chosen = choose(selection, [(entry.id, items[entry.id]) for entry in listing.entries])
            for entry in listing.entries:
                entry.chosen = entry.id in chosen
        ways = variants(listing.dataset, any(entry.id in written for entry in listing.entries)) if wanted else {}
        expanded += _expand(listing, ways, selection.repeats, written, live)
    _require_distinct(expanded)
    order = None if order_seed is None else in_turn((_to_order(each, items) for each in expanded), order_seed)
    (scratch / _INDEX).write_bytes(msgspec.msgpack.encode(_Index(expanded, markers, order)))


def _to_order(listing: PlanDataset, items: dict[str, str]) -> list[tuple[str, str, int]]:
    variants = ((entry.id, entry.variant or Variant(entry.id)) for entry in listing.entries if entry.chosen)
    return [(name, items[variant.original] or variant.original, variant.repeat) for name, variant in variants]


def _expand(
    listing: PlanDataset, ways: dict[str, Variant], repeats: int, written: set[str], live: set[str]
) -> Iterator[PlanDataset]:
    """Yield the dataset under each voice and condition. The clean one is always there, even if it is not selected."""
    # A live conversation takes no condition. Beside other samples it is left out, so that their score is not partial.
    clean_only = set() if all(entry.id in live for entry in listing.entries) else live
    if "" not in ways:
        yield PlanDataset(listing.dataset, [replace(entry, chosen=False) for entry in listing.entries])
    for name, way in ways.items():
        if way == Variant() and repeats == 1:
            yield listing
            continue
        entries = [
            replace(
                entry,
                id=repeated(under(entry.id, name), repeat),
                variant=Variant(entry.id, way.voice if entry.id in written else "", way.condition, repeat),
            )
            for entry in listing.entries
            if entry.id in written or name == way.condition  # A recording has only its own voice.
            if not (way.condition and entry.id in clean_only)
            for repeat in range(1, 1 + (repeats if entry.chosen else 1))
        ]
        yield PlanDataset(listing.dataset.under(name), entries)


def _require_distinct(listings: list[PlanDataset]) -> None:
    seen: set[str] = set()
    for name in (entry.id for listing in listings for entry in listing.entries):
        if name in seen:
            raise InputError(f"{name} is the id of a sample, and of another's repeat or condition. Rename the sample.")
        seen.add(name)


class Plan:
    """Reads samples one at a time from what `write_plan` wrote."""

    def __init__(self, scratch: Path) -> None:
        index = msgspec.msgpack.decode((scratch / _INDEX).read_bytes(), type=_Index)
        self.listings = index.listings
        self.order = index.order
        self.benchmarks = list(index.markers)
        self._entries = {entry.id: entry for listing in self.listings for entry in listing.entries}
        tags = [*index.markers.values(), *{entry.tags for entry in self._entries.values()}]
        self.markers = sorted({*index.markers, *(tag for each in tags for tag in each)})
        self._datasets = {entry.id: listing.dataset.key for listing in self.listings for entry in listing.entries}
        self._file = os.open(scratch / _SAMPLES, os.O_RDONLY)

    def __contains__(self, sample_id: str) -> bool:
        return sample_id in self._entries

    def sample(self, sample_id: str) -> Sample:
        entry = self._entries[sample_id]
        sample = _DECODER.decode(os.pread(self._file, entry.size, entry.offset))
        if entry.variant is None:
            return sample
        item = sample.item or (sample.id if entry.id != sample.id else "")
        return replace(sample, id=entry.id, item=item, variant=entry.variant)

    def first_record(self, sample_id: str) -> Record:
        """The pending record that the sample begins with."""
        entry, record = self._entries[sample_id], Record.start(sample_id, self._datasets[sample_id])
        if entry.tags or entry.variant:
            return replace(record, tags=entry.tags, repeat=entry.variant.repeat if entry.variant else 1)
        return record

    def dataset_of(self, sample_id: str) -> str:
        return self._datasets[sample_id]

    def datasets_of(self, sample_ids: Iterable[str]) -> list[Dataset]:
        """The datasets that have any of these samples."""
        wanted = set(map(self.dataset_of, sample_ids))
        return [each.dataset for each in self.listings if each.dataset.key in wanted]

    def samples(self) -> Iterator[Sample]:
        """Every sample in the data, chosen or not, as its benchmark loaded it."""
        places = {(entry.size, entry.offset): None for entry in self._entries.values()}
        return (_DECODER.decode(os.pread(self._file, *place)) for place in places)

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
