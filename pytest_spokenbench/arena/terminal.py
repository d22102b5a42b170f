"""An arena's results as tables."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from pytest_spokenbench.arena.checks import Bias
from pytest_spokenbench.arena.results import ArenaResults, Rankings
from pytest_spokenbench.core.formatting import counted, one_line

_MOST_DATASET_COLUMNS = 4


def show(results: ArenaResults) -> None:
    console = Console(width=200, highlight=False)
    for block in _blocks(results):
        console.print(block, soft_wrap=isinstance(block, Text))


def _blocks(results: ArenaResults) -> Iterator[Table | Text]:
    if table := results.judge:
        decided = counted(len(table.battles) - table.unscored, "battle")
        yield _text(f"By the judge: {decided}, each in both orders", "bold")
        yield from _tables(table)
        yield _text(f"The two orders disagreed in {counted(table.order_disagreements, 'battle')}.")
        yield _text("; ".join(f"{part}: {value}" for part, value in results.signature.items()))
        if results.usage.get("requests"):
            yield _text(", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in results.usage.items()))
        yield Text()
    if table := results.people:
        yield _text(f"By people: {counted(len(table.battles), 'vote')}", "bold")
        yield from _tables(table)
        yield Text()
    if found := results.agreement:
        yield _text(
            f"The judge against people, on {counted(found.votes, 'vote')}: accuracy {found.accuracy:.1%}, "
            f"F1 {found.f1:.2f}, kappa {_number(found.kappa, '.2f')}."
        )
    for note in results.notes:
        yield _text(note, "yellow")


def _tables(table: Rankings) -> Iterator[Table | Text]:
    keys = sorted({key for standing in table.runs.values() for key in standing.elo_by_dataset})
    keys = keys if 1 < len(keys) <= _MOST_DATASET_COLUMNS else []
    rows = [
        [
            name,
            f"{standing.rating:.0f}",
            "[{:.0f}, {:.0f}]".format(*standing.ci95),
            f"{standing.win_rate:.1%}",
            f"{standing.wins}-{standing.ties}-{standing.losses}",
            f"{standing.elo:.0f}",
            *(_number(standing.elo_by_dataset.get(key), ".0f") for key in keys),
        ]
        for name, standing in table.runs.items()
    ]
    yield _grid(["Run", "Rating", "95% CI", "Win rate", "W-T-L", "Elo", *(key.partition("/")[2] for key in keys)], rows)
    yield Text()
    if len(table.runs) > 2:
        rates = [
            [name, *(_number(standing.win_rate_against.get(rival), ".0%") for rival in table.runs)]
            for name, standing in table.runs.items()
        ]
        yield from (_grid(["Win rate against", *table.runs], rates), Text())
    yield _bias("Position", "first", table.position_bias)
    yield _bias("Length", "longer", table.length_bias)
    if (rubric := table.rubric) is None:
        yield _text("Agreement with the rubric: unknown, as the runs were scored in different ways.")
    else:
        yield _text(
            f"Agreement with the rubric: Spearman {_number(rubric.spearman, '.2f')} between the rankings; the higher "
            f"score won {_number(rubric.agreement, '.0%')} of {counted(rubric.battles, 'battle')}."
        )


def _bias(kind: str, side: str, bias: Bias | None) -> Text:
    if bias is None:
        return _text(f"{kind} bias: no verdict to measure it on.")
    return _text(
        f"{kind} bias: {bias.bias:+.1f} points{', flagged' * bias.flagged}. The {side} side won {bias.share:.0%} of "
        f"{counted(bias.verdicts, 'verdict')} (p = {bias.p_value:.2g}).",
        "yellow" if bias.flagged else "",
    )


def _grid(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    grid = Table(box=None, pad_edge=False, header_style="dim")
    for place, column in enumerate(columns):
        grid.add_column(_text(column), justify="right" if place else "left")
    for row in rows:
        grid.add_row(*map(_text, row))
    return grid


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _text(words: str, style: str = "") -> Text:
    """A run's name or a judge's words must not be able to steer the terminal."""
    return Text(one_line(words, 600), style)
