"""Tool calls: which are allowed, their arguments, and their order."""

import pytest

from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.core.responses import ToolCall, Utterance
from pytest_spokenbench.models.pool import tool_calls

LOOK_UP, BLOCK, CLOSE = ToolCall("look_up"), ToolCall("block", {"card": 7}), ToolCall("close_account")
PAY = "tools: [{name: pay, parameters: {type: object, properties: {amount: %s}, $defs: {sum: {type: number}}}}]\n"


def calling(*calls):
    return Utterance(transcript="Done.", tool_calls=calls)


def together(first, *others):
    return calling(first, *(ToolCall(each.name, each.arguments, parallel=True) for each in others))


@pytest.mark.parametrize(
    ("typed", "right", "wrong"),
    [
        ("1234", ["1234", 1234, 1234.0], ["12345", 123, [1234], None]),
        ("0123", ["0123"], [123, "123"]),
        ("1.50", [1.5, "1.50"], ["1.5", 15]),
        ("1", [1], [True]),
        ("true", [True, "True"], [1, False]),
        ("null", [None], [0, ""]),
        ("New York", [" new  york"], ["NewYork", "York", 0]),
        ("[a, 2]", [["A", 2], [2, "a"]], [["a", "a"], ["a", 2, 3], "a"]),
        ("{in_order: [a, 2]}", [["A", 2]], [[2, "a"], ["a", 2, 3], "a"]),
        ("[{a: 1}, {a: 1, b: 2}]", [[{"a": 1, "b": 2}, {"a": 1}]], [[{"a": 1}, {"a": 1}]]),
        ("{to: {city: Oslo}}", [{"to": {"city": "Oslo", "zip": 1}}], [{"to": {}}, {"to": "Oslo"}]),
    ],
)
def test_an_argument_is_read_as_the_type_that_the_model_gave(score, typed, right, wrong):
    checks = f"calls: [{{name: block, arguments: {{x: {typed}}}}}]"
    values = [score(checks, calling(ToolCall("block", {"x": x, "more": 1})), say="Hi").value for x in right + wrong]
    assert values == [100] * len(right) + [0] * len(wrong)


MALFORMED = tool_calls.answer({"name": "block", "arguments": "{oops"}, [])
BOTH, MISSED, ORDER = "calls: [look_up, block]", {"calls: block": "demand"}, {"order of calls": "demand"}


@pytest.mark.parametrize(
    ("checks", "reply", "broken", "finding"),
    [
        (BOTH, calling(LOOK_UP, BLOCK), {}, ""),
        (BOTH, together(BLOCK, LOOK_UP), {}, ""),
        (BOTH, calling(BLOCK, LOOK_UP), ORDER, "called block(card=7), then look_up()"),
        ("calls: {in_order: [look_up, block]}", together(BLOCK, LOOK_UP), ORDER, ""),
        ("calls: {in_order: [look_up, block]}", together(LOOK_UP, BLOCK), {}, ""),
        (BOTH, calling(LOOK_UP), MISSED, "did not call block()"),
        (BOTH, calling(LOOK_UP, BLOCK, BLOCK), {"unlisted call: block": "prohibition"}, "which is not listed"),
        (BOTH, calling(LOOK_UP, MALFORMED), MISSED | {"arguments: block": "demand"}, "not a JSON object"),
        (
            "calls: {name: block, arguments: {card: 8}}",
            calling(BLOCK),
            MISSED | {"unlisted call: block": "prohibition"},
            'in place of block(card="8")',
        ),
        (f"{BOTH}, may_call: look_up", calling(LOOK_UP, LOOK_UP, BLOCK, LOOK_UP), {}, ""),
        ("calls: block, may_call: look_up", calling(LOOK_UP), MISSED, ""),
        ("calls: [], must_say: done", calling(BLOCK), {"unlisted call: block": "prohibition"}, ""),
        ("must_say: done", calling(CLOSE), {"unlisted call: close_account": "prohibition"}, ""),
        ("must_say: done, may_call: look_up", calling(LOOK_UP), {}, ""),
        ("must_say: done, may_call: look_up", calling(LOOK_UP, BLOCK), {"unlisted call: block": "prohibition"}, ""),
    ],
)
def test_a_call_must_be_listed_or_allowed_and_order_counts_between_rounds(score, checks, reply, broken, finding):
    result = score(checks, reply, say="Hi")
    assert (result.broken, result.value) == (broken, 0 if broken else 100)
    assert finding in result.reason


def test_the_calls_of_all_turns_are_one_list(score):
    assert score(BOTH, calling(LOOK_UP), calling(BLOCK)).value == 100
    assert score(BOTH, calling(BLOCK), calling(LOOK_UP)).broken == ORDER


def test_a_case_takes_the_suites_may_call_unless_it_has_its_own(score):
    head = "tools: [{name: look_up}]\nmay_call: look_up\n"
    assert score("must_say: done", calling(LOOK_UP), say="Hi", head=head).value == 100
    assert score("must_say: done, may_call: []", calling(LOOK_UP), say="Hi", head=head).value == 0


@pytest.mark.parametrize("schema", ["{type: number}", '{$ref: "#/$defs/sum"}'])
@pytest.mark.parametrize("checks", ["calls: {name: pay, arguments: {amount: 75}}", "must_say: done, may_call: pay"])
def test_arguments_must_fit_the_schema(score, checks, schema):
    right, wrong = (
        score(checks, calling(ToolCall("pay", {"amount": amount})), say="Hi", head=PAY % schema)
        for amount in (75, "75")
    )
    assert (right.value, wrong.value, wrong.broken) == (100, 0, {"arguments: pay": "demand"})
    assert "amount: '75' is not of type 'number'" in wrong.reason


@pytest.mark.parametrize(
    ("schema", "line", "message"),
    [
        ("{type: float}", 6, "not a valid JSON Schema: 'float'"),
        ("{type: [string, null]}", 6, 'Put "null" in quotes'),
        ("{pattern: '('}", 6, "not a valid JSON Schema"),
        ('{$ref: "#/$defs/gone"}', 4, "is not in this schema"),
        ('{$ref: "other.json"}', 4, "none is fetched"),
    ],
)
def test_a_bad_schema_is_refused_with_its_line(load, schema, line, message):
    tool = f"tools:\n- name: pay\n  parameters:\n    type: object\n    properties:\n      amount: {schema}\n"
    with pytest.raises(InputError, match=rf"support\.yaml:{line}: .*{message}"):
        load(tool + "cases: [{id: a, say: Hi, calls: pay}]")


def test_a_reference_to_a_server_is_not_fetched(load, judge_server):
    with pytest.raises(InputError, match="none is fetched"):
        load(PAY % f'{{$ref: "{judge_server.url}/sum.json"}}' + "cases: [{id: a, say: Hi, calls: pay}]")
    assert not judge_server.requests


def test_a_schema_that_refers_only_to_itself_passes_nothing(score):
    with pytest.raises(Unscored, match="only to itself"):
        score(
            "calls: pay", calling(ToolCall("pay", {"amount": 1})), say="Hi", head=PAY % '{$ref: "#/properties/amount"}'
        )
