"""How often a judge agrees with labelled answers, or with labelled pairs of replies."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from msgspec import Struct

from pytest_spokenbench.core.errors import InputError, Skipped, Unscored
from pytest_spokenbench.files.text import fold_keys, read_rows, storable
from pytest_spokenbench.judges.base import Case, Exchange, JudgeClient, Verdict
from pytest_spokenbench.judges.rubrics import ANSWER, BATTLE, CORRECTNESS
from pytest_spokenbench.text.normalise import guess_language

_SHAPE = (
    'Each line needs {"question": "...", "references": ["..."], "reply": "...", "correct": true or false}, '
    'or for a pair {"question": "...", "reply": "...", "rival": "...", "winner": "reply" or "rival"}.'
)
_TRUTH = dict.fromkeys(("true", "yes", "y", "1", "1.0"), True) | dict.fromkeys(("false", "no", "n", "0", "0.0"), False)
_RESAMPLES = 2000
_IN_FLIGHT = 64
_SHOWN = 10


class Label(Struct, frozen=True, omit_defaults=True):
    line: int
    question: str
    references: tuple[str, ...]
    reply: str
    correct: bool
    earlier: tuple[Exchange, ...] = ()
    """The turns of a dialogue before this one."""
    exact: bool = False
    """Whether it is judged as a suite's `answer` is."""


class PairLabel(Struct, frozen=True):
    line: int
    question: str
    reply: str
    rival: str
    winner: str
    """Either "reply" or "rival"."""

    @property
    def correct(self) -> bool:
        """Whether the reply won. The counts treat a judge's preference for it as accepting it."""
        return self.winner == "reply"


class Disagreement(Struct, frozen=True):
    label: Label | PairLabel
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
    ties: int = 0
    """The pairs in which the judge preferred neither side. They are in none of the four counts above."""


class Decided(Struct, frozen=True):
    """The verdicts that are not estimates."""

    share: float
    accuracy: float | None


class Calibration(Struct, frozen=True, kw_only=True):
    """Figures are fractions of the rows that got a verdict."""

    format: int = 1
    signature: dict[str, str]
    accuracy: float
    accuracy_ci95: tuple[float, float]
    kappa: float | None
    """Cohen's. None when labels and verdicts are all the same, which leaves it undefined."""
    kappa_ci95: tuple[float, float] | None
    decided: Decided
    baselines: dict[str, float]
    """The accuracy of a trivial rule on the same rows: `containment` for answers, and `longer_reply` for pairs."""
    counts: Counts
    unscored_reasons: dict[str, int]
    disagreements: list[Disagreement]
    notes: tuple[str, ...] = ()
    """What a reader must know of the labels."""


def read_labels(path: Path) -> list[Label | PairLabel]:
    labels = [_label(fold_keys(row), path, line) for line, row in read_rows(path)]
    if not labels:
        raise InputError(f"{path}: there are no rows. {_SHAPE}")
    if odd := next((label for label in labels if type(label) is not type(labels[0])), None):
        raise InputError(f"{path}:{odd.line}: the file has both answers and pairs. Put each kind in a file of its own.")
    return labels


async def calibrate(
    labels: Sequence[Label | PairLabel], judge: JudgeClient, advance: Callable[[], None] = lambda: None
) -> Calibration:
    """Asks the judge about every row whether it is correct, or which side won. `advance` is called as each is done."""
    await judge.check()
    room = asyncio.Semaphore(_IN_FLIGHT)

    async def ask(label: Label | PairLabel) -> Verdict | Unscored:
        try:
            async with room:
                return await (_battle(label, judge) if isinstance(label, PairLabel) else _answer(label, judge))
        except (Skipped, Unscored) as error:
            return Unscored(str(error))
        finally:
            advance()

    tasks = [asyncio.ensure_future(ask(label)) for label in labels]
    try:
        outcomes = await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    return _summarise(
        labels, outcomes, await judge.signature(BATTLE if isinstance(labels[0], PairLabel) else CORRECTNESS)
    )


async def _answer(label: Label, judge: JudgeClient) -> Verdict:
    if not label.reply.strip():
        return Verdict(0.0, "The reply is empty.")  # As in a run, silence is wrong without a call.
    exchanges = (*label.earlier, Exchange(label.question, label.reply, label.references))
    return await judge.judge(Case(ANSWER if label.exact else CORRECTNESS, exchanges, guess_language(label.question)))


async def _battle(label: PairLabel, judge: JudgeClient) -> Verdict:
    """The reply's share of the wins over both orders. As in the arena, silence loses without a call."""
    if not label.reply or not label.rival:
        return Verdict(50.0 + 50 * (bool(label.reply) - bool(label.rival)), "A reply is empty.")
    sides = [(Exchange(label.question, text),) for text in (label.reply, label.rival)]
    first, second = [
        await judge.judge(Case(BATTLE, one, guess_language(label.question), {"instructions": ""}, rival=other))
        for one, other in (sides, sides[::-1])
    ]
    # Rounding keeps a judge that favours one position by the same amount in both orders at exactly 50.
    score = round(50 + (first.score - second.score) / 2, 9)
    return Verdict(score, first.reason, estimate=first.estimate or second.estimate)


