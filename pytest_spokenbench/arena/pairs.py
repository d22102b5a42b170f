"""The runs in an arena, the samples on which they meet, and the seeded order of those pairs."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import msgspec

from pytest_spokenbench.benchmarks import benchmark, benchmarks_in
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.core.selection import matches, require_matches, wants
from pytest_spokenbench.core.settings import Selection
from pytest_spokenbench.core.signatures import Difference, differences
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.judges.conversation import Round
from pytest_spokenbench.runs.folder import Run, is_run, open_run
from pytest_spokenbench.runs.pairing import shared_rows

PairKey = tuple[str, str, str]


@dataclass(frozen=True)
class Side:
    """One run's answer to one sample."""

    name: str
    run: Run
    record: Record

    @property
    def answered(self) -> bool:
        return self.record.status == "scored" and any(turn.transcript for turn in self.record.turns)

    def rounds(self) -> list[Round]:
        def media(relative: str | None) -> Path | None:
            return self.run.media(relative) if relative else None

        return [
            Round(
                turn.question,
                media(next((part.path for part in turn.inputs if part.kind == "audio"), None)),
                turn.transcript or "",
                media(turn.audio) if self.run.manifest.spoken else None,
                turn.references,
            )
            for turn in self.record.turns
        ]

    def fingerprint(self) -> str:
        """A hash of the replies themselves, so that new replies under an old name inherit no vote."""
        spoken = self.run.manifest.spoken
        replies = [each.reply_audio and file_hash(each.reply_audio) if spoken else each.reply for each in self.rounds()]
        return hashlib.sha256(msgspec.json.encode(replies)).hexdigest()[:16]


@dataclass(frozen=True)
class Pair:
    """Two runs on one sample, in the order of their names."""

    first: Side
    second: Side

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.first, self.second

    @property
    def key(self) -> PairKey:
        return self.first.record.id, self.first.name, self.second.name

    @property
    def dataset(self) -> Dataset:
        return self.first.run.manifest.datasets[self.first.record.dataset].dataset

    @property
    def instructions(self) -> str:
        """What the benchmark tells whoever compares the two. A silent or failed side's record may lack it."""
        rules = benchmark(self.dataset.benchmark)
        return next(filter(None, (rules.arena_instructions(side.record) for side in self.sides)), "")

    def differences(self) -> list[Difference]:
        """How the two sides' scores were measured differently."""
        return differences(self.first.run.manifest, self.second.run.manifest, self.dataset.key)


@dataclass(frozen=True)
class Arena:
    """Some runs, by name, and the pairs of their replies that can be compared."""

    runs: dict[str, Run]
    pairs: list[Pair]
    """Ordered round-robin over the pairs of runs, so that any prefix of the list is balanced."""
    notes: list[str]


def open_arena(given: Sequence[str], datasets: Sequence[str] = (), seed: int = 0) -> Arena:
    """Pairs up runs, each given as a folder or `NAME=FOLDER`. `datasets` are patterns, or lists of them with commas."""
    runs = _open_runs(given)
    selection = Selection(datasets=tuple(p.strip() for typed in datasets for p in typed.split(",") if p.strip()))
    known = [
        dataset
        for run in runs.values()
        for each, datasets in benchmarks_in(run.manifest, run.manifest.datasets).items()
        for dataset in filter(each.is_open_ended, datasets)
    ]
    for pattern in selection.datasets:
        if not any(matches(dataset, pattern) for dataset in known):
            raise InputError(f"--datasets: {pattern!r} matches no open-ended dataset of these runs. Check it.")
    require_matches(selection.datasets, known)
    keys = {dataset.key for dataset in known if wants(selection, dataset)}
    left_out: Counter[str] = Counter()
    ranked = []
    for first, second in combinations(runs, 2):
        met = sorted(_pairs(first, second, runs, keys, left_out), key=lambda pair: _rank(seed, pair.key))
        ranked += [((turn, _rank(seed, (turn, first, second))), pair) for turn, pair in enumerate(met)]
    pairs = [pair for _, pair in sorted(ranked, key=lambda entry: entry[0])]
    notes = [f"Left out: {counted(count, 'pair')} of replies, {why}." for why, count in left_out.items()]
    for name in sorted(runs.keys() - {side.name for pair in pairs for side in pair.sides}):
        raise InputError(
            f"{runs[name].folder}: shares no open-ended sample with another run. Run each model on the same data, "
            f"such as with --datasets='mtalk/*'. {' '.join(notes)}".strip()
        )
    if any(pair.dataset.source == "starter" for pair in pairs):
        notes.append("Starter set: a few synthetic samples that check a set-up. These are not benchmark results.")
    return Arena(runs, pairs, notes)


def _open_runs(given: Sequence[str]) -> dict[str, Run]:
    if len(given) < 2:
        raise InputError("A comparison needs two runs or more. Give their folders.")
    runs: dict[str, Run] = {}
    for typed in given:
        label, named, folder = typed.partition("=")
        if not named or is_run(Path(typed)):
            label, folder = "", typed
        run = open_run(Path(folder).expanduser())
        name = label.strip() or run.manifest.name
        if any(other.folder.samefile(run.folder) for other in runs.values()):
            raise InputError(f"{run.folder}: is given twice. Give each run once.")
        if name in runs:
            raise InputError(
                f"{runs[name].folder} and {run.folder} are both named {name!r}. Tell them apart by giving one as "
                f"NAME={run.folder}."
            )
        runs[name] = run
    return dict(sorted(runs.items()))


def _pairs(first: str, second: str, runs: dict[str, Run], keys: set[str], left_out: Counter[str]) -> Iterator[Pair]:
    # Whoever compares two replies is shown their question, so both runs must have read it.
    rows = {row[0].id: row for row in shared_rows(runs[first], runs[second], exact=True)}
    ours, theirs = runs[first].records, runs[second].records
    for sample_id, either in (ours | theirs).items():
        if either.dataset not in keys:
            continue
        if row := rows.get(sample_id):
            yield Pair(Side(first, runs[first], row[0]), Side(second, runs[second], row[1]))
        elif all(sample_id in each and each[sample_id].counts for each in (ours, theirs)):
            left_out["as the runs were asked different questions under one id"] += 1
        else:
            left_out["as one run lacks the sample or has it skipped or unscored"] += 1


def _rank(seed: int, key: object) -> bytes:
    return hashlib.sha256(msgspec.json.encode([str(seed), key])).digest()
