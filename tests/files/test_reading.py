import errno
import json
import os
import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.paths import link_or_copy
from pytest_spokenbench.files.tables import read_sheet
from pytest_spokenbench.files.text import read_rows, read_text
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"])
@pytest.mark.parametrize("text", ["", "1", "{}", '{"a":"\x1b[0m\x01\x02"}', "wav\n中.wav\n"])
def test_tiny_files_and_control_characters_are_read_as_written(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "file") == text


@pytest.mark.parametrize(("word", "encoding"), [("café", "cp1252"), ("cafés", "gbk"), ("你好", "gbk")])
def test_a_legacy_encoding_is_refused_and_not_taken_for_utf_16(tmp_path, word, encoding):
    (tmp_path / "sheet.csv").write_bytes(f"wav,text\n1.wav,{word}\n".encode(encoding))
    with pytest.raises(InputError, match=r"sheet\.csv:2: the text is not UTF-8"):
        read_text(tmp_path / "sheet.csv")


def archive_with_unmarked_name(folder, name):
    archive, placeholder = folder / "data.zip", "X" * len(name)
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr(zipfile.ZipInfo(placeholder), "fine")
    archive.write_bytes(archive.read_bytes().replace(placeholder.encode(), name))
    return archive


@pytest.mark.parametrize("name", ["中", "音频/问题一.wav", "驖魂奤.wav", "café.wav"])
def test_an_archive_need_not_say_that_its_names_are_utf_8(tmp_path, name):
    unzip(archive_with_unmarked_name(tmp_path, name.encode()), tmp_path)
    assert (tmp_path / name).read_text() == "fine"


@pytest.mark.parametrize("name", ["音频/问题一.wav".encode("gbk"), "café.wav".encode("cp437")])
def test_an_archive_with_a_name_in_a_legacy_encoding_is_refused(tmp_path, name):
    archive = archive_with_unmarked_name(tmp_path, name)
    with pytest.raises(InputError, match=r"data\.zip: the name '.*\.wav' in it is not UTF-8\. Unpack it yourself"):
        unzip(archive, tmp_path)
    assert list(tmp_path.iterdir()) == [archive]


def test_a_link_leads_to_the_file_behind_a_symlink(tmp_path):
    (tmp_path / "blob").write_text("audio")
    (tmp_path / "snapshot").symlink_to("blob")
    link_or_copy(tmp_path / "snapshot", str(tmp_path / "kept"))
    assert (tmp_path / "kept").lstat().st_ino == (tmp_path / "blob").stat().st_ino


def test_a_file_on_another_device_is_copied(tmp_path, monkeypatch):
    def across_devices(source, target):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", across_devices)
    (tmp_path / "blob").write_text("audio")
    link_or_copy(tmp_path / "blob", tmp_path / "kept")
    assert (tmp_path / "kept").read_text() == "audio"


def test_a_cut_archive_is_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("fine.txt", "fine")
    (tmp_path / "data.zip").write_bytes((tmp_path / "data.zip").read_bytes()[:-9])
    with pytest.raises(InputError, match=r"data\.zip: cannot be unpacked"):
        unzip(tmp_path / "data.zip", tmp_path)
