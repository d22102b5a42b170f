"""A gate's result for the terminal, and as Markdown for a pull request."""

import math
import sys
from collections.abc import Iterator, Sequence

from rich.text import Text

from pytest_spokenbench.core import causes
from pytest_spokenbench.core.formatting import DASH, number, one_line, signed
from pytest_spokenbench.core.metrics import SCORE_DEFINITION
from pytest_spokenbench.gate.result import Check, GateResult, GateVerdict, SampleDrop
from pytest_spokenbench.report.export.markdown import code, escaped
from pytest_spokenbench.report.terminal.console import Block, line, paragraph, table

COLOURS = {"passed": "green", "inconclusive": "yellow", "failed": "red"}
_COLUMNS = ("Key", "Baseline", "Run", "Change", "Allowed", "Detectable", "Verdict")
WORST_FIRST: tuple[GateVerdict, ...] = ("failed", "inconclusive", "passed")
_MOST_ROWS = 12
_MOST_FALLS = 8
_MOST_CHARS = 300


def headline(result: GateResult) -> str:
    return f"Gate {result.verdict} ({_tally(result.checks)})"


def explain(check: Check) -> str:
    """All that one check found, as the body of its test."""
    falls = ["Fell most:", *(f"  {line}" for line in _falls([check]))] if check.falls else []
    details = [each for each in check.details if each.removeprefix(f"{check.name}: ") not in check.message]
    return "\n".join([_plain(check.message), *commands(check), *(f"  {_plain(line)}" for line in details), *falls])


def blocks(result: GateResult) -> Iterator[Block]:
    """The whole result, for a terminal."""
    shown, rest = _split(result)
    yield from (paragraph(_plain(sentence), "bold") for sentence in result.lead)
    if shown:
        yield table(
            _COLUMNS, map(_cells, shown), left=(0, len(_COLUMNS) - 1), styles=(COLOURS[c.verdict] for c in shown)
        )
    if rest:
        yield line(_more(rest))
    for check in result.checks:
        if not check.drop:
            yield paragraph(f"{_plain(check.name)}: {_plain(check.message)}", COLOURS[check.verdict])
            yield from map(Text, commands(check))
            yield from (paragraph(_plain(detail), indent=2) for detail in check.details)
    if falls := _falls(_worth_hearing(result)):
        yield line("Fell most:")
        yield from (paragraph(fall, indent=2) for fall in falls)
    yield from (paragraph(_plain(note)) for note in _notes(result))
    yield line(headline(result), COLOURS[result.verdict])


def markdown(result: GateResult, baseline_name: str, run_name: str) -> str:
    shown, rest = _split(result)
    parts = [f"### {headline(result)}", f"{code(run_name)} against the baseline {code(baseline_name)}."]
    parts += map(escaped, result.lead)
    if shown:
        parts.append(_table(shown))
    if rest:
        parts.append(f"<details><summary>{_more(rest)}</summary>\n\n{_table(rest)}\n\n</details>")
    lines = []
    for check in result.checks:
        if not check.drop:
            lines.append(f"- {code(check.name)} {_marked(check.verdict)}: {escaped(check.message)}")
            lines += [f"  - {code(line.strip())}" for line in (*commands(check), *map(_plain, check.details))]
    parts.append("\n".join(lines))
    if falls := _falls(_worth_hearing(result)):
        parts += ["Fell most:", "\n".join(f"- {code(line)}" for line in falls)]
    return "\n\n".join([*parts, *map(escaped, _notes(result))]) + "\n"


def _split(result: GateResult) -> tuple[list[Check], list[Check]]:
    """The comparisons that get a row, and the rest. Failed ones come first, then large drops, then the widest."""
    compared = [check for check in result.checks if check.drop]
    names = {check.name for check in sorted(compared, key=_rank)[:_MOST_ROWS]}
    names |= {check.name for check in compared if check.always_shown}
    compared.sort(key=lambda check: check.verdict != "failed")
    return [check for check in compared if check.name in names], [c for c in compared if c.name not in names]


