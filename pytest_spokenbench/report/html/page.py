"""Writes the static report of one or more runs: a page, its samples and media, and the exported tables."""

import base64
import hashlib
import shutil
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from pytest_spokenbench import __version__
from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.paths import inside, write_atomically
from pytest_spokenbench.report.comparison import RunChanges
from pytest_spokenbench.report.conditions import condition_tables
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.export import spreadsheet, typeset
from pytest_spokenbench.report.findings import findings
from pytest_spokenbench.report.html.judging import Judging
from pytest_spokenbench.report.html.listing import SampleList, sample_groups
from pytest_spokenbench.report.html.media import LinkedMedia, new_edition
from pytest_spokenbench.report.html.templating import SAMPLE_SCRIPTS, assets, render
from pytest_spokenbench.report.html.verdict import verdict_between
from pytest_spokenbench.report.leaderboard import signature_parts, standings
from pytest_spokenbench.report.overview import as_shown, sections
from pytest_spokenbench.report.trends import Trends, trends
from pytest_spokenbench.runs.folder import Run

PAGE = "index.html"
_PARTS = "spokenbench-files"
"""The folder of scripts and media. It also marks the files beside it as ours to replace."""
_FIGURES = "figures"
_FILES = (PAGE, "samples.csv", "scores.csv", "tables.md", "tables.tex")


class Written(NamedTuple):
    page: Path
    missing_media: int
    """Files that the records name and the run folders lack."""
    figures: list[Path]


def write_report(
    runs: Sequence[Run], out: Path | None = None, *, figures: bool = False, corrections: str | None = None
) -> Written:
    """Writes the report, by default into the last run. That is the candidate, and the first is its baseline.

    `corrections` is the file that the page's `spokenbench correct` commands are to name.
    """
    if figures and not find_spec("matplotlib"):
        raise InputError("--figures needs Matplotlib. Install it with: pip install matplotlib")
    folder = out or inside(runs[-1].folder, "report", str(runs[-1].folder))
    _require_ours(folder)
    uses = Counter(run.manifest.name for run in runs)
    entries = [
        SummarisedRun(run.manifest.name + (f" ({place})" if uses[run.manifest.name] > 1 else ""), run, summary_of(run))
        for place, run in enumerate(runs, 1)
    ]
    comparison = RunChanges(entries[0], entries[-1]) if len(entries) > 1 else None
    judging = Judging({entry.name: entry.run for entry in entries}, corrections)
    listing = SampleList(runs[-1], comparison, judging)
    edition = new_edition()
    contents, drawn = _contents(entries, comparison, listing, judging, figures, edition)
    missing = _write_parts(folder, runs, listing, drawn, edition)
    for name, content in zip(_FILES, contents, strict=True):
        write_atomically(folder / name, content)
    return Written(folder / PAGE, missing, [folder / _PARTS / _FIGURES / name for name in drawn])


def _require_ours(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file. Give --out a folder.")
    parts = folder / _PARTS
    if parts.is_dir() and not parts.is_symlink():
        return
    for name in (*_FILES, _PARTS):
        if (folder / name).exists() or (folder / name).is_symlink():
            raise InputError(
                f"{folder / name}: is not from an earlier report, and would be lost. Give --out a new folder."
            )


def _contents(
    entries: Sequence[SummarisedRun],
    comparison: RunChanges | None,
    listing: SampleList,
    judging: Judging,
    figures: bool,
    edition: str,
) -> tuple[list[bytes], dict[str, bytes]]:
    """What goes into each of `_FILES`, and into each figure's file if those are wanted."""
    last = entries[-1]
    shown, boards, conditions = sections(last.run, last.summary), standings(entries), condition_tables(last.summary)
    names, changes = [entries[0].name, last.name], comparison.changes if comparison else {}
    script = assets(*SAMPLE_SCRIPTS, "browse.js")
    trend = trends(entries, shown) if len(entries) > 2 else Trends([], [], [])
    verdict = verdict_between(entries[0].run if comparison else None, last)
    keys = [
        *(key for section in shown for key in section.stats),
        *(key for table in conditions for key in table.keys),
        *(f"{key}/{name}" for section in shown for key, stat in section.listed.items() for name in stat.metrics),
        *(check.name for check in verdict.checks),
        *(chart.key for chart in trend.charts),
    ]
    groups = sample_groups(last, dict.fromkeys(keys), changes)
    drawn: dict[str, bytes] = {}
    if figures:
        from pytest_spokenbench.report.export.figures import draw_figures, figure_files

        drawn = figure_files(draw_figures(shown, trend.charts, conditions, changes, [entry.name for entry in entries]))
    page = render(
        "page.html",
        entries=entries,
        names=names,
        comparison=comparison,
        verdict=verdict,
        numbers=listing.numbers({each.id for each in verdict.examples}),
        links=groups,
        findings=[*judging.findings(), *findings(last.run, last.summary)],
        sections=shown,
        conditions=conditions,
        trends=trend,
        standings=[standing for standing in boards if standing.official],
        signatures=[signature_parts(list(entry.summary.datasets.values())) for entry in entries],
        data={
            "names": names,
            "metrics": as_shown(last.run.manifest.metrics),
            "parts": _PARTS,
            "edition": edition,
            **listing.index(groups),
        },
        downloads={name: name for name in _FILES[1:]} | {name: f"{_PARTS}/{_FIGURES}/{name}" for name in drawn},
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=__version__,
    )
    tables = typeset.tables(last.name, boards, shown)
    contents = [
        page.encode(),
        spreadsheet.as_csv(*spreadsheet.sample_table(entries)),
        spreadsheet.as_csv(*spreadsheet.score_table(entries)),
        typeset.markdown(tables, last.summary.notes).encode(),
        typeset.latex(tables, last.summary.notes).encode(),
    ]
    return contents, drawn


def _write_parts(
    folder: Path, runs: Sequence[Run], listing: SampleList, figures: Mapping[str, bytes], edition: str
) -> int:
    """Write the scripts, media and figures, and return how many media files are missing.

    They are built in a draft folder and swapped in, so that a failure leaves an earlier report whole.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as aside:
        draft = Path(aside, _PARTS)
        (draft / edition).mkdir(parents=True)
        media = [
            LinkedMedia(run.media, folder, None, edition)
            if folder.resolve().is_relative_to(run.folder.resolve())
            else LinkedMedia(run.media, Path(aside), draft / side, edition)
            for side, run in (("candidate", runs[-1]), ("baseline", runs[0]))
        ]
        for number, script in enumerate(listing.scripts(*media)):
            (draft / edition / f"{number}.js").write_bytes(script)
        (draft / edition / "search.js").write_bytes(listing.search_script())
        for name, content in figures.items():
            (draft / _FIGURES).mkdir(exist_ok=True)
            (draft / _FIGURES / name).write_bytes(content)
        if (folder / _PARTS).exists():
            shutil.rmtree(folder / _PARTS)
        draft.rename(folder / _PARTS)
    return sum(each.missing for each in media)
