"""The commands that work on stored runs and need no model: `import`, `merge`, `baseline`, `rank` and `report`."""

import json
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import typer

from pytest_spokenbench.cli.correct import CorrectionsFile
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted


def import_results(
    benchmark: Annotated[str, typer.Argument(metavar="BENCHMARK", help="xmod")],
    results: Annotated[
        Path, typer.Argument(metavar="DIR", help="One model's result files, from the authors' runners.")
    ],
    out: Annotated[Path, typer.Option(metavar="RUN", help="A new folder for the run.")],
    scoring: Annotated[
        Literal["ours", "published"],
        typer.Option(
            help="ours: a letter in any wording, and failed calls are wrong. "
            "published: only a bare letter, and failed calls are left out."
        ),
    ] = "ours",
    name: Annotated[str | None, typer.Option(metavar="LABEL", help="The run's label (default: its folder).")] = None,
) -> None:
    """Turn XModBench's result files into a run, to report on or compare."""
    from pytest_spokenbench import benchmarks
    from pytest_spokenbench.report.terminal.summary import render
    from pytest_spokenbench.runs.folder import require_unused, write_run

    chosen, out = benchmarks.benchmark(benchmark.lower()), out.expanduser()
    require_unused(out)
    run = chosen.import_results(results.expanduser(), out, name, published=scoring == "published")
    summary = benchmarks.summary_of(run)
    write_run(run, summary)
    print(render(run, summary, colour=sys.stdout.isatty()), end="")
    print(f"To read it, run: spokenbench report {shlex.quote(str(out))}")


def merge_runs(
    runs: Annotated[list[Path], typer.Argument(help="The run folders to join.", show_default=False)],
    out: Annotated[Path, typer.Option(help="A new folder for the joined run.")],
    name: Annotated[
        str | None, typer.Option(help="Its label. Needed to join datasets from different checkpoints.")
    ] = None,
    corrections: CorrectionsFile = None,
) -> None:
    """Join shards, or runs of different datasets, into one run."""
    from pytest_spokenbench.benchmarks import summary_of, with_benchmark_info
    from pytest_spokenbench.runs.corrections import in_force, usage_note
    from pytest_spokenbench.runs.folder import Run, open_run
    from pytest_spokenbench.runs.merge import merge, write_merged
    from pytest_spokenbench.session.corrections import named_file
    from pytest_spokenbench.session.verdict import StoredGate

    parts = [open_run(folder.expanduser()) for folder in runs]
    merged = merge(parts, out.expanduser(), name)
    applied = in_force(named_file(corrections, *parts), parts)
    merged = applied.for_run(Run(merged.folder, with_benchmark_info(merged.manifest), merged.records))
    absent = write_merged(merged, parts, summary_of(merged))
    applied.keep_in(merged.folder)
    if stored := StoredGate.merged(parts):
        stored.write(merged.folder)
    print(f"Merged {counted(len(parts), 'run')} into {out}: {counted(len(merged.records), 'sample')}.")
    for note in (*merged.manifest.notes, *usage_note({"it": merged})):
        print(note)
    if absent:
        print(f"{counted(len(absent), 'media file')} could not be found, such as {absent[0]}. Scores are not affected.")


def make_baseline(
    run: Annotated[Path, typer.Argument(help="The folder of a complete run.", show_default=False)],
    out: Annotated[Path, typer.Option(help="The file to write. An earlier baseline there is replaced.")],
    allow_lost: Annotated[int, typer.Option(min=0, help="How many failed or unscored samples to accept.")] = 0,
    corrections: CorrectionsFile = None,
) -> None:
    """Write a run's per-sample scores as a small file to commit, for --baseline."""
    from pytest_spokenbench.runs.baseline import open_baseline, write_baseline
    from pytest_spokenbench.session.corrections import as_corrected

    (opened,) = as_corrected(corrections, open_baseline(run.expanduser()))
    write_baseline(opened, out.expanduser(), allow_lost=allow_lost)
    scored = sum(record.counts for record in opened.records.values())
    rest = f", and {len(opened.records) - scored:,} with no score" if scored < len(opened.records) else ""
    print(f"Wrote {out}: {counted(scored, 'sample')} of {counted(len(opened.manifest.selected), 'dataset')}{rest}.")


def rank_runs(
    runs: Annotated[list[Path], typer.Argument(help="Run folders or baseline files.", show_default=False)],
    by: Annotated[
        str | None,
        typer.Option(
            metavar="KEY", help="A score or a metric, such as uro/basic or mos. By default the overall score."
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for a script.")] = False,
    corrections: CorrectionsFile = None,
) -> None:
    """List checkpoints best first, with those that cannot be told from the best, and what speaks against the best."""
    from pytest_spokenbench.ranking.rank import rank
    from pytest_spokenbench.report.terminal import console, ranking
    from pytest_spokenbench.session.corrections import as_corrected
    from pytest_spokenbench.session.sources import from_keywords
    from pytest_spokenbench.session.thresholds import read_thresholds

    if by is not None and not by.strip():
        raise InputError("--by is empty, perhaps from an unset variable. Give it a key, or leave it out.")
    thresholds = read_thresholds(from_keywords({}))
    result = rank(
        [path.expanduser() for path in runs], by and by.strip(), thresholds, partial(as_corrected, corrections)
    )
    if as_json:
        print(json.dumps(msgspec.to_builtins(result, enc_hook=float), indent=1))
    else:
        print(console.render(ranking.blocks(result), colour=sys.stdout.isatty()), end="")


def report_runs(
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="RUN...",
            help="Run folders, oldest first. The last is gated against the first, which may be a baseline file.",
        ),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write. Default: `report` inside the last run.")
    ] = None,
    figures: Annotated[bool, typer.Option("--figures", help="Also write the charts as SVG and PDF files.")] = False,
    corrections: CorrectionsFile = None,
) -> None:
    """Write a page to read and listen to runs, with CSV, Markdown and LaTeX tables beside it."""
    from pytest_spokenbench.report.html.page import write_report
    from pytest_spokenbench.runs.baseline import open_baseline
    from pytest_spokenbench.runs.folder import open_run
    from pytest_spokenbench.session.corrections import as_corrected

    first, *later = (run.expanduser() for run in runs)
    opened = [open_baseline(first) if later and first.is_file() else open_run(first), *map(open_run, later)]
    page, missing, drawn = write_report(
        as_corrected(corrections, *opened), out and out.expanduser(), figures=figures, corrections=corrections
    )
    if drawn:
        print(f"The figures are in {drawn[0].parent}", file=sys.stderr)
    elif figures:
        print("warning: these runs have no radar, heat map, trend or condition curve to draw.", file=sys.stderr)
    if missing:
        print(f"warning: the runs lack {counted(missing, 'media file')}; the page marks each place.", file=sys.stderr)
    print(page)
