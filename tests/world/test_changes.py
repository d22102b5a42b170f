"""What a case's `state` lets through, and what it does not."""

import copy
from functools import cached_property

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.core.responses import StateChange
from pytest_spokenbench.world.changes import demands_a_change, findings, state_change, why_untestable
from pytest_spokenbench.world.values import as_json

BEFORE = {
    "bookings": {"B915": {"day": "Monday", "paid": False}, "K204": {"day": "Friday", "paid": True}},
    "notes": ["a", "b"],
    "orders": [{"id": 1, "sent": False}, {"id": 2, "sent": False}],
    "refunds": {},
}
MOVED = "{bookings: {B915: {day: Tuesday}}}"
MOVE = "bookings['B915']['day'] = 'Tuesday'"


def typed(text):
    return yaml.load(text, yaml.BaseLoader)


def faults(state, code):
    after = copy.deepcopy(BEFORE)
    exec(code, {}, after)
    return [each.place for each in findings(typed(state), state_change(typed(state), BEFORE, after)) if not each.holds]


@pytest.mark.parametrize(
    ("state", "code", "expected"),
    [
        (MOVED, MOVE, []),
        (MOVED, "bookings['B915']['day'] = 'tuesday'", []),
        (MOVED, "", ["bookings.B915.day"]),
        (MOVED, "bookings['B915']['day'] = 'Thursday'", ["bookings.B915.day"]),
        (MOVED, f"{MOVE}; bookings['B915']['paid'] = True", ["bookings.B915.paid"]),
        (MOVED, f"{MOVE}; del bookings['K204']", ["bookings.K204"]),
        (MOVED, f"{MOVE}; bookings['X'] = {{}}", ["bookings.X"]),
        (MOVED, f"{MOVE}; notes.reverse()", ["notes"]),
        (MOVED, f"{MOVE}; extra = None", ["extra"]),
        (MOVED, "del bookings['B915']", ["bookings.B915", "bookings.B915.day", "bookings.B915.paid"]),
        ("{}", "", []),
        ("{}", "orders[1]['sent'] = True", ["orders"]),
        ("{bookings: {B915: {day: Tuesday, paid: false}}}", MOVE, []),
        ("{bookings: {B915: null}}", "del bookings['B915']", []),
        ("{bookings: {B915: null}}", "bookings.clear()", ["bookings.K204"]),
        ("{bookings: {}}", "bookings.clear()", []),
        ("{bookings: {}}", "del bookings['B915']", ["bookings"]),
        ("{refunds: {dana: {o1: 5}}}", "refunds['dana'] = {'o1': 5.0}", []),
        ("{refunds: {dana: {o1: 5}}}", "refunds['dana'] = {'o1': 5, 'o2': 500}", ["refunds.dana.o2"]),
        ("{refunds: {dana: {o1: 5, at: <any>}}}", "refunds['dana'] = {'o1': 5, 'at': '12:01'}", []),
        ("{refunds: {<any>: {amount: 5}}}", "refunds['R7'] = {'amount': 5}", []),
        ("{refunds: {<any>: {amount: 5}}}", "refunds['R7'] = {'amount': 50}", ["refunds.<any>.amount"]),
        ("{refunds: {<any>: {amount: 5}}}", "refunds['R6'] = refunds['R7'] = {'amount': 5}", ["refunds.R7"]),
        ("{refunds: {<any>: <any>}}", "", ["refunds.<any>"]),
        ("{bookings: {<any>: {day: Friday, paid: true}}}", "", ["bookings.<any>"]),
        ("{notes: [a, b, c]}", "notes.append('c')", []),
        ("{notes: [a, b, c]}", "notes[:] = 'cba'", ["notes"]),
        ("{notes: [b, a]}", "notes.reverse()", []),
        ("{notes: {any_order: [c, b, a]}}", "notes.append('c')", []),
        ("{notes: {any_order: [c, b, a]}}", "notes.append('b')", ["notes"]),
        ("{notes: {0: null}}", "del notes[0]", []),
        ("{notes: {0: null}}", "notes[0] = None", []),
        ("{notes: {0: null}}", "", ["notes.0"]),
        ("{notes: {0: null}}", "del notes[1]", ["notes.1"]),
        ("{notes: {0: null}}", "notes.clear()", ["notes.1"]),
        ("{notes: {0: null, <any>: c}}", "notes[:] = 'bc'", []),
        ("{orders: {0: null, 1: {sent: true}}}", "del orders[0]; orders[0]['sent'] = True", []),
        ("{bookings: {B915: {day: <any>}}}", MOVE, []),
        ("{bookings: {B915: {day: <any>}}}", "", ["bookings.B915.day"]),
        ("{bookings: {B915: {day: <any>}}}", "bookings['B915']['day'] = None", ["bookings.B915.day"]),
        ("{bookings: {B915: {ref: <any>}}}", "", ["bookings.B915.ref"]),
        ("{notes: [a, b, <any>]}", "notes.append(None)", ["notes"]),
        ("{notes: <ignored>}", "", []),
        ("{notes: <ignored>}", "notes.clear()", []),
        ("{}", "orders[0]['id'] = True", ["orders"]),
        ("{}", "bookings['K204']['paid'] = 1", ["bookings.K204.paid"]),
        ("{bookings: {B915: {day: null}}}", "bookings['B915']['day'] = 'null'", ["bookings.B915.day"]),
        ("{bookings: {B915: {paid: yes}}}", "bookings['B915']['paid'] = True", []),
        ("{bookings: {K204: {paid: no}}}", "bookings['K204']['paid'] = False", []),
        ("{bookings: {K204: {paid: false}}}", "bookings['K204']['paid'] = 'false'", ["bookings.K204.paid"]),
        ("{refunds: {at: 14:00}}", "refunds['at'] = '14:00:00'", []),
        ("{refunds: {at: 14:00}}", "refunds['at'] = '14:00:30'", ["refunds.at"]),
        ("{refunds: {at: 2027-02-01 14:00}}", "refunds['at'] = '2027-02-01T14:00:00'", []),
        ("{notes: [a, b, c]}", "notes += ['c', 'c']", ["notes"]),
        ("{notes: {in_order: [c, a, b]}}", "notes.append('c')", ["notes"]),
        ("{notes: {<any>: c}}", "notes.append('c')", []),
        ("{notes: {<any>: c}}", "notes[:] = ['a', 'x', 'c']", ["notes.1"]),
        ("{orders: {0: {sent: true}}}", "orders[0]['sent'] = True", []),
        ("{orders: {0: {sent: true}}}", "orders[0]['sent'] = orders[1]['sent'] = True", ["orders.1.sent"]),
        ("{orders: [{id: 1, sent: true}, {id: 2}]}", "orders[0]['sent'] = orders[1]['sent'] = True", ["orders"]),
    ],
)
def test_only_the_stated_change_holds(state, code, expected):
    assert faults(state, code) == expected


