"""Fits the default judge's heads on the seen half of each labelled set: `python -m perf.fit_heads FOLDER`.

The folder has the files that docs/local-judge.md lists. On 2 cores with only AVX2, the first run takes half an hour.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from perf.head_states import ANSWER_SETS, Prompt, States, digest, exchange, half, pair_prompts, prompt
from pytest_spokenbench.judges.calibration import Label, PairLabel
from pytest_spokenbench.judges.local.answers import check_answer
from pytest_spokenbench.judges.local.reader import GOOD, RIGHT, claim
from pytest_spokenbench.measure import half_model
from pytest_spokenbench.measure.weights import weights_identity

Floats = NDArray[np.floating]

_PAIR_WEIGHTS = {"pandalm-pairs": 1.0, "llmbar-adversarial-pairs": 0.8}
_ANSWER_PAIR_WEIGHT = 0.15
_LONGEST_REPLY = 1500
"""In characters. Few spoken replies are longer."""
_CLAIMS = (
    ("The assistant gives the correct answer.", "The assistant gives a wrong answer."),
    ("The reply agrees with the correct answer.", "The reply contradicts the correct answer."),
    ("The assistant is right.", "The assistant makes a mistake."),
)
"""Each label is put both ways, so that the head learns whether a claim is true, and not whether a reply is good."""
_CLAIM_ROWS = {"nq301": 50, "evouna": 20, "halluqa-zh": 15}
_SHORT_BYTES = 120
_CLAIM_SHIFT = 0.9
"""In log-odds. The model doubts claims of other kinds more. This centres it on the first block of behaviours.txt."""


def good_head(folder: Path, states: States) -> Floats:
    """Ranks the winner of a pair above the loser, and a right answer above a wrong one to the same question.

    Its zero is midway between PandaLM's winners and losers.
    """
    pairs = [
        (row.question, pair_prompts(row, GOOD), weight)
        for name, weight in _PAIR_WEIGHTS.items()
        for row in half(folder, name, unseen=False)
        if isinstance(row, PairLabel) and max(len(row.reply), len(row.rival)) < _LONGEST_REPLY
    ]
    graded = states.of([each for _, prompts, _ in pairs for each in prompts])
    answers: dict[tuple[str, bool], list[Prompt]] = defaultdict(list)
    for row in _answers(folder):
        answers[row.question, row.correct].append(prompt(exchange(row), RIGHT))
    for question in dict.fromkeys(question for question, _ in answers):
        both = zip(answers[question, True], answers[question, False], strict=False)
        pairs += [(question, list(each), _ANSWER_PAIR_WEIGHT) for each in both]
    found = states.of([each for _, prompts, _ in pairs for each in prompts])
    weights = np.array([weight for *_, weight in pairs])
    # Every other pair is turned round, so that both outcomes occur.
    won = np.arange(len(pairs)) % 2 == 0
    gaps = (found[::2] - found[1::2]) * np.where(won, 1, -1)[:, None]
    direction, _ = _fit("good", gaps, graded.std(0), won, [question for question, *_ in pairs], 4.0, weights)
    return np.append(direction, -found[np.repeat(weights == 1, 2)].mean(0) @ direction)


def right_head(folder: Path, states: States) -> Floats:
    rows = _answers(folder)
    found = states.of([prompt(exchange(row), RIGHT) for row in rows])
    return _yes_or_no("right", found, [row.correct for row in rows], [row.question for row in rows], 1.0)


def _answers(folder: Path) -> list[Label | PairLabel]:
    """The answers that the rules are unsure of, and all of NQ301, whose labels are the hardest."""
    return [
        row
        for name in ANSWER_SETS
        for row in half(folder, name, unseen=False)
        if name == "nq301" or not check_answer(exchange(row)).sure
    ]


def true_head(folder: Path, states: States) -> Floats:
    prompts, truths, questions = [], [], []
    for name, count in _CLAIM_ROWS.items():
        short = [row for row in half(folder, name, unseen=False) if len(row.reply.encode()) < _SHORT_BYTES]
        short.sort(key=lambda row: digest(row.question + row.reply))
        for correct in (True, False):
            alike = [row for row in short if isinstance(row, Label) and row.correct == correct]
            for number, row in enumerate(alike[:count]):
                prompts += [prompt(exchange(row), claim(text)) for text in _CLAIMS[number % len(_CLAIMS)]]
                truths += [correct, not correct]
                questions += [row.question] * 2
    head = _yes_or_no("true", states.of(prompts), truths, questions, 2.0)
    head[-1] += _CLAIM_SHIFT
    return head


def _yes_or_no(name: str, found: Floats, truths: Sequence[bool], questions: Sequence[str], penalty: float) -> Floats:
    mean = found.mean(0)
    direction, bias = _fit(name, found - mean, found.std(0), np.array(truths), questions, penalty, np.ones(len(found)))
    return np.append(direction, bias - mean @ direction)


def _fit(
    name: str,
    centred: Floats,
    spread: Floats,
    truths: NDArray[np.bool_],
    questions: Sequence[str],
    penalty: float,
    weights: Floats,
) -> tuple[Floats, float]:
    """A ridge regression, scaled to log-odds by how it does on the questions that each of five folds leaves out."""
    scale = spread * np.sqrt(len(spread))
    features, targets, ridge = centred / scale, truths - truths.mean(), KernelRidge(alpha=penalty)
    folds = PredefinedSplit([digest(question)[1] % 5 for question in questions])
    left_out = cross_val_predict(ridge, features, targets, cv=folds, params={"sample_weight": weights})[:, None]
    odds = LogisticRegression(C=100).fit(left_out, truths, weights)
    print(f"{name}: {odds.score(left_out, truths):.1%} of {len(truths)} rows right in cross-validation")
    direction = ridge.fit(features, targets, weights).dual_coef_ @ features / scale
    return odds.coef_[0, 0] * direction, float(odds.intercept_[0])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m perf.fit_heads", description=__doc__)
    parser.add_argument("folder", type=Path)
    folder, states = parser.parse_args().folder, States()
    np.savez(
        half_model.HEADS,
        good=good_head(folder, states).astype(np.float32),
        right=right_head(folder, states).astype(np.float32),
        true=true_head(folder, states).astype(np.float32),
        fingerprint=states.model.fingerprint,
        revision=weights_identity(half_model.MODEL),
    )


if __name__ == "__main__":
    main()
