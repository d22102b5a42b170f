"""Reading suites: what is typed stays as typed, and what is mistyped is refused with its line."""

import json
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.benchmarks.suite import Suites
from pytest_spokenbench.benchmarks.suite.document import MAX_BYTES
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Dataset, Input, Tool, Turn
from pytest_spokenbench.runs.media import sample_hash
from pytest_spokenbench.session.data import load_samples
from tests.support.project import STARTER

FULL = """\
name: bank
language: en-GB
tools:
  - name: block_card
    description: Blocks the card.
    parameters: {type: object, properties: {digits: {type: string}, days: {enum: [100,200]}}}
    returns: {ok: true, fee: 1.5, days: 3, note: null, code: 0123, at: 14:30, urgent: no, id: "7"}
cases:
  - id: 007
    say: no
    answer: [14:30, 0123, no]
  - id: stolen card
    tags: [security, card-loss]
    say:
      - >
        My card
        was stolen.
      - {audio: clips/balance.wav, text: My balance?}
    must: offers a callback
    must_not: [reveals the balance]
    must_say: [yes, 1e3, null]
    never_say: ["4,000"]
    calls: [{name: block_card, arguments: {digits: 0123}}, block_card]
"""
CASE = "cases:\n  - id: a\n    say: Hello?\n"
TYPOS = ("says", "Say", "sya", "said")
TOOL = "tools: [{name: block_card, parameters: {type: object, properties: {digits: {}}}}]\n"


@pytest.fixture(autouse=True)
def recording(tmp_path):
    (tmp_path / "clips").mkdir()
    (tmp_path / "clips/balance.wav").write_bytes(b"RIFF")


def test_everything_is_read_as_typed_and_a_tool_keeps_its_json_types(load, tmp_path):
    first, second = load(FULL)
    assert first.dataset == Dataset("suite/bank", "answers+behaviours", "en", source="custom")
    assert (first.id, second.id) == ("suite/bank/007", "suite/bank/stolen card")
    assert first.turns == (Turn((Input("speech", "no"),), "no", ("14:30", "0123", "no")),)
    assert second.turns == (
        Turn((Input("speech", "My card was stolen."),), "My card was stolen."),
        Turn((Input("audio", str(tmp_path / "clips/balance.wav")),), "My balance?"),
    )
    assert second.tags == ("security", "card-loss")
    assert second.details == {
        "must": ["offers a callback"],
        "must_not": ["reveals the balance"],
        "must_say": ["yes", "1e3", "null"],
        "never_say": ["4,000"],
        "calls": [{"name": "block_card", "arguments": {"digits": "0123"}}, {"name": "block_card", "arguments": {}}],
    }
    schema = {"type": "object", "properties": {"digits": {"type": "string"}, "days": {"enum": [100, 200]}}}
    returns = {
        "ok": True,
        "fee": 1.5,
        "days": 3,
        "note": None,
        "code": "0123",
        "at": "14:30",
        "urgent": "no",
        "id": "7",
    }
    assert first.tools == second.tools == (Tool("block_card", "Blocks the card.", schema, returns),)
    assert (first.needs_tools, second.needs_tools) == (False, True)
    assert json.dumps(first.tools[0].returns) == json.dumps(returns)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same(load, encoding):
    assert load(f"---\n{FULL}---\n".replace("\n", "\r\n"), encoding) == load(FULL)


def test_a_suite_pasted_with_no_break_spaces_is_the_same(load):
    assert load(FULL.replace(" ", "\xa0")) == load(FULL)


def test_the_name_and_language_have_defaults(load):
    assert load(f"{CASE}    must_say: hi")[0].dataset == Dataset("suite/support", "", "en", source="custom")
    assert load("cases: [{id: a, say: 你好, must_say: 好}]")[0].dataset.language == "zh"
    assert load(f"language: no\n{CASE}    must_say: hei")[0].dataset.language == "no"


