"""Fits the default caller's heads on the scripts of `perf/wordings/`: `python -m perf.fit_caller`.

It then makes calls with heads that were fitted without the call's script. The first run takes 40 minutes of one core.
With `--only`, it fits one group of heads, keeps the others and makes no calls.
"""

import argparse
import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from perf import caller_labels as labels
from perf.caller import HEADER, Measurements, row
from perf.caller_labels import Turn
from perf.caller_states import CallerStates
from perf.head_states import digest
from perf.scripted_calls import WORDINGS, Call, calls_in, play
from pytest_spokenbench.caller import prompts, readbacks, reading
from pytest_spokenbench.caller.local import LocalCaller
from pytest_spokenbench.caller.wishes import Detail, Wishes
from pytest_spokenbench.measure import caller_model, half_model
from pytest_spokenbench.measure.base import Request, Result
from pytest_spokenbench.measure.weights import weights_identity

Floats = NDArray[np.floating]

_GROUPS = ("acts", "asked", "agrees", "picks", "unfinished")
_FOLDS = 5
_PENALTY = 0.2
_AXES = 64
_SHARPNESS = 1.5
_VOTES_PENALTY = 0.1
_PLAINLY_ABOUT = 0.9
_WORDINGS = {"ask": 3, "open": 3, "polar": 4, "more": 4, "over": 4}
"""How many wordings of a step teach its act. More of these common ones would only cost time."""
_PLAYED = 2
"""How many wordings of each script are played, and teach what is asked for and what is unfinished."""


@dataclass
class Head:
    """A linear head, once for each fold that it leaves out, and last on all the rows."""

    weights: Floats
    left_out: Floats
    """For each row, the scores of the head that was fitted without it."""

    @classmethod
    def for_all_folds(cls, weights: Floats) -> "Head":
        return cls(np.array([weights] * (_FOLDS + 1)), np.empty(0))

    def __add__(self, other: "Head") -> "Head":
        return Head(np.concatenate([self.weights, other.weights], 1), self.left_out)

    def scores(self, states: Floats, folds: Sequence[int]) -> Floats:
        weights = self.weights[list(folds)]
        return np.einsum("rd,rsd->rs", states, weights[..., :-1]) + weights[..., -1]  # type: ignore[no-any-return]


def fold_of(wishes: Wishes) -> int:
    return digest(wishes.goal)[0] % _FOLDS


def fit(name: str, states: Floats, truths: Sequence[int], folds: Sequence[int]) -> Head:
    """A ridge regression for each class, scaled to log-odds by how it does on the scripts that each fold leaves out."""
    classes, fold = np.array(truths, int), np.array(folds)
    targets = np.eye(classes.max() + 1)[classes][:, 1 if classes.max() == 1 else 0 :]
    mean, scale = states.mean(0), states.std(0) * np.sqrt(states.shape[1])
    features = (states - mean) / scale
    kernel, ridges, left_out = features @ features.T, [], np.zeros(targets.shape)
    for number in range(_FOLDS + 1):
        seen = fold != number
        system = kernel[seen][:, seen] + _PENALTY * np.eye(seen.sum(), dtype=kernel.dtype)
        duals = solve(system, (targets[seen] - targets.mean(0)).astype(kernel.dtype), assume_a="pos")
        ridges.append(duals.T @ features[seen] / scale)
        left_out[~seen] = kernel[~seen][:, seen] @ duals
    odds = LogisticRegression(C=30, max_iter=1000).fit(left_out, classes)
    print(f"{name}: {odds.score(left_out, classes):.1%} of {len(classes)} rows right in cross-validation")
    directions = odds.coef_ @ np.array(ridges)
    biases = odds.intercept_ - directions @ mean
    return Head(np.concatenate([directions, biases[..., None]], -1), left_out @ odds.coef_.T + odds.intercept_)


def fit_votes(name: str, states: Floats, truths: Sequence[bool], folds: Sequence[int]) -> dict[str, Head]:
    """A kernel ridge regression on the states' main axes. No one plane parts all kinds of yes from all kinds of no."""
    mean, scale = states.mean(0), states.std(0) * np.sqrt(states.shape[1])
    directions = PCA(_AXES, random_state=0).fit((states - mean) / scale).components_ * np.sqrt(_SHARPNESS) / scale
    axes = np.column_stack([directions, -directions @ mean])
    examples = caller_model.projected(states, axes)
    kernel, targets, fold = caller_model.nearness(examples, examples), np.where(truths, 1, -1), np.array(folds)
    votes = np.zeros((_FOLDS + 1, len(states)))
    for number in range(_FOLDS + 1):
        seen = fold != number
        system = kernel[seen][:, seen] + _VOTES_PENALTY * np.eye(seen.sum())
        votes[number, seen] = solve(system, targets[seen], assume_a="pos")
    return {
        f"{name}_axes": Head.for_all_folds(axes),
        f"{name}_examples": Head.for_all_folds(examples),
        f"{name}_votes": Head(votes, (kernel * votes[fold]).sum(1)),
    }


