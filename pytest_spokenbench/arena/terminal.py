"""An arena's results as tables."""

from collections.abc import Iterator

from rich.text import Text

from pytest_spokenbench.arena.results import ArenaResults, Bias, Rankings
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.report.terminal import console
from pytest_spokenbench.report.terminal.console import line

_MOST_DATASET_COLUMNS = 4


def blocks(results: ArenaResults) -> Iterator[console.Block]:
    if table := results.judge:
        decided = counted(len(table.battles) - table.unscored, "battle")
        yield line(f"By the judge: {decided}, each in both orders", "bold")
        yield from _tables(table)
        yield line(f"The two orders disagreed in {counted(table.order_disagreements, 'battle')}.")
        yield line("; ".join(f"{part}: {value}" for part, value in results.signature.items()))
        if results.usage.get("requests"):
            yield line(", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in results.usage.items()))
        yield line()
    if table := results.people:
        yield line(f"By people: {counted(len(table.battles), 'vote')}", "bold")
        yield from _tables(table)
        yield line()
    if found := results.agreement:
        yield line(
            f"The judge against people, on {counted(found.votes, 'vote')}: accuracy {found.accuracy:.1%}, "
            f"F1 {found.f1:.2f}, kappa {_number(found.kappa, '.2f')}."
        )
    for note in results.notes:
        yield line(note, "yellow")


def _tables(table: Rankings) -> Iterator[console.Block]:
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
    yield console.table(
        ["Run", "Rating", "95% CI", "Win rate", "W-T-L", "Elo", *(key.partition("/")[2] for key in keys)], rows
    )
    yield line()
    if len(table.runs) > 2:
        rates = [
            [name, *(_number(standing.win_rate_against.get(rival), ".0%") for rival in table.runs)]
            for name, standing in table.runs.items()
        ]
        yield from (console.table(["Win rate against", *table.runs], rates), line())
    yield _bias("Position", "first", table.position_bias)
    yield _bias("Length", "longer", table.length_bias)
    if (rubric := table.rubric) is None:
        yield line("Agreement with the rubric: unknown, as the runs were scored in different ways.")
    else:
        yield line(
            f"Agreement with the rubric: Spearman {_number(rubric.spearman, '.2f')} between the rankings; the higher "
            f"score won {_number(rubric.agreement, '.0%')} of {counted(rubric.battles, 'battle')}."
        )


def _bias(kind: str, side: str, bias: Bias | None) -> Text:
    if bias is None:
        return line(f"{kind} bias: no verdict to measure it on.")
    return line(
        f"{kind} bias: {bias.bias:+.1f} points{', flagged' if bias.flagged else ''}. The {side} side won "
        f"{bias.share:.0%} of {counted(bias.verdicts, 'verdict')} (p = {bias.p_value:.2g}).",
        "yellow" if bias.flagged else "",
    )


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)
