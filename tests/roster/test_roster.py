import io
import unicodedata

import pytest
from openpyxl import Workbook
from samples import BIA, CANVAS_GRADEBOOK, NOE, ROSTER, RUI, enrol, enrolled, read_rows, save

from autograder.core.errors import LinlabError
from autograder.exports.export import export
from autograder.gradebook.standing import Student
from autograder.roster.enrol import import_roster, read_students
from autograder.roster.tables import read_table

CLASS = [
    Student(BIA, "Bia", "Assunção Luz", "bia@example.edu"),
    Student(RUI, "Rui", "Prado, Jr.", "rui@example.edu"),
    Student(NOE, "Noé", "D'Ângelo", "noe@example.edu"),
]
EXCEL = (
    "Cálculo Numérico, noite;;;\r\n;;;\r\nNome;Sobrenome;Número de identificação;Endereço de email\r\n"
    f"Bia;Assunção Luz;{BIA};bia@example.edu\r\nRui;Prado, Jr.;{RUI}; RUI@example.edu \r\n;;;\r\n"
    f"Noé;D'Ângelo;{NOE};noe@example.edu\r\n"
)


def workbook(*sheets):
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in sheet["A"]:
            cell.number_format = "0000000"
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


SHEET = [
    ["Turma da noite"],
    [],
    ["Matrícula", "Nome completo", "E-mail"],
    *([int(s.id), s.name, s.email] for s in CLASS),
]
SAVED_AS = {
    "clean": ROSTER,
    "Excel in Portuguese": EXCEL.encode("cp1252"),
    "Unicode text": EXCEL.replace(";", "\t").encode("utf-16"),
    "a separator line": "sep=;\n" + EXCEL,
    "accents apart": unicodedata.normalize("NFD", ROSTER),
    "ids taken for numbers": ROSTER.replace(BIA, f"{BIA}.0"),
    "old Mac line ends": ROSTER.replace("\n", "\r"),
    "capitals": ROSTER.replace("id,first_name,last_name,email", "ID, FIRST NAME, Surname, E-Mail Address"),
    "a header on every page": ROSTER.replace(f"\n{NOE}", f"\n\nid,first_name,last_name,email\n{NOE}"),
    "ids kept as text": ROSTER.replace(BIA, f'"=""{BIA}"""').replace(RUI, f"'{RUI}"),
    "surname first": "Student ID|Name|Email\n"
    + "".join(f"{s.id}|{s.last_name}, {s.first_name}|{s.email}\n" for s in CLASS),
    "xlsx": workbook([["Notes"]], SHEET),
}


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "roster.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_students(read_table(path), [])

    return read


@pytest.mark.parametrize("way", SAVED_AS)
def test_every_way_of_saving_gives_the_same_class(read, way):
    assert read(SAVED_AS[way]) == CLASS


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["Ü Ângela", "ÇÃÕ É"])
def test_a_short_roster_keeps_its_accents(read, name, encoding):
    assert read(f"id;name\n0;{name}\n".encode(encoding))[0].name == name


def test_a_canvas_gradebook_gives_students_and_their_canvas_ids(read):
    expected = [Student(s.id, s.first_name, s.last_name, None, str(611 + i)) for i, s in enumerate(CLASS)]
    assert read(CANVAS_GRADEBOOK) == expected


def test_moodle_participants_without_ids_are_known_by_their_mailboxes(read):
    rows = "Nome,Sobrenome,Endereço de email,Grupos\nA,B,ab@x.edu,\nC,D,c@x.edu,\nC,E,c@y.edu,\n"
    assert [student.id for student in read(rows)] == ["ab", "c@x.edu", "c@y.edu"]


REFUSED = {
    f"row 5: the id {BIA} is in row 2": ROSTER + f"{BIA},Eva,Mar,eva@example.edu\n",
    "row 3: the id EVA is in row 2": "id,name\neva,Eva Mar\nEVA,Eva Sol\n",
    "'ID' and 'Matrícula' could both": "ID,Matrícula,Nome\n1,22,Eva Mar\n",
    "'Email' and 'E-mail' could both": "id,Email,E-mail\n1,a@x.edu,b@x.edu\n",
    "row 3: it has more cells": ROSTER.replace('"', ""),
    "row 3: its quotes do not match": ROSTER.replace('Jr."', "Jr."),
    "row 5: 'Total' has no name": ROSTER + "Total,,,\n",
    "row 2: it has no id": "id,name\n,Eva Mar\n",
    "row 2: a spreadsheet has rounded": "id;name\n2,02611E+11;Eva Mar\n",
    "row 2: '../eva' cannot be an id": "id,name\n../eva,Eva Mar\n",
    "row 2: 'Mar' is not an e-mail": "id,name,email\n1,Eva,Mar\n",
    "no column of ids": "Nome,Turma\nEva Mar,A\n",
    "no header": "1,Eva,Mar\n",
    "lists no student": "id,name\n",
    "neither CSV nor xlsx": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500),
    "not a readable xlsx": workbook(SHEET)[:900],
    "both list students": workbook(SHEET, SHEET),
    "limit of 50,000 rows": "id\n" + "1\n" * 50_000,
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_doubtful_roster_is_refused_with_the_cause(read, cause):
    with pytest.raises(LinlabError, match=cause):
        read(REFUSED[cause])


def test_importing_again_adds_updates_and_drops_nobody(course, cli):
    assert "3 added" in cli("roster", save(course, "a.csv", ROSTER))
    again = ROSTER.replace("rui@", "rp@").replace(f"{NOE},Noé,D'Ângelo,noe@", "0031010,Eva,Mar,eva@")
    said = cli("roster", save(course, "b.csv", again))
    assert "1 added, 1 updated, 1 unchanged" in said
    assert "rui@example.edu -> rp@example.edu" in said
    assert f"kept with their grades: {NOE}" in said
    assert sorted(enrolled(course)) == [BIA, RUI, NOE, "0031010"]


def test_a_refused_roster_stores_nobody(course):
    with pytest.raises(LinlabError):
        enrol(course, ROSTER + ROSTER.split("\n")[1])
    assert enrolled(course) == {}


@pytest.mark.parametrize(
    "again",
    [
        "First name,Last name,Email address\nBia,Assunção Luz,bia@example.edu\n",
        f"id,name\n{int(BIA)},Bia Assunção Luz\n",
    ],
)
def test_a_student_under_another_id_is_not_enrolled_twice(course, again):
    enrol(course)
    assert f"already known as {BIA}" in enrol(course, again).notes[-1]
    assert list(enrolled(course).values()) == CLASS


def test_canvas_adds_its_ids_and_erases_nothing(course):
    enrol(course)
    enrol(course, CANVAS_GRADEBOOK)
    assert enrolled(course)[RUI] == Student(RUI, "Rui", "Prado, Jr.", "rui@example.edu", "612")


@pytest.mark.parametrize("assignment", ["perceptron", None])
def test_names_survive_an_export_and_are_never_formulas(course, assignment):
    enrol(course, ROSTER + "9,=1+1,@SUM(A1),\n")
    path = export(course, assignment).paths[0]
    rows = {row["id"]: row for row in read_rows(path)}
    assert rows[RUI]["last_name"] == "Prado, Jr."
    assert (rows["9"]["first_name"], rows["9"]["last_name"]) == ("'=1+1", "'@SUM(A1)")
    assert import_roster(course, path).unchanged == 4
