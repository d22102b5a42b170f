"""A package for each benchmark. They are found by looking, so adding one edits nothing here."""

import importlib
import pkgutil
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import Aggregate, DatasetSummary, Summary, scored_datasets, summarise

if TYPE_CHECKING:
    from pytest_spokenbench.benchmarks.base import Benchmark


@cache
def benchmarks() -> dict[str, "Benchmark"]:
    names = [module.name for module in pkgutil.iter_modules(__path__) if module.ispkg]
    # URO-Bench is the main job, so its tables come first.
    names.sort(key=lambda name: (name != "uro", name))
    modules = {name: importlib.import_module(f"{__name__}.{name}") for name in names}
    return {name: module.BENCHMARK for name, module in modules.items() if hasattr(module, "BENCHMARK")}


def benchmark(name: str) -> "Benchmark":
    if name not in benchmarks():
        raise InputError(f"There is no benchmark {name!r}. Choose from {', '.join(benchmarks())}.")
    return benchmarks()[name]


def benchmarks_of(dataset_keys: Iterable[str]) -> list["Benchmark"]:
    return [benchmark(name) for name in dict.fromkeys(key.partition("/")[0] for key in dataset_keys)]


def aggregates_over(present: Sequence[Dataset]) -> list[Aggregate]:
    """Every benchmark's aggregates over these datasets."""
    return [
        aggregate
        for each in benchmarks_of(dataset.key for dataset in present)
        for aggregate in each.aggregates([dataset for dataset in present if dataset.benchmark == each.name])
        if aggregate.weights
    ]


def keys_over(present: Sequence[Dataset]) -> list[str]:
    """Every key that a run of these datasets could have, less the metrics. Some end in `/*`."""
    keys = [dataset.key for dataset in present]
    own = [
        key
        for each in benchmarks_of(keys)
        for key in each.figure_keys([dataset for dataset in present if dataset.benchmark == each.name])
    ]
    return [*keys, *(aggregate.key for aggregate in aggregates_over(present)), *own]


def summary_of(run: Run) -> Summary:
    """The run's figures, computed from its records."""
    summary = summarise(run, aggregates_over([run.manifest.datasets[key].dataset for key in scored_datasets(run)]))
    for each in benchmarks_of(summary.datasets):
        summary.aggregates.update(each.figures(run, summary))
    notes = [note for each in benchmarks_of(summary.datasets) for note in each.notes(summary)]
    return replace(summary, notes=(*_caveats(run, summary), *summary.notes, *notes))


def is_locally_judged(figure: DatasetSummary) -> bool:
    return figure.signature.get("judge", "").startswith("local")


def _caveats(run: Run, summary: Summary) -> Iterable[str]:
    figures = [figure for figure in summary.datasets.values() if figure.score is not None]
    if any(figure.source == "starter" for figure in figures):
        yield "Starter set: a few synthetic samples that check a set-up. Its scores are not benchmark results."
    if any(map(is_locally_judged, figures)):
        yield "Local judge: rules and embeddings, not the papers' LLM judge. Do not rank these beside published scores."
    if (selected := len(run.records)) < (size := sum(figure.size for figure in summary.datasets.values())):
        yield f"A selection: {selected:,} of the {size:,} samples in these datasets."
    if figures and not run.manifest.spoken:
        yield "Text-only model: scored on what it wrote, not on speech."
