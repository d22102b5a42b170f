"""What an arena found. `spokenbench arena --json` prints an `ArenaResults`, so its shape is a released format."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from msgspec import Struct

from pytest_spokenbench.arena import reliability
from pytest_spokenbench.arena.battles import Battle
from pytest_spokenbench.arena.pairs import Arena
from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.records import FORMAT
from pytest_spokenbench.stats import ratings
from pytest_spokenbench.stats.intervals import Interval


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
    position_bias: reliability.Bias | None
    order_disagreements: int
    """Battles whose verdict changed with the order of the sides."""
    length_bias: reliability.Bias | None
    rubric: reliability.RubricAgreement | None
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
    agreement: reliability.PeopleAgreement | None
    notes: list[str]


def results_of(
    arena: Arena,
    judged: Sequence[Battle],
    voted: Sequence[Battle],
    *,
    signature: dict[str, str],
    usage: dict[str, int],
    seed: int,
) -> ArenaResults:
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
        agreement=reliability.people_agreement(voted, judged),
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
        reliability.position_bias(decided),
        sum(len(battle.leads) == 2 and sum(battle.leads) != 1 for battle in decided),
        reliability.length_bias(decided),
        reliability.rubric_agreement(decided, {name: standing.rating for name, standing in standings.items()}),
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
