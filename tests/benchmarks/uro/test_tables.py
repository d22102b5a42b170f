"""A user's own dataset as an Excel workbook, and in Hugging Face's audiofolder layout."""

import csv
import json
import shutil
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench.benchmarks.uro import loader
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.limits import MAX_WORKBOOK_BYTES
from pytest_spokenbench.files.workbook import shown
from pytest_spokenbench.runs.media import sample_hash
from tests.support.project import STARTER

HEADER = ["id", "source_wav", "source_text", "target_text"]
CELLS = [
    (42, "General", "42"),
    (0.1 + 0.2, "General", "0.3"),
    (0.00001, "General", "0.00001"),
    (4915112345678, "General", "4915112345678"),
    ("0123", "@", "0123"),
    (123, "00000", "00123"),
    (2.5, "0.00", "2.50"),
    (2.5, "0", "3"),
    (0.125, "0.0%", "12.5%"),
    (1234.5, '"$"#,##0.00', "$1,234.50"),
    (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.50)"),
    (-7, "#,##0.00\\ [$€-407]", "-7.00 €"),
    (12, '0" m/s"', "12 m/s"),
    (True, "General", "TRUE"),
    (date(2025, 3, 4), "mm-dd-yy", "2025-03-04"),
    (datetime(2025, 3, 4, 9, 5), "m/d/yy h:mm", "2025-03-04 9:05"),
    (time(14, 30), "h:mm", "14:30"),
    (time(9, 5, 7), "hh:mm:ss", "09:05:07"),
    (time(12, 15), "[$-409]h:mm\\ AM/PM;@", "12:15 PM"),
    (timedelta(hours=25, minutes=30), "[h]:mm:ss", "25:30:00"),
    (" 二十_x000D_\n一 ", "General", "二十\n一"),
    ('["a", "b"]', "General", '["a", "b"]'),
]
ROWS = [[1, "a.ogg", "When do you open?", "At nine, daily"], [2, "a.ogg", "And close?", "17:00"]]


def home(folder, *, settings=True):
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(STARTER / "uro/basic/Repeat/audio/audio_0001.ogg", folder / "a.ogg")
    if settings:
        (folder / "dataset.json").write_text('{"mode": "qa", "language": "en"}')
    return folder


def write_csv(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def write_book(path, **sheets):
    """A cell that is a tuple has a value and a number format."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title == "Old" else "visible"
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(number, column, value[0] if isinstance(value, tuple) else value)
                cell.number_format = value[1] if isinstance(value, tuple) else cell.number_format
    book.save(path)
    return path


def rewrite(path, *changes):
    """Change a workbook's XML, to get what other programs write."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in changes:
        assert any(old in text for text in members.values())
        members = {name: text.replace(old, new) for name, text in members.items()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)


def loaded(path):
    return {
        sample.id: (sample.dataset, sample.turns[0].references, sample_hash(sample)) for sample in loader.load(path)
    }


@pytest.fixture
def folder(tmp_path):
    return home(tmp_path / "data/Support")


@pytest.fixture
def expected(tmp_path):
    return loaded(write_csv(home(tmp_path / "plain/Support") / "test.csv", [HEADER, *ROWS]))


def test_a_workbook_gives_the_samples_of_the_csv_file_that_shows_the_same(tmp_path, folder):
    texts = [[f"{number:03}", "a.ogg", "What?", cell[2]] for number, cell in enumerate(CELLS)]
    values = [[(number, "000"), "a.ogg", "What?", cell[:2], "=1/0"] for number, cell in enumerate(CELLS)]
    header = ["ID", "Source WAV", "source_text ", "Target-Text", "Notes"]
    rows = [["Our questions"], [], header, *values[:3], [], [None, " "], header, *values[3:]]
    write_book(folder / "test.xlsx", Notes=[["Ask Support"]], Old=[HEADER, *ROWS], Questions=rows, Empty=[HEADER])
    (folder / "~$test.xlsx").write_bytes(b"\x05owner")
    wanted = loaded(write_csv(home(tmp_path / "plain/Support") / "test.csv", [HEADER, *texts]))
    assert len(wanted) == len(CELLS)
    assert loaded(folder.parent) == loaded(folder / "test.xlsx") == wanted


def test_each_sheet_with_samples_is_a_dataset(folder):
    write_book(folder / "Calls.xlsx", Billing=[HEADER, *ROWS], Hours=[HEADER, ROWS[0]])
    assert list(loaded(folder / "Calls.xlsx")) == ["uro/Calls-Billing/1", "uro/Calls-Billing/2", "uro/Calls-Hours/1"]


def test_a_csv_file_is_read_in_place_of_the_tables_that_it_was_made_from(folder, expected):
    write_csv(home(folder / "audio", settings=False) / "metadata.csv", [["file_name", "target_text"], ["a.ogg", "7"]])
    write_book(folder / "test.xlsx", Sheet=[HEADER, ROWS[0]])
    write_csv(folder / "test.csv", [HEADER, *ROWS])
    assert loaded(folder) == expected


def test_a_wrong_stated_size_loses_no_rows(folder, expected):
    rewrite(write_book(folder / "test.xlsx", Sheet=[HEADER, *ROWS]), ('ref="A1:D3"', 'ref="A1:B2"'))
    assert loaded(folder) == expected


def test_a_formula_gives_its_stored_result_and_never_a_placeholder(folder):
    path = write_book(folder / "test.xlsx", Sheet=[HEADER, [1, "a.ogg", '=""', "=2-2"]])
    with pytest.raises(InputError, match="sheet Sheet, cell C2: is a formula with no stored result"):
        loaded(folder)
    rewrite(path, ('<c r="C2"', '<c r="C2" t="str"'), ("<f>2-2</f><v />", "<f>2-2</f><v>0</v>"))
    with pytest.raises(InputError, match="cell D2: is a formula with no stored result"):
        loaded(folder)
    rewrite(path, (' fullCalcOnLoad="1"', ""))
    (sample,) = loader.load(folder)
    assert sample.turns[0].references == ("0",)


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"A": [HEADER, [1, "a.ogg", "", "#N/A"]]}, "sheet A, cell D2: shows the error #N/A"),
        ({"A": [HEADER, [1, "a.ogg", "", (date(2025, 3, 4), "d-mmm")]]}, "D2: is part of a date.*Format the cell"),
        ({"A": [HEADER, [1, "a.ogg", "", (0.75, "# ?/?")]]}, "D2: is a number in the format"),
        ({"A": [HEADER, [1, "a.ogg", "", (5551234, "000\\-0000")]]}, "D2: is a number in the format"),
        ({"A": [HEADER, [], [1, "a.ogg"]]}, "sheet A, row 3: has no target_text"),
        ({"A": [[*HEADER, "ID"], *ROWS]}, "sheet A, row 1: the column id appears twice"),
        ({"A": [HEADER, *ROWS], "B": [["id", "wav", "target_text"]]}, "sheet B, row 1: no column is named source_wav"),
        ({"A": ROWS}, "no visible sheet has a column named source_wav"),
        ({"A": [HEADER]}, "has no rows"),
    ],
)
def test_a_doubtful_workbook_is_refused_with_the_place(folder, sheets, message):
    write_book(folder / "test.xlsx", **sheets)
    with pytest.raises(InputError, match=message):
        loaded(folder)


