import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.selection import choose, matches
from pytest_spokenbench.core.settings import Selection
from pytest_spokenbench.runs.folder import open_run
from pytest_spokenbench.runs.journal import Journal, read_journal
from pytest_spokenbench.runs.media import reply_audio
from tests.support.runs import dataset_named, write_run


@pytest.fixture
def folder(tmp_path):
    return write_run(tmp_path / "run", {"uro/MLC": [100.0, 0.0, 50.0]}).folder


def test_a_journal_torn_anywhere_keeps_its_whole_lines_and_can_be_continued(tmp_path):
    path, whole = tmp_path / "lines.jsonl", '{"a":"一"}\n{"a":"二"}\n'.encode()
    for length in range(len(whole) + 1):
        path.write_bytes(whole[:length])
        kept = [{"a": "一"}, {"a": "二"}][: whole[:length].count(b"}")]
        assert list(read_journal(path, dict)) == kept
        journal = Journal(path)
        journal.append({"a": "三"})
        journal.close()
        assert list(read_journal(path, dict)) == [*kept, {"a": "三"}]


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\r"), ("utf-8-sig", "\r\n")])
def test_a_journal_that_an_editor_saved_anew_can_be_continued(tmp_path, encoding, line_end):
    (path := tmp_path / "lines.jsonl").write_bytes(line_end.join(['{"a":"一"}', '{"a":"二"}']).encode(encoding))
    assert list(read_journal(path, dict)) == [{"a": "一"}, {"a": "二"}]
    journal = Journal(path)
    journal.append({"a": "三"})
    journal.close()
    assert [entry["a"] for entry in read_journal(path, dict)] == list("一二三")


@pytest.mark.parametrize(("mark", "line_end"), [("", "\r"), ("", "\r\n"), ("\ufeff", "\n")])
def test_a_journal_that_was_saved_anew_and_then_torn_can_be_continued(tmp_path, mark, line_end):
    (path := tmp_path / "lines.jsonl").write_bytes(f'{mark}{{"a":"一"}}{line_end}{{"a":"二'.encode()[:-1])
    assert list(read_journal(path, dict)) == [{"a": "一"}]
    journal = Journal(path)
    journal.append({"a": "三"})
    journal.close()
    assert list(read_journal(path, dict)) == [{"a": "一"}, {"a": "三"}]


def test_a_journal_line_that_cannot_be_decoded_is_named(tmp_path):
    before, after = '{"a":"一"}\n' * 5000 + '{"a":"', '"}\n{"a":"二"}\n'
    (path := tmp_path / "lines.jsonl").write_bytes(before.encode() + "中".encode("gbk") + after.encode())
    with pytest.raises(InputError, match=r"lines\.jsonl:5001: the text is not UTF-8"):
        list(read_journal(path, dict))


@pytest.mark.parametrize("text", ['{"a":1}', '{"a":1}\r\n', '{"a":1}\n{"a":2}'])
def test_a_journal_in_utf_16_is_refused_and_not_taken_for_a_torn_one(tmp_path, text):
    (path := tmp_path / "lines.jsonl").write_bytes(text.encode("utf-16"))
    with pytest.raises(InputError, match=r"lines\.jsonl:1: the text is not UTF-8\. Save the file as UTF-8"):
        list(read_journal(path, dict))


def test_the_last_line_of_an_id_wins_and_a_sample_without_one_is_unscored(folder):
    first, second, _ = (folder / "samples.jsonl").read_text().splitlines()
    (folder / "samples.jsonl").write_text("\r\n".join([first, second, "", first.replace("100.0", "20")]))
    assert [(r.status, r.score) for r in open_run(folder).records.values()] == [
        ("scored", 20),
        ("scored", 0),
        ("unscored", None),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"score":0.0', '"score":0.0,', r"samples\.jsonl:2: not valid JSON"),
        ('"score":0.0', '"score":"high"', r"samples\.jsonl:2: .*score"),
        ('"score":0.0', '"score":null', "uro/MLC/2 is scored with a score of None"),
        ('"score":0.0', '"score":101', "with a score of 101"),
    ],
)
def test_a_damaged_line_is_named(folder, old, new, message):
    (folder / "samples.jsonl").write_text((folder / "samples.jsonl").read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        open_run(folder)


def test_a_run_cannot_point_outside_its_folder(folder):
    with pytest.raises(InputError, match="leads outside"):
        open_run(folder).media("audio/../../private.wav")


@given(st.sets(st.text("aA1./\\ 中-_", max_size=4), max_size=20))
def test_every_id_and_turn_gets_a_file_of_its_own_inside_the_run(names):
    paths = [reply_audio(f"uro/X/{name}", turn).lower() for name in names for turn in (0, 1)]
    assert len(set(paths)) == len(paths)
    assert all(".." not in path and "\\" not in path and "//" not in path for path in paths)


@given(st.sets(st.text(min_size=1, max_size=3), max_size=30), st.integers(1, 5), st.none() | st.integers(1, 9))
def test_shards_split_exactly_what_limit_chose(ids, count, limit):
    samples = [(name, "") for name in ids]
    shards = [choose(Selection(limit=limit, shard=(index, count)), samples) for index in range(1, count + 1)]
    whole = choose(Selection(limit=limit), samples[::-1])
    assert sorted(name for shard in shards for name in shard) == sorted(whole)
    assert len(whole) == min(len(ids), limit or len(ids))


@pytest.mark.parametrize(
    "pattern",
    ["uro/Repeat-zh", "repeat-ZH", "Repeat*", "*-zh", "uro", "uro/*", "uro/basic/zh", "uro/basic/*", "uro/zh"],
)
def test_dataset_patterns(pattern):
    assert matches(dataset_named("uro/Repeat-zh"), pattern)
    assert matches(dataset_named("uro/SRT-en"), pattern) == (pattern in ("uro", "uro/*"))
