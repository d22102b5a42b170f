"""A model that version 0.2 masked by its own rules still opens whole, and is still known for the same model."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from pytest_spokenbench.core.records import ModelInfo
from pytest_spokenbench.providers.masking import comparable, masked_model
from pytest_spokenbench.runs.stored_secrets import restated, shown_model

BOTH = json.loads((Path(__file__).parents[1] / "data/format-1/masked-by-0.2.json").read_text())
GIVEN, STORED = ModelInfo(**BOTH["given"]), ModelInfo(**BOTH["stored"])


def resumes(given):
    return restated(STORED, given, now := masked_model(given)) == now


def test_it_opens_as_it_was_stored():
    assert shown_model(STORED, "0.2.0") == STORED != masked_model(GIVEN)


def test_it_resumes_with_the_same_settings_and_other_keys():
    assert resumes(replace(GIVEN, options=GIVEN.options | {"api_key": "rotated-1", "dsn": "user=me;pwd=rotated-2"}))


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("decoder", "greedy", "beam"),
        ("unheard_of", "2", "3"),
        ("system", "Zq14", "Zq15"),
        ("system", "see", "skip"),
        ("extra", "fast", "slow"),
        ("url", "v1", "v2"),
    ],
)
def test_it_does_not_resume_with_another_option(name, old, new):
    assert not resumes(replace(GIVEN, options=GIVEN.options | {name: GIVEN.options[name].replace(old, new)}))


def test_it_does_not_resume_with_another_variable_or_checkpoint():
    assert not resumes(replace(GIVEN, env=GIVEN.env | {"URL": "http://127.0.0.1/v2?alt=sse"}))
    assert not resumes(replace(GIVEN, checkpoint="http://127.0.0.1/others?alt=raw"))


def test_its_options_merge_with_those_of_a_new_run():
    old, new = (comparable(each).options for each in (STORED, masked_model(GIVEN)))
    assert [name for name in old if old[name] != new[name]] == ["system"]
