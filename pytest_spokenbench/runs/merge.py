"""Joins shards, or runs of different datasets, into one run."""

import filecmp
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain, combinations
from pathlib import Path

from msgspec.structs import asdict, astuple, replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.metrics import MetricDefinition
from pytest_spokenbench.core.records import (
    BenchmarkInfo,
    DatasetInfo,
    Manifest,
    ModelInfo,
    Scope,
    made_by_tests,
    total_usage,
)
from pytest_spokenbench.core.settings import Selection
from pytest_spokenbench.core.signatures import combined, differences
from pytest_spokenbench.files.paths import link_or_copy
from pytest_spokenbench.providers.masking import comparable
from pytest_spokenbench.runs.baseline import require_finished
from pytest_spokenbench.runs.folder import Run, account_for, require_unused, write_run
from pytest_spokenbench.runs.summary import Summary


def merge(runs: Sequence[Run], folder: Path, name: str | None = None) -> Run:
    """The joined run, not yet written. Raises InputError for runs that do not add up to one."""
    require_unused(folder)
    for run in runs:
        require_finished(run)
    runs = _own_tests_once(runs)
    keys = dict.fromkeys(key for run in runs for key in run.manifest.datasets)
    holders = {key: [run for run in runs if run.manifest.selected.get(key)] for key in keys}
    datasets = {key: _dataset(key, holders[key], runs) for key in keys}
    _require_every_shard(runs)
    _require_disjoint(runs)
    model = _model(runs, name)
    selected = {key: _in_order(i for run in held for i in run.manifest.selected[key]) for key, held in holders.items()}
    deselected = {
        key: _in_order({i for run in held or runs for i in run.manifest.deselected.get(key, ())} - set(selected[key]))
        for key, held in holders.items()
    }
    manifests = [run.manifest for run in runs]
    stops = sorted((each.stopped_early for each in manifests), key=lambda stop: (not stop, stop and stop.by))
    manifest = Manifest(
        name=name or folder.resolve().name,
        created=max(each.created for each in manifests),
        version=" + ".join(dict.fromkeys(each.version for each in manifests)),
        model=model,
        spoken=manifests[0].spoken,
        concurrency=max(each.concurrency for each in manifests),
        shared_hardware=max((each.shared_hardware for each in manifests), key=[False, None, True].index),
        hardware=manifests[0].hardware if len({each.hardware for each in manifests}) == 1 else "",
        scope=Scope(
            *(tuple(dict.fromkeys(chain(*parts))) for parts in zip(*(astuple(m.scope) for m in manifests), strict=True))
        ),
        narrowed_by=max(each.narrowed_by for each in manifests),
        watched=any(each.watched for each in manifests),
        stopped_early=stops[0]
        and replace(
            stops[0],
            left=sum(stop.left for stop in stops if stop),
            stuck=tuple(each for stop in stops if stop for each in stop.stuck),
        ),
        scoring_arguments=manifests[0].scoring_arguments,
        command=manifests[0].command,
        libraries=reduce(combined, (each.libraries for each in manifests)),
        devices=reduce(combined, (each.devices for each in manifests)),
        selection=_selection([each.selection for each in manifests]),
        datasets=datasets,
        selected={key: ids for key, ids in selected.items() if ids},
        deselected={key: ids for key, ids in deselected.items() if ids},
        metrics=_metrics(runs),
        benchmarks=_benchmarks(manifests),
        usage=total_usage(each.usage for each in manifests),
        notes=tuple(dict.fromkeys([*(note for each in manifests for note in each.notes), *_notes(runs, deselected)])),
    )
    return Run(folder, manifest, account_for(manifest, (record for run in runs for record in run.records.values())))


def write_merged(merged: Run, runs: Sequence[Run], summary: Summary) -> list[Path]:
    """Writes the joined run with its media, and returns the media files that were not found."""
    sources: dict[Path, Path] = {}
    absent = []
    for run in _own_tests_once(runs):
        turns = [turn for record in run.records.values() for turn in record.greeting_and_turns]
        named = [*(turn.audio for turn in turns), *(each.path for turn in turns for each in turn.inputs)]
        for relative in dict.fromkeys(filter(None, named)):
            source, target = run.media(relative), merged.media(relative)
            if not source.is_file():
                absent.append(source)
            elif (first := sources.setdefault(target, source)) != source and not filecmp.cmp(first, source, False):
                raise InputError(f"{first} and {source} differ, but have one name in the merged run. Run one again.")
    for target, source in sources.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        link_or_copy(source, target)
    write_run(merged, summary)
    return absent


