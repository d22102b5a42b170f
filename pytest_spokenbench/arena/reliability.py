"""How far verdicts can be trusted: their bias, and their agreement with the rubric and with people."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from msgspec import Struct

from pytest_spokenbench.arena.battles import Battle
from pytest_spokenbench.arena.pairs import Pair
from pytest_spokenbench.runs.pairing import shared_rows

_SIGNIFICANT = 0.05


class Bias(Struct, frozen=True):
    share: float
    """Of the verdicts with a winner, the share for the first side, or for the longer one."""
    bias: float
    """That share less the other side's, in points, as the paper gives it."""
    verdicts: int
    p_value: float
    flagged: bool


class RubricAgreement(Struct, frozen=True):
    scores: dict[str, float]
    """Each run's mean score on the samples that all of them were compared on."""
    spearman: float | None
    """Between those and the ratings. None if either is the same for every run."""
    agreement: float | None
    """Of the battles with a winner and unequal scores, the share that the higher score won."""
    battles: int


class PeopleAgreement(Struct, frozen=True):
    """How well the judge's verdicts agree with people's votes.

    The labels are the side heard first, the side heard second, and a tie.
    """

    votes: int
    accuracy: float
    f1: float
    """The mean over the labels that occur."""
    kappa: float | None
    """Cohen's. None when only one label occurs."""


def position_bias(battles: Sequence[Battle]) -> Bias | None:
    """How much the verdicts favour the side that is presented first.

    The two orders of one battle are not independent, so the sign test counts battles and not verdicts.
    """
    leads = [lead for battle in battles for lead in battle.leads if lead != 0.5]
    leans = [fmean(battle.leads) for battle in battles if battle.leads]
    if not leads:
        return None
    p_value = _sign_test([lean > 0.5 for lean in leans if lean != 0.5])
    # Too few battles for the test still show a judge that has only ever picked one position.
    always = len(leads) > len(leans) and set(leans) in ({0.0}, {1.0})
    return Bias(fmean(leads), 200 * fmean(leads) - 100, len(leads), p_value, always or p_value < _SIGNIFICANT)


def length_bias(battles: Sequence[Battle]) -> Bias | None:
    longer_won = [
        (excess > 0) == (battle.result == 1)
        for battle in battles
        if battle.result in (0, 1) and all(side.answered for side in battle.pair.sides)
        if (excess := _excess_length(battle.pair))
    ]
    if not longer_won:
        return None
    share, p_value = fmean(longer_won), _sign_test(longer_won)
    return Bias(share, 200 * share - 100, len(longer_won), p_value, p_value < _SIGNIFICANT)


def rubric_agreement(battles: Sequence[Battle], ratings: Mapping[str, float]) -> RubricAgreement | None:
    """How well the battles and ratings agree with the runs' own scores.

    None where the runs were scored in different ways, since their scores cannot then be compared.
    """
    from scipy.stats import spearmanr

    if any(battle.pair.differences() for battle in battles):
        return None
    sampled = {battle.pair.first.record.id for battle in battles}
    runs = {side.name: side.run for battle in battles for side in battle.pair.sides}
    rows = [row for row in shared_rows(*(runs[name] for name in ratings), exact=True) if row[0].id in sampled]
    means = {name: fmean(row[n].score or 0.0 for row in rows) for n, name in enumerate(ratings)} if rows else {}
    columns = [list(means.values()), [ratings[name] for name in means]]
    agreed = [
        (gap > 0) == (battle.result == 1)
        for battle in battles
        if battle.result in (0, 1)
        if (gap := (battle.pair.first.record.score or 0) - (battle.pair.second.record.score or 0))
    ]
    spearman = float(spearmanr(columns[0], columns[1]).statistic) if all(len(set(c)) > 1 for c in columns) else None
    return RubricAgreement(means, spearman, fmean(agreed) if agreed else None, len(agreed))


def people_agreement(votes: Sequence[Battle], judged: Sequence[Battle]) -> PeopleAgreement | None:
    """Accuracy, F1 and Cohen's kappa of the judge against people's votes.

    A pair that was decided without the judge, because one side was silent or failed, is left out.
    """
    verdicts = {battle.pair.key: battle.result for battle in judged if battle.leads}
    people, judge = [], []
    for vote in votes:
        if (verdict := verdicts.get(vote.pair.key)) is not None:
            people.append(round(2 * vote.leads[0]))
            judge.append(round(2 * (1 - verdict if vote.swapped else verdict)))
    if not people:
        return None
    from sklearn.metrics import accuracy_score, cohen_kappa_score, f1_score

    kappa = float(cohen_kappa_score(people, judge)) if len({*people, *judge}) > 1 else None
    f1 = float(f1_score(people, judge, average="macro", zero_division=0))
    return PeopleAgreement(len(people), float(accuracy_score(people, judge)), f1, kappa)


def _excess_length(pair: Pair) -> float:
    """By how much the first side is longer: in seconds, or in characters if a side is text-only."""
    spoken = all(side.run.manifest.spoken for side in pair.sides)
    first, second = (
        sum((turn.duration_s or 0) if spoken else len(turn.transcript or "") for turn in side.record.turns)
        for side in pair.sides
    )
    return first - second


def _sign_test(outcomes: Sequence[bool]) -> float:
    from scipy.stats import binomtest

    return float(binomtest(sum(outcomes), len(outcomes)).pvalue) if outcomes else 1.0