def test_a_file_that_is_no_workbook_or_is_past_a_limit_is_refused(folder):
    with pytest.raises(InputError, match=r"lock that Excel keeps.*Give test\.xlsx"):
        loaded(write_csv(folder / "~$test.xlsx", [["owner"]]))
    with pytest.raises(InputError, match="is not an Excel workbook"):
        loaded(write_csv(folder / "test.xlsx", [HEADER, *ROWS]))
    with zipfile.ZipFile(
        write_book(folder / "test.xlsx", A=[HEADER, *ROWS]), "a", zipfile.ZIP_DEFLATED, True, 1
    ) as book:
        book.writestr("xl/worksheets/sheet2.xml", bytes(MAX_WORKBOOK_BYTES))
    with pytest.raises(InputError, match="unpacks to over the limit"):
        loaded(folder)


@given(st.decimals(-(10**9), 10**9, places=4))
def test_a_typed_number_comes_back_as_typed(number):
    assert Decimal(shown(float(number), "General")) == number
    assert shown(float(number), "#,##0.0000") == f"{number:z,.4f}"


@pytest.mark.parametrize("split", ["", "train", "test"])
@pytest.mark.parametrize("name", ["metadata.csv", "metadata.jsonl"])
def test_an_audiofolder_gives_the_samples_of_the_csv_file(folder, expected, split, name):
    path = home(folder / split, settings=False) / name
    header = ["file_name", "transcription", "target_text"]
    if name.endswith(".csv"):
        write_csv(path, [header, *(row[1:] for row in ROWS)])
    else:
        path.write_text("".join(json.dumps(dict(zip(header, row[1:], strict=True))) + "\n" for row in ROWS))
    assert loaded(folder.parent) == loaded(folder) == loaded(path.parent) == loaded(path) == expected


def test_of_several_splits_the_test_split_is_scored(folder, expected):
    header = ["id", "file_name", "source_text", "target_text"]
    write_csv(home(folder / "train", settings=False) / "metadata.csv", [header, [9, "a.ogg", "Hello?", "Hi"]])
    write_csv(home(folder / "test", settings=False) / "metadata.csv", [header, *ROWS])
    assert loaded(folder.parent) == expected
    assert list(loaded(folder / "train")) == ["uro/Support/9"]


def test_an_audiofolder_of_ours_says_what_it_lacks(tmp_path):
    folder = home(tmp_path / "Support", settings=False)
    write_csv(folder / "metadata.csv", [["file_name", "target_text"], ["a.ogg", "7"]])
    with pytest.raises(InputError, match="so it needs a mode"):
        loaded(folder)
    write_csv(home(folder) / "metadata.csv", [["file_name", "target_text"], ["", "7"]])
    with pytest.raises(InputError, match=r"metadata\.csv:2: has no file_name"):
        loaded(folder)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("metadata.jsonl", '{"category": "navigate", "official_answer": "No", "file_name": "data/0.mp3", "id": 0}'),
        ("openbookqa/test/metadata.jsonl", '{"file_name": "0.wav", "prompt": "Which mode?", "reference": "A"}'),
        ("eval_datas/llama_questions/llama_questions.csv", "Questions,Answer,audio_filename\nWho?,Me,1.wav"),
    ],
)
def test_other_benchmarks_files_are_left_alone(tmp_path, name, text):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text(text)
    assert loaded(tmp_path) == loaded(tmp_path / name) == {}
