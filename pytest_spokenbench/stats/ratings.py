"""Ratings from pairwise games: MTalk-Bench's Elo, and Bradley-Terry on the same scale, with intervals."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.stats.intervals import Interval

_START, _K, _SCALE = 1000.0, 4.0, 400.0
_PRIOR_WINS = 0.5
"""Each player starts with this many wins and losses (Jeffreys' prior), or an unbeaten one would have no rating."""


class Game(NamedTuple):
    first: str
    second: str
    result: float
    """1 if the first won, 0 if the second did, and 0.5 for a tie."""
    item: str = ""
    """Games on one item are correlated, so they are resampled together. A game with "" is resampled alone."""


class Rating(NamedTuple):
    value: float
    ci95: Interval


def players_of(games: Sequence[Game]) -> list[str]:
    return sorted({name for game in games for name in (game.first, game.second)})


def connected(games: Sequence[Game]) -> bool:
    """Check that a chain of games links every two players. Otherwise their ratings share no scale."""
    players, links = players_of(games), {frozenset((game.first, game.second)) for game in games}
    reached = set(players[:1])
    for _ in players:
        reached.update(*(link for link in links if link & reached))
    return len(reached) == len(players)


def elo(games: Sequence[Game]) -> dict[str, float]:
    """Compute Elo ratings. They are updated game by game, so they depend on the games' order and number."""
    import evalica

    winners = {1: evalica.Winner.X, 0: evalica.Winner.Y, 0.5: evalica.Winner.Draw}
    firsts, seconds = [game.first for game in games], [game.second for game in games]
    found = evalica.elo(firsts, seconds, [winners[game.result] for game in games], initial=_START, scale=_SCALE, k=_K)
    return {str(name): float(score) for name, score in found.scores.items()}


def bradley_terry(games: Sequence[Game], *, seed: int = 0, draws: int = 1000) -> dict[str, Rating]:
    """Fit Bradley-Terry ratings, which average 1000, with 400 points for odds of 10 to 1. Game order does not matter.

    Intervals come from a Bayesian bootstrap of the items and the prior. Unlike the plain bootstrap, it stays wide
    when a few games all go one way.
    """
    import evalica
    import pandas

    players = players_of(games)
    pairs = list(permutations(players, 2))
    wins = _wins_by_item(games, pairs)
    winners, losers = zip(*pairs, strict=True)
    index, outcomes = pandas.Index(players), [evalica.Winner.X] * len(pairs)

    def fit(weights: NDArray[np.float64]) -> NDArray[np.float64]:
        found = evalica.bradley_terry(winners, losers, outcomes, index, weights.tolist(), tolerance=1e-9, limit=1000)
        scores = found.scores.to_dict()
        logs = np.log10([scores[name] for name in players])
        return np.asarray(_START + _SCALE * (logs - logs.mean()))

    prior, random = _PRIOR_WINS / (len(players) - 1), np.random.default_rng(seed)
    drawn = [
        fit(random.exponential(size=len(wins)) @ wins + random.gamma(prior, size=len(pairs))) for _ in range(draws)
    ]
    rows = zip(fit(wins.sum(axis=0) + prior).tolist(), *np.percentile(drawn, [2.5, 97.5], axis=0).tolist(), strict=True)
    return {
        name: Rating(value, (min(low, value), max(high, value)))
        for name, (value, low, high) in zip(players, rows, strict=True)
    }


def _wins_by_item(games: Sequence[Game], pairs: Sequence[tuple[str, str]]) -> NDArray[np.float64]:
    """Count wins in a matrix with a row for each item, and a column for each (winner, loser) pair."""
    columns = {pair: column for column, pair in enumerate(pairs)}
    rows: dict[str | int, NDArray[np.float64]] = {}
    for number, game in enumerate(sorted(games)):
        row = rows.setdefault(game.item or number, np.zeros(len(pairs)))
        row[columns[game.first, game.second]] += game.result
        row[columns[game.second, game.first]] += 1 - game.result
    return np.array(list(rows.values()))
