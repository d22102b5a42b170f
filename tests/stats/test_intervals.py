import numpy as np
import pytest
from scipy import stats

from pytest_spokenbench.stats.intervals import Stratum, mean_interval, median_interval, score_interval


@pytest.mark.parametrize(("right", "size"), [(0, 4), (4, 4), (1, 1), (3, 4), (30, 100), (580, 582)])
def test_right_or_wrong_answers_get_wilsons_interval(right, size):
    wilson = stats.binomtest(right, size).proportion_ci(method="wilson")
    found = score_interval([Stratum(1, [100] * right + [0] * (size - right))])
    assert found == pytest.approx((100 * wilson.low, 100 * wilson.high), abs=1e-4)


def test_one_dataset_of_an_unbounded_measure_gets_students_interval():
    values = [4.1, 3.2, 4.4, 3.9, 2.8]
    assert mean_interval([Stratum(1, values)]) == pytest.approx(
        tuple(stats.ttest_1samp(values, 0).confidence_interval())
    )
    assert mean_interval([Stratum(1, [4.0, 4.0])]) is None


@pytest.mark.parametrize("size", [4, 25, 200])
@pytest.mark.parametrize("shared", [False, True], ids=["independent", "one item in every dataset"])
def test_an_aggregates_interval_covers_the_truth(size, shared):
    random = np.random.default_rng(0)
    chances = np.array([0.05, 0.3, 0.5, 0.9, 0.97, 0.7])
    covered, widths = 0, []
    for _ in range(400):
        draws = random.random((1 if shared else 6, size))
        items = [str(n) for n in range(size)] if shared else ()
        low, high = score_interval([Stratum(1 / 6, (100.0 * row).tolist(), items) for row in draws < chances[:, None]])
        covered += low <= 100 * chances.mean() <= high
        widths.append(high - low)
    assert covered / 400 >= 0.93
    assert np.mean(widths) < 2 * 1.96 * 50 / np.sqrt(size if shared else 6 * size)


@pytest.mark.parametrize("size", [6, 10, 40, 500])
def test_a_medians_interval_covers_whatever_the_distribution(size):
    low, high = median_interval(range(size))
    assert 0.95 <= stats.binom.cdf(high, size, 0.5) - stats.binom.cdf(low, size, 0.5) < 0.999
