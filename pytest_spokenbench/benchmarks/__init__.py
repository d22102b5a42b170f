"""Finds the benchmarks, built in or installed, and summarises a run by their rules."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.bigbenchaudio import BigBenchAudio
from pytest_spokenbench.benchmarks.custom import CustomData, NotInstalled, OwnTests, is_custom
from pytest_spokenbench.benchmarks.duplex import Duplex
from pytest_spokenbench.benchmarks.mtalk import MTalkBench
from pytest_spokenbench.benchmarks.multiple_choice import MMAR, MMAU, MMSU
from pytest_spokenbench.benchmarks.openaudiobench import OpenAudioBench
from pytest_spokenbench.benchmarks.suite import Suites
from pytest_spokenbench.benchmarks.uro import UroBench
from pytest_spokenbench.benchmarks.voicebench import VoiceBench
from pytest_spokenbench.benchmarks.xmod import XModBench
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.plugins import installed, resolve
from pytest_spokenbench.core.records import Aggregate, BenchmarkInfo, Manifest, made_by_tests
from pytest_spokenbench.core.samples import Dataset, benchmark_of, under
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.repeats import advice
from pytest_spokenbench.runs.summary import Summary, counted_datasets, summarise

BUILT_IN_BENCHMARKS: dict[str, Benchmark] = {
    each.name: each
    for each in (
        UroBench(), MTalkBench(), XModBench(), VoiceBench(), BigBenchAudio(), OpenAudioBench(), MMAU(), MMAR(), MMSU(),
        Duplex(), Suites(),
    )
}  # fmt: skip
_ALWAYS_INSTALLED = BUILT_IN_BENCHMARKS | {OwnTests.name: OwnTests()}
CUSTOM_DATA = CustomData()


@cache
def benchmarks() -> dict[str, Benchmark]:
    """Every benchmark that loads data, by name: the built-in ones, and then those of other packages."""
    found = dict(BUILT_IN_BENCHMARKS)
    for name, point in installed("benchmark").items():
        each, taken = resolve("benchmark", name, Benchmark), [*found, OwnTests.name, CUSTOM_DATA.name]
        if getattr(each, "name", None) != name or not name.isidentifier() or name in taken:
            raise InputError(
                f"{point.value}: a benchmark's `name` must be that of its entry point, here {name!r}, and a Python "
                f"identifier other than {', '.join(taken)}. Rename it, or uninstall its package."
            )
        each.title = each.title or name
        for rubric in each.rubrics:
            rubric.with_text(rubric.text, f"The rubric {rubric.name} of {point.value}")
        found[name] = each
    return found


def has_cases(dataset_key: str) -> bool:
    return bool((found := _installed(benchmark_of(dataset_key))) and found.has_cases)


def benchmark(name: str) -> Benchmark:
    """The installed benchmark of that name, or the one that stands for a user's own tests."""
    if found := _installed(name):
        return found
    raise InputError(f"There is no benchmark {name!r}. Choose from {', '.join(benchmarks())}.")


def _installed(name: str) -> Benchmark | None:
    """The benchmark of that name, or None if it is not installed.

    Other packages are loaded only for a name that is not built in, so that a broken one stops less.
    """
    return _ALWAYS_INSTALLED.get(name) or benchmarks().get(name)


def benchmarks_in(manifest: Manifest, dataset_keys: Iterable[str]) -> dict[Benchmark, list[Dataset]]:
    """The clean ones among these datasets of a run, grouped by their benchmark, which need not be installed."""
    grouped: dict[str, list[Dataset]] = {}
    for key in dataset_keys:
        if not (dataset := manifest.datasets[key].dataset).condition:
            grouped.setdefault(benchmark_of(key), []).append(dataset)
    return {
        _installed(name) or NotInstalled(name, manifest.benchmarks.get(name, BenchmarkInfo(name))): datasets
        for name, datasets in grouped.items()
    }


def aggregates_over(manifest: Manifest, dataset_keys: Iterable[str]) -> list[Aggregate]:
    """Every aggregate over these datasets of a run, once for each condition.

    Its members include those of the run's data that are not given.
    """

    def over(keys: Iterable[str]) -> list[Aggregate]:
        groups = _with_custom(benchmarks_in(manifest, keys))
        return [aggregate for each in groups for aggregate in each.aggregates(groups[each]) if aggregate.weights]

    by_condition: dict[str, list[str]] = {}
    for dataset in (manifest.datasets[key].dataset for key in dataset_keys):
        by_condition.setdefault(dataset.condition, []).append(dataset.clean.key)
    members = {each.key: each.members for each in over(manifest.datasets)}
    return [
        replace(each, members=each.members.union(members.get(each.key, ()))).under(condition)
        for condition, keys in by_condition.items()
        for each in over(keys)
    ]