def weigh(name: str, signs: Sequence[Sequence[float]], truths: Sequence[bool]) -> Floats:
    odds = LogisticRegression(C=3, max_iter=1000).fit(signs, truths)
    print(f"{name} with its signs: {odds.score(signs, truths):.1%} right")
    return np.append(odds.coef_[0], odds.intercept_)


class Fitting:
    def __init__(self, calls: Sequence[Call], states: CallerStates) -> None:
        self.calls, self.states, self.turns = calls, states, labels.turns_of(calls)
        self.stock = list(labels.stock_turns([Wishes(call.brief) for call in calls if not call.wording]))
        self.heads: dict[str, Head] = {}
        self.signs: dict[str, Floats] = {}

    def keep_stored_heads(self) -> None:
        for name, weights in half_model.read_heads(caller_model.HEADS).items():
            if name.endswith("_signs"):
                self.signs[name] = weights
            elif weights.ndim:
                self.heads[name] = Head.for_all_folds(weights)

    def head(self, name: str, rows: Sequence[tuple[Wishes, Request, Sequence[int]]]) -> Head:
        """Each request has a label for each of its questions."""
        states = self.states.rows([request for _, request, _ in rows])
        truths = [truth for *_, each in rows for truth in each]
        return fit(name, states, truths, [fold_of(wishes) for wishes, _, each in rows for _ in each])

    def fit_acts(self) -> None:
        turns = [each for each in self.turns if each.wording < _WORDINGS.get(each.act, each.wording + 1)]
        asked = [(each, prompts.act(each.wishes, each.said)) for each in [*turns, *self.stock]]
        acts = [(t.wishes, request, [list(reading.ACTS).index(t.act)]) for t, request in asked if t.act]
        done = [(t.wishes, request, [bool(t.done)]) for t, request in asked if t.done is not None]
        self.heads["act"] = self.head("act", acts) + self.head("done", done)

    def fit_asked(self) -> None:
        acts = ("ask", "spell", "lacks", "recall")
        turns = [each for each in self.turns if each.act in acts and each.wording < _PLAYED]
        rows = [(t.wishes, prompts.asked(t.wishes, t.said, t.wishes.facts), labels.asked_for(t)) for t in turns]
        self.heads["asked"] = self.head("asked", rows)

    def fit_agrees(self) -> None:
        turns = [each for each in self.turns + self.stock + labels.yes_or_no_turns() if each.act == "polar"]
        asked = [(each, prompts.agrees(each.wishes, each.said)) for each in turns]
        # Stored together, the questions about one turn share its words.
        self.states.store([r for t, each in asked for r in (each, prompts.asked(t.wishes, t.said, t.wishes.answers))])
        agrees = self.head("agrees", [(t.wishes, request, ["yes" in t.expected]) for t, request in asked])
        noes = [(t.wishes, request, [labels.is_misread(t)]) for t, request in asked if "yes" not in t.expected]
        self.heads["agrees"] = agrees + self.head("misread", noes)
        states, folds = self.states.rows([request for _, request in asked]), [fold_of(t.wishes) for t in turns]
        self.heads |= fit_votes("agrees", states, ["yes" in t.expected for t in turns], folds)
        left_out = np.column_stack([self.heads["agrees"].scores(states, folds), self.heads["agrees_votes"].left_out])

        about = [self._about(each) for each in turns]
        related = [(t, fact) for t, (fact, chance) in zip(turns, about, strict=True) if fact and chance > 0.5]
        rows = [(t.wishes, prompts.follows(fact, t.said), ["yes" in t.expected]) for t, fact in related]
        # With the fact turned round, so is the answer. The head then cannot learn it from the question alone.
        rows += [
            (
                t.wishes,
                prompts.follows(Detail(fact.key, "no" if fact.answer else "yes"), t.said),
                ["yes" not in t.expected],
            )
            for t, (fact, chance) in zip(turns, about, strict=True)
            if fact and chance > _PLAINLY_ABOUT
        ]
        self.heads["follows"] = self.head("follows", rows)
        signs, truths = [], []
        for turn, scores, (fact, chance) in zip(turns, left_out.tolist(), about, strict=True):
            is_read = fact and chance >= reading.MAY_BE_ABOUT
            follows = self._scores(turn, prompts.follows(fact, turn.said))[0] if fact and is_read else 0.0
            if not readbacks.wrong_facts(turn.wishes, turn.said, checked=True, given=()):
                signs.append(reading.agreement_signs(turn.wishes, turn.said, scores, fact, chance, follows))
                truths.append("yes" in turn.expected)
        self.signs["agrees_signs"] = weigh("agrees", signs, truths)

    def _about(self, turn: Turn) -> tuple[Detail | None, float]:
        """The yes-or-no fact that the turn is most likely about, and how likely."""
        if not (answers := turn.wishes.answers):
            return None, 0.0
        scores = self._scores(turn, prompts.asked(turn.wishes, turn.said, answers))
        return answers[scores.argmax()], float(expit(scores.max()))

    def _scores(self, turn: Turn, request: Request) -> Floats:
        states = self.states.rows([request])
        return self.heads[request["head"]].scores(states, [fold_of(turn.wishes)] * len(states))[:, 0]

    def fit_picks(self) -> None:
        picked = [(each, found) for each in self.turns if (found := labels.picked(each))]
        rows = [(t.wishes, prompts.picks(t.wishes, t.said, [*found]), [*found.values()]) for t, found in picked]
        head = self.heads["picks"] = self.head("picks", rows)
        options = [(turn.wishes, option) for turn, found in picked for option in found]
        signs = [reading.option_signs(*each, score) for each, (score,) in zip(options, head.left_out, strict=True)]
        self.signs["picks_signs"] = weigh("picks", signs, [truth for *_, each in rows for truth in each])

    def fit_unfinished(self) -> None:
        rows = [
            (Wishes(call.brief), prompts.unfinished(Wishes(call.brief), exchanges), [is_unfinished])
            for number, call in enumerate(self.calls)
            for exchanges, is_unfinished in labels.endings(call, number, _PLAYED)
        ]
        rows += [(w, prompts.unfinished(w, said), [truth]) for w, said, truth in labels.made_up_endings(self.calls)]
        self.heads["unfinished"] = self.head("unfinished", rows)