def _dataset(key: str, holders: Sequence[Run], runs: Sequence[Run]) -> DatasetInfo:
    """The merged description of a dataset. Raises InputError unless the runs that scored it agree on it."""
    if not holders:
        return next(run.manifest.datasets[key] for run in runs if key in run.manifest.datasets)
    # A shard in which nothing could be measured has no signature.
    first = next((run for run in holders if run.manifest.datasets[key].signature), holders[0])
    for one, other in combinations(holders, 2):
        if difference := _difference(one, other):
            raise InputError(
                f"{key} is split between {one.folder} and {other.folder}, which evaluated different models: "
                f"{difference}. Run all of it with one."
            )
    for run in holders:
        mixed = f"{key} is split between {first.folder} and {run.folder}, which"
        if run.manifest.datasets[key].signature and (found := differences(first.manifest, run.manifest, key, None)):
            difference = "; ".join(f"{each.part} is {each.before} and {each.after}" for each in found)
            raise InputError(f"{mixed} measured it differently: {difference}. Score one again with replay:.")
        if _data(first, key) != _data(run, key):
            raise InputError(f"{mixed} read different data for it. Give every shard the same --data.")
    if not made_by_tests(key):
        return first.manifest.datasets[key]
    infos = [run.manifest.datasets[key] for run in holders]
    size = sum(len(run.manifest.selected[key]) for run in holders)
    return replace(infos[0], signature=reduce(combined, (info.signature for info in infos)), size=size)


def _own_tests_once(runs: Sequence[Run]) -> list[Run]:
    """The runs without the replies of own tests that an earlier run has too, since every shard runs those tests."""
    seen: set[str] = set()
    kept = []
    for run in runs:
        kept.append(run.only(record for record in run.records.values() if record.id not in seen))
        seen.update(filter(made_by_tests, run.records))
    return kept


def _metrics(runs: Sequence[Run]) -> dict[str, MetricDefinition]:
    first: dict[str, Run] = {}
    for run in runs:
        for name, definition in run.manifest.metrics.items():
            if first.setdefault(name, run).manifest.metrics[name] != definition:
                raise InputError(
                    f"{first[name].folder} and {run.folder} define the metric {name} differently. "
                    "Score one again with replay:."
                )
    return {name: run.manifest.metrics[name] for name, run in first.items()}


def _benchmarks(manifests: Sequence[Manifest]) -> dict[str, BenchmarkInfo]:
    """The stored descriptions of other packages' benchmarks.

    Stored weights hold for one run's datasets, so they carry over only where the runs agree on them.
    """
    found: dict[str, BenchmarkInfo] = {}
    for name, info in (entry for manifest in manifests for entry in manifest.benchmarks.items()):
        found[name] = info if found.get(name, info) == info else BenchmarkInfo(info.title)
    return found


def _data(run: Run, key: str) -> object:
    """What the run's data lists of a dataset. None for one that tests make, since it is not listed."""
    info, ids = run.manifest.datasets[key], {*run.manifest.selected[key], *run.manifest.deselected.get(key, ())}
    return None if made_by_tests(key) else (info.dataset, info.size, ids)


def _identity(run: Run) -> dict[str, object]:
    """What must be equal in two runs of one model.

    Paths may differ from machine to machine, so a hash stands for a checkpoint or an adapter.
    """
    model = replace(comparable(run.manifest.model), python=None, cwd=None, files={})
    if model.adapter_hash and model.spec.endswith(".py"):
        model = replace(model, spec=Path(model.spec).name)
    return asdict(replace(model, checkpoint=None) if model.checkpoint_hash else model)


def _difference(one: Run, other: Run) -> str:
    """How the two runs' models differ, or "" if they are the same."""
    ours, theirs = _identity(one), _identity(other)
    stored = [asdict(run.manifest.model) for run in (one, other)]
    found = [f"{name} is {stored[0][name]} and {stored[1][name]}" for name in ours if ours[name] != theirs[name]]
    if file := one.manifest.model.differing_file(other.manifest.model):
        found.append(f"{file} differs")
    return "; ".join(found)


