"""The loaded samples, written once to the scratch folder, so that no process has to hold or load them all."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.records import Record, Scope
from pytest_spokenbench.core.samples import Dataset, Sample, Variant
from pytest_spokenbench.engine.rpc.messages import Step
from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.runs.media import sample_hash

SAMPLES_FILE, INDEX_FILE = "samples.msgpack", "index.msgpack"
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


class PlanIndex(Struct):
    """What is known of the samples without reading one."""

    listings: list[PlanDataset]
    markers: dict[str, frozenset[str]]
    """The tags of each benchmark. Workers learn them here, so that they need not import the benchmarks."""
    variants_of_tests: list[Variant]
    """The conditions and repeats under which a test of the user's own recordings runs."""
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
    scope: Scope = Scope()

    @staticmethod
    def path(scratch: Path) -> Path:
        return scratch / "collection.msgpack"

    def write(self, scratch: Path) -> None:
        write_atomically(self.path(scratch), msgspec.msgpack.encode(self))

    @classmethod
    def read(cls, scratch: Path) -> "Collection":
        return msgspec.msgpack.decode(cls.path(scratch).read_bytes(), type=cls)


class Plan:
    """Reads samples one at a time from the plan that the session wrote."""

    def __init__(self, scratch: Path) -> None:
        index = msgspec.msgpack.decode((scratch / INDEX_FILE).read_bytes(), type=PlanIndex)
        self.listings = index.listings
        self.order = index.order
        self.variants_of_tests = index.variants_of_tests
        self.benchmarks = list(index.markers)
        self._entries = {entry.id: entry for listing in self.listings for entry in listing.entries}
        tags = [*index.markers.values(), *{entry.tags for entry in self._entries.values()}]
        self.markers = sorted({*index.markers, *(tag for each in tags for tag in each)})
        self._datasets = {entry.id: listing.dataset.key for listing in self.listings for entry in listing.entries}
        self._file = os.open(scratch / SAMPLES_FILE, os.O_RDONLY)

    def __contains__(self, sample_id: str) -> bool:
        return sample_id in self._entries

    def sample(self, sample_id: str) -> Sample:
        entry = self._entries[sample_id]
        sample = _DECODER.decode(os.pread(self._file, entry.size, entry.offset))
        if entry.variant is None:
            return sample
        item = sample.item or (sample.id if entry.id != sample.id else "")
        return replace(sample, id=entry.id, item=item, variant=entry.variant)

    def chosen(self) -> list[str]:
        """The ids of the samples that the selection chose, in the order in which they are to run."""
        return self.order or [entry.id for listing in self.listings for entry in listing.entries if entry.chosen]

    def first_record(self, sample_id: str) -> Record:
        """The pending record that the sample begins with."""
        entry, record = self._entries[sample_id], Record.start(sample_id, self._datasets[sample_id])
        if entry.tags or entry.variant:
            return replace(record, tags=entry.tags, repeat=entry.variant.repeat if entry.variant else 1)
        return record

    def hash_of(self, sample_id: str) -> str:
        """The sample's hash. Empty if one of its files cannot be read, which costs that sample when its turn comes."""
        try:
            return sample_hash(self.sample(sample_id))
        except Unscored:
            return ""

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
