import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_spokenbench.stats.ratings import Game, bradley_terry, connected, elo

STRENGTHS = {"weak": 850, "fair": 950, "good": 1050, "best": 1150}
GAMES = st.lists(
    st.builds(
        Game, st.just("a"), st.sampled_from("bcd"), st.sampled_from([0, 0.5, 1]), st.sampled_from(["", "x", "y"])
    ),
    min_size=1,
    max_size=12,
)


def simulated(random, samples):
    """Each reply has a quality, which it brings to all of its battles. Gumbel noise makes that Bradley-Terry."""
    games = []
    for sample in range(samples):
        quality = {name: rating * math.log(10) / 400 + random.gumbel() for name, rating in STRENGTHS.items()}
        games += [Game(a, b, float(quality[a] > quality[b]), str(sample)) for a, b in combinations(STRENGTHS, 2)]
    return games


def test_elo_matches_the_protocol_s_worked_example():
    games = [Game("A", "B", 1), Game("A", "B", 1), Game("A", "B", 0)]
    after = [elo(games[:count])["A"] for count in (1, 2, 3)]
    assert after == pytest.approx([1002, 1003.976975, 1001.931197], abs=1e-6)


def test_models_of_known_strength_are_ranked_with_intervals_that_cover():
    random, covered, ranked = np.random.default_rng(0), [], []
    for _ in range(40):
        found = bradley_terry(simulated(random, 90), draws=120)
        covered += [found[name].ci95[0] <= rating <= found[name].ci95[1] for name, rating in STRENGTHS.items()]
        ranked.append(sorted(found, key=lambda name: found[name].value) == list(STRENGTHS))
    assert 0.88 <= np.mean(covered) < 1
    assert np.mean(ranked) >= 0.9


def test_a_short_unbeaten_record_has_a_finite_rating_and_proves_little():
    found = bradley_terry([Game("a", "b", 1)] * 2)
    assert found["a"].value - found["b"].value == pytest.approx(400 * math.log10(2.5 / 0.5))
    assert found["a"].ci95[0] < 1000 < found["b"].ci95[1]


def test_games_on_one_item_count_as_one_for_the_interval():
    def width(items):
        games = [Game("a", "b", n % 2, str(n % items)) for n in range(200)]
        low, high = bradley_terry(games, draws=200)["a"].ci95
        return high - low

    assert width(10) > 3 * width(200)


@settings(max_examples=25)
@given(GAMES)
def test_ratings_average_1000_and_bradley_terry_ignores_the_order(games):
    found = bradley_terry(games, draws=3)
    assert found == bradley_terry(games[::-1], draws=3)
    assert np.mean([rating.value for rating in found.values()]) == pytest.approx(1000)
    assert np.mean(list(elo(games).values())) == pytest.approx(1000)


def test_groups_that_never_met_are_not_connected():
    apart = [Game("a", "b", 1), Game("c", "d", 1)]
    assert not connected(apart)
    assert connected([*apart, Game("d", "b", 0.5)])
