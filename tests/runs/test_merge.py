import os

import pytest
from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.records import InputRecord, ModelInfo, TurnRecord
from pytest_spokenbench.core.settings import Selection
from pytest_spokenbench.runs.folder import open_run
from pytest_spokenbench.runs.merge import merge, write_merged
from tests.support.gating import A1, A2, failed, judge, toy_summary
from tests.support.runs import DESELECTED, NEVER_RAN, SIGNATURE, make_run

SCORES = {A1: [7 * n / 3 for n in range(11)] + ["failed"], A2: [10, "skipped"]}
STEP_1 = ModelInfo("mymodel", checkpoint="ckpt", checkpoint_hash="1")
STEP_2 = ModelInfo("mymodel", checkpoint="ckpt", checkpoint_hash="2")


@pytest.fixture
def shard(tmp_path):
    def make(index, total=3, scores=SCORES, **options):
        share = {
            key: [given if n % total == index - 1 else DESELECTED for n, given in enumerate(samples)]
            for key, samples in scores.items()
        }
        options = {"model": STEP_1, "usage": {"judge": {"requests": 2}}} | options
        return make_run(share, folder=tmp_path / f"shard{index}", selection=Selection(shard=(index, total)), **options)

    return make


@pytest.fixture
def out(tmp_path):
    return tmp_path / "whole"


def saying(path, inputs=()):
    return {"score": 50, "turns": (TurnRecord(audio=path, inputs=tuple(InputRecord("audio", path=p) for p in inputs)),)}


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def test_three_shards_equal_the_whole_run(shard, out):
    parts = [shard(3), shard(1, model=replace(STEP_1, checkpoint="/elsewhere")), shard(2)]
    merged = merge(parts, out)
    write_merged(merged, parts, toy_summary(merged))
    whole = make_run(SCORES, folder=out, model=STEP_1, usage={"judge": {"requests": 6}})
    assert open_run(out) == whole
    assert list(merged.records) == list(whole.records)
    assert toy_summary(merged) == toy_summary(whole)


@pytest.mark.parametrize(
    ("indices", "said"),
    [((1, 3), "1 shard missing beside .*: 2/3"), ((1, 2, 2, 3), "Shard 2/3 is doubled"), ((2,), "1/3, 3/3")],
)
def test_missing_and_doubled_shards_are_named(shard, out, indices, said):
    with pytest.raises(InputError, match=said):
        merge([shard(index) for index in indices], out, "a name does not help")


@pytest.mark.parametrize(
    ("odd", "said"),
    [
        ({"model": STEP_2}, "different models: checkpoint_hash is 1 and 2"),
        ({"model": replace(STEP_1, seed=1)}, "seed is 0 and 1"),
        ({"signature": SIGNATURE | {"asr": "large"}}, "measured it differently: asr is whisper-small and large"),
        ({"scores": SCORES | {A1: SCORES[A1][:-1]}}, "different data"),
        ({"scores": {A1: SCORES[A1]}}, "different datasets"),
        ({"scores": SCORES | {A1: [NEVER_RAN] * 12}}, "not finished"),
        ({"total": 4}, "missing"),
    ],
)
def test_a_shard_that_does_not_belong_is_refused(shard, out, odd, said):
    with pytest.raises(InputError, match=said):
        merge([shard(1), shard(2), shard(3, **odd)], out, "a name does not help")


def test_a_shard_that_selected_less_is_noted(shard, out):
    merged = merge([shard(1), shard(2, scores=SCORES | {A2: [DESELECTED] * 2}), shard(3)], out)
    assert merged.manifest.notes == (f"None of the merged runs selected {A2}/2, so their datasets are not whole.",)


def test_overlapping_runs_are_refused(out):
    with pytest.raises(InputError, match=f"both have {A2}/1"):
        merge([make_run({A1: [1], A2: [2]}), make_run({A2: [2]})], out)


def test_disjoint_datasets_of_two_checkpoints_need_a_name(out):
    english = make_run({A1: [40], A2: [DESELECTED]}, model=STEP_1)
    chinese = make_run({A1: [DESELECTED], A2: [80]}, model=STEP_2, signature=SIGNATURE | {"asr": "paraformer"})
    with pytest.raises(InputError, match="give --name"):
        merge([english, chinese], out)
    merged = merge([english, chinese], out, "both")
    summary = toy_summary(merged)
    assert (summary.name, summary.aggregates["toy/a"].score, summary.aggregates["toy/a"].partial) == ("both", 60, False)
    assert summary.datasets[A2].signature["asr"] == "paraformer"
    assert [note.rpartition(" ")[2] for note in merged.manifest.notes] == [f"{A1}.", f"{A2}."]
    assert not failed(judge(english, merged))


@pytest.mark.parametrize("linkable", [True, False])
def test_media_come_along_and_a_lost_file_is_named(shard, out, monkeypatch, linkable):
    scores = {A1: [saying("a/1.wav", ["in/q.wav"]), saying("a/2.wav", ["in/q.wav"]), saying("a/3.wav")]}
    parts = [shard(index, scores=scores) for index in (1, 2, 3)]
    for index in (1, 2):
        put(parts[index - 1].folder / f"a/{index}.wav", b"reply %d" % index)
        put(parts[index - 1].folder / "in/q.wav", b"question")
    if not linkable:
        monkeypatch.setattr(os, "link", lambda *_: os.stat("/no/such/file"))  # noqa: PTH116
    merged = merge(parts, out)
    assert write_merged(merged, parts, toy_summary(merged)) == [parts[2].folder / "a/3.wav"]
    assert [(out / name).read_bytes() for name in ("a/1.wav", "a/2.wav", "in/q.wav")] == [
        *(b"reply 1", b"reply 2", b"question")
    ]


@pytest.mark.parametrize(("path", "said"), [("../secret", "leads outside"), ("same.wav", "differ")])
def test_media_outside_the_run_or_under_one_name_stop_the_merge(shard, out, path, said):
    parts = [shard(index, 2, {A1: [saying(path)] * 2}) for index in (1, 2)]
    for part in parts:
        put(part.folder / path, part.folder.name.encode())
    merged = merge(parts, out)
    with pytest.raises(InputError, match=said):
        write_merged(merged, parts, toy_summary(merged))
    assert not out.exists()


def test_a_used_folder_is_not_overwritten(shard, out):
    put(out / "notes.txt", b"mine")
    with pytest.raises(InputError, match="already in use"):
        merge([shard(1, 1)], out)