def shown_groups(manifest: Manifest, dataset_keys: Iterable[str]) -> dict[Benchmark, list[Dataset]]:
    """These datasets, each under the one heading that lists it.

    A custom dataset goes under `CUSTOM_DATA`, unless it is in an aggregate of its benchmark. So that list may be empty.
    """
    groups = _with_custom(benchmarks_in(manifest, dataset_keys))
    if (custom := groups.pop(CUSTOM_DATA, None)) is None:
        return groups
    used = {key for each in groups for key in _aggregated(each, groups[each])}
    moved = {dataset.key: dataset for dataset in custom if dataset.key not in used}
    left = {each: [dataset for dataset in datasets if dataset.key not in moved] for each, datasets in groups.items()}
    return {each: datasets for each, datasets in left.items() if datasets} | {CUSTOM_DATA: list(moved.values())}


def checked_alone(manifest: Manifest, dataset_keys: Iterable[str]) -> set[str]:
    """The custom datasets among these, each of which must pass the gate by itself.

    Those of a benchmark that has too many datasets to list are left out.
    """
    groups = benchmarks_in(manifest, dataset_keys)
    return {
        dataset.key for each in groups if each.lists_datasets for dataset in groups[each] if dataset.source == "custom"
    }


def possible_keys(datasets: Sequence[Dataset]) -> list[str]:
    """Every key that a run of these datasets could have, less the metrics. Some end in `/*`."""
    keys = [dataset.key for dataset in datasets]
    for condition in dict.fromkeys(dataset.condition for dataset in datasets):
        clean = [dataset.clean for dataset in datasets if dataset.condition == condition]
        groups = {benchmark(each.benchmark): [d for d in clean if d.benchmark == each.benchmark] for each in clean}
        for each, present in _with_custom(groups).items():
            keys += [under(aggregate.key, condition) for aggregate in each.aggregates(present) if aggregate.weights]
            if not condition or each.has_cases:
                keys += [key if key.endswith("/*") else under(key, condition) for key in each.extra_keys(present)]
    return keys


def with_benchmark_info(manifest: Manifest) -> Manifest:
    """The manifest with what it takes to report on the benchmarks of other packages without those packages."""
    stored = {
        each.name: BenchmarkInfo(each.title, tuple(each.aggregates(datasets)))
        for each, datasets in benchmarks_in(manifest, manifest.selected).items()
        if each.name not in _ALWAYS_INSTALLED
    }
    return replace(manifest, benchmarks=stored)


def summary_of(run: Run) -> Summary:
    """The run's scores, computed from its records."""
    summary = summarise(run, aggregates_over(run.manifest, counted_datasets(run)))
    present, clean = benchmarks_in(run.manifest, summary.datasets), run.clean()
    for each in present:
        summary.aggregates.update(each.extra_statistics(clean, summary.clean()))
    for each in benchmarks_in(run.manifest, run.manifest.datasets):
        summary.aggregates.update(each.variant_statistics(run))
    notes = [note for each in present for note in each.notes(summary.clean())]
    return replace(summary, notes=(*_caveats(run, summary), *summary.notes, *notes))


def _with_custom(groups: dict[Benchmark, list[Dataset]]) -> dict[Benchmark, list[Dataset]]:
    """Adds `CUSTOM_DATA`, with the user's suites and the custom datasets that are in no aggregate of a benchmark."""
    custom = []
    for each, datasets in groups.items():
        if own := list(filter(is_custom, datasets)):
            used = set() if each.has_cases else _aggregated(each, datasets)
            custom += [dataset for dataset in own if dataset.key not in used]
    return groups | ({CUSTOM_DATA: custom} if custom else {})


def _aggregated(benchmark: Benchmark, datasets: Sequence[Dataset]) -> set[str]:
    return {key for aggregate in benchmark.aggregates(datasets) for key in aggregate.weights}


def _caveats(run: Run, summary: Summary) -> Iterator[str]:
    scored = [dataset for dataset in summary.datasets.values() if dataset.score is not None]
    if any(dataset.source == "starter" for dataset in scored):
        yield "Starter set: a few synthetic samples that check a set-up. Its scores are not benchmark results."
    if any(dataset.is_locally_judged for dataset in scored):
        yield "Local judge: rules and small models, not the papers' LLM judge. Do not rank it beside published scores."
    selected = sum(not each.made_by_tests for each in run.records.values()) // run.manifest.selection.repeats
    size = sum(dataset.size for key, dataset in summary.datasets.items() if not made_by_tests(key))
    if stop := run.manifest.stopped_early:
        lean = " Its scores lean towards that verdict." if stop.by == "gate" else ""
        yield f"Stopped early, with {counted(stop.left, 'sample')} left. {stop.reason}{lean}"
    elif selected < size:
        yield f"A selection: {selected:,} of the {size:,} samples in these datasets."
    advised = set()
    for key, stat in summary.aggregates.items():
        figure = stat.score, stat.randomness
        if key == f"{benchmark_of(key)}/overall" and stat.randomness is not None and figure not in advised:
            advised.add(figure)
            yield advice(key, stat.randomness)
    if run.manifest.narrowed_by:
        yield f"pytest's {run.manifest.narrowed_by} chose these samples by earlier results, so the scores are biased."
    if run.manifest.shared_hardware:
        yield ("Latency includes our scoring, which shared the model's processor or GPU in version 0.2.")
    if scored and not run.manifest.spoken:
        yield "Text-only model: scored on what it wrote, not on speech."