def _trivially_accepted(label: Label | PairLabel) -> float:
    """1 if the reply contains a reference or is the longer of a pair, 0.5 for equal lengths, and otherwise 0."""
    if isinstance(label, PairLabel):
        return 0.5 if len(label.reply) == len(label.rival) else float(len(label.reply) > len(label.rival))
    return float(any(reference.casefold() in label.reply.casefold() for reference in label.references))


def _summarise(
    labels: Sequence[Label | PairLabel], outcomes: Sequence[Verdict | Unscored], signature: dict[str, str]
) -> Calibration:
    import numpy as np
    from scipy.stats import binomtest

    tables: dict[str, list[float]] = {}
    unscored: Counter[str] = Counter()
    cells: Counter[tuple[bool, float]] = Counter()
    missed, decided, trivial = [], [], []
    pairs = isinstance(labels[0], PairLabel)
    for label, outcome in zip(labels, outcomes, strict=True):
        if isinstance(outcome, Unscored):
            unscored[str(outcome)] += 1
            continue
        accepted = 0.5 if pairs and outcome.score == 50 else float(outcome.score > 50)
        cells[label.correct, accepted] += 1
        row = tables.setdefault(label.question, [0] * 4)
        row[2 * label.correct] += 1 - accepted
        row[2 * label.correct + 1] += accepted
        trivial.append(1 - abs(_trivially_accepted(label) - label.correct))
        if not outcome.estimate:
            decided.append(1 - abs(accepted - label.correct))
        if accepted != label.correct:
            missed.append(Disagreement(label, outcome.score, outcome.reason))
    if not tables:
        raise Unscored(f"the judge gave no verdict on any row: {outcomes[0]}")
    # Answers to one question share its reference, and so their errors. Whole questions are drawn.
    table = np.array([tables[question] for question in sorted(tables)])
    random = np.random.default_rng(0)
    draws = np.array([random.choice(table, len(table)).sum(axis=0) for _ in range(_RESAMPLES)])
    accuracies, kappas = _agreement(draws.T)
    accuracy, kappa = _agreement(table.sum(axis=0))
    # Resampling a few rows that all agree shows no spread, so the interval is never narrower than Wilson's.
    wilson = binomtest(round(accuracy * cells.total()), cells.total()).proportion_ci(method="wilson")
    low, high = np.percentile(accuracies, [2.5, 97.5]).tolist()
    kappas = kappas[~np.isnan(kappas)]
    spread = np.percentile(kappas, [2.5, 97.5]).tolist() if len(set(kappas)) > 1 else None
    return Calibration(
        signature=signature,
        accuracy=float(accuracy),
        accuracy_ci95=(min(low, float(wilson.low)), max(high, float(wilson.high))),
        kappa=None if np.isnan(kappa) else float(kappa),
        kappa_ci95=(spread[0], spread[1]) if spread else None,
        decided=Decided(len(decided) / cells.total(), fmean(decided) if decided else None),
        baselines={"longer_reply" if pairs else "containment": fmean(trivial)},
        counts=Counts(
            rows=len(labels),
            questions=len({label.question for label in labels}),
            unscored=unscored.total(),
            both_right=cells[True, 1],
            both_wrong=cells[False, 0],
            wrongly_accepted=cells[False, 1],
            wrongly_rejected=cells[True, 0],
            ties=cells[True, 0.5] + cells[False, 0.5],
        ),
        unscored_reasons=dict(unscored),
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


def _label(row: dict[str, Any], path: Path, line: int) -> Label | PairLabel:
    def field(*names: str) -> Any:
        for name in names:
            if name in row:
                return row[name]
        raise InputError(f"{path}:{line}: there is no {names[0]!r}. {_SHAPE}")

    def text(value: Any, name: str) -> str:
        if not isinstance(value, str | int | float):
            raise InputError(f"{path}:{line}: {name!r} has {value!r:.60} where text should be. {_SHAPE}")
        return storable(str(value)).strip()

    if "correct" not in row and ("rival" in row or "winner" in row):
        if (winner := str(field("winner")).strip().lower()) not in ("reply", "rival"):
            raise InputError(
                f"{path}:{line}: 'winner' is {row['winner']!r:.60}. Give 'reply' or 'rival', or remove the row."
            )
        sides = ["" if field(name) is None else text(field(name), name) for name in ("reply", "rival")]
        return PairLabel(line, text(field("question"), "question"), sides[0], sides[1], winner)
    question, given = field("question"), field("references", "reference")
    reply, correct = field("reply"), field("correct")
    references = tuple(
        filter(None, (text(one, "references") for one in (given if isinstance(given, list) else [given])))
    )
    if not references:
        raise InputError(f"{path}:{line}: 'references' is empty. Give at least one right answer.")
    if (truth := _TRUTH.get(str(correct).strip().lower())) is None:
        raise InputError(f"{path}:{line}: 'correct' is {correct!r:.60}. Label the row true or false, or remove it.")
    return Label(line, text(question, "question"), references, "" if reply is None else text(reply, "reply"), truth)
