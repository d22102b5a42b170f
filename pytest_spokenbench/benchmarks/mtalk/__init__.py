"""MTalk-Bench (arXiv 2508.18240): short English dialogues that test meaning, tone of voice and ambient sound."""

import hashlib
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean

from msgspec.structs import asdict

from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.breakdowns import score_statistic
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.evidence import custom_note
from pytest_spokenbench.benchmarks.mtalk import loader, outputs, rules, sound
from pytest_spokenbench.benchmarks.mtalk.catalogue import (
    ARENA_PROMPT,
    DIMENSIONS,
    SHARED_CRITERIA,
    SIZE,
    UNANSWERED_CRITERIA,
)
from pytest_spokenbench.benchmarks.tables import Grid
from pytest_spokenbench.core.records import Aggregate, Record, Signature
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.files.hub import download_files
from pytest_spokenbench.files.receipts import write_receipt
from pytest_spokenbench.judges import conversation
from pytest_spokenbench.measure import delivery
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.repeats import item_of
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary, by_dataset, is_partial
from pytest_spokenbench.stats.intervals import Stratum

_KEYS = [dimension.dataset.key for dimension in DIMENSIONS]
_TITLES = [dimension.name.capitalize() for dimension in DIMENSIONS]
_OWN, _OWN_TEXT = "own", "The dialogue's own criteria"
_LABEL_WIDTH = 64
_WORDING = "-"
"""Joins an id to the hash of its wording. No id has it."""
_Mark = tuple[float, str]
"""A score, and the item whose marks count as one in an interval."""


class CriterionStatistic(AggregateStatistic, frozen=True, kw_only=True, omit_defaults=True):
    criterion: str
    """Its words."""


