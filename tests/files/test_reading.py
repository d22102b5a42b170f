import json
import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.spreadsheet import read_sheet
from pytest_spokenbench.files.text import read_rows
from pytest_spokenbench.files.unpack import fill_once, unzip


@given(
    st.lists(st.dictionaries(st.text(max_size=5), st.text(max_size=9) | st.integers(), max_size=3), max_size=4),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
    st.sampled_from(["\n", "\r\n", "\r", "\n \n"]),
)
def test_rows_survive_any_encoding_and_line_end(tmp_path_factory, rows, encoding, line_end):
    path = tmp_path_factory.getbasetemp() / "rows.jsonl"
    path.write_bytes("".join(json.dumps(row, ensure_ascii=False) + line_end for row in rows).encode(encoding))
    assert [row for _, row in read_rows(path)] == rows


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"a": 1,}', "not valid JSON at column"),
        (b"[1]", "expected an object"),
        ('{"a": "中文"}'.encode("gbk"), "not UTF-8"),
        (b'{"a":' + b"[" * 65 + b"]" * 65 + b"}", "nested over the limit of 64"),
        (b"[" * 1_000_000, "nested over the limit of 64"),
    ],
    ids=range(5),
)
def test_a_bad_line_is_named(tmp_path, line, message):
    (tmp_path / "rows.jsonl").write_bytes(b"{}\n\n" + line)
    with pytest.raises(InputError, match=rf"rows\.jsonl:3: .*{message}"):
        list(read_rows(tmp_path / "rows.jsonl"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,file\n1,a", ":1: no column is named wav"),
        ("wav,text\na,one\nb,one, two", ":3: has more cells than the header"),
        ('wav,text\na,"one\nb,two', ":2: not valid CSV"),
        ("wav,Text,text\na,b,c", ":1: the column text appears twice"),
    ],
)
def test_a_sheet_that_could_be_misread_is_refused(tmp_path, text, message):
    (tmp_path / "sheet.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        list(read_sheet(tmp_path / "sheet.csv", "wav"))


@pytest.mark.parametrize("name", ["../escaped", "a/../../escaped", "..\\escaped", "ABSOLUTE", "link"])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, name):
    member = zipfile.ZipInfo(name.replace("ABSOLUTE", str(tmp_path / "escaped")))
    member.external_attr = (stat.S_IFLNK if name == "link" else stat.S_IFREG) << 16
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("fine.txt", "fine")
        archive.writestr(member, "..")
    with pytest.raises(InputError, match="is a link or leads outside"):
        fill_once(tmp_path / "out", lambda draft: unzip(tmp_path / "data.zip", draft))
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".lock"] == ["data.zip"]


def test_a_cut_archive_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("fine.txt", "fine")
    (tmp_path / "data.zip").write_bytes((tmp_path / "data.zip").read_bytes()[:-9])
    with pytest.raises(InputError, match=r"data\.zip: cannot be unpacked"):
        unzip(tmp_path / "data.zip", tmp_path)
