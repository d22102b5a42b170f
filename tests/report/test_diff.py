import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.report.html.diff import word_diff


@pytest.mark.parametrize(
    ("before", "after", "removed", "added"),
    [
        ("It's Paris, I think.", "it’s paris I think", [], []),
        ("one two three four", "one four five", ["two three"], ["five"]),
        ("It costs 1.25 now", "It costs 1.5 now", ["1.25"], ["1.5"]),
        ("今天天气很好", "明天天气很好啊", ["今"], ["明", "啊"]),
        ("我用Python写", "我用Rust写", ["Python"], ["Rust"]),
        ("...", "yes", [], ["yes"]),
    ],
)
def test_changed_stretches(before, after, removed, added):
    assert [side[1::2] for side in word_diff(before, after)] == [removed, added]


@given(st.lists(st.text("ab 1.'好天\n"), min_size=2, max_size=2))
def test_no_text_is_lost(texts):
    assert ["".join(side) for side in word_diff(*texts)] == texts