def test_anchors_share_checks_between_cases(load):
    samples = load("cases:\n- &a {id: a, say: Hi, never_say: &words [pin]}\n- {<<: *a, id: b, must_say: *words}")
    assert (samples[1].id, samples[1].details) == ("suite/support/b", {"must_say": ["pin"], "never_say": ["pin"]})


def test_the_hash_follows_the_words_and_the_checks_but_not_the_tags(load):
    same, tagged, other_check, other_words = (
        sample_hash(load(text)[0])
        for text in (
            f"{CASE}    must_say: hi",
            f"{CASE}    must_say: [hi]\n    tags: greeting",
            f"{CASE}    never_say: hi",
            f"{CASE}    must_say: hi".replace("Hello", "Hey"),
        )
    )
    assert same == tagged
    assert len({same, other_check, other_words}) == 3


def test_the_essence_ignores_order_only_where_it_means_nothing(load):
    def essence(checks, tool=TOOL):
        return sample_hash(Suites().essence(load(f"{tool}{CASE}    {checks}")[0]))

    call = "calls: {name: block_card, arguments: {digits: %s}}"
    for checks in ("never_say: %s", "must_say: %s", "must: %s", "must_not: %s", "answer: %s", call):
        assert essence(checks % "[password, pin]") == essence(checks % "[pin, password]") != essence(checks % "[pin]")
    assert essence(call % "{in_order: [a, b]}") != essence(call % "{in_order: [b, a]}")
    two = "tools: [{name: a}, {name: b}]\n"
    assert essence("calls: [a, b]", two) != essence("calls: [b, a]", two)
    assert essence("answer: a", two) == essence("answer: a")


