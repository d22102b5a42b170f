import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.benchmarks.mtalk.criteria import criteria_of

LISTED = {"criteria_s_1": "Is fluent.", "criteria_d_2": 'Says "six": 6 pm.'}
EXAMPLE = '```json\n{\n  "criteria_s_1": 1,\n  "criteria_d_2": 0 or 1, // met?\n  "criteria_d_3": <0/1>\n}\n```'


@pytest.mark.parametrize("line", ["{}: {}", "- {}: {}", "  1. **{}**: {}", "* **{}:** {}", "`{}`： {}\r"])
@pytest.mark.parametrize("ending", ["", "### Scoring Instructions\ncriteria_d_9: An example.", EXAMPLE])
def test_reads_the_list_and_not_the_example(line, ending):
    listed = "\n".join(line.format(*criterion) for criterion in LISTED.items())
    assert criteria_of(f"## Criteria:\n{listed}\n{ending}") == LISTED


def test_an_example_on_one_line_defines_nothing():
    assert criteria_of('criteria_s_1: Is fluent.\n{"criteria_s_1": 1, "criteria_s_2": 0}') == {
        "criteria_s_1": "Is fluent."
    }


def test_a_criterion_may_run_over_several_lines():
    prompt = "- criteria_d_1: Names\n  the day.\nNow judge.\ncriteria_d_2:\nIs brief.\n\n  Be strict."
    assert criteria_of(prompt) == {"criteria_d_1": "Names the day.", "criteria_d_2": "Is brief."}


def test_a_list_under_the_heading_is_still_found():
    assert criteria_of(f"## Scoring Instructions\ncriteria_s_1: Is fluent.\n{EXAMPLE}") == {
        "criteria_s_1": "Is fluent."
    }


@given(st.lists(st.text("abc xyz,.:-", max_size=30).map(lambda text: " ".join(f"Has {text}".split())), max_size=9))
def test_any_list_comes_back_as_written(texts):
    listed = {f"criteria_d_{n}": text for n, text in enumerate(texts, 1)}
    assert criteria_of("".join(f"- {name}: {text}\n" for name, text in listed.items()) + EXAMPLE) == listed


@pytest.mark.parametrize(
    ("filler", "words"), [("\n", 0), (" \r\n", 0), ("---\n", 0), ("1.\n", 0), ("  word\n", 100_000)]
)
def test_a_very_long_prompt_is_read(filler, words):
    """At this length, a quadratic reading would take many minutes."""
    prompt = f"criteria_s_1: Is fluent.\n{filler * 100_000}End.\n## Scoring Instructions\ncriteria_s_2: An example."
    assert criteria_of(prompt) == {"criteria_s_1": "Is fluent." + " word" * words}
