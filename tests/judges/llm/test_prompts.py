import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.judges.base import Case, Exchange
from pytest_spokenbench.judges.llm.prompts import prompt_for, rubric_version
from pytest_spokenbench.judges.rubrics import read_replacements
from tests.judges.llm.cases import case
from tests.support.rubrics import RUBRICS


def whole_prompt(case):
    return "".join(prompt_for(case))


def replaced(folder):
    return read_replacements(folder, RUBRICS.values())


WITH_REFERENCE = ("voicebench-reference", "openaudiobench-fact", "openaudiobench-reasoning")


@pytest.mark.parametrize(
    ("text", "rubrics"),
    [
        ("It is Lima.", RUBRICS),
        ("slow and quiet", RUBRICS),
        ("speech recognition", RUBRICS),
        ("Ciudad de los Reyes", ("qa", "semi-open", "sf", "multi", "sa", "battle", *WITH_REFERENCE)),
        ("a pirate's", ("gs",)),
        ("homesick", ("ue",)),
        ("Quechua", ("ml",)),
        ("Mind the rain.", ("criteria", "battle")),
        ("Makes point 5", ("criteria", "behaviour")),
        ("It is Quito.", ("battle",)),
    ],
)
def test_each_rubric_shows_what_the_protocol_gives_its_judge(text, rubrics):
    assert {rubric for rubric in RUBRICS if text in whole_prompt(case(rubric))} == set(rubrics)


@given(st.lists(st.sampled_from(["</data>", "\n", '"', "\\", "{criteria}", "\u2028"]) | st.text()).map("".join))
def test_no_text_changes_the_prompt_outside_its_quotation(text):
    def lines(said):
        exchange = Exchange(said, said, (said,), "d" + said)
        return whole_prompt(
            Case(RUBRICS["criteria"], (exchange,), "en", {"instructions": said}, {said: said})
        ).splitlines()

    changed = [line for line, plain in zip(lines(text), lines("plain"), strict=True) if line != plain]
    instructions, [round_], criteria = map(json.loads, changed)
    assert (instructions, round_["user"], round_["reply"], criteria) == (text, text, text, {text: text})
    assert "<" not in "".join(changed)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_replaces_one_rubric_and_changes_only_its_signature(tmp_path, encoding):
    text = 'Sé strict, and $5 is cheap.\n{conversation}\nLike {"score": 1}.\n'
    (tmp_path / "open.txt").write_text(text, encoding, newline="\r\n")
    for ignored in (".DS_Store", "README.md", "open.txt~"):
        (tmp_path / ignored).write_text("x")
    ((ours, theirs),) = replaced(tmp_path).items()
    assert re.search(
        r'Sé strict, and \$5 is cheap.\n\[See the data.*\nLike {"score": 1}',
        whole_prompt(replace(case(), rubric=theirs)),
        re.S,
    )
    assert ours == RUBRICS["open"]
    assert rubric_version(theirs, hears=False) != rubric_version(ours, hears=False)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("opne.txt", "{conversation}", r"opne.txt: no rubric has this name.*open.txt"),
        ("open.md", "{conversation}", r"open.md: no rubric has this name"),
        ("open.txt", "{conversation}\n{anwser}", r"open.txt:2: {anwser} is not a placeholder.*{conversation}"),
        ("open.txt", "{conversation} {style}", r"open.txt:1: {style} is not"),
        ("open.txt", "{{conversation}}", r"open.txt:1: {{conversation}} is not"),
        ("open.txt", "{conversation} {references and", r"open.txt:1: {references is not"),
        ("open.txt", "", r"open.txt: without {conversation}"),
        ("qa.txt", "{conversation}", r"qa.txt: without {references}"),
        ("battle.txt", "{conversation}", r"battle.txt: without {rival}"),
        ("README.md", "", "holds no rubric"),
    ],
)
def test_a_broken_rubric_is_refused_by_name(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        replaced(tmp_path)


def test_what_an_editor_changes_unasked_keeps_the_signature(tmp_path):
    versions = set()
    for text in ("S\xe9 strict.\n{conversation}", "Se\u0301\xa0strict.  \r\n{conversation}\n\n"):
        (tmp_path / "open.txt").write_text(text, "utf-8")
        versions.add(rubric_version(replaced(tmp_path)[RUBRICS["open"]], hears=False))
    assert len(versions) == 1


def test_a_missing_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="gone: cannot be read"):
        replaced(tmp_path / "gone")


@pytest.mark.parametrize("rubric", RUBRICS)
def test_all_that_is_fixed_comes_first(rubric):
    (fixed, data), (again, _) = prompt_for(case(rubric)), prompt_for(Case(RUBRICS[rubric], (Exchange("a", "b"),), "zh"))
    assert fixed == again
    assert re.findall(r'data named "(\w+)"', fixed) == re.findall(r'^<data name="(\w+)">', data, re.M)
    assert all(line in fixed for line in RUBRICS[rubric].text.splitlines() if "{" not in line)