class LeftOut(Measurements):
    """The caller's model with the heads that were fitted without one fold, and with the stored states."""

    def __init__(self, fitting: Fitting, fold: int) -> None:
        super().__init__()
        self._states = fitting.states
        self._heads = {name: head.weights[fold] for name, head in fitting.heads.items()}

    def result(self, request: Request) -> Result:
        return caller_model.scored(self._states.rows([request]), self._heads, request)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m perf.fit_caller", description=__doc__)
    parser.add_argument("--show", action="store_true", help="print each answer that was of no use")
    parser.add_argument("--only", choices=_GROUPS, help="fit this group of heads, and keep the others")
    options, states = parser.parse_args(), CallerStates()
    files = {file.stem: list(calls_in(file)) for file in sorted(WORDINGS.glob("*.yaml"))}
    fitting = Fitting([call for calls in files.values() for call in calls], states)
    if options.only:
        fitting.keep_stored_heads()
    for group in [options.only] if options.only else _GROUPS:
        getattr(fitting, f"fit_{group}")()
    heads = {name: head.weights[-1].astype(np.float32) for name, head in fitting.heads.items()}
    model = {"fingerprint": states.model.fingerprint, "revision": weights_identity(half_model.MODEL)}
    np.savez(caller_model.HEADS, **heads, **fitting.signs, **model)  # type: ignore[arg-type]
    if not options.only:
        _play_left_out(fitting, files, options.show)


def _play_left_out(fitting: Fitting, files: dict[str, list[Call]], show: bool) -> None:
    callers = [LocalCaller(LeftOut(fitting, fold)) for fold in range(_FOLDS)]
    rows = []
    for name, calls in files.items():
        played = [each for each in calls if each.wording < _PLAYED]
        rows.append(row(name, [asyncio.run(play(each, callers[fold_of(Wishes(each.brief))])) for each in played], show))
    print(HEADER, *rows, sep="\n")


if __name__ == "__main__":
    main()
