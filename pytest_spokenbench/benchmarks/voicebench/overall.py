"""VoiceBench's Overall and its other means, IFEval's four shares, and the published rows."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean

import pytest_spokenbench as sb
from pytest_spokenbench.benchmarks.voicebench.catalogue import SIZES, SUBSETS

_CREDIT = "A selection of the VoiceBench leaderboard (Chen et al., arXiv 2410.17196; Apache-2.0), as authors submit it"
_PROTOCOL = (
    "Of the written text, judged by gpt-4o-mini with the authors' prompts and three votes. SD-QA seems to be averaged "
    "with the PEDANT matcher, an unparsed choice is guessed, an empty reply or any apology counts as a refusal, and "
    "IFEval's instructions are pooled over its prompts. Ours has its own rubrics, and counts an unparsed or empty "
    "reply as 0."
)


def _members(group: str) -> list[str]:
    return [subset.dataset.key for subset in SUBSETS if group in subset.dataset.tags.values()]


def aggregates(present: Sequence[str]) -> Iterator[sb.Aggregate]:
    """Overall, and the means over accents and over speakers.

    A grade already counts 20 times, so the published Overall is a plain mean of its nine subsets.
    """
    yield sb.Aggregate.mean("voicebench/overall", _members("overall"), present, has_metrics=True)
    for group in ("accents", "speakers"):
        if not set(_members(group)).intersection(present) <= {"voicebench/sd-qa"}:
            yield sb.Aggregate.mean(f"voicebench/{group}", _members(group), present, has_metrics=True)


def instruction_shares(records: Sequence[sb.Record]) -> Iterator[tuple[str, sb.Record, float]]:
    """IFEval's four figures, and as `pooled` their mean, in which a prompt with more instructions weighs more."""
    sizes = [max(1, sum(len(turn.references) for turn in record.turns)) for record in records]
    usual = fmean(sizes)
    for record, size in zip(records, sizes, strict=True):
        pooled = 0.0
        for way in ("strict", "loose"):
            followed = record.details.get(way, [False] * size)
            yield f"prompt_{way}", record, 100 * all(followed)
            yield from ((f"instruction_{way}", record, 100 * each) for each in followed)
            pooled += 25 * (all(followed) + sum(followed) / usual)
        yield "pooled", record, pooled


def leaderboard() -> sb.Leaderboard:
    with Path(__file__).with_name("published.csv").open(encoding="utf-8") as file:
        (_, *labels), *rows = csv.reader(file)
    return sb.Leaderboard(
        "VoiceBench",
        list(zip(labels, [*_members("overall"), "voicebench/overall"], strict=True)),
        [(model, [float(cell) for cell in cells]) for model, *cells in rows],
        _CREDIT,
        _PROTOCOL,
        sizes={key: (size,) for key, size in SIZES.items()},
        scales={subset.dataset.key: 1 / 20 for subset in SUBSETS if subset.dataset.mode == "open"},
    )
