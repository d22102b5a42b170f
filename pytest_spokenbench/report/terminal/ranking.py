"""A ranking of runs for the terminal."""

from collections.abc import Iterator

from pytest_spokenbench.core.formatting import DASH, counted, interval, listed, number, signed
from pytest_spokenbench.ranking.rank import RankedRun, Ranking
from pytest_spokenbench.report.terminal.console import Block, line, paragraph, table


def blocks(ranking: Ranking) -> Iterator[Block]:
    best, *rest = ranking.runs
    unit = f" ({ranking.unit})" if ranking.unit else ""
    way = "Higher" if ranking.higher_is_better else "Lower"
    yield paragraph(f"{ranking.key}{unit} on {counted(ranking.samples, 'sample')}. {way} is better.", "bold")
    yield table(
        ("", "Run", "Value", "95% interval", "Gap", "p", "Against the best"),
        ((str(place), *_cells(run, best, ranking.unit)) for place, run in enumerate(ranking.runs, 1)),
        left=(1, 6),
        styles=("dim" if run.worse_than_best else "" for run in ranking.runs),
    )
    if close := [run.name for run in rest if not run.worse_than_best]:
        yield paragraph(f"{best.name} is first, but these samples cannot tell it from {listed(close, 5)}.")
    elif rest:
        yield paragraph(f"{best.name} is better than every other run.")
    if ranking.objections:
        yield line(f"Against {best.name}:", "yellow")
        yield from (paragraph(each.message, "yellow", indent=2) for each in ranking.objections)
    elif ranking.checked:
        yield paragraph(f"Nothing speaks against {best.name} in {', '.join(ranking.checked)}.")
    elif rest:
        yield paragraph("No speech check was compared, since there is none that every run measured alike.")
    yield from map(paragraph, ranking.notes)


def _cells(run: RankedRun, best: RankedRun, unit: str) -> tuple[str, ...]:
    ends = interval(run.ci95, unit) or DASH
    if run.p_value is None:
        return run.name, number(run.score, unit), ends, "", "", "best"
    chance = "<0.001" if run.p_value < 0.001 else f"{run.p_value:.3f}"
    verdict = "worse" if run.worse_than_best else "cannot tell"
    return run.name, number(run.score, unit), ends, signed(run.score - best.score, unit), chance, verdict
