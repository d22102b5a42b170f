"""Refuses a gate that could not work, before the model is asked anything."""

from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from pytest_spokenbench.benchmarks import benchmark, possible_keys
from pytest_spokenbench.benchmarks.suite.case_statistics import is_pass_all
from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.core.metrics import P95, split_key
from pytest_spokenbench.core.records import Manifest, Record
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.core.settings import Thresholds
from pytest_spokenbench.core.signatures import upgrades
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.pairing import check_signatures, pair_up
from pytest_spokenbench.gate.thresholds import require_scale, require_sensible_limits, suggestion
from pytest_spokenbench.gate.upgrade import with_upgrade_steps
from pytest_spokenbench.runs.baseline import ONLY_ZEROS, has_only_zeros
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.media import sample_hash

_MOST_HASHED = 2000
_ANEW = "To make a new baseline instead, run without --baseline, or with -o spokenbench_baseline= for a setting."


def require_known_limits(thresholds: Thresholds, manifest: Manifest, may_be_attached: Callable[[str], bool]) -> None:
    """Raises InputError for a floor or a ceiling on a key that the run cannot have, or on the wrong scale.

    `may_be_attached` says of a key whether it may end in a metric that a test attaches, which only the run shows.
    """
    metrics = manifest.metrics
    require_sensible_limits(thresholds.floors, thresholds.ceilings, metrics)
    known = possible_keys([info.dataset for info in manifest.datasets.values()]) if thresholds.has_limits else []
    for option, limits in (("min-score", thresholds.floors), ("max-value", thresholds.ceilings)):
        for key, limit in limits.items():
            parent, (group, metric) = key.rpartition("/")[0], split_key(key.removesuffix(P95), metrics)
            is_bare_metric = option == "max-value" and not parent
            if group in known and is_pass_all(group.partition("@")[0]) and manifest.selection.repeats == 1:
                raise InputError(f"--{option}: {key} is the share of cases that pass in every repeat. Add --repeats=K.")
            if group in known and not metric and option == "min-score":
                require_scale(key, limit)
            if group in known or f"{parent}/*" in known or (is_bare_metric and metric):
                continue
            if not ((parent in known or is_bare_metric) and may_be_attached(key)):
                raise InputError(f"--{option}: the data has nothing for {key}. {suggestion(key, known, metrics)}")


def require_usable_baseline(
    gate: Gate, manifest: Manifest, folder: Path, sample_ids: Collection[str], sample_of: Callable[[str], Sample]
) -> None:
    """Raises InputError for a baseline that was measured in another way, or that answered other questions.

    `sample_ids` are those of the run's samples that are in the data.
    """
    if not (baseline := gate.baseline) or not sample_ids:
        return
    path = gate.baseline_path or baseline.folder
    shared = [record for each in sample_ids if (record := baseline.records.get(each)) and record.counts]
    tried = [record for record in shared[:: 1 + len(shared) // _MOST_HASHED] if record.hash]
    changed = [record.id for record in tried if not _asks_as(sample_of(record.id), record)]
    has_others = sum(map(len, manifest.selected.values())) > len(sample_ids)
    if 2 * len(changed) > len(tried) or not (shared or has_others):
        why = f"most of its questions differ, such as {changed[0]}" if changed else "it has none of the samples"
        raise InputError(f"{path}: cannot be the baseline, since {why}. Give --data its data. {_ANEW}")
    # A run that repeats the baseline's results shows what would fail whatever the model does.
    # A folder's replies are scored again after an upgrade, so there those datasets are no obstacle.
    mended = upgrades(baseline.manifest, manifest) if path.is_dir() else {}
    if not mended and has_only_zeros(baseline):
        raise InputError(f"{path}: cannot be the baseline, since {ONLY_ZEROS}")
    repeated = {record.id: record for record in shared if record.dataset not in mended}
    forecast = Run(folder, manifest, repeated)
    pairing = pair_up(baseline, forecast)
    check = with_upgrade_steps(check_signatures(pairing, gate.gated(pairing)), baseline, path, forecast, None)
    if check.verdict == "failed":
        lines = [*(f"  {each}" for each in check.details), *(f"  $ {each}" for each in check.commands)]
        raise InputError("\n".join([f"{path}: cannot be the baseline. {check.message}", *lines, _ANEW]))


def _asks_as(sample: Sample, record: Record) -> bool:
    """Whether the sample asks what the record's did. One that cannot be read costs only itself, later."""
    with suppress(Unscored):
        essence = benchmark(sample.dataset.benchmark).essence(sample)
        return (record.pairing_hash or record.hash) == sample_hash(essence) or record.hash == sample_hash(sample)
    return True
