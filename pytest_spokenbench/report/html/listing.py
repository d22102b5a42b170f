"""The page's samples: an index that filters and sorts them and knows those behind each figure, and their details.

The details are scripts that load on demand, because a page opened from a file may not fetch.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode

import msgspec

from pytest_spokenbench.benchmarks import benchmarks_in
from pytest_spokenbench.benchmarks.breakdowns import PART
from pytest_spokenbench.core.causes import WORDS
from pytest_spokenbench.core.formatting import interval, number
from pytest_spokenbench.core.metrics import OUTSIDE, P95, split_key
from pytest_spokenbench.core.records import STATUSES, Record
from pytest_spokenbench.core.samples import benchmark_of
from pytest_spokenbench.report.comparison import Change, RunChanges
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.html.diff import word_diff
from pytest_spokenbench.report.html.judging import Judging
from pytest_spokenbench.report.html.media import MediaAddress, for_page
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.repeats import repeats_of
from pytest_spokenbench.runs.summary import by_dataset

SAMPLES_PER_SCRIPT = 250
_PARTS_OF_A_KEY = re.compile(f"({OUTSIDE}|{P95})?(:floor|:ceiling)?$")
_FIRST = {"failed": 0, "unscored": 1, "scored": 2, "skipped": 3}


class SampleGroup(NamedTuple):
    """The samples behind one key."""

    about: str
    """The figure, with its interval and its change."""
    link: str
    datasets: Sequence[str]
    ids: Sequence[str]
    """Empty where it is every sample of those datasets."""


def sample_groups(entry: SummarisedRun, keys: Iterable[str], changes: Mapping[str, Change]) -> dict[str, SampleGroup]:
    """A group for each of these keys that has a value. A key may be a check's name, as `.../mos:floor` is."""
    grouped = by_dataset(entry.run.records.values())
    groups = {}
    for name in keys:
        key = name if entry.summary.statistic(name) else _PARTS_OF_A_KEY.sub("", name)
        if not (stat := entry.summary.statistic(key)):
            continue
        about = f"{key} is {number(stat.score, stat.unit)}"
        if stat.ci95:
            about += f", with a 95% interval of {interval(stat.ci95, stat.unit)}"
        if change := changes.get(key):
            about += f". {'Not compared' if change.amount is None else 'From the baseline'}: {change.detail}"
        parent, metric = split_key(key, entry.summary.metrics)
        whole = next((each for each in _wider(parent) if entry.weights(each)), "")
        datasets, ids = list(entry.weights(whole)), []
        if whole != parent:
            ids = _narrowed(entry, parent, [record for each in datasets for record in grouped[each]])
            about += "" if ids else f". These are all the samples of {whole}"
        is_of_faults = stat.outside and (name.endswith(OUTSIDE) or entry.summary.metrics[metric].is_yes_or_no)
        link = urlencode(
            {"in": name} | ({"show": f"check:{metric}"} if is_of_faults else {}) | ({"sort": metric} if metric else {})
        )
        if datasets:
            groups[name] = SampleGroup(f"{about}.", f"#{link}", datasets, ids)
    return groups


def _wider(key: str) -> list[str]:
    """The key, and those that contain it, narrowest first."""
    parts = key.split("/")
    return [*("/".join(parts[:end]) for end in range(len(parts), 1, -1)), f"{benchmark_of(key)}/overall"]


def _narrowed(entry: SummarisedRun, key: str, records: Sequence[Record]) -> list[str]:
    """The samples of a figure that is not a sum of datasets: a part, a criterion, a tag, or the start of their ids."""
    dataset, is_part, part = key.partition(f"/{PART}/")
    if is_part and dataset in entry.summary.datasets:
        scored = [record for record in records if record.score is not None]
        for benchmark, (described,) in benchmarks_in(entry.run.manifest, [dataset]).items():
            return list(dict.fromkeys(r.id for name, r, _ in benchmark.parts(described, scored) if name == part))
    if criterion := getattr(entry.summary.statistic(key), "criterion", ""):
        return [each.id for each in records if any(verdict.label.endswith(criterion) for verdict in each.verdicts)]
    name = key.rpartition("/")[2]
    return [each.id for each in records if name in each.tags or each.id.rpartition("/")[2].startswith(f"{name}-")]


