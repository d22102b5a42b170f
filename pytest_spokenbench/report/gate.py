"""A gate's result for the terminal, and as Markdown for a pull request."""

import math
from collections.abc import Iterator, Sequence

from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.gate.result import Check, GateResult, GateVerdict
from pytest_spokenbench.report.markdown import code, escaped
from pytest_spokenbench.report.numbers import DASH, heading, number, signed

COLOURS = {"passed": "green", "inconclusive": "yellow", "failed": "red"}
_COLUMNS = ("Key", "Baseline", "Run", "Change", "Allowed", "Can show", "Verdict")
_ORDER: tuple[GateVerdict, ...] = ("failed", "inconclusive", "passed")
_MOST_ROWS = 12
_MOST_FALLS = 8
_MOST_CHARS = 300


def headline(result: GateResult) -> str:
    counts = [(sum(check.verdict == verdict for check in result.checks), verdict) for verdict in _ORDER]
    return f"Gate {result.verdict} ({', '.join(f'{count} {verdict}' for count, verdict in counts if count)})"


def explain(check: Check) -> str:
    """All that one check found, as the body of its test."""
    falls = ["Fell most:", *(f"  {line}" for line in _falls([check]))] if check.falls else []
    return "\n".join([_plain(check.message), *(f"  {_plain(line)}" for line in check.details), *falls])


def terminal_lines(result: GateResult) -> Iterator[tuple[str, GateVerdict | None]]:
    """Each line, with the verdict to colour it by."""
    shown, rest = _split(result)
    if shown:
        rows = [_COLUMNS, *map(_cells, shown)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for (key, *figures, word), check in zip(rows, [None, *shown], strict=True):
            middle = (cell.rjust(width) for cell, width in zip(figures, widths[1:], strict=False))
            yield "  ".join([key.ljust(widths[0]), *middle, word]), check.verdict if check else None
    if rest:
        yield _more(rest), None
    for check in result.checks:
        if not check.drop:
            yield f"{_plain(check.name)}: {_plain(check.message)}", check.verdict
            yield from ((f"  {_plain(line)}", None) for line in check.details)
    if falls := _falls(_worth_hearing(result)):
        yield "Fell most:", None
        yield from ((f"  {line}", None) for line in falls)
    yield from ((_plain(note), None) for note in _notes(result))
    yield headline(result), result.verdict


def markdown(result: GateResult, baseline_name: str, run_name: str) -> str:
    shown, rest = _split(result)
    blocks = [f"### {headline(result)}", f"{code(run_name)} against the baseline {code(baseline_name)}."]
    if shown:
        blocks.append(_table(shown))
    if rest:
        blocks.append(f"<details><summary>{_more(rest)}</summary>\n\n{_table(rest)}\n\n</details>")
    lines = []
    for check in result.checks:
        if not check.drop:
            lines.append(f"- {code(check.name)} {_marked(check.verdict)}: {escaped(check.message)}")
            lines += [f"  - {code(_plain(line))}" for line in check.details]
    blocks.append("\n".join(lines))
    if falls := _falls(_worth_hearing(result)):
        blocks += ["Fell most:", "\n".join(f"- {code(line)}" for line in falls)]
    return "\n\n".join([*blocks, *map(escaped, _notes(result))]) + "\n"


def _split(result: GateResult) -> tuple[list[Check], list[Check]]:
    """The comparisons that get a row, failed ones first and then the widest, and the rest."""
    compared = [check for check in result.checks if check.drop]
    ranked = sorted(compared, key=lambda check: (check.verdict != "failed", -check.drop.pairs if check.drop else 0))
    names = {check.name for check in ranked[:_MOST_ROWS]}
    compared.sort(key=lambda check: check.verdict != "failed")
    return [check for check in compared if check.name in names], [c for c in compared if c.name not in names]


def _more(rest: Sequence[Check]) -> str:
    counts = [(sum(check.verdict == verdict for check in rest), verdict) for verdict in _ORDER]
    return f"and {len(rest)} more: {', '.join(f'{count} {verdict}' for count, verdict in counts if count)}"


def _cells(check: Check) -> tuple[str, ...]:
    assert check.drop
    drop = check.drop
    if drop.detectable is None:
        reach = "same"
    else:
        reach = DASH if math.isinf(drop.detectable) else number(drop.detectable, drop.unit)
    figures = (number(value, drop.unit) for value in (drop.before, drop.after))
    change = signed(drop.after - drop.before, drop.unit)
    return _plain(check.name), *figures, change, f"{drop.allowed:g}", reach, check.verdict


def _worth_hearing(result: GateResult) -> list[Check]:
    failed = [check for check in result.checks if check.verdict == "failed" and check.falls]
    return failed or [check for check in result.checks if check.drop and check.drop.amount > check.drop.allowed]


def _falls(checks: Sequence[Check]) -> list[str]:
    """The largest falls, in multiples of what their key may drop, so that scores and MOS share one list."""
    sized = {}
    for check in checks:
        assert check.drop
        unit = check.drop.unit
        for fall in check.falls:
            reason = f": {_plain(fall.reason)}" if fall.reason else ""
            what = heading(check.drop.metric) if check.drop.metric else unit + reason
            line = f"{_plain(fall.id)} {number(fall.before, unit)} to {number(fall.after, unit)} {what}"
            sized[line] = abs(fall.after - fall.before) / (check.drop.allowed or 1)
    return sorted(sized, key=lambda line: -sized[line])[:_MOST_FALLS]


def _notes(result: GateResult) -> list[str]:
    advice = "Inconclusive: these samples could miss the allowed drop. Run more, or allow what they can show."
    too_few = result.verdict == "inconclusive" and any(c.drop and c.verdict == "inconclusive" for c in result.checks)
    return [*result.notes, *([advice] if too_few else [])]


def _table(checks: Sequence[Check]) -> str:
    rows = [_COLUMNS, (":--", *["--:"] * (len(_COLUMNS) - 2), ":--")]
    for check in checks:
        key, *figures, _ = _cells(check)
        rows.append((code(key).replace("|", "\\|"), *figures, _marked(check.verdict)))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _marked(verdict: GateVerdict) -> str:
    return f"**{verdict}**" if verdict == "failed" else verdict


def _plain(text: str) -> str:
    return one_line(text, _MOST_CHARS)
