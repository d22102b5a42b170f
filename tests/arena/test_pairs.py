from collections import Counter

import pytest

from pytest_spokenbench.arena.pairs import open_arena
from pytest_spokenbench.core.errors import InputError
from tests.support.dialogues import dialogue_run


def keys(*given, **options):
    return [pair.key for pair in open_arena(given, **options).pairs]


def test_the_order_is_seeded_fair_at_every_length_and_blind_to_how_runs_are_listed(tmp_path):
    runs = [dialogue_run(tmp_path / name, ["Yes."] * 6) for name in "abcd"]
    order = keys(*runs)
    assert len(set(order)) == 6 * 6
    assert order == keys(*runs[::-1]) != keys(*runs, seed=1)
    for budget in range(6, 37):
        counts = Counter(key[1:] for key in order[:budget])
        assert len(counts) == 6
        assert max(counts.values()) - min(counts.values()) <= 1


def test_samples_pair_by_id_and_hash_and_the_rest_are_counted(tmp_path):
    ours = dialogue_run(tmp_path / "a", ["Yes."] * 5)
    theirs = dialogue_run(
        tmp_path / "b", ["No.", {"status": "failed"}, {"status": "unscored"}, {"score": 9, "hash": "x"}]
    )
    arena = open_arena([ours, theirs])
    assert sorted(pair.key[0] for pair in arena.pairs) == ["mtalk/semantic/1", "mtalk/semantic/2"]
    assert {pair.instructions for pair in arena.pairs} == {"Notes <b>1</b>", "Notes <b>2</b>"}
    assert "2 pairs of replies, as one run lacks" in arena.notes[0]
    assert "1 pair of replies, as the runs were asked different questions" in arena.notes[1]


def test_runs_of_one_name_are_refused_until_told_apart(tmp_path):
    old, new = (dialogue_run(tmp_path / folder / "lr=3", ["Yes."]) for folder in ("old", "new"))
    with pytest.raises(InputError, match=r"both named 'lr=3'.*NAME="):
        keys(old, new)
    assert keys(old, f"new={new}") == [("mtalk/semantic/1", "lr=3", "new")]
    with pytest.raises(InputError, match="given twice"):
        keys(old, f"again={old}")
    with pytest.raises(InputError, match="two runs or more"):
        keys(old)


def test_only_open_ended_datasets_meet(tmp_path):
    def runs(key):
        return [dialogue_run(tmp_path / key / name, ["Yes."], dataset=key) for name in "ab"]

    open_ended = runs("uro/AlpacaEval")
    assert keys(*open_ended, datasets=["uro/*"]) == [("uro/AlpacaEval/1", "a", "b")]
    with pytest.raises(InputError, match="'mtalk' matches no open-ended dataset"):
        keys(*open_ended, datasets=["uro/*,mtalk"])
    with pytest.raises(InputError, match="shares no open-ended sample"):
        keys(*runs("uro/Repeat"))
