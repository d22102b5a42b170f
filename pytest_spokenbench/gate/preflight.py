"""Refuses a gate that could not work, before the model is asked anything."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from pytest_spokenbench.benchmarks import possible_keys
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.metrics import split_key
from pytest_spokenbench.core.records import Manifest
from pytest_spokenbench.core.signatures import upgrades
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.pairing import check_signatures, pair_up
from pytest_spokenbench.gate.thresholds import require_sensible_floors, suggestion
from pytest_spokenbench.gate.upgrade import with_upgrade_steps
from pytest_spokenbench.runs.folder import Run

_MOST_HASHED = 2000
_ANEW = "To make a new baseline instead, run without --baseline, or with -o spokenbench_baseline= for a setting."


def require_known_floors(
    floors: Mapping[str, float], manifest: Manifest, may_be_attached: Callable[[str], bool]
) -> None:
    """Raises InputError for a floor on a key that the run cannot have.

    `may_be_attached` says of a key whether it may end in a metric that a test attaches, which only the run shows.
    """
    require_sensible_floors(floors, manifest.metrics)
    known = possible_keys([info.dataset for info in manifest.datasets.values()]) if floors else []
    for key in floors:
        parent = key.rpartition("/")[0]
        is_known = split_key(key, manifest.metrics)[0] in known or f"{parent}/*" in known
        if not (is_known or (parent in known and may_be_attached(key))):
            raise InputError(f"--min-score: the data has nothing for {key}. {suggestion(key, known, manifest.metrics)}")


def require_usable_baseline(
    gate: Gate, manifest: Manifest, folder: Path, sample_ids: Collection[str], hash_of: Callable[[str], str]
) -> None:
    """Raises InputError for a baseline that was measured in another way, or that answered other questions.

    `sample_ids` are those of the run's samples that are in the data. `hash_of` gives "" for one that cannot be read.
    """
    if not (baseline := gate.baseline) or not sample_ids:
        return
    path = gate.baseline_path or baseline.folder
    shared = [record for each in sample_ids if (record := baseline.records.get(each)) and record.counts]
    tried = [record for record in shared[:: 1 + len(shared) // _MOST_HASHED] if record.hash]
    changed = [record.id for record in tried if hash_of(record.id) not in ("", record.hash)]
    has_others = sum(map(len, manifest.selected.values())) > len(sample_ids)
    if 2 * len(changed) > len(tried) or not (shared or has_others):
        why = f"most of its questions differ, such as {changed[0]}" if changed else "it has none of the samples"
        raise InputError(f"{path}: cannot be the baseline, since {why}. Give --data its data. {_ANEW}")
    # A run that repeats the baseline's results shows what would fail whatever the model does.
    # A folder's replies are scored again after an upgrade, so there those datasets are no obstacle.
    mended = upgrades(baseline.manifest, manifest) if path.is_dir() else {}
    repeated = {record.id: record for record in shared if record.dataset not in mended}
    forecast = Run(folder, manifest, repeated)
    pairing = pair_up(baseline, forecast)
    check = with_upgrade_steps(check_signatures(pairing, gate.gated(pairing)), baseline, path, forecast, None)
    if check.verdict == "failed":
        lines = [*(f"  {each}" for each in check.details), *(f"  $ {each}" for each in check.commands)]
        raise InputError("\n".join([f"{path}: cannot be the baseline. {check.message}", *lines, _ANEW]))
