"""`spokenbench calibrate`."""

from __future__ import annotations

import asyncio
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted, one_line
from pytest_spokenbench.core.settings import MeasureSettings

if TYPE_CHECKING:
    from pytest_spokenbench.judges.calibration import Calibration, Label, PairLabel

_BASELINES = {
    "containment": "accepting any reply that contains a reference",
    "longer_reply": "preferring the longer reply",
}


def command(
    labels: Annotated[
        Path,
        typer.Argument(
            help="JSON Lines with question and reply, and either references and correct, or rival and winner. "
            "Or a corrections file.",
            show_default=False,
        ),
    ],
    judge: Annotated[
        str, typer.Option(metavar="SPEC", help="local, hf:ID, local+SPEC, anthropic[:ID], openai:ID or gemini:ID.")
    ] = "local",
    judge_key_env: Annotated[
        str | None, typer.Option(metavar="NAME", help="The variable with the key of a judge at an address of its own.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Measure how often a judge agrees with answers labelled right or wrong, or pairs labelled with a winner."""
    from pytest_spokenbench.engine.measuring import open_context
    from pytest_spokenbench.judges.calibration import calibrate, read_labels
    from pytest_spokenbench.report.terminal.console import progress
    from pytest_spokenbench.runs.correction_file import holds_corrections

    rows, notes = _from_corrections(labels) if holds_corrections(labels) else (read_labels(labels), ())

    async def measure() -> Calibration:
        async with open_context(MeasureSettings(judge=judge, judge_key_env=judge_key_env)) as context:
            with progress("Judging", len(rows)) as advance:
                return await calibrate(rows, context.judges.text, advance)

    result = msgspec.structs.replace(asyncio.run(measure()), notes=notes)
    print(json.dumps(msgspec.to_builtins(result), indent=2) if as_json else "\n".join(_lines(result)))


def _from_corrections(path: Path) -> tuple[list[Label | PairLabel], tuple[str, ...]]:
    """The corrections that say whether an answer is right, and what they can tell of a judge."""
    from pytest_spokenbench.judges.base import Exchange
    from pytest_spokenbench.judges.calibration import Label
    from pytest_spokenbench.judges.rubrics import CORRECTNESS
    from pytest_spokenbench.runs.correction_file import read_corrections

    lines = read_corrections(path)
    usable = {n: each for n, each in lines.items() if each.rubric in (CORRECTNESS.name, "answer") and each.references}
    if not usable:
        raise InputError(
            f"{path}: none of its {counted(len(lines), 'correction')} is about an answer with a reference and nothing "
            "else, and calibrate measures only those. Correct such a sample, or give a file of labels."
        )
    rows: list[Label | PairLabel] = []
    for line, each in usable.items():
        earlier = tuple(Exchange(turn.question, turn.reply, turn.references) for turn in each.earlier)
        rows.append(
            Label(line, each.question, each.references, each.reply, each.score > 50, earlier, each.rubric == "answer")
        )
    overruled = sum((each.score > 50) != (each.judge_score > 50) for each in usable.values())
    notes = [
        f"These labels are corrections, and {overruled:,} of {len(usable):,} overrule the judge of their run. Replies "
        "that were chosen for a judge's mistakes are a biased sample, so this is not any judge's accuracy on your "
        "data. For that, correct replies drawn at random, also where you agree with the judge."
    ]
    if left := len(lines) - len(usable):
        notes.append(f"Left out: {counted(left, 'correction')} about more than an answer with a reference.")
    return rows, tuple(notes)


def _lines(result: Calibration) -> Iterator[str]:
    from pytest_spokenbench.judges.calibration import PairLabel

    counts, decided = result.counts, result.decided
    kappa = "undefined: every label and verdict is the same" if result.kappa is None else f"{result.kappa:.2f}"
    if result.kappa_ci95:
        kappa += "   95% interval {:.2f} to {:.2f}".format(*result.kappa_ci95)
    yield f"judge     {result.signature['judge']}"
    yield f"rows      {counts.rows}, on {counts.questions} questions; {counts.unscored} unscored and left out"
    yield "accuracy  {:.1%}  95% interval {:.1%} to {:.1%}".format(result.accuracy, *result.accuracy_ci95)
    yield f"kappa     {kappa}"
    for name, accuracy in result.baselines.items():
        yield f"baseline  {accuracy:.1%}  {_BASELINES[name]}"
    among = "" if decided.accuracy is None else f", with an accuracy of {decided.accuracy:.1%}"
    yield f"decided   {decided.share:.1%} of the verdicts are not estimates{among}"
    if "longer_reply" in result.baselines:
        agreed, differed = counts.both_right + counts.both_wrong, counts.wrongly_accepted + counts.wrongly_rejected
        yield f"pairs     {agreed} with the labelled winner, {differed} with the other, {counts.ties} tied"
    else:
        yield f"accepted  {counts.both_right} labelled right, {counts.wrongly_accepted} labelled wrong"
        yield f"rejected  {counts.wrongly_rejected} labelled right, {counts.both_wrong} labelled wrong"
    for reason, count in list(result.unscored_reasons.items())[:5]:
        yield f"unscored  {count}: {_shown(reason)}"
    yield from (f"\n{note}" for note in result.notes)
    if result.disagreements:
        yield "\nWorst disagreements"
    for miss in result.disagreements:
        label = miss.label
        if isinstance(label, PairLabel):
            found = "found a tie" if miss.score == 50 else "preferred the other"
            yield f"\nline {label.line}: the {label.winner} is labelled the winner, but the judge {found}"
            texts = {"reply": label.reply, "rival": label.rival}
        else:
            yield f"\nline {label.line}: labelled {'right, but rejected' if label.correct else 'wrong, but accepted'}"
            texts = {"reference": " | ".join(label.references), "reply": label.reply}
        for name, text in {"question": label.question, **texts}.items():
            yield f"  {name:<11}{_shown(text)}"
        yield f"  judge      {_shown(miss.reason)}"


def _shown(text: str) -> str:
    """One line with no control characters. A long text keeps both ends, as worked answers close with the result."""
    line = one_line(text, sys.maxsize)
    return line if len(line) <= 200 else f"{line[:95]} ... {line[-100:]}"