def test_hashes_are_those_that_stored_baselines_have(load):
    assert [sample_hash(each) for each in load(FULL)] == ["d23a4fdc268e8351", "642c7765ef3c3f87"]


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (f"{CASE}    never_sya: pin", 4, "a case has no key `never_sya`. Did you mean `never_say`?"),
        (f"{CASE}    Must-Say: hi", 4, "Did you mean `must_say`?"),
        (f"{CASE}    zzz: hi", 4, "Choose from id, tags, say, answer"),
        (f"langauge: en\n{CASE}    answer: hi", 1, "Did you mean `language`?"),
        (CASE.replace("cases", "case"), 1, "Did you mean `cases`?"),
        (f"{CASE}    never_say: a\n    never_say: b", 5, "`never_say` is already on line 4"),
        (f"{CASE}    answer: a\n  - id: a\n    say: Hi\n    answer: b", 5, "the id a is already on line 2"),
        (CASE, 2, "the case has no check"),
        (f"{CASE}    never_say: []", 4, "`never_say` has no value"),
        *((f"{CASE}    never_say: pin{each}code", 4, "is read as one text") for each in (", ", ",", "; ", " / ", "，")),
        *((f"{CASE}    never_say: [密码{each}余额]", 4, 'write ["密码", "余额"]') for each in "，、；"),
        (f"{CASE}    never_say: [password; pin]", 4, 'write ["password", "pin"]'),
        (f"{CASE}    never_say:\n      - password, pin", 5, 'write ["password", "pin"]'),
        *((f"{CASE}    never_say: {each}\n      my code\n      pin\n", 4, 'write ["my code", "pin"]') for each in "|>"),
        (f"{CASE}    must_not: |\n      swears\n      lies", 4, 'write ["swears", "lies"]'),
        (f"{CASE}    never_say: 1234,5678", 4, "is read as one text"),
        *((f"{CASE}    never_say: [a, '{each}']", 4, "not a pattern") for each in ("pin|code", "refund*", r"\d{4}")),
        (f"{CASE}    never_say:\n      - pin\n        - code", 5, "joins the entry below"),
        (f"{CASE}    must_not:\n      swears\n      lies", 5, "is read as one text"),
        *((f"{CASE}    {key}: due 03/04/2021", 4, "4 March 2021 or 3 April 2021") for key in ("answer", "must_say")),
        (f"{CASE}    answer:", 4, "`answer` has no value"),
        ("cases: []", 1, "`cases` has no value"),
        ("cases:\n  - say: Hi\n    answer: a", 2, "a case has no `id`"),
        ("- id: a\n  say: Hi", 1, "a suite must be a mapping"),
        (f"{CASE}    never_say: [4,000]", 4, "YAML splits 4,000 in two"),
        (f"{CASE}    never_say: [“$4,000 left”]", 4, "YAML splits “$4,000 left” in two"),
        (f"{CASE}    must_say: order #12", 4, "for a comment"),
        (f"{CASE}    answer: Note: five", 4, "not valid YAML"),
        (f"{CASE}\tanswer: five", 4, "Indent with spaces"),
        (f'{CASE}    answer: "five\n    must_say: a', 5, "from line 4"),
        (f"{CASE}    answer: a\x1b", 4, "control character U+001B"),
        (f"{CASE}    answer: !!python/name:os.sep a", 4, "for a tag"),
        (f"{CASE}    answer: *five", 4, "refers to no finished &five"),
        (f"{CASE}    answer: &loop [*loop]", 4, "refers to no finished &loop"),
        (f"{CASE}    answer: a\n---\n{CASE}", 6, "a second document"),
        (f"{CASE}    must_say: [[a]]", 4, "`must_say` must be a text"),
        (f"{CASE}    must_say: '...'", 4, "nothing to pronounce"),
        ("cases:\n  - {id: a, say: '🙂 ?!', answer: a}", 2, "nothing to pronounce"),
        ("cases:\n  - id: a\n    answer: a\n    say:\n      - Tell me: why?", 5, "splits this question at its colon"),
        (f"cases: [{{id: a, say: {'a ' * 1001}, answer: a}}]", 1, "over the limit of 2,000 characters"),
        ("language: en\ncases: [{id: a, say: 你好, answer: a}]", 2, "cannot say Chinese"),
        ("cases: [{id: a, say: {adio: a.wav}, answer: a}]", 1, "Did you mean `audio`?"),
        ("cases: [{id: a, say: {audio: gone.wav}, answer: a}]", 1, "there is no file gone.wav"),
        ("cases: [{id: a, say: {audio: ../a.wav}, answer: a}]", 1, "leads outside"),
        ("cases: [{id: a@phone, say: Hi, answer: a}]", 1, "cannot be the id"),
        (f"name: a/b\n{CASE}    answer: a", 1, "cannot be the name"),
        (f"language: Klingon\n{CASE}    answer: a", 1, "not a language code"),
        *((f"name: {name}\n{CASE}    answer: a", 1, "already means") for name in ("overall", "tag")),
        *((f"{CASE}    answer: a\n    tags: [{tag}]", 5, "already means") for tag in ("skip", "xfail", "not", "mos")),
        *((f"{CASE}    answer: a\n    tags: [{tag}]", 5, "cannot be the tag") for tag in ("_a", "a b", "a/b")),
        (f"{CASE}    within: soon", 4, "Give seconds from 0.01 to 120"),
        (f"within: 500\n{CASE}    answer: a", 1, "Give seconds from 0.01 to 120"),
        (f"within: 2\n{CASE}", 3, "the case has no check"),
        (f"{TOOL}may_call: blok_card\n{CASE}    answer: a", 2, "Did you mean `block_card`?"),
        (f"{TOOL}{CASE}    calls: {{in_ordr: [block_card]}}", 5, "Did you mean `in_order`?"),
        (f"{CASE}    calls: [block_card]", 4, "needs the suite to have `tools`"),
        (f"{TOOL}{CASE}    calls: [blok_card]", 5, "Did you mean `block_card`?"),
        (f"{TOOL}{CASE}    calls: [{{name: block_card, arguments: {{digit: 1}}}}]", 5, "Did you mean `digits`?"),
        (f"{TOOL}{CASE}    calls: [{{name: block_card, arguments: {{digits: 1,234}}}}]", 5, "splits 1,234 in two"),
        (f"tools: [{{name: a, parameters: {{city: string}}}}]\n{CASE}", 1, "must be a JSON Schema"),
        (f"tools:\n- name: a\n- name: a\n{CASE}", 3, "already a tool a"),
        (f"cases: {'[' * 70}{']' * 70}", 1, "nested over the limit of 64 levels"),
        (f"cases: {'[' * 100_000}", 1, "nest"),
        ("cases:\n- &a0 [x]\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(99)), 64, "nested over the limit"),
        ("cases:\n- &a0 [x]\n" + "".join(f"- &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)), 8, "too large"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_is_refused_with_its_line_and_its_fix(load, text, line, message):
    with pytest.raises(InputError, match=rf"support\.yaml:{line}: .*{re.escape(message)}"):
        load(text)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.yaml").open("w") as file:
        file.write(CASE)
        file.truncate(100 * MAX_BYTES)
    with pytest.raises(InputError, match="over the limit of 8,388,608 bytes"):
        list(Suites().load(path))


def test_a_folder_gives_its_suites_and_leaves_other_yaml_alone(tmp_path):
    files = {
        "b.yaml": f"{CASE}    answer: a",
        "deep/a.YML": f"{CASE}    answer: a",
        ".hidden/c.yaml": f"{CASE}    answer: a",
        "config.yaml": "model: !!python/object:Model\n\t{{ broken",
        "counts.yaml": "cases:\n  - question: Why?\n    answer: So.",
        "empty.yml": "",
        "ci.yml": "name: CI\non: push\njobs:\n  test:\n    steps:\n      - id: a\n        run: make",
        "compose.yaml": "services:\n  db:\n    image: postgres",
        "evals.yaml": "cases:\n  - id: a\n    day: 1\n    input: Why?\n    answer: So.\n    calls: 2",
        "flow.yaml": "main:\n  - answer: {}\n  - say: Hello.",
        "search.yaml": "cases:\n  - id: a\n    query:\n      bool:\n        must_not: {}",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "binary.yaml").write_bytes(bytes(range(256)))
    (tmp_path / "MLC").symlink_to(STARTER / "uro/basic/MLC")
    keys = [sample.dataset.key for sample in load_samples([str(tmp_path)])]
    assert list(dict.fromkeys(keys)) == ["uro/MLC", "suite/b", "suite/a"]
    with pytest.raises(InputError, match=r"no data that is recognised.*a \.yaml file with `cases`"):
        list(load_samples([str(tmp_path / "config.yaml")]))
    for text, message in [
        (f"name: b\n{CASE}    answer: a", "is suite/b too"),
        (f"{CASE}    answer: a".replace("cases", "tests"), "has no key `tests`"),
        *((f"{CASE}    answer: a".replace("say", key), f"c.yaml:3: a case has no key `{key}`") for key in TYPOS),
        (f"{CASE}    must_not: lies".replace("say", "prompt"), "has no key `prompt`"),
        (f"{CASE}    never-says: a".replace(" say", " ask"), "has no key `ask`"),
        (f"{CASE}    anwser: a".replace("say", "says").replace("cases", "tests"), "has no key `tests`"),
        (f"{CASE}    must_say: a".replace(" say", " ask"), "has no key `ask`"),
    ]:
        (tmp_path / "c.yaml").write_text(text)
        with pytest.raises(InputError, match=message):
            list(Suites().load(tmp_path))


def test_the_starter_set_has_nothing_to_synthesise():
    assert not any(sample.is_written for sample in load_samples([]))


@given(st.lists(st.tuples(st.integers(0, len(FULL)), st.sampled_from([*"\n\t :-,[]{}&*!#'\"|?", "<<: ", "é", ""]))))
def test_a_damaged_suite_loads_or_is_refused_with_a_message(tmp_path_factory, edits):
    text = FULL.replace("{audio: clips/balance.wav, text: My balance?}", "Why?")
    for at, typed in edits[:3]:
        text = text[:at] + typed + text[at + 1 :]
    (path := tmp_path_factory.getbasetemp() / "damaged.yaml").write_text(text)
    with suppress(InputError):
        assert all(sample.details or sample.references for sample in Suites().load(path))
