"""The page's samples: a small index that filters and sorts them all, and scripts with the details, loaded on demand.

Scripts, because a page opened from a file may not fetch.
"""

import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import msgspec

from pytest_spokenbench.core.causes import WORDS
from pytest_spokenbench.core.records import STATUSES, Record
from pytest_spokenbench.report.comparison import RunChanges
from pytest_spokenbench.report.html.diff import word_diff
from pytest_spokenbench.report.html.groups import SampleGroup
from pytest_spokenbench.report.html.media import MediaAddress, for_page
from pytest_spokenbench.runs.folder import Run

SAMPLES_PER_SCRIPT = 250
_FIRST = {"failed": 0, "unscored": 1, "scored": 2, "skipped": 3}


class SampleList:
    """Holds the samples in the order that the page opens with, so that its first screen needs one script."""

    def __init__(self, run: Run, comparison: RunChanges | None) -> None:
        self._comparison = comparison
        self._metrics = run.manifest.metrics
        self._datasets = run.manifest.datasets
        self._places = {sample_id: place for place, sample_id in enumerate(run.records)}
        self._records = sorted(run.records.values(), key=self._interest)

    def numbers(self, ids: Collection[str]) -> dict[str, int]:
        """The place of each of these samples in the list."""
        return {record.id: number for number, record in enumerate(self._records) if record.id in ids}

    def index(self, groups: Mapping[str, SampleGroup] = {}) -> dict[str, Any]:
        """A column for each thing that the page filters or sorts by, and the samples behind each figure."""
        records, numbers = self._records, self.numbers(self._places)
        datasets = {key: n for n, key in enumerate(dict.fromkeys(r.dataset for r in sorted(records, key=self._place)))}
        flags: dict[str, list[int]] = {}
        causes: dict[str, list[int]] = {}
        outside: dict[str, list[int]] = {}
        checks = {name: each for name, each in self._metrics.items() if each.normal}
        for number, record in enumerate(records):
            for flag in record.flags:
                flags.setdefault(flag, []).append(number)
            if record.cause:
                causes.setdefault(record.cause, []).append(number)
            for name in checks.keys() & record.metrics.keys():
                if checks[name].is_outside(record.metrics[name]):
                    outside.setdefault(name, []).append(number)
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
            "outside": dict(sorted(outside.items())),
            "dataset": [datasets[record.dataset] for record in records],
            "status": [STATUSES.index(record.status) for record in records],
            "place": [self._place(record) for record in records],
            "score": [_short(record.score) for record in records],
            "change": self._comparison and [_short(self._change(record)) for record in records],
            "measures": {
                name: [_short(record.metrics.get(name)) for record in records]
                for name in self._metrics
                if any(name in record.metrics for record in records)
            },
        }

    def scripts(self, address: MediaAddress, baseline_address: MediaAddress) -> Iterator[bytes]:
        for number, start in enumerate(range(0, len(self._records), SAMPLES_PER_SCRIPT)):
            records = self._records[start : start + SAMPLES_PER_SCRIPT]
            samples = [self._sample(record, address, baseline_address) for record in records]
            yield b"Spokenbench.loaded(%d,%s);\n" % (number, msgspec.json.encode(samples))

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
        sample: dict[str, Any] = {"record": for_page(record, address)}
        if not self._comparison:
            return sample
        if not (before := self._comparison.before(record)):
            return sample | {"apart": self._comparison.why_apart(record)}
        if record.turns:
            turns = tuple(msgspec.structs.replace(t, question="", references=(), inputs=()) for t in before.turns)
            before = msgspec.structs.replace(before, turns=turns)
        diffs = [
            word_diff(old.transcript, new.transcript) if old.transcript and new.transcript else None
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
    texts = [
        record.transcript,
        record.reason,
        *(text for each in record.verdicts for text in (each.label, each.reason)),
    ]
    for turn in record.turns:
        texts += [turn.question, *turn.references, turn.transcript, turn.text, *(part.text for part in turn.inputs)]
        texts += [call.name for call in turn.tool_calls]
    return texts


def _short(value: float | None) -> float | None:
    return None if value is None else int(value) if value % 1 == 0 else float(f"{value:.5g}")
