import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.records import EarlyStop
from pytest_spokenbench.core.settings import Selection
from tests.support.gating import A1, A2, B1, check, judge, thresholds
from tests.support.runs import DESELECTED, make_run


def floor(run, entry, **settings):
    return check(judge(None, run, min_score=(entry,), **settings), f"{entry.partition('=')[0]}:floor")


@pytest.mark.parametrize(
    ("entry", "verdict", "said"),
    [
        ("toy/a=60", "passed", "60.00 points meets the floor of 60."),
        ("toy/a=60.5", "failed", "60.00 points is below the floor of 60.5."),
        (f"{A1}=51", "failed", "50.00 points is below"),
        ("toy/gap=41", "failed", "40.00 points is below"),
        (
            "toy/overall=10",
            "failed",
            "toy/overall is partial, so its floor cannot be checked: there is no score for toy/b-2",
        ),
        ("toy/overal=1", "failed", "Did you mean toy/overall?"),
        (f"{A1}/mos=1", "failed", "This run has no figure for"),
    ],
)
def test_floors(entry, verdict, said):
    found = floor(make_run({A1: [0, 100], A2: [70], B1: [10]}), entry)
    assert found.verdict == verdict
    assert said in found.message


def test_an_unscored_sample_spoils_a_floor_unless_its_loss_is_allowed():
    run = make_run({A1: [90, "unscored"], A2: [90]})
    assert floor(run, "toy/a=50").verdict == "failed"
    assert floor(run, "toy/a=50", allow_lost=1).verdict == "passed"
    assert floor(make_run({A1: [90, "skipped"], A2: [90]}), "toy/a=50", allow_lost=1).verdict == "failed"


def test_silent_replies_count_against_a_mos_floor():
    found = floor(
        make_run({A1: [{"score": 9, "metrics": {"mos": 5}}, {"score": 0, "flags": ("silent",)}]}), f"{A1}/mos=4"
    )
    assert found.message == "3.00 MOS is below the floor of 4. 1 sample without speech counted as 1."


@pytest.mark.parametrize("entry", ["", "two", "-1", "nan", "inf", "2%", "=2", "toy/a=", "toy/a=1,5", "toy/a:1"])
def test_a_malformed_drop_is_refused(entry):
    with pytest.raises(InputError, match="expected an amount" if entry else "is empty"):
        thresholds(max_drop=(entry,))


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("60", "KEY=VALUE"),
        ("toy/a=nan", "KEY=VALUE"),
        ("toy/a/error_rate=5", "lower is better"),
        ("a/rtf=1", "lower is"),
    ],
)
def test_a_malformed_or_backward_floor_is_refused(entry, said):
    with pytest.raises(InputError, match=said):
        thresholds(min_score=(entry,))


@given(st.text(alphabet="ab/=. -1e9nif", max_size=12))
def test_any_entry_is_refused_or_gives_usable_amounts(entry):
    try:
        parsed = thresholds(max_drop=(entry,))
    except InputError:
        return
    assert all(0 <= amount < float("inf") for amount in (parsed.by_metric | parsed.by_key).values())


LEFT = [DESELECTED] * 10
MUTE = {"score": 0, "flags": ("silent",)}


@pytest.mark.parametrize(
    ("scores", "entry", "verdict"),
    [
        ({A1: [100, 100, 0], A2: LEFT}, f"{A1}=70", "failed"),
        ({A1: [100, 100, 0], A2: LEFT}, f"{A1}=60", "passed"),
        ({A1: [100, 100, 0, *LEFT]}, f"{A1}=70", "inconclusive"),
        ({A1: [100, 100, 0, *LEFT]}, f"{A1}=60", "inconclusive"),
        ({A1: [100, 100, 0, *LEFT]}, f"{A1}=93", "failed"),
        ({A1: [0] * 20, A2: LEFT}, f"{A2}=50", "inconclusive"),
        ({A1: [0] * 20, A2: LEFT}, "toy/a=40", "inconclusive"),
        ({A1: [100, *LEFT]}, "toy/a=50", "failed"),
        ({A1: [100, "skipped", *LEFT]}, f"{A1}=50", "failed"),
        ({A1: [100], A2: LEFT}, f"{A1}/warmht=1", "failed"),
        ({A1: [MUTE, MUTE, *LEFT]}, f"{A1}/mos=3", "failed"),
        ({A1: [*[MUTE] * 10, *({"score": 9, "metrics": {"mos": m}} for m in (4, 5)), *LEFT]}, f"{A1}/mos=3", "failed"),
    ],
)
def test_when_time_runs_out_a_floor_stays_open_only_if_the_other_samples_could_change_it(scores, entry, verdict):
    run = make_run(scores, stopped_early=EarlyStop("time", "Time ran out.", 10))
    assert floor(run, entry).verdict == verdict


def test_samples_beyond_the_limit_do_not_keep_a_floor_open():
    stop = EarlyStop("time", "Time ran out.", 10)
    run = make_run({A1: [100, 100, 0, *LEFT], A2: LEFT}, stopped_early=stop, selection=Selection(limit=3))
    assert floor(run, f"{A1}=70").verdict == "failed"
