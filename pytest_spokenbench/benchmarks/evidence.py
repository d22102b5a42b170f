"""Decides whether data under a benchmark's names is official, and says why where it is not.

There are two kinds of evidence: the receipt of `spokenbench download`, and failing that, the published sizes.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_spokenbench.benchmarks.tables import Leaderboard
from pytest_spokenbench.core.formatting import listed
from pytest_spokenbench.core.samples import Source, Turn
from pytest_spokenbench.runs.summary import Summary

Sizes = Mapping[str, Sequence[int]]
"""The published sizes of each dataset's full edition, by key. The first is that of the current release."""


@dataclass(frozen=True)
class SizedLeaderboard(Leaderboard):
    """A leaderboard that knows how many samples its figures rest on."""

    sizes: Sizes


def source_of(unchanged: Collection[bool | None], *, has_published_size: bool) -> Source:
    """`unchanged` says of each question file whether it matches its receipt, or is None where it has none.

    A receipt outranks the size both ways: sizes change between releases, and an edit may keep the size.
    """
    is_official = has_published_size if all(each is None for each in unchanged) else all(unchanged)
    return "official" if is_official else "custom"


def media_of(turns: Iterable[Turn]) -> Iterator[str]:
    return (part.value for turn in turns for part in turn.inputs if part.kind != "text")


def custom_note(summary: Summary, title: str, sizes: Sizes) -> Iterator[str]:
    """Says why datasets that bear the benchmark's names are custom."""
    named = [
        f"{key} ({stat.size:,}; the full set has {sizes[key][0]:,})" if stat.size not in sizes[key] else key
        for key, stat in summary.datasets.items()
        if key in sizes and stat.source == "custom"
    ]
    if named:
        yield (
            f"Custom data under {title}'s names: {listed(named)}. Official data is what `spokenbench download` wrote, "
            "unedited. Data that came another way must be a whole set at its published sizes."
        )
