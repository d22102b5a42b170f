"""`spokenbench compare`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pytest_spokenbench.cli.correct import CorrectionsFile


def command(
    baseline: Annotated[Path, typer.Argument(help="A run folder or a baseline file.", show_default=False)],
    run: Annotated[Path, typer.Argument(help="The folder of the run to check.", show_default=False)],
    max_drop: Annotated[
        list[str] | None,
        typer.Option(metavar="AMOUNT|KEY=AMOUNT", help="The worsening allowed; by default 2 points. Repeatable."),
    ] = None,
    min_score: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A floor. Repeatable.")] = None,
    max_value: Annotated[list[str] | None, typer.Option(metavar="KEY=VALUE", help="A ceiling. Repeatable.")] = None,
    allow_lost: Annotated[
        int | None, typer.Option(help="How many samples may be newly missing, skipped, failed or unscored.")
    ] = None,
    strict_gate: Annotated[bool, typer.Option("--strict-gate", help="Fail when inconclusive.")] = False,
    markdown: Annotated[Path | None, typer.Option(help="Also write the result here, for a pull request.")] = None,
    corrections: CorrectionsFile = None,
) -> None:
    """Gate a finished run against a baseline, with the thresholds in pytest's settings. Exits 1 if it fails."""
    from pytest_spokenbench.gate.gate import Gate
    from pytest_spokenbench.report.terminal import console
    from pytest_spokenbench.report.terminal import gate as views
    from pytest_spokenbench.runs.baseline import open_baseline
    from pytest_spokenbench.runs.folder import open_run
    from pytest_spokenbench.session.corrections import as_corrected
    from pytest_spokenbench.session.sources import from_keywords
    from pytest_spokenbench.session.thresholds import read_thresholds
    from pytest_spokenbench.session.verdict import check_finished

    stored = from_keywords({})
    if read_thresholds(stored).as_options():
        print(f"Thresholds from {stored.file or 'PYTEST_ADDOPTS'}")
    typed = {
        "max_drop": max_drop,
        "min_score": min_score,
        "max_value": max_value,
        "allow_lost": allow_lost,
        "strict_gate": strict_gate or None,
    }
    thresholds, baseline = read_thresholds(from_keywords(typed)), baseline.expanduser()
    earlier, later = as_corrected(corrections, open_baseline(baseline), open_run(run.expanduser()))
    result = check_finished(Gate(thresholds, earlier, baseline), later)
    print(console.render(views.blocks(result), colour=sys.stdout.isatty()), end="")
    if markdown:
        markdown = markdown.expanduser()
        markdown.parent.mkdir(parents=True, exist_ok=True)
        markdown.write_text(views.markdown(result, earlier.manifest.name, later.manifest.name), encoding="utf-8")
    if result.verdict == "failed":
        raise typer.Exit(1)
