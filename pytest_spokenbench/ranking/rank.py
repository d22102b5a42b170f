"""Ranks runs on one key, tests each against the best, and looks for what speaks against the best."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import listed
from pytest_spokenbench.core.metrics import OUTSIDE, SCORE
from pytest_spokenbench.core.records import FORMAT
from pytest_spokenbench.core.settings import Thresholds
from pytest_spokenbench.gate.comparisons import FALSE_ALARM, significance_levels, weights_for
from pytest_spokenbench.gate.drops import check_drop
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.headline import in_words
from pytest_spokenbench.gate.pairing import pair_up
from pytest_spokenbench.gate.result import Drop
from pytest_spokenbench.gate.series import KeySeries, series_of
from pytest_spokenbench.ranking.shared_samples import CommonGround, common_ground
from pytest_spokenbench.runs.baseline import open_baseline, require_finished
from pytest_spokenbench.runs.corrections import corrected_alike, usage_note
from pytest_spokenbench.runs.folder import Run, open_run
from pytest_spokenbench.runs.summary import Statistic, summarise
from pytest_spokenbench.stats.intervals import Interval

_AS_STORED = partial(corrected_alike, None)
_OFTEN_OUTSIDE = 0.1
"""With this share of its replies outside a check's range, the best run has a fault even if every run has it."""


class RankedRun(Struct, frozen=True):
    """One line of a ranking."""

    name: str
    path: str
    score: float
    ci95: Interval | None
    p_value: float | None
    """Against the best run, and corrected for the number of runs. None for the best itself."""
    worse_than_best: bool


class Objection(Struct, frozen=True):
    """A check that speaks against the best run."""

    check: str
    message: str
    against: tuple[str, ...] = ()
    """The runs that do better. Empty if the fault is found without a comparison."""


class Ranking(Struct, frozen=True, kw_only=True):
    """What `spokenbench rank --json` prints."""

    format: int = FORMAT
    key: str
    unit: str
    higher_is_better: bool
    samples: int
    runs: list[RankedRun]
    """Best first."""
    checked: list[str]
    """The speech checks and other metrics on which the best run was compared with every other."""
    objections: list[Objection]
    notes: list[str]


def rank(
    paths: list[Path], by: str | None, thresholds: Thresholds, corrected: Callable[..., list[Run]] = _AS_STORED
) -> Ranking:
    """Ranks run folders and baseline files. Raises InputError for any that cannot be ranked with the rest.

    `corrected` takes the runs, and gives them under the same corrections.
    """
    opened = {path: _open(path) for path in {path.resolve(): path for path in paths}.values()}
    opened = dict(zip(opened, corrected(*opened.values()), strict=True))
    labels = [run.manifest.name for run in opened.values()]
    unique = len(set(labels)) == len(labels)
    places = {run.manifest.name if unique else str(path): path for path, run in opened.items()}
    runs = {name: opened[path] for name, path in places.items()}
    ground = common_ground(runs, by)
    higher_is_better = bool(ground.definition.higher_is_better)
    stats = {name: _statistic(run, ground) for name, run in ground.runs.items()}
    order = sorted(stats, key=lambda name: stats[name].score or 0.0, reverse=higher_is_better)
    best, ranked = order[0], []
    for name in order:
        # Any run could have come first, so the correction is for all ordered pairs, and not only for those tested.
        p = None if name == best else min(1.0, _p_value(ground, best, name) * len(runs) * (len(runs) - 1))
        worse = p is not None and p <= FALSE_ALARM
        ranked.append(RankedRun(name, str(places[name]), stats[name].score or 0.0, stats[name].ci95, p, worse))
    rivals = {name: runs[name] for name in order[1:]}
    checked, objections = _compare_speech(runs[best], rivals, thresholds, with_scores=ground.metric != SCORE)
    return Ranking(
        key=ground.key,
        unit=ground.definition.unit,
        higher_is_better=higher_is_better,
        samples=ground.samples,
        runs=ranked,
        checked=checked,
        objections=[*objections, *_faults(runs[best], {each.check for each in objections})],
        notes=[*ground.notes, *_caveats(ground), *usage_note(runs)],
    )


def _open(path: Path) -> Run:
    run = open_baseline(path) if path.is_file() else open_run(path)
    require_finished(run)
    if (stop := run.manifest.stopped_early) and stop.by == "gate":
        raise InputError(
            f"{path}: the gate stopped it early, so its scores lean low. Leave it out, or finish it with --resume."
        )
    if option := run.manifest.narrowed_by:
        raise InputError(f"{path}: {option} chose its samples by earlier results. Run it again without {option}.")
    return run


