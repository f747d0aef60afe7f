"""Files and machines as people have them."""

import sqlite3
import subprocess
from contextlib import closing

import pytest
from openpyxl import Workbook
from openpyxl.styles import Font
from samples import (
    BIA,
    BIA_IN_MOODLE,
    RUI,
    RUI_IN_MOODLE,
    configure,
    enrol,
    enrolled,
    read_rows,
    work,
    worksheet,
)
from support import BIN, run

from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.course.questions import load_questions
from autograder.roster.enrol import import_roster

pytestmark = pytest.mark.slow

BIAS = {f"{BIA_IN_MOODLE}/a.ipynb": work()}
SPANISH = (
    "Identificador,Nombre completo,Dirección de correo,Estado,Calificación,Calificación máxima,"
    "Última modificación (entrega),Última modificación (calificación)\n"
    'Participante71,Bia Assunção Luz,bia@example.edu,Enviado para calificar,,"12,00",'
    '"miércoles, 11 de marzo de 2026, 09:00",-'
)
IN_PORTUGAL = (
    "Identificador,Nome completo,Endereço de e-mail,Estado,Nota,Nota máxima,"
    "Última atualização (submissão),Última atualização (avaliação)\n"
    'Participante71,Bia Assunção Luz,bia@example.edu,Submetido,,"12,00",'
    '"quarta-feira, 11 de março de 2026 às 09:00",-'
)


def bias(**cells):
    return worksheet((71, "Bia Assunção Luz", cells))


@pytest.fixture
def enrolled_class(course):
    configure(course)
    enrol(course)


@pytest.mark.parametrize(
    ("sheet", "grade"),
    [
        (SPANISH, "9,00"),
        (IN_PORTUGAL, "9,00"),
        (bias(**{"Maximum grade": "10.000"}), "8.333"),
        (bias(**{"Maximum grade": "1.000E+01"}), "8.33"),
        (bias(**{"Online text": "word " * 40_000}), "8.33"),
    ],
    ids=["Spanish", "Portugal", "three decimals", "scientific", "long text"],
)
def test_a_worksheet_is_read_and_filled_in(course, term, enrolled_class, sheet, grade):
    term.collect(BIAS, sheet)
    term.grade()
    assert term.upload() == {71: grade}
    assert len(read_rows(course.outbox / "perceptron-moodle.csv")[0]) == 3


@pytest.mark.parametrize(
    "header",
    [
        "ID,Vollständiger Name,Status,Bewertung,Zuletzt geändert (Abgabe)",
        "Identifiant,Nom complet,Statut,Note,Remis",
    ],
)
def test_another_language_gets_the_advice_to_switch(term, enrolled_class, header):
    with pytest.raises(LinlabError, match="switch your language in Moodle"):
        term.collect(BIAS, f"{header}\nTeilnehmer/in71,Bia,,,-")


def test_a_scale_is_collected_but_takes_no_points(term, enrolled_class):
    term.collect(BIAS, bias(**{"Maximum grade": "Fail\nPass"}).replace("Maximum grade", "Scale"))
    term.grade()
    assert term.rows()[BIA]["score"] == "20"
    with pytest.raises(LinlabError, match="a scale takes no points"):
        term.upload()


@pytest.mark.parametrize(("one", "other"), [("09/03/2026", "13/03/2026"), ("3/9/2026", "3/13/2026")])
def test_one_date_settles_the_order_of_day_and_month(term, enrolled_class, one, other):
    term.collect(
        BIAS | {f"{RUI_IN_MOODLE}/a.ipynb": work()}, f"id;handed_in\n{BIA};{one} 10:00\n{RUI};{other} 10:00"
    )
    assert term.rows()[BIA]["handed_in"].startswith("2026-03-09")


def test_formatting_far_below_the_students_is_no_row(course, tmp_path):
    book = Workbook()
    for row in [["id", "name"], *([f"s{n}", f"Ana {n}"] for n in range(30))]:
        book.active.append(row)
    book.active["A200000"].font = Font(bold=True)
    book.save(tmp_path / "roster.xlsx")
    import_roster(course, tmp_path / "roster.xlsx")
    assert len(enrolled(course)) == 30
    assert len(enrol(course, "id,name\nz,Zoe Mar\n" + ",\n" * 60_000).added) == 1


@pytest.mark.parametrize(
    "text", [r'"$\frac{1}{2}$"', r'"$\theta$"', r'"$\nu$"', r'"$\sigma$"', '"""$\\beta$"""', r'"\u0001"']
)
def test_tex_in_double_quotes_is_refused_with_its_line(course, text):
    question = "[[question]]\nid = 'q1'\nkind = 'number'\n"
    question += "topic = 't'\nsection = 's'\nvalue = '1'\nexplanation = 'e'\n"
    path = course.private("perceptron") / "questions.toml"
    write_file(path, f"{question}text = {text}\n")
    with pytest.raises(LinlabError, match=r"questions.toml:8: .*(single quotes|control character)"):
        load_questions(course, "perceptron")
    write_file(path, question + r'text = "$\\frac{1}{2}$\nNext \u00e9" # "\beta"')
    assert load_questions(course, "perceptron")[0].text == "$\\frac{1}{2}$\nNext é"


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_terminal_that_is_not_utf_8_gets_the_output(course, encoding):
    write_file(course.root / "r.csv", "id,name\ns1,Łukasz 李\n")
    assert (
        "1 added" in run("linlab", "roster", "r.csv", cwd=course, env={"PYTHONIOENCODING": encoding}).stdout
    )


def test_a_locked_gradebook_is_announced_before_the_wait(course):
    with closing(sqlite3.connect(course.gradebook, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        with subprocess.Popen(
            [BIN / "linlab", "status"], cwd=course.root, stderr=subprocess.PIPE, text=True
        ) as status:
            said = status.stderr.readline()
            db.execute("COMMIT")
    assert "Waiting" in said and "gradebook.db" in said and status.returncode == 0
