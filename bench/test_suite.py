"""Suites in YAML: every case of `--data=FILE.yaml` is one test.

A case fails if it breaks a check, unless that check is broken in the baseline too.
"""

import pytest

pytestmark = pytest.mark.spokenbench_protocol


@pytest.mark.samples("suite")
def test_passes_its_checks(sample, model, correctness, speech):
    """The share of its demands that the replies meet, or 0 if they break a `never_say` or a `must_not`."""
    reply = model.respond(sample)
    correctness.score(reply)
    speech.score(reply)
