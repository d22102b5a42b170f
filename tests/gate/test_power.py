from perf.gate_power import custom_false_alarms, simulate


def test_noise_seldom_fails_and_a_five_point_drop_does():
    """A short version of `python -m perf.gate_power`, with room for its own sampling error."""
    outcome = simulate(runs=40, seed=1)
    assert outcome.false_alarms <= 0.05
    assert min(outcome.caught.values()) >= 0.95
    assert outcome.detectable["uro/overall"] < outcome.detectable["uro/pro"] < 5


def test_noise_seldom_fails_on_custom_data():
    assert custom_false_alarms((4, 20, 50, 200), runs=200) <= 0.05
