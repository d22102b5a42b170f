"""The gate on measurements of the real `cascade` on the starter set, kept as baseline files.

`cut-short` ran with max_tokens=8. `noisy` has white noise 20 dB below each reply, and `crashing` raised on two samples.
"""

from pathlib import Path

import pytest

from pytest_spokenbench.core.settings import Thresholds
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.runs.baseline import open_baseline
from tests.support.gating import failed


@pytest.mark.parametrize(
    ("name", "change", "failures"),
    [
        ("basic-en", "", set()),
        ("basic-en", "-noisy", {"uro/basic/en/mos"}),
        ("basic-en", "-crashing", {"samples"}),
        ("six-datasets", "-cut-short", {"uro/en", "uro/basic/en", "uro/overall/mos", "uro/basic/en/mos"}),
    ],
)
def test_a_few_samples_catch_a_spoilt_cascade(name, change, failures):
    baseline, run = (
        open_baseline(Path(__file__).with_name("cascade") / f"{each}.json") for each in (name, name + change)
    )
    result = Gate(Thresholds(), baseline).check(run)
    assert failed(result) == failures
    assert result.verdict == ("failed" if failures else "passed")
