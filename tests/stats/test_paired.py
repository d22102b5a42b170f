import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pytest_spokenbench.stats.paired import Differences, paired_test, sign_flip_p_value


def independent(values):
    return [Differences(1.0, np.array(values, float), np.arange(len(values)))]


@given(st.lists(st.integers(-100, 100), min_size=2, max_size=9))
def test_few_pairs_get_scipys_exact_p_value(values):
    exact = stats.permutation_test(
        (np.array(values, float),), np.sum, permutation_type="samples", alternative="greater", n_resamples=np.inf
    )
    assert sign_flip_p_value(np.array(values, float)) == pytest.approx(exact.pvalue)


@pytest.mark.parametrize(("down", "up"), [(17, 0), (16, 3), (30, 10), (80, 45), (600, 500)])
def test_many_flips_are_judged_no_more_harshly_than_by_the_exact_binomial(down, up):
    exact = stats.binomtest(down, down + up, alternative="greater").pvalue
    found = sign_flip_p_value(np.array([1.0] * down + [-1.0] * up))
    assert exact <= found <= max(2 * exact, 1e-4)


def test_identical_runs_and_a_constant_difference_have_plain_answers():
    assert paired_test(independent([0] * 4), 0.01)[:2] == (1.0, None)
    assert paired_test(independent([100] * 4), 0.01, span=100)[:2] == (1 / 16, math.inf)
    assert paired_test(independent([5] * 40), 0.01).p_value < 1e-6


def test_pairs_of_one_item_count_once():
    once = Differences(1 / 6, np.full(4, 100.0), np.arange(4))
    assert paired_test([once] * 6, 0.01).p_value == 1 / 16


def test_one_sample_in_each_dataset_is_still_evidence():
    parts = [Differences(1 / 30, np.array([10.0 * (-1) ** n]), np.array([n])) for n in range(30)]
    assert 5 < paired_test(parts, 0.01).detectable < 10


@pytest.mark.parametrize("size", [40, 400])
def test_the_detectable_drop_is_found_at_least_four_times_in_five(size):
    rng = np.random.default_rng(0)
    drop = np.median([paired_test(independent(rng.normal(0, 20, size)), 0.003).detectable for _ in range(100)])
    found = np.mean([paired_test(independent(rng.normal(drop, 20, size)), 0.003).p_value <= 0.003 for _ in range(600)])
    assert 0.76 <= found <= 0.9


def test_quiet_runs_do_not_claim_to_show_less_than_a_few_wrong_answers():
    assert paired_test(independent([1] + [0] * 99), 2**-8, span=100).detectable == pytest.approx(8)