class SampleList:
    """Holds the samples in the order that the page opens with, so that its first screen needs one script."""

    def __init__(self, run: Run, comparison: RunChanges | None, judging: Judging) -> None:
        self._judging = judging
        self._comparison = comparison
        self._asked_again = run.asked_again
        self._metrics = run.manifest.metrics
        self._datasets = run.manifest.datasets
        self._places = {sample_id: place for place, sample_id in enumerate(run.records)}
        self._repeats = {group[0].first_id: group for group in repeats_of(run.records.values()) if group[1:]}
        self._records = sorted(run.records.values(), key=self._interest)

    def numbers(self, ids: Collection[str]) -> dict[str, int]:
        """The place of each of these samples in the list."""
        return {record.id: row for row, record in enumerate(self._records) if record.id in ids}

    def index(self, groups: Mapping[str, SampleGroup] = {}) -> dict[str, Any]:
        """A column for each thing that the page filters or sorts by, and the samples behind each figure."""
        records, numbers = self._records, self.numbers(self._places)
        datasets = {key: n for n, key in enumerate(dict.fromkeys(r.dataset for r in sorted(records, key=self._place)))}
        flags: dict[str, list[int]] = defaultdict(list)
        causes: dict[str, list[int]] = defaultdict(list)
        outside: dict[str, list[int]] = defaultdict(list)
        for row, record in enumerate(records):
            for flag in record.flags:
                flags[flag].append(row)
            if record.cause:
                causes[record.cause].append(row)
            for name, value in record.metrics.items():
                if name in self._metrics and self._metrics[name].is_outside(value):
                    outside[name].append(row)
        return {
            "per_script": SAMPLES_PER_SCRIPT,
            "datasets": list(datasets),
            "groups": {
                key: {
                    "about": each.about,
                    "datasets": [datasets[dataset] for dataset in each.datasets],
                    "samples": [numbers[sample_id] for sample_id in each.ids],
                }
                for key, each in groups.items()
            },
            "statuses": STATUSES,
            "flags": flags,
            "causes": causes,
            "flaky": [numbers[each] for each in self._judging.flaky_ids()],
            "outside": dict(sorted(outside.items())),
            "dataset": [datasets[record.dataset] for record in records],
            "status": [STATUSES.index(record.status) for record in records],
            "place": [self._place(record) for record in records],
            "score": [_short(record.score) for record in records],
            "change": self._comparison and [_short(self._change(record)) for record in records],
            "moved": self._comparison
            and {way: [numbers[each] for each in ids] for way, ids in self._comparison.moved().items()},
            "measures": {
                name: [_short(record.metrics.get(name)) for record in records]
                for name in self._metrics
                if any(name in record.metrics for record in records)
            },
        }

    def scripts(self, address: MediaAddress, baseline_address: MediaAddress) -> Iterator[bytes]:
        for row, start in enumerate(range(0, len(self._records), SAMPLES_PER_SCRIPT)):
            records = self._records[start : start + SAMPLES_PER_SCRIPT]
            samples = [self._sample(record, address, baseline_address) for record in records]
            yield b"Spokenbench.loaded(%d,%s);\n" % (row, msgspec.json.encode(samples))

    def search_script(self) -> bytes:
        """Each sample's id and words, so that a search need not load the details, which are many times larger."""
        ids = [record.id for record in self._records]
        texts = [self._text(record) for record in self._records]
        return b"Spokenbench.searchable=%s;\n" % msgspec.json.encode({"ids": ids, "texts": texts})

    def _text(self, record: Record) -> str:
        """The sample's searchable text, normalised in the way that browse.js normalises a query."""
        before = self._comparison and self._comparison.before(record)
        facets = (*self._datasets[record.dataset].dataset.tags.values(), *record.tags)
        faults = (record.cause and WORDS[record.cause], *(flag.replace("_", " ") for flag in record.flags))
        texts = dict.fromkeys([record.id, *facets, *faults, *_texts(record), *(_texts(before) if before else ())])
        return unicodedata.normalize("NFKC", "\n".join(filter(None, texts))).lower()

    def _sample(self, record: Record, address: MediaAddress, baseline_address: MediaAddress) -> dict[str, Any]:
        sample: dict[str, Any] = {"record": for_page(record, address), **self._judging.about(record)}
        if repeats := self._repeats.get(record.first_id):
            sample["repeats"] = [(each.id, each.score) for each in repeats]
        if again := self._asked_again.get(record.id):
            sample["again"] = [(each.score, each.transcript or "", each.reason) for each in again]
        if not self._comparison:
            return sample
        if not (before := self._comparison.before(record)):
            return sample | {"apart": self._comparison.why_apart(record)}
        # The question is shown once, but each run's call has its own, and a live reply is played over its inputs.
        if len(record.turns) >= len(before.turns) and not (record.ending or before.ending):
            turns = tuple(
                t if t.timeline else msgspec.structs.replace(t, question="", references=(), inputs=())
                for t in before.turns
            )
            before = msgspec.structs.replace(before, turns=turns)
        diffs = [
            word_diff(old.transcript, new.transcript)
            if old.transcript and new.transcript and not record.ending
            else None
            for old, new in zip(before.turns, record.turns, strict=False)
        ]
        return sample | {"baseline": for_page(before, baseline_address), "diffs": diffs}

    def _place(self, record: Record) -> int:
        return self._places[record.id]

    def _scores(self, record: Record) -> Sequence[float | None]:
        before = self._comparison.before(record) if self._comparison else None
        return before.score if before else None, record.score

    def _change(self, record: Record) -> float | None:
        before, now = self._scores(record)
        return None if before is None or now is None else now - before

    def _interest(self, record: Record) -> tuple[float, int, float]:
        """The biggest drop first, where losing a score counts as falling to 0; then the worst."""
        before, now = self._scores(record)
        return 0 if before is None else (now or 0) - before, _FIRST[record.status], now or 0


def _texts(record: Record) -> list[str | None]:
    texts = [record.transcript, record.reason]
    for verdict in record.verdicts:
        texts += [verdict.label, verdict.reason]
    for turn in record.greeting_and_turns:
        texts += [turn.question, *turn.references, turn.transcript, turn.text, *(part.text for part in turn.inputs)]
        texts += [call.name for call in turn.tool_calls]
    return texts


def _short(value: float | None) -> float | None:
    return None if value is None else int(value) if value % 1 == 0 else float(f"{value:.5g}")