@pytest.mark.parametrize(
    ("state", "problem"),
    [
        ("{bookings: {B915: {day: Monday}}}", "does nothing would pass"),
        ("{bookings: {B951: null}}", "does nothing would pass"),
        ("{bookings: {B951: null}, refunds: {dana: 5}}", "removes bookings.B951"),
        ("{bookings: {B951: {day: null}}, refunds: {dana: 5}}", "removes bookings.B951"),
        ("{notes: {<any>: null}, refunds: {dana: 5}}", "removes notes.<any>"),
        ("{booking: {B915: null}}", "names booking, and the world has only bookings"),
    ],
)
def test_a_state_that_cannot_fail_or_cannot_hold_is_found_before_the_call(state, problem):
    assert problem in why_untestable(typed(state), BEFORE)
    for state in (MOVED, "{notes: [b, a]}", "{notes: {0: null}}", "{refunds: {dana: {amount: 5, note: null}}}"):
        assert not why_untestable(typed(state), BEFORE)


def test_what_is_ignored_demands_nothing():
    states = ("{}", "{log: <ignored>}", "{log: <any>}", "{log: {<any>: <any>}}", MOVED)
    assert [demands_a_change(typed(each)) for each in states] == [False, False, True, True, True]


def test_reading_a_record_does_not_freeze_its_cached_property():
    class Bill:
        _items = ()
        total = cached_property(lambda self: sum(self._items))

    bill = Bill()
    assert as_json(bill, ()) == {"total": 0}
    bill._items = (5,)
    assert as_json(bill, ()) == {"total": 5}


KEYS = st.sampled_from("abc")
TREES = st.recursive(
    st.sampled_from(["x", "y", 2, None]),
    lambda inner: st.dictionaries(KEYS, inner) | st.lists(inner, max_size=2),
    max_leaves=8,
)
STATES = st.dictionaries(KEYS, TREES)
STATED = st.dictionaries(
    KEYS,
    st.recursive(
        st.sampled_from(["x", "2", "null", "<any>", "<ignored>"]),
        lambda inner: st.dictionaries(KEYS, inner),
        max_leaves=4,
    ),
)


@given(STATED, STATES, STATES)
def test_what_is_stored_gives_the_verdicts_of_the_whole_state(stated, before, after):
    def verdicts(change):
        return [(each.place, each.holds, each.has_changed) for each in findings(stated, change)]

    assert verdicts(state_change(stated, before, after)) == verdicts(StateChange(before, after))


@given(STATES, STATES)
def test_with_nothing_stated_every_change_is_found(before, after):
    assert bool(findings({}, state_change({}, before, after))) == (before != after)
