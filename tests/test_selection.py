"""How `--datasets` is checked against the datasets of the data."""

import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.core.selection import require_matches

KEYS = "uro/CommonEval uro/Repeat voicebench/commoneval voicebench/mmsu mmsu/perception mmsu/reasoning"
DATASETS = [Dataset(key) for key in KEYS.split()]


@pytest.mark.parametrize("pattern", ["Repeat", "uro", "uro/", "uro/commoneval", "*Eval", "mmsu/*", "voicebench/mmsu"])
def test_a_key_a_wildcard_or_a_name_of_one_benchmark_is_accepted(pattern):
    with pytest.raises(InputError, match="'typo' matches no dataset"):
        require_matches([pattern, "typo"], DATASETS)


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("CommonEval", "uro/CommonEval, or voicebench/commoneval"),
        ("mmsu", "voicebench/mmsu, or mmsu/perception, mmsu/reasoning"),
        ("MMSU/", "voicebench/mmsu, or mmsu/perception, mmsu/reasoning"),
    ],
)
def test_a_bare_name_is_ambiguous_only_where_two_benchmarks_have_it(name, keys):
    require_matches([name], [each for each in DATASETS if each.benchmark == "voicebench"])
    with pytest.raises(InputError, match=f"'{name}' is ambiguous. It may mean {keys}. Give a full key"):
        require_matches([name], DATASETS)


@pytest.mark.parametrize(
    ("pattern", "datasets", "advice"),
    [("Repaet", DATASETS, "Did you mean uro/Repeat"), ("q/z", DATASETS, "The data has uro/"), ("a", [], "has none")],
)
def test_a_pattern_that_matches_nothing_gets_a_suggestion(pattern, datasets, advice):
    with pytest.raises(InputError, match=f"matches no dataset.*{advice}"):
        require_matches([pattern], datasets)
