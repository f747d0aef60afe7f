"""Marking in a spreadsheet."""

import csv
import io

import pytest
from batch.classes import grade_warm, query
from marking.markers import ANSWERED, ANSWERS, FIRST, QUESTION, SECOND, Marker, in_formgrader, marks
from openpyxl import load_workbook
from support import linlab, notebook, submit

from autograder.core.errors import LinlabError
from autograder.course.rubric import RubricItem
from autograder.marking.desk import MarkingDesk
from autograder.marking.sheet import read_sheet, write_sheet

pytestmark = pytest.mark.slow


@pytest.fixture
def ana(course):
    return Marker(course)


@pytest.fixture
def sheet(ana, tmp_path):
    ana.give("eva", FIRST, adjustment=0.25, comment="- γ is right;\n=say why")
    assert write_sheet(ana.desk, tmp_path / "marks.csv") == len(ANSWERED)
    return tmp_path / "marks.csv"


def fill(path, edits, separator=",", encoding="utf-8-sig"):
    rows = list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=separator)
        writer.writeheader()
        writer.writerows(row | edits.get(row["student"], {}) for row in reversed(rows))


@pytest.mark.parametrize(("separator", "encoding"), [(",", "utf-8"), (";", "cp1252"), ("\t", "utf-16")])
def test_it_is_read_as_spreadsheets_save_it(course, ana, sheet, separator, encoding):
    edits = {
        "007": {"student": "7", "points": "0,5", "comment": "Atenção"},
        "bia": {"items": "a, b"},
        "caio": {"items": "B", "points": "1.5"},
        "davi": {"points": "0"},
        "fay": {"comment": "'=not marked yet"},
    }
    fill(sheet, edits, separator, encoding)
    assert read_sheet(ana.desk, sheet, "Bruno") == 5
    assert marks(course) == {"007": 0.5, "bia": 2, "caio": 1.5, "davi": 0, "eva": 1.25}
    comments = query(course, "SELECT manual_comment FROM comment WHERE manual_comment NOT NULL ORDER BY 1")
    assert comments == [("- γ is right;\n=say why",), ("=not marked yet",), ("Atenção",)]
    assert [ana.open(student)["mark"]["marker"] for student in ("caio", "eva")] == ["Bruno", "Ana"]
    assert read_sheet(ana.desk, sheet, "Bruno") == 0
    assert ana.reprice(1, 0.5) == 2


@pytest.mark.parametrize(
    ("edit", "points"),
    [
        ({"items": "A B", "points": ""}, 2),
        ({"items": "B"}, 1.25),
        ({"points": "2"}, 2),
        ({"items": ""}, 1.25),
    ],
)
def test_a_mark_is_corrected_by_its_items_or_its_points(course, ana, sheet, edit, points):
    fill(sheet, {"eva": edit})
    assert (read_sheet(ana.desk, sheet, "Bruno"), marks(course)) == (1, {"eva": points})


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ({"points": "2,5"}, "out of range"),
        ({"points": "-1"}, "out of range"),
        ({"points": "1/2"}, "not a number"),
        ({"points": "nan"}, "not a number"),
        ({"items": "1"}, "letters A, B"),
        ({"key": ""}, "key is missing"),
        ({"student": "bia"}, "belongs to gil"),
    ],
)
def test_one_bad_row_stops_it_and_is_named(course, ana, sheet, edit, cause):
    fill(sheet, {student: {"points": "1"} for student in ANSWERED} | {"gil": edit})
    with pytest.raises(LinlabError, match=rf"Row \d \((gil|bia), {QUESTION}\): .*{cause}"):
        read_sheet(ana.desk, sheet, "Bruno")
    assert marks(course) == {"eva": 1.25}


def test_new_items_with_the_old_points_are_not_guessed_at(ana, sheet):
    fill(sheet, {"eva": {"items": "A B"}})
    with pytest.raises(LinlabError, match="items changed, but its points did not"):
        read_sheet(ana.desk, sheet, "Bruno")


def test_what_changed_since_it_was_written_stops_it(course, ana, sheet, warm):
    fill(sheet, {student: {"points": "1"} for student in ANSWERED} | {"davi": {"items": "B"}})
    in_formgrader(course, "bia", 2)
    submit(course, "caio", notebook(reading_the_bound="Another answer."))
    grade_warm(course, warm)
    ana.reprice(1, 0.5)
    with pytest.raises(LinlabError) as refusal:
        read_sheet(ana.desk, sheet, "Bruno")
    for student, what in (("bia", "mark"), ("caio", "answer"), ("davi", "rubric")):
        assert f"({student}, {QUESTION}): The {what}" in str(refusal.value)
    assert marks(course) == {"bia": 2, "eva": 1.25}


def test_a_filled_sheet_is_not_written_over(ana, sheet):
    write_sheet(ana.desk, sheet)
    fill(sheet, {"bia": {"points": "1"}})
    with pytest.raises(LinlabError, match="--from"):
        write_sheet(ana.desk, sheet)


def test_no_cell_is_a_formula_and_the_commands_read_xlsx_back(course, ana, sheet):
    ana.ask(MarkingDesk.edit_rubric, QUESTION, [], [RubricItem(id="new", points=0, text="=SUM(A1:A9)\x07")])
    cells = [cell for row in csv.reader(io.StringIO(sheet.read_text("utf-8-sig"))) for cell in row]
    assert f"'{ANSWERS['fay']}" in cells and not any(cell.startswith(tuple("=+-@")) for cell in cells)
    linlab(course, "mark", "perceptron", "--to", "marks.xlsx")
    book = load_workbook(course.root / "marks.xlsx")
    header, *rows = book.active.iter_rows()
    assert not any(cell.data_type == "f" for row in rows for cell in row)
    for row in (dict(zip((cell.value for cell in header), row, strict=True)) for row in rows):
        assert "B (+1)" in row["rubric"].value and "C (+0): =SUM" in row["rubric"].value
        if row["student"].value == "007":
            row["points"].value, row["items"].value = 1.125, "b"
    book.save(course.root / "marks.xlsx")
    assert "1 new or changed mark" in linlab(course, "mark", "perceptron", "--from", "marks.xlsx").stdout
    mark = ana.open("007")["mark"]
    assert (mark["points"], mark["items"], mark["marker"]) == (1.125, (SECOND,), "marks.xlsx")
