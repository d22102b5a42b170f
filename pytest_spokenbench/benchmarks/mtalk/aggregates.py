"""MTalk-Bench's figures by dimension, scenario and criterion, and how they are laid out."""

import hashlib
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from msgspec.structs import asdict

from pytest_spokenbench.benchmarks.breakdowns import score_statistic
from pytest_spokenbench.benchmarks.evidence import custom_note
from pytest_spokenbench.benchmarks.mtalk.catalogue import DIMENSIONS, SHARED_CRITERIA, SIZE
from pytest_spokenbench.benchmarks.tables import Grid
from pytest_spokenbench.core.records import Aggregate, Record
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary, by_dataset, is_partial
from pytest_spokenbench.stats.intervals import Stratum

_KEYS = [dimension.dataset.key for dimension in DIMENSIONS]
_TITLES = [dimension.name.capitalize() for dimension in DIMENSIONS]
_OWN, _OWN_TEXT = "own", "The dialogue's own criteria"
_LABEL_WIDTH = 64
_WORDING = "-"
"""Joins an id to the hash of its wording. No id has it."""


class CriterionStatistic(AggregateStatistic, frozen=True, kw_only=True, omit_defaults=True):
    criterion: str
    """Its words."""


def aggregates(present: Sequence[str]) -> Iterator[Aggregate]:
    yield Aggregate.mean("mtalk/overall", _KEYS, present, has_metrics=True)


def breakdowns(run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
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
            stat = CriterionStatistic(**asdict(score_statistic([Stratum(1, marks)], partial)), criterion=text)
            stats[f"{key}/criterion/{name}"] = stat
    for scenario, groups in scenarios.items():
        partial = is_partial(_KEYS, summary.datasets) or len(groups) < len(_KEYS)
        stats[f"mtalk/scenario/{scenario}"] = score_statistic(_strata(groups), partial)
    return stats


def breakdown_keys(present: Sequence[str]) -> list[str]:
    return ["mtalk/scenario/*", *(f"{key}/{kind}/*" for key in present for kind in ("scenario", "criterion"))]


def grids(summary: Summary) -> Iterator[Grid]:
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


def notes(summary: Summary) -> Iterator[str]:
    yield from custom_note(summary, "MTalk-Bench", dict.fromkeys(_KEYS, (SIZE,)))
    split = {
        key.partition("/criterion/")[0] for key in summary.aggregates if _WORDING in key.partition("/criterion/")[2]
    }
    stats = [summary.datasets[key] for key in _KEYS if key in split]
    if any(stat.failed or stat.flags.keys() & {"silent", "no_audio"} for stat in stats):
        yield (
            "A silent or failed MTalk-Bench dialogue counts as 0 for every wording of a criterion, since its own is "
            "not recorded. The figures by criterion may therefore be too low."
        )
    signatures = [stat.signature for key, stat in summary.datasets.items() if key in _KEYS]
    if any(
        each.get("output") == "speech" and each.get("evidence", "").startswith("transcripts") for each in signatures
    ):
        yield "MTalk-Bench was judged from transcripts. The paper's judges listened, as --audio-judge=SPEC does."


def _criteria(records: Sequence[Record]) -> dict[str, tuple[str, list[float]]]:
    """Each criterion's text and marks, by the end of its key. A silent or failed dialogue meets none.

    Dialogues use one id for different criteria. Each of those is named by the id and a hash of its wording.
    """
    marks: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        shared = record.details.get(SHARED_CRITERIA, ())
        for name, verdict in zip(shared, record.verdicts, strict=False):
            marks[name][verdict.label.removeprefix(f"{name}: ")].append(verdict.score)
        if own := record.verdicts[len(shared) :]:
            marks[_OWN][_OWN_TEXT].append(fmean(verdict.score for verdict in own))
    unanswered = [0.0 for record in records if not record.verdicts]
    return {
        name if len(wordings) == 1 else name + _WORDING + _short_hash(text): (text, scores + unanswered)
        for name, wordings in marks.items()
        for text, scores in sorted(wordings.items())
    }


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _strata(groups: Sequence[Sequence[Record]]) -> list[Stratum]:
    return [Stratum(1 / len(groups), [r.score or 0.0 for r in group], [r.item for r in group]) for group in groups]
