from perf.gate_power import on_own_data, simulate, stop_early


def test_noise_seldom_fails_and_a_five_point_drop_does():
    """A short version of `python -m perf.gate_power`, with room for its own sampling error."""
    outcome = simulate(runs=40, seed=1)
    assert outcome.false_alarms <= 0.05
    assert min(outcome.caught.values()) >= 0.95
    assert outcome.detectable["uro/overall"] < outcome.detectable["uro/pro"] < 5


def test_noise_seldom_fails_on_custom_data():
    assert on_own_data((4, 20, 50, 200), ("qa", "open"), runs=200).failed <= 0.05


def test_asking_again_catches_a_large_drop_on_few_samples():
    asked = on_own_data((60,), ("qa",), runs=100, drop=20)
    assert asked.failed >= 0.8
    assert asked.most_replies <= 4 * 60


def test_early_stopping_needs_few_samples_for_a_large_drop_and_spares_a_small_one():
    assert stop_early(20, runs=3).samples <= 0.05
    assert stop_early(10, runs=3).samples <= 0.15
    assert stop_early(1, runs=1).stopped == 0