def _statistic(run: Run, ground: CommonGround) -> Statistic:
    metrics = {name: each for name, each in run.manifest.metrics.items() if name == ground.metric}
    lean = Run(run.folder, replace(run.manifest, metrics=metrics), run.records)
    return summarise(lean, [replace(ground.group, has_metrics=True)]).aggregates[ground.key]


def _p_value(ground: CommonGround, best: str, other: str) -> float:
    """The gate's one-sided paired test, with the best run as the baseline."""
    pairing, definition = pair_up(ground.runs[best], ground.runs[other], with_silence=True), ground.definition
    series = series_of(pairing, ground.metric, higher_is_better=bool(definition.higher_is_better))
    return KeySeries(series, weights_for(ground.metric, ground.group.weights), definition).test(FALSE_ALARM).p_value


def _compare_speech(
    best: Run, rivals: Mapping[str, Run], thresholds: Thresholds, *, with_scores: bool
) -> tuple[list[str], list[Objection]]:
    """Gates the best run's metrics against each rival. The rivals share the gate's chance of a false alarm."""
    gate, compared = Gate(thresholds, None), []
    found: dict[str, list[tuple[str, str, Drop]]] = {}
    for name, rival in rivals.items():
        pairing = pair_up(rival, best, with_silence=True)
        comparisons, series = gate.plan(best, pairing)
        compared.append(names := set[str]())
        for each, alpha in zip(comparisons, significance_levels(comparisons), strict=True):
            if pairing.definitions[each.metric].is_latency or (each.metric == SCORE and not with_scores):
                continue
            check = check_drop(each, pairing.definitions, series[each.metric], alpha / len(rivals))
            if check.drop:
                names.add(each.metric.removesuffix(OUTSIDE) or "score")
                drops = found.setdefault(each.metric, [])
                if check.verdict == "failed":
                    drops.append((name, each.key, check.drop))
    objections: dict[str, Objection] = {}
    for metric, drops in sorted(found.items(), key=lambda entry: not entry[0].endswith(OUTSIDE)):
        against = tuple(dict.fromkeys(name for name, _, _ in drops))
        # Where a change either way counts, it is the best run's only if that differs from several, and from all.
        if drops and (drops[0][2].definition.higher_is_better is not None or len(against) == len(rivals) > 1):
            _, key, drop = max(drops, key=lambda entry: (entry[0] == against[0], entry[2].pairs))
            check_name = metric.removesuffix(OUTSIDE) or "score"
            objections.setdefault(check_name, Objection(check_name, _sentence(key, drop, against), against))
    return sorted(set.intersection(*compared) if compared else ()), list(objections.values())


def _sentence(key: str, drop: Drop, against: tuple[str, ...]) -> str:
    before, after = in_words(drop)
    more = f" The same holds against {listed(against[1:])}." if against[1:] else ""
    group = key.removesuffix(f"/{drop.metric}")
    return f"{drop.definition.title}: {after} on {group}, where {against[0]} has {before}.{more}"


def _faults(best: Run, reported: set[str]) -> Iterator[Objection]:
    for name, check in best.manifest.metrics.items():
        values = [record.metrics[name] for record in best.records.values() if name in record.metrics]
        outside = sum(map(check.is_outside, values))
        if name not in reported and outside > max(1, _OFTEN_OUTSIDE * len(values)):
            title = check.title if check.is_yes_or_no else f"{check.title} out of range"
            yield Objection(name, f"{title}: {outside:,} of {len(values):,} replies.")


def _caveats(ground: CommonGround) -> Iterator[str]:
    manifests = {name: run.manifest for name, run in ground.runs.items()}
    if timed := [name for name, manifest in manifests.items() if manifest.stopped_early]:
        yield f"Stopped by --time-budget: {listed(timed, 5)}."
    failures = {
        name: sum(each.status == "failed" for each in run.records.values()) for name, run in ground.runs.items()
    }
    if ground.metric == SCORE and (failed := [f"{name} ({count:,})" for name, count in failures.items() if count]):
        yield f"Failed samples count as 0: {listed(failed, 5)}."
    if ground.definition.is_latency and (shared := [name for name, each in manifests.items() if each.shared_hardware]):
        yield f"Latency includes our scoring, which shared the model's hardware: {listed(shared, 5)}."
    datasets = next(iter(manifests.values())).datasets
    if any(datasets[key].dataset.source == "starter" for key in ground.group.weights):
        yield "Starter set: a few synthetic samples that check a set-up. They are too few to choose a checkpoint."
