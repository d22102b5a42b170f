"""How often a judge agrees with labelled answers."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.files.text import fold_keys, read_rows, storable
from pytest_spokenbench.judges.base import Case, Exchange, JudgeClient, Verdict
from pytest_spokenbench.judges.rubrics import CORRECTNESS
from pytest_spokenbench.text.normalise import guess_language

_SHAPE = 'Each line needs {"question": "...", "references": ["..."], "reply": "...", "correct": true or false}.'
_TRUTH = dict.fromkeys(("true", "yes", "y", "1", "1.0"), True) | dict.fromkeys(("false", "no", "n", "0", "0.0"), False)
_RESAMPLES = 2000
_IN_FLIGHT = 64
_SHOWN = 10


class Label(Struct, frozen=True):
    line: int
    question: str
    references: tuple[str, ...]
    reply: str
    correct: bool


class Disagreement(Struct, frozen=True):
    label: Label
    score: float
    reason: str


class Counts(Struct, frozen=True):
    rows: int
    questions: int
    unscored: int
    both_right: int
    both_wrong: int
    wrongly_accepted: int
    wrongly_rejected: int


class Calibration(Struct, frozen=True, kw_only=True):
    """Figures are fractions of the rows that got a verdict."""

    format: int = 1
    signature: dict[str, str]
    accuracy: float
    accuracy_ci95: tuple[float, float]
    kappa: float | None
    """Cohen's. None when labels and verdicts are all the same, which leaves it undefined."""
    kappa_ci95: tuple[float, float] | None
    counts: Counts
    unscored_reasons: dict[str, int]
    disagreements: list[Disagreement]


def read_labels(path: Path) -> list[Label]:
    labels = [_label(fold_keys(row), path, line) for line, row in read_rows(path)]
    if not labels:
        raise InputError(f"{path}: there are no rows. {_SHAPE}")
    return labels


async def calibrate(
    labels: Sequence[Label], judge: JudgeClient, advance: Callable[[], None] = lambda: None
) -> Calibration:
    """Asks the judge about every row whether it is correct. `advance` is called as each is done."""
    await judge.check()
    room = asyncio.Semaphore(_IN_FLIGHT)

    async def ask(label: Label) -> Verdict | Unscored:
        case = Case(
            CORRECTNESS, (Exchange(label.question, label.reply, label.references),), guess_language(label.question)
        )
        try:
            async with room:
                # As in a run, silence is wrong without a call.
                return await judge.judge(case) if label.reply.strip() else Verdict(0.0, "The reply is empty.")
        except Unscored as error:
            return error
        finally:
            advance()

    tasks = [asyncio.ensure_future(ask(label)) for label in labels]
    try:
        outcomes = await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    return _summarise(labels, outcomes, await judge.signature(CORRECTNESS))


def _summarise(
    labels: Sequence[Label], outcomes: Sequence[Verdict | Unscored], signature: dict[str, str]
) -> Calibration:
    import numpy as np
    from scipy.stats import binomtest

    tables: dict[str, list[int]] = {}
    unscored: dict[str, int] = {}
    missed = []
    for label, outcome in zip(labels, outcomes, strict=True):
        if isinstance(outcome, Unscored):
            unscored[str(outcome)] = unscored.get(str(outcome), 0) + 1
            continue
        accepted = outcome.score > 50
        tables.setdefault(label.question, [0] * 4)[2 * label.correct + accepted] += 1
        if accepted != label.correct:
            missed.append(Disagreement(label, outcome.score, outcome.reason))
    if not tables:
        raise Unscored(f"the judge gave no verdict on any row: {outcomes[0]}")
    # Answers to one question share its reference, and so their errors. Whole questions are drawn.
    table = np.array([tables[question] for question in sorted(tables)])
    random = np.random.default_rng(0)
    draws = np.array([random.choice(table, len(table)).sum(axis=0) for _ in range(_RESAMPLES)])
    accuracies, kappas = _agreement(draws.T)
    both_wrong, wrongly_accepted, wrongly_rejected, both_right = totals = table.sum(axis=0).tolist()
    accuracy, kappa = _agreement(np.array(totals))
    # Resampling a few rows that all agree shows no spread, so the interval is never narrower than Wilson's.
    wilson = binomtest(both_right + both_wrong, sum(totals)).proportion_ci(method="wilson")
    low, high = np.percentile(accuracies, [2.5, 97.5]).tolist()
    kappas = kappas[~np.isnan(kappas)]
    spread = np.percentile(kappas, [2.5, 97.5]).tolist() if len(set(kappas)) > 1 else None
    questions = len({label.question for label in labels})
    return Calibration(
        signature=signature,
        accuracy=float(accuracy),
        accuracy_ci95=(min(low, float(wilson.low)), max(high, float(wilson.high))),
        kappa=None if np.isnan(kappa) else float(kappa),
        kappa_ci95=(spread[0], spread[1]) if spread else None,
        counts=Counts(
            len(labels), questions, sum(unscored.values()), both_right, both_wrong, wrongly_accepted, wrongly_rejected
        ),
        unscored_reasons=unscored,
        disagreements=_worst(missed),
    )


def _agreement(table: Any) -> tuple[Any, Any]:
    """Accuracy and Cohen's kappa from the four cells, each a count or an array of counts."""
    import numpy as np

    both_wrong, accepted, rejected, both_right = table / table.sum(axis=0)
    chance = (both_right + accepted) * (both_right + rejected) + (both_wrong + accepted) * (both_wrong + rejected)
    with np.errstate(invalid="ignore"):
        return both_right + both_wrong, (both_right + both_wrong - chance) / (1 - chance)


def _worst(missed: list[Disagreement]) -> list[Disagreement]:
    """The most confident first. Among equals, each question and each kind of error gets its turn."""
    seen: dict[str | bool, int] = {}
    ranked = []
    for miss in missed:
        repeats = seen[miss.label.question] = seen.get(miss.label.question, 0) + 1
        of_its_kind = seen[miss.label.correct] = seen.get(miss.label.correct, 0) + 1
        ranked.append(((-abs(miss.score - 50), repeats, of_its_kind), miss))
    return [miss for _, miss in sorted(ranked, key=lambda entry: entry[0])[:_SHOWN]]


def _label(row: dict[str, Any], path: Path, line: int) -> Label:
    def field(*names: str) -> Any:
        for name in names:
            if name in row:
                return row[name]
        raise InputError(f"{path}:{line}: there is no {names[0]!r}. {_SHAPE}")

    def text(value: Any, name: str) -> str:
        if not isinstance(value, str | int | float):
            raise InputError(f"{path}:{line}: {name!r} has {value!r:.60} where text should be. {_SHAPE}")
        return storable(str(value)).strip()

    question, given, reply, correct = (
        field("question"),
        field("references", "reference"),
        field("reply"),
        field("correct"),
    )
    references = tuple(
        filter(None, (text(one, "references") for one in (given if isinstance(given, list) else [given])))
    )
    if not references:
        raise InputError(f"{path}:{line}: 'references' is empty. Give at least one right answer.")
    if (truth := _TRUTH.get(str(correct).strip().lower())) is None:
        raise InputError(f"{path}:{line}: 'correct' is {correct!r:.60}. Label the row true or false, or remove it.")
    return Label(line, text(question, "question"), references, "" if reply is None else text(reply, "reply"), truth)
