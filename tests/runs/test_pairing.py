from pytest_spokenbench.runs.pairing import shared_rows
from tests.support.runs import DESELECTED, make_run

UNREAD = {"status": "failed", "hash": ""}


def shared(*samples, **options):
    runs = [make_run({"uro/MLC": each}) for each in samples]
    return {row[0].id: [record.score for record in row] for row in shared_rows(*runs, **options)}


def test_a_sample_is_shared_if_it_counts_in_every_run_with_one_question():
    other_question = {"score": 5, "hash": "x"}
    found = shared([10, 20, 30, 40, 50], [11, "skipped", 31, 41, "failed"], [12, 22, DESELECTED, other_question, 52])
    assert found == {"uro/MLC/1": [10, 11, 12], "uro/MLC/5": [50, 0, 52]}


def test_a_sample_that_failed_unread_matches_any_one_question_unless_the_match_must_be_exact():
    assert shared([UNREAD], [70]) == {"uro/MLC/1": [0, 70]}
    assert shared([UNREAD], [70], exact=True) == {}
    assert shared([UNREAD], [70], [{"score": 70, "hash": "x"}]) == {}


def test_a_run_cut_to_some_samples_selects_just_those():
    run = make_run({"uro/MLC": [10, 20], "uro/Repeat": [30]})
    cut = run.only([run.records["uro/MLC/2"]])
    assert (cut.manifest.selected, list(cut.records)) == ({"uro/MLC": ["uro/MLC/2"]}, ["uro/MLC/2"])
