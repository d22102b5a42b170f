"""Plans a run: which samples it has, under which voices, conditions and seeds, and in which order."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pytest_spokenbench.benchmarks import benchmark, benchmarks
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import OWN, Dataset, Sample, Variant, benchmark_of, repeated, under
from pytest_spokenbench.core.selection import choose, in_turn, require_matches, wants
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.engine.plan import (
    INDEX_FILE,
    SAMPLES_FILE,
    CollectedTest,
    Collection,
    Plan,
    PlanDataset,
    PlanEntry,
    PlanIndex,
)
from pytest_spokenbench.engine.rpc.messages import Step

Variants = Callable[[Dataset, bool], dict[str, Variant]]
"""The ways in which a dataset is asked, by what follows the `@`, given whether it has words to synthesise."""


def collect_all(plan: Plan) -> Collection:
    """The tests that `bench/` would make of the chosen samples."""
    tests = []
    for sample_id in plan.chosen():
        judges_speech = benchmark(benchmark_of(sample_id)).measures_speech
        steps: tuple[Step, ...] = ("correctness", "speech") if judges_speech else ("correctness",)
        tests.append(CollectedTest("", plan.first_record(sample_id), sample_id, steps))
    return Collection(tests, set(plan.benchmarks), customised=False)


def write_plan(scratch: Path, samples: Iterable[Sample], settings: Settings, variants: Variants) -> None:
    """Writes the samples with an index that has an entry for each variant and repeat.

    In a run that may end early, they are to run in a seeded order that takes from every dataset in turn.
    """
    selection = settings.selection
    listings: dict[str, PlanDataset] = {}
    items: dict[str, str] = {}
    written: set[str] = set()
    undegradable: set[str] = set()
    with (scratch / SAMPLES_FILE).open("wb") as file:
        for sample in samples:
            listing = listings.setdefault(sample.dataset.key, PlanDataset(sample.dataset, []))
            offset, size = file.tell(), file.write(msgspec.msgpack.encode(sample))
            listing.entries.append(PlanEntry(sample.id, offset, size, tags=sample.tags))
            items[sample.id] = sample.item
            if sample.is_written:
                written.add(sample.id)
            if not sample.takes_conditions:
                undegradable.add(sample.id)
    require_matches(selection.datasets, [listing.dataset for listing in listings.values()])
    expanded: list[PlanDataset] = []
    for listing in listings.values():
        if wanted := wants(selection, listing.dataset):
            chosen = choose(selection, [(entry.id, items[entry.id]) for entry in listing.entries])
            for entry in listing.entries:
                entry.chosen = entry.id in chosen
        ways = variants(listing.dataset, any(entry.id in written for entry in listing.entries)) if wanted else {}
        expanded += _expand(listing, ways, selection.repeats, written, undegradable)
    _require_distinct(expanded)
    in_order = (_to_order(each, items) for each in expanded)
    order = in_turn(in_order, settings.model.seed) if settings.may_end_early else None
    # Which voice is a call's first depends on its language, which is known only when the test runs.
    ways = variants(Dataset(OWN), len(settings.questions.voices) > 1)
    of_tests = [
        replace(way, voice=way.voice if name != way.condition else "", repeat=repeat)
        for name, way in ways.items()
        for repeat in range(1, 1 + selection.repeats)
    ]
    markers = {name: each.markers for name, each in benchmarks().items()}
    (scratch / INDEX_FILE).write_bytes(msgspec.msgpack.encode(PlanIndex(expanded, markers, of_tests, order)))


def _to_order(listing: PlanDataset, items: dict[str, str]) -> list[tuple[str, str, int]]:
    variants = ((entry.id, entry.variant or Variant(entry.id)) for entry in listing.entries if entry.chosen)
    return [(name, items[variant.original] or variant.original, variant.repeat) for name, variant in variants]


def _expand(
    listing: PlanDataset, ways: dict[str, Variant], repeats: int, written: set[str], undegradable: set[str]
) -> Iterator[PlanDataset]:
    """Yield the dataset under each voice and condition. The clean one is always there, even if it is not selected."""
    # A live conversation takes no condition. Beside other samples it is left out, so that their score is not partial.
    clean_only = set() if all(entry.id in undegradable for entry in listing.entries) else undegradable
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
