"""How often the gate raises a false alarm, how small a drop it catches, and how many further replies that costs.

    python -m perf.gate_power --runs=2000
    python -m perf.gate_power --runs=200 --early-stop

Every run draws a new baseline and new candidates from one noise model, and gives them to the real gate:

- A right-or-wrong sample is always right (22%), always wrong (11%), or a coin toss, so a third of answers flip.
- A graded sample has its own level, normal with mean 3.5 and deviation 0.7. Each reply adds noise of deviation 0.8,
  and is rounded to a third of a grade between 1 and 5. `wer` and `ge` samples are treated alike.
- MOS is 4 with a deviation of 0.25 for each reply. The error rate is 0 for half the replies, and else exponential with
  mean 12%.
- Loudness, pitch and speech rate vary from reply to reply by 2 LU, 15 Hz and 0.7 syllables a second. Each other speech
  check finds a fault in 4% of the replies, at random.
- In a worse model, each reply of the affected datasets scores 0 with the chance that lowers the expected score by
  the true drop.
- Where the gate asks again, each further reply is a new draw.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.benchmarks.uro.catalogue import SIZES
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS
from pytest_spokenbench.core.records import DatasetInfo, Manifest, ModelInfo, Record
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.core.selection import in_turn
from pytest_spokenbench.core.settings import Thresholds
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.sequential import Watch
from pytest_spokenbench.runs.folder import Run

OWN_SIZES = ((4,), (16,), (60,), (200,), (4, 20, 50, 200, 500), (30,) * 12, (4,) * 20)
"""Sets of a user's own datasets."""
EDITIONS = {"the starter set": 4, "URO-Bench's mini edition": 25}
"""The samples in each of their datasets."""
TRUE_DROP = 5.0
EARLY_DROPS = (0.0, 1.0, 5.0, 10.0, 20.0)
WORSENED = ("uro/basic", "uro/pro")
_SPREADS = {"loudness": (-20, 2), "pitch": (150, 15), "speech_rate": (4.5, 0.7)}
_FAULTS = {"clipping": 5, "longest_pause": 3, "cut_off": 100, "extra_speech": 3, "wrong_language": 100}

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Outcome:
    false_alarms: float
    """The share of runs in which any check failed an unchanged model."""
    caught: dict[str, float]
    """For each worsened group, the share of runs in which that very key failed."""
    detectable: dict[str, float]
    """The median of what the gate said it could show, by key."""


class Asked(NamedTuple):
    failed: float
    """The share of runs that failed."""
    replies: float
    """The mean number of further replies."""
    most_replies: int


class EarlyOutcome(NamedTuple):
    stopped: float
    """The share of runs that stopped early."""
    failed: float
    """The share that failed, early or at the end."""
    samples: float
    """The median share of the samples that a run needed."""


class _NoisyModel:
    def __init__(self, datasets: Sequence[Dataset], sizes: Mapping[str, int], rng: np.random.Generator) -> None:
        self._rng = rng
        self._manifest = Manifest(
            name="simulated",
            created="",
            model=ModelInfo("simulated"),
            datasets={each.key: DatasetInfo(each, {"judge": "simulated"}, sizes[each.key]) for each in datasets},
            selected={key: [f"{key}/{number}" for number in range(size)] for key, size in sizes.items()},
            metrics=BUILT_IN_METRICS | SPEECH_CHECKS,
        )
        self._levels = {
            each.key: rng.choice([1, 0, 0.5], sizes[each.key], p=[2 / 9, 1 / 9, 2 / 3])
            if each.mode == "qa"
            else rng.normal(3.5, 0.7, sizes[each.key])
            for each in datasets
        }
        self._expected = {key: float(np.mean([self._scores(key) for _ in range(400)])) for key in sizes}

    def run(self, worse: Container[str] = (), drop: float = TRUE_DROP) -> Run:
        records, rng = {}, self._rng
        for key, ids in self._manifest.selected.items():
            scores, size = self._scores(key), len(ids)
            if key in worse:
                scores[rng.random(size) < drop / self._expected[key]] = 0
            columns = {
                "mos": rng.normal(4, 0.25, size).clip(1, 5),
                "error_rate": rng.exponential(12, size) * (rng.random(size) < 0.5),
                **{name: rng.normal(*spread, size) for name, spread in _SPREADS.items()},
                **{name: value * (rng.random(size) < 0.04) for name, value in _FAULTS.items()},
            }
            for name, score, row in zip(ids, scores.tolist(), np.stack([*columns.values()], 1).tolist(), strict=True):
                metrics = dict(zip(columns, row, strict=True))
                records[name] = Record(name, key, "scored", score, None, "", name, metrics=metrics)
        return Run(Path(), self._manifest, records)

    def _scores(self, key: str) -> Floats:
        levels: Floats = self._levels[key]
        if self._manifest.datasets[key].dataset.mode == "qa":
            return np.where(self._rng.random(len(levels)) < levels, 100.0, 0.0)
        grades: Floats = np.round(3 * (levels + self._rng.normal(0, 0.8, len(levels)))) / 3
        return np.asarray(20 * grades.clip(1, 5), np.float64)


def _uro_model(seed: int, size: int = 0) -> tuple[_NoisyModel, dict[str, frozenset[str]]]:
    """A model on URO-Bench's datasets at this size or their published ones, and the datasets of each aggregate."""
    samples = benchmark("uro").load(Path(__file__).parents[1] / "fixtures" / "uro")
    datasets = list({each.dataset.key: replace(each.dataset, source="official") for each in samples}.values())
    members = {each.key: each.members for each in benchmark("uro").aggregates(datasets)}
    return _NoisyModel(
        datasets, {each.key: size or SIZES[each.key] for each in datasets}, np.random.default_rng(seed)
    ), members