def _rank(check: Check) -> tuple[bool, bool, int]:
    assert check.drop
    return check.verdict != "failed", check.drop.amount <= check.drop.allowed, -check.drop.pairs


def commands(check: Check) -> list[str]:
    """The check's commands as lines. They are never shortened, since they are there to be copied."""
    return [f"  $ {one_line(command, sys.maxsize)}" for command in check.commands]


def _more(rest: Sequence[Check]) -> str:
    return f"and {len(rest)} more: {_tally(rest)}"


def _tally(checks: Sequence[Check]) -> str:
    """How many checks have each verdict, such as "1 failed, 5 passed"."""
    counts = [(sum(check.verdict == verdict for check in checks), verdict) for verdict in WORST_FIRST]
    return ", ".join(f"{count} {verdict}" for count, verdict in counts if count)


def _cells(check: Check) -> tuple[str, ...]:
    assert check.drop
    drop = check.drop
    if drop.detectable is None:
        reach = "same"
    else:
        reach = DASH if math.isinf(drop.detectable) else number(drop.detectable, drop.definition.unit)
    stats = (number(value, drop.definition.unit) for value in (drop.before, drop.after))
    change = signed(drop.after - drop.before, drop.definition.unit)
    return _plain(check.name), *stats, change, f"{drop.allowed:g}", reach, check.verdict


def _worth_hearing(result: GateResult) -> list[Check]:
    """The checks whose fallen samples are listed: the failed ones, or else those over their allowance."""
    failed = [check for check in result.checks if check.verdict == "failed" and check.falls]
    return failed or [check for check in result.checks if check.drop and check.drop.amount > check.drop.allowed]


def _falls(checks: Sequence[Check]) -> list[str]:
    """The largest falls, in multiples of what their key may drop, so that scores and MOS share one list."""
    falls = sorted((fall for check in checks for fall in check.falls), key=lambda fall: -fall.size)
    return list(dict.fromkeys(f"{_plain(fall.id)} {fall_in_words(fall)}" for fall in falls))[:_MOST_FALLS]


def fall_in_words(fall: SampleDrop) -> str:
    """What follows the sample's id."""
    unit = fall.definition.unit
    text = f"{number(fall.before, unit)} to {number(fall.after, unit)}"
    if fall.definition != SCORE_DEFINITION:
        return f"{text} {fall.definition.heading}"
    cause = f", {causes.WORDS[fall.cause]}" if fall.cause not in ("", "wrong_answer") else ""
    return f"{text} {unit}{cause}" + (f": {_plain(fall.reason)}" if fall.reason else "")


def caveats(checks: Sequence[Check]) -> list[str]:
    """The details of the comparisons. Keys that are the same figure have the same to say, so only the first says it."""
    distinct = {
        (check.drop.metric, check.drop.before, check.drop.after, check.details[1:]): check
        for check in reversed(checks)
        if check.drop
    }
    return list(dict.fromkeys(detail for check in reversed(distinct.values()) for detail in check.details))


def _notes(result: GateResult) -> list[str]:
    advice = "Inconclusive: these samples could miss the allowed drop. Run more, or allow their detectable drop."
    compared = [check for check in result.checks if check.drop]
    too_few = result.verdict == "inconclusive" and any(c.verdict == "inconclusive" and not c.details for c in compared)
    return [*result.notes, *caveats(compared), *([advice] if too_few else [])]


def _table(checks: Sequence[Check]) -> str:
    rows = [_COLUMNS, (":--", *["--:"] * (len(_COLUMNS) - 2), ":--")]
    for check in checks:
        key, *stats, _ = _cells(check)
        rows.append((code(key).replace("|", "\\|"), *stats, _marked(check.verdict)))
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _marked(verdict: GateVerdict) -> str:
    return f"**{verdict}**" if verdict == "failed" else verdict


def _plain(text: str) -> str:
    return one_line(text, _MOST_CHARS)
