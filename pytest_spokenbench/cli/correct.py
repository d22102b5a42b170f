"""`spokenbench correct`, and the option with which other commands name the corrections."""

from __future__ import annotations

import difflib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted, listed, one_line, printable

if TYPE_CHECKING:
    from pytest_spokenbench.core.records import Record
    from pytest_spokenbench.runs.folder import Run

CorrectionsFile = Annotated[
    str | None,
    typer.Option(metavar="FILE", help="The corrections (default: spokenbench-corrections.jsonl in pytest's root)."),
]


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="The run folder that has the reply.")],
    sample_id: Annotated[str, typer.Argument(metavar="SAMPLE_ID", help="Such as uro/Repeat/1.")],
    score: Annotated[float, typer.Option(metavar="N", help="From 0 (wrong) to 100 (right).")],
    why: Annotated[str, typer.Option(metavar="TEXT", help="The reason, for whoever reads the file or a report.")] = "",
    corrections: CorrectionsFile = None,
) -> None:
    """Give a reply the score that the judge should have, in every run in which the sample gets the same words."""
    from pytest_spokenbench.runs.correction_file import Correction, add_correction, require_scale
    from pytest_spokenbench.runs.corrections import Corrections, uncorrected
    from pytest_spokenbench.runs.folder import open_run
    from pytest_spokenbench.runs.reply_keys import why_not_correctable
    from pytest_spokenbench.session.corrections import corrections_path, options_for

    require_scale(score, f"--score={score:g}")
    opened = open_run(run.expanduser())
    path = corrections_path(options_for(corrections, opened))
    record = uncorrected(_find(opened, sample_id.strip()))
    if problem := why_not_correctable(record):
        raise InputError(f"{record.id} cannot be corrected, since {problem}.")
    correction = Correction.of(record, opened.manifest.datasets[record.dataset].signature, score, why)
    add_correction(path, correction)
    changed = [each.id for each in Corrections([correction]).for_run(opened).records.values() if each.corrected]
    said = ", then ".join(f'"{one_line(each.reply)}"' for each in correction.exchanges)
    print(printable(f"{record.id} said {said}"), printable(f"The judge: {one_line(record.reason, 400)}"), sep="\n")
    if changed:
        print(f"That now scores {score:g}, where the judge gave {correction.judge_score:.4g}.")
    else:
        print(f"The judge gave {score:g} too, so its score stands.")
        repeats = (each for each in opened.records.values() if each.first_id == record.first_id)
        if meant := [each.id for each in repeats if each.score not in (None, record.score)]:
            print(printable(f"Did you mean another of its replies, {listed(meant)}?"))
    if others := [each for each in changed if each != record.id]:
        print(printable(f"It also holds for {counted(len(others), 'variant')} in this run: {listed(others)}."))
    print(printable(f"Added to {path}. Commit that file."))


def _find(run: Run, sample_id: str) -> Record:
    if found := run.records.get(sample_id) or run.records.get(sample_id.removesuffix("#1")):
        return found
    close = [each for each in run.records if sample_id and (sample_id in each or f"[{each}]" in sample_id)]
    close = sorted(close, key=len) or difflib.get_close_matches(sample_id, run.records)
    hint = f"Did you mean {' or '.join(close[:3])}?" if close else "Copy its id from the report."
    raise InputError(f"{run.folder}: has no sample {one_line(sample_id)!r}. {hint}")