def _require_every_shard(runs: Sequence[Run]) -> None:
    splits: dict[tuple[int, frozenset[str], int | None, int], list[tuple[int, Run]]] = defaultdict(list)
    for model, group in enumerate(_by_model(runs)):
        for run in group:
            if shard := (chosen := run.manifest.selection).shard:
                splits[model, frozenset(chosen.datasets), chosen.limit, shard[1]].append((shard[0], run))
    problems = []
    for (*_, total), shards in splits.items():
        counts = Counter(index for index, _ in shards)
        for index in (index for index, count in counts.items() if count > 1):
            folders = " and ".join(str(run.folder) for each, run in shards if each == index)
            problems.append(f"Shard {index}/{total} is doubled: {folders}.")
        if missing := total - len(counts):
            names = [f"{index}/{total}" for index in range(1, min(total, len(counts) + 20) + 1) if index not in counts]
            beside = listed([str(run.folder) for _, run in shards])
            problems.append(f"{counted(missing, 'shard')} missing beside {beside}: {', '.join(names)}.")
        for _, run in shards[1:]:
            if not all(map(made_by_tests, run.manifest.datasets.keys() ^ shards[0][1].manifest.datasets)):
                problems.append(f"{shards[0][1].folder} and {run.folder} found different datasets in their data.")
    if problems:
        if pair := next((pair for pair in combinations(runs, 2) if _difference(*pair)), None):
            problems.append(f"{pair[0].folder} and {pair[1].folder} evaluated different models: {_difference(*pair)}.")
        fix = "Give each shard once, all run with the same model, --data, --datasets and --limit."
        raise InputError(" ".join([*problems, fix]))


def _require_disjoint(runs: Sequence[Run]) -> None:
    for number, run in enumerate(runs):
        for other in runs[:number]:
            if both := _in_order(run.records.keys() & other.records.keys()):
                raise InputError(
                    f"{other.folder} and {run.folder} both have {listed(both)}, which would be doubled. Leave one out."
                )


def _by_model(runs: Sequence[Run]) -> list[list[Run]]:
    groups: list[list[Run]] = []
    for run in runs:
        if same := next((group for group in groups if not any(_difference(run, each) for each in group)), None):
            same.append(run)
        else:
            groups.append([run])
    return groups


def _model(runs: Sequence[Run], name: str | None) -> ModelInfo:
    for run in runs:
        if run.manifest.spoken != runs[0].manifest.spoken:
            raise InputError(f"Of {runs[0].folder} and {run.folder}, only one has a speaking model. Keep them apart.")
    firsts = [group[0] for group in _by_model(runs)]
    if len(firsts) == 1:
        files: dict[str, dict[str, str]] = {}
        for origin, found in (entry for run in runs for entry in run.manifest.model.files.items()):
            files[origin] = files.get(origin, {}) | found
        return replace(firsts[0].manifest.model, files=files)
    if not name:
        one, other = next(pair for pair in combinations(runs, 2) if _difference(*pair))
        raise InputError(
            f"{one.folder} and {other.folder} evaluated different models: "
            f"{_difference(one, other)}. To join their datasets, give --name."
        )

    def joined(field: str) -> str:
        return " + ".join(dict.fromkeys(filter(None, (getattr(run.manifest.model, field) for run in firsts))))

    checkpoint, *hashes = (joined(field) or None for field in ("checkpoint", "checkpoint_hash", "adapter_hash"))
    return ModelInfo(joined("spec"), {"merged": name}, checkpoint, hashes[0], hashes[1])


def _notes(runs: Sequence[Run], deselected: Mapping[str, Sequence[str]]) -> Iterator[str]:
    unlimited = [run for run in runs if run.manifest.selection.limit is None]
    if left := _in_order(
        {i for key in {k for run in unlimited for k in run.manifest.selected} for i in deselected[key]}
    ):
        yield f"None of the merged runs selected {listed(left)}, so their datasets are not whole."
    if len(groups := _by_model(runs)) > 1:
        for group in groups:
            model = group[0].manifest.model
            keys = ", ".join(dict.fromkeys(key for run in group for key in run.manifest.selected))
            label = model.spec + (f" at {model.checkpoint}" if model.checkpoint else "")
            yield f"Joined from several models: {label} ({group[0].manifest.name}) answered {keys}."
    if len(loads := sorted({run.manifest.concurrency for run in runs})) > 1:
        yield f"Latency is pooled from runs with {loads[0]} to {loads[-1]} replies in flight."


def _selection(selections: Sequence[Selection]) -> Selection:
    """The merged run's selection.

    It is no narrower than any part's, so that the gate never takes a missing dataset for one left out on purpose.
    """
    narrowed = all(each.datasets for each in selections)
    patterns = dict.fromkeys(pattern for each in selections for pattern in each.datasets if narrowed)
    limits = {each.limit for each in selections}
    if len(repeats := sorted({each.repeats for each in selections})) > 1:
        raise InputError(f"The runs have --repeats of {repeats[0]} and {repeats[1]}. Give them all the same.")
    return Selection(datasets=tuple(patterns), limit=limits.pop() if len(limits) == 1 else None, repeats=repeats[0])


def _in_order(ids: Iterable[str]) -> list[str]:
    """Sort ids in natural order, with sample 10 after sample 9."""
    return sorted(ids, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name))