class MTalkBench(Benchmark):
    name = "mtalk"
    title = "MTalk-Bench"
    markers = frozenset({"en", *(dimension.name for dimension in DIMENSIONS)})
    layout = "data/test-*.parquet with the column rubric_prompt_general"
    rubrics = (rules.CRITERIA,)

    load = staticmethod(loader.load)
    score = staticmethod(rules.score)
    details_without_reply = staticmethod(rules.details_without_reply)
    asks_about_sound = staticmethod(rules.asks_about_sound)
    read_outputs = staticmethod(outputs.read_outputs)

    async def signature(self, dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
        evidence = conversation.evidence_for(context.judges, spoken=spoken)
        judged_by = await context.judges.signature(rules.CRITERIA, hears=evidence == conversation.AUDIO)
        if rules.judges_words_alone(context, spoken=spoken):
            evidence += f"+{sound.VERSION}+{delivery.VERSION}"
        return judged_by | {"evidence": evidence}

    def aggregates(self, present: Sequence[Dataset]) -> Iterable[Aggregate]:
        yield Aggregate.mean("mtalk/overall", _KEYS, [each.key for each in present], has_metrics=True)

    def extra_statistics(self, run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
        """The scores by scenario and by criterion.

        They rest on too few dialogues to decide a regression, so they are no part of `aggregates`.
        """
        grouped = by_dataset(record for record in run.records.values() if record.score is not None)
        stats: dict[str, AggregateStatistic] = {}
        scenarios: dict[str, list[list[Record]]] = defaultdict(list)
        for key in filter(grouped.__contains__, _KEYS):
            partial = is_partial([key], summary.datasets)
            members: dict[str, list[Record]] = defaultdict(list)
            for record in grouped[key]:
                members[record.id.rpartition("/")[2].partition("-")[0]].append(record)
            for scenario, records in members.items():
                scenarios[scenario].append(records)
                stats[f"{key}/scenario/{scenario}"] = score_statistic(_strata([records]), partial)
            for name, (text, marks) in _criteria(grouped[key]).items():
                stratum = Stratum(1, *zip(*marks, strict=True))
                stat = CriterionStatistic(**asdict(score_statistic([stratum], partial)), criterion=text)
                stats[f"{key}/criterion/{name}"] = stat
        for scenario, groups in scenarios.items():
            partial = is_partial(_KEYS, summary.datasets) or len(groups) < len(_KEYS)
            stats[f"mtalk/scenario/{scenario}"] = score_statistic(_strata(groups), partial)
        return stats

    def extra_keys(self, present: Sequence[Dataset]) -> Iterable[str]:
        return ["mtalk/scenario/*", *(f"{each.key}/{kind}/*" for each in present for kind in ("scenario", "criterion"))]

    def grids(self, summary: Summary) -> Iterable[Grid]:
        if "mtalk/overall" not in summary.aggregates:
            return
        scenarios = [found[1] for key in summary.aggregates if (found := re.fullmatch(r"mtalk/scenario/(.+)", key))]
        rows = [
            (f"scenario {scenario}", [f"{key}/scenario/{scenario}" for key in (*_KEYS, "mtalk")])
            for scenario in sorted(scenarios, key=lambda scenario: (len(scenario), scenario))
        ]
        yield Grid("MTalk-Bench by scenario", (*_TITLES, "Overall"), [*rows, ("all", [*_KEYS, "mtalk/overall"])])
        cells: dict[tuple[str, str], list[str]] = defaultdict(lambda: [""] * len(_KEYS))
        for key, stat in summary.aggregates.items():
            if isinstance(stat, CriterionStatistic):
                dataset, _, name = key.partition("/criterion/")
                cells[name.partition(_WORDING)[0], stat.criterion][_KEYS.index(dataset)] = key
        if cells:
            ordered = sorted(cells.items(), key=lambda row: row[0][0] == _OWN)
            short = {text: textwrap.shorten(text, _LABEL_WIDTH, placeholder="...") for _, text in cells}
            uses = Counter(short.values())
            labelled = [(short[text] if uses[short[text]] == 1 else text, keys) for (_, text), keys in ordered]
            yield Grid("MTalk-Bench by criterion", _TITLES, labelled)

    def notes(self, summary: Summary) -> Iterable[str]:
        yield from custom_note(summary, self.title, dict.fromkeys(_KEYS, (SIZE,)))
        signatures = [stat.signature for key, stat in summary.datasets.items() if key in _KEYS]
        if any(
            each.get("output") == "speech" and each.get("evidence", "").startswith("transcripts") for each in signatures
        ):
            yield "MTalk-Bench judged from transcripts: the paper's judges listened, as --audio-judge=SPEC does."

    def is_open_ended(self, dataset: Dataset) -> bool:
        return True

    def arena_instructions(self, record: Record) -> str:
        return str(record.details.get(ARENA_PROMPT, ""))

    def download(self, folder: Path, *, small: bool) -> Path:
        """Download the parquet file. There is only one edition, so `small` changes nothing."""
        files = download_files("FreedomIntelligence/MTalk-Bench", ["data/test-*.parquet"], folder)
        write_receipt(folder / "data", files)
        return folder


def _criteria(records: Sequence[Record]) -> dict[str, tuple[str, list[_Mark]]]:
    """Each criterion's text and marks, by the end of its key. A silent or failed dialogue meets none of its own.

    Dialogues use one id for different criteria. Each of those is named by the id and a hash of its wording.
    """
    marks: dict[str, dict[str, list[_Mark]]] = defaultdict(lambda: defaultdict(list))
    skipped = {text for record in records for text in record.details.get(rules.SKIPPED_CRITERIA, ())}
    for record in records:
        for name, text in record.details.get(UNANSWERED_CRITERIA, {}).items():
            if text not in skipped:
                marks[name][text].append((0.0, item_of(record)))
        shared = record.details.get(SHARED_CRITERIA, ())
        for name, verdict in zip(shared, record.verdicts, strict=False):
            marks[name][verdict.label.removeprefix(f"{name}: ")].append((verdict.score, item_of(record)))
        if own := record.verdicts[len(shared) :]:
            marks[_OWN][_OWN_TEXT].append((fmean(verdict.score for verdict in own), item_of(record)))
    unanswered = [record for record in records if not record.verdicts]
    criteria = {}
    for name, wordings in marks.items():
        # A record that does not list its criteria counts against every one, so that a crash raises no figure.
        zeros = [(0.0, item_of(each)) for each in unanswered if name == _OWN or UNANSWERED_CRITERIA not in each.details]
        for text, scores in sorted(wordings.items()):
            ending = _WORDING + hashlib.sha256(text.encode()).hexdigest()[:8] if len(wordings) > 1 else ""
            criteria[name + ending] = text, scores + zeros
    return criteria


def _strata(groups: Sequence[Sequence[Record]]) -> list[Stratum]:
    return [Stratum(1 / len(groups), [r.score or 0.0 for r in group], list(map(item_of, group))) for group in groups]