def simulate(runs: int, seed: int = 0) -> Outcome:
    model, members = _uro_model(seed)
    thresholds = Thresholds()
    alarms, caught, detectable = 0, dict.fromkeys(WORSENED, 0), defaultdict(list)
    for _ in range(runs):
        gate = Gate(thresholds, baseline := model.run())
        unchanged = gate.check(model.run())
        alarms += unchanged.verdict == "failed"
        for check in unchanged.checks:
            if check.drop:
                detectable[check.name].append(check.drop.detectable or math.inf)
        # The groups share no dataset, so one candidate can be worse in both, and each key's verdict is its own.
        worse = [
            each
            for key in WORSENED
            for each in model.run(members[key]).records.values()
            if each.dataset in members[key]
        ]
        for check in gate.check(baseline.only(worse)).checks:
            if check.name in caught and check.verdict == "failed":
                caught[check.name] += 1
    return Outcome(
        alarms / runs,
        {key: count / runs for key, count in caught.items()},
        {key: float(np.median(values)) for key, values in detectable.items() if len(values) == runs},
    )


def on_own_data(counts: Sequence[int], modes: Sequence[str], runs: int, drop: float = 0.0, seed: int = 0) -> Asked:
    """The gate on custom datasets of these sizes, which take these modes in turn. Each run has other samples."""
    sizes, rng = {f"uro/Own{place}": count for place, count in enumerate(counts)}, np.random.default_rng(seed)
    datasets = [Dataset(key, mode, source="custom") for key, mode in zip(sizes, cycle(modes))]
    return _asking_again((_NoisyModel(datasets, sizes, rng) for _ in range(runs)), sizes if drop else (), drop)


def on_edition(size: int, runs: int, seed: int = 0) -> Asked:
    """The gate on an unchanged model, with so many samples of each of URO-Bench's datasets."""
    return _asking_again([_uro_model(seed, size)[0]] * runs, (), 0.0)


def _asking_again(models: Iterable[_NoisyModel], worse: Container[str], drop: float) -> Asked:
    failures, replies = [], []
    for model in models:
        gate, run = Gate(Thresholds(), model.run()), model.run(worse, drop)
        while wanted := (result := gate.check(run)).to_ask:
            fresh = model.run(worse, drop).records
            for name in wanted:
                run.asked_again.setdefault(name, []).append(fresh[name])
        failures.append(result.verdict == "failed")
        replies.append(sum(map(len, run.asked_again.values())))
    return Asked(float(np.mean(failures)), float(np.mean(replies)), max(replies))


def stop_early(drop: float, runs: int, seed: int = 0) -> EarlyOutcome:
    """What `--early-stop` does to a model that is this much worse on every dataset."""
    (model, members), thresholds = _uro_model(seed), Thresholds()
    shares, failures = [], 0
    for number in range(runs):
        gate, run = Gate(thresholds, model.run()), model.run(members["uro/overall"], drop)
        run = Run(run.folder, replace(run.manifest, watched=True), run.records)
        order = in_turn(([(name, name, 1) for name in ids] for ids in run.manifest.selected.values()), number)
        records = [run.records[name] for name in order]
        watch = Watch(gate, run.manifest, records, run.manifest.metrics, retries=False)
        stops = (n for n, record in enumerate(records, 1) if watch.add(record) or (watch.is_due and watch.look()))
        shares.append(next(stops, len(records)) / len(records))
        failures += shares[-1] < 1 or gate.check(run).verdict == "failed"
    return EarlyOutcome(float(np.mean(np.array(shares) < 1)), failures / runs, float(np.median(shares)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--early-stop", action="store_true", help="simulate that option instead")
    arguments = parser.parse_args()
    if arguments.early_stop:
        print("| True drop | Stopped early | Failed | Median share of the samples |\n|--:|--:|--:|--:|")
        for drop in reversed(EARLY_DROPS):
            found = stop_early(drop, arguments.runs, arguments.seed)
            print(f"| {drop:g} | {found.stopped:.1%} | {found.failed:.1%} | {found.samples:.1%} |", flush=True)
        return
    runs, seed = arguments.runs, arguments.seed

    def show(name: str, asked: Asked) -> None:
        print(f"| {name} | {asked.failed:.1%} | {asked.replies:.0f} | {asked.most_replies} |", flush=True)

    print("| Model and data | The gate fails | Further replies, mean | At most |\n|---|--:|--:|--:|")
    for counts in OWN_SIZES:
        for modes in (("qa",), ("open",)) if len(counts) == 1 else (("qa", "open"),):
            show(f"Unchanged, own {counts}, {' and '.join(modes)}", on_own_data(counts, modes, runs, seed=seed))
    for mode in ("qa", "open"):
        show(f"20 points worse, own 60, {mode}", on_own_data((60,), (mode,), runs, 20, seed))
    for name, size in EDITIONS.items():
        show(f"Unchanged, {name}", on_edition(size, runs, seed))
    outcome = simulate(runs, seed)
    show("Unchanged, all of URO-Bench", Asked(outcome.false_alarms, 0, 0))
    for key, share in outcome.caught.items():
        print(f"A true drop of {TRUE_DROP:g} on {key} is caught: {share:.2%}")
    print("Smallest detectable drop:")
    for key, drop in outcome.detectable.items():
        print(f"  {key:<36}{drop:6.2f}")


if __name__ == "__main__":
    main()
