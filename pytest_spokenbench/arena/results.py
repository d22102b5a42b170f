"""What an arena found: the ratings, the verdicts' bias, and their agreement with the rubric and with people.

`spokenbench arena --json` prints an `ArenaResults`, so its shape is a released format.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from msgspec import Struct

from pytest_spokenbench.arena.battles import Battle, Judged
from pytest_spokenbench.arena.pairs import Arena, Pair
from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.records import FORMAT
from pytest_spokenbench.runs.pairing import shared_rows
from pytest_spokenbench.stats import ratings
from pytest_spokenbench.stats.intervals import Interval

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


def _position_bias(battles: Sequence[Battle]) -> Bias | None:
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


def _length_bias(battles: Sequence[Battle]) -> Bias | None:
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


def _rubric_agreement(battles: Sequence[Battle], ratings: Mapping[str, float]) -> RubricAgreement | None:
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


def _people_agreement(votes: Sequence[Battle], judged: Sequence[Battle]) -> PeopleAgreement | None:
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


class RunRating(Struct, frozen=True):
    rating: float
    """Bradley-Terry."""
    ci95: Interval
    elo: float
    """As in the paper, the mean of its Elo in each dataset."""
    elo_by_dataset: dict[str, float]
    wins: int
    ties: int
    losses: int
    win_rate: float
    """A tie counts half."""
    win_rate_against: dict[str, float]


class Outcome(Struct, frozen=True):
    sample: str
    runs: tuple[str, str]
    result: float | None
    """1 if the first won, 0 if the second did, 0.5 for a tie, and None if the judge gave no verdict."""
    reasons: tuple[str, ...]


class Rankings(Struct, frozen=True):
    """The verdicts of the judge, or those of people."""

    runs: dict[str, RunRating]
    """The best first."""
    position_bias: Bias | None
    order_disagreements: int
    """Battles whose verdict changed with the order of the sides."""
    length_bias: Bias | None
    rubric: RubricAgreement | None
    unscored: int
    battles: list[Outcome]


class ArenaResults(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    ratings: dict[str, float]
    """The judge's Bradley-Terry ratings, or people's if there is no judge."""
    signature: dict[str, str]
    usage: dict[str, int]
    judge: Rankings | None
    people: Rankings | None
    agreement: PeopleAgreement | None
    notes: list[str]


def results_of(arena: Arena, by_judge: Judged, voted: Sequence[Battle], seed: int) -> ArenaResults:
    judged, signature, usage = by_judge
    if judged and not any(battle.leads for battle in judged):
        for battle in judged:
            if battle.result is None:
                raise Unscored(f"The judge gave no verdict on any battle. {battle.reasons[0]}")
    judge, people = _table(judged, seed), _table(voted, seed)
    main = judge if judged else people
    if main is None or main.runs.keys() != arena.runs.keys():
        fix = "Raise --budget, or run the models on the same samples." if judged else "Cast more votes."
        raise InputError(f"The {'battles' if judged else 'votes'} do not link every run to the others. {fix}")
    return ArenaResults(
        ratings={name: standing.rating for name, standing in main.runs.items()},
        signature=signature,
        usage=usage,
        judge=judge,
        people=people,
        agreement=_people_agreement(voted, judged),
        notes=[
            *_judge_notes(arena, judged, judge, signature),
            *(["The votes do not yet link the runs, so people have no ratings."] if voted and not people else []),
            *arena.notes,
        ],
    )


def _table(battles: Sequence[Battle], seed: int) -> Rankings | None:
    decided = [battle for battle in battles if battle.result is not None]
    games = [battle.game for battle in decided]
    if not games or not ratings.connected(games):
        return None
    by_dataset = defaultdict(list)
    for battle in decided:
        by_dataset[battle.pair.dataset.key].append(battle.game)
    elos = {key: ratings.elo(by_dataset[key]) for key in sorted(by_dataset)}
    fitted = ratings.bradley_terry(games, seed=seed)
    standings = {name: _standing(name, rating, games, elos) for name, rating in fitted.items()}
    return Rankings(
        dict(sorted(standings.items(), key=lambda entry: -entry[1].rating)),
        _position_bias(decided),
        sum(len(battle.leads) == 2 and sum(battle.leads) != 1 for battle in decided),
        _length_bias(decided),
        _rubric_agreement(decided, {name: standing.rating for name, standing in standings.items()}),
        len(battles) - len(decided),
        [Outcome(b.pair.key[0], b.pair.key[1:], b.result, b.reasons) for b in battles],
    )


def _standing(
    name: str, rating: ratings.Rating, games: Sequence[ratings.Game], elos: dict[str, dict[str, float]]
) -> RunRating:
    against = defaultdict(list)
    for game in games:
        if game.first == name:
            against[game.second].append(game.result)
        elif game.second == name:
            against[game.first].append(1 - game.result)
    results = [result for each in against.values() for result in each]
    own = {key: found[name] for key, found in elos.items() if name in found}
    return RunRating(
        round(rating.value, 2),
        (round(rating.ci95[0], 2), round(rating.ci95[1], 2)),
        fmean(own.values()),
        own,
        results.count(1),
        results.count(0.5),
        results.count(0),
        fmean(results),
        {rival: fmean(against[rival]) for rival in sorted(against)},
    )


def _judge_notes(
    arena: Arena, judged: Sequence[Battle], table: Rankings | None, signature: dict[str, str]
) -> Iterator[str]:
    if table is None:
        return
    if table.position_bias and table.position_bias.flagged:
        side = "first" if table.position_bias.share > 0.5 else "second"
        yield f"Position bias: the judge favours the {side} side. Opposite winners in the two orders make a tie."
    failures = Counter(battle.reasons[0] for battle in judged if battle.result is None)
    for reason, _ in failures.most_common(1):
        yield f"Left out: {counted(table.unscored, 'battle')} with no verdict. Run this again to retry. {reason}"
    if len(judged) < len(arena.pairs):
        yield f"The budget covers {len(judged):,} of {len(arena.pairs):,} battles. Raise it to go on from here."
    if walkovers := sum(not battle.leads and battle.result is not None for battle in judged):
        yield f"Decided without the judge, as a side failed or said nothing: {counted(walkovers, 'battle')}."
    if mute := [name for name, run in arena.runs.items() if not run.manifest.spoken]:
        yield f"Text-only, and judged on what it wrote: {', '.join(mute)}."
    if signature["judge"].startswith("local/"):
        yield "Local judge: an estimate from small models. Use --judge=anthropic for real verdicts."
