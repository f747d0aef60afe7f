"""A small class, and the files that its spreadsheets, Moodle and Canvas would give."""

import csv
import io
import json
import zipfile

from support import as_bytes, master, notebook

from autograder.core.files import read_tree, write_file
from autograder.course.layout import Course
from autograder.gradebook.database import connect
from autograder.gradebook.standing import students
from autograder.roster.enrol import import_roster

BIA, RUI, NOE = "0031007", "0031008", "0031009"
ROSTER = f"""id,first_name,last_name,email
{BIA},Bia,Assunção Luz,bia@example.edu
{RUI},Rui,"Prado, Jr.",rui@example.edu
{NOE},Noé,D'Ângelo,noe@example.edu
"""
CANVAS_GRADEBOOK = f"""\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,perceptron (880),Essay (881)
,,,,,Manual Posting,
    Points Possible,,,,,10.00,5.00
"Assunção Luz, Bia",611,{BIA},bia,Noite,,4.00
"Prado, Jr., Rui",612,{RUI},rui,Noite,,
"D'Ângelo, Noé",613,{NOE},noe,Noite,,
"Student, Test",699,,9c1e77,Noite,,
"""
WORKSHEET = (
    '\ufeffIdentificador,"Nome completo","Endereço de email",Status,Nota,"Nota máxima",'
    '"Nota pode ser alterada","Última modificação (envio)","Última modificação (nota)",'
    '"Comentários de feedback"\n'
    'Participante71,"Bia Assunção Luz",bia@example.edu,"Enviado para avaliação",,"10,00",Sim,'
    '"terça-feira, 10 mar. 2026, 23:51",-,\n'
    'Participante72,"Rui Prado, Jr.",rui@example.edu,"Enviado para avaliação - atrasado",,"10,00",Sim,'
    '"quarta-feira, 11 mar. 2026, 08:15",-,"- Rever a margem"\n'
    'Participante73,"Noé D\'Ângelo",noe@example.edu,"Nenhum envio",,"10,00",Sim,-,-,\n'
)
WRITTEN = master().having("written")[0].name
BIA_IN_MOODLE = "Bia Assunção Luz_71_assignsubmission_file"
RUI_IN_MOODLE = "Rui Prado, Jr._72_assignsubmission_file"


def work(remark="", name="", student_id="", **answers):
    """A right notebook. Two with different remarks hold different answers."""
    content = notebook(**answers)
    for cell in content["cells"]:
        if "STUDENT_ID" in "".join(cell["source"]) and cell["cell_type"] == "code":
            cell["source"] = f"NAME = {name!r}\nSTUDENT_ID = {student_id!r}"
    if remark:
        content["cells"].append({"cell_type": "code", "metadata": {}, "source": f"remark = {remark!r}"})
    return json.dumps(content).encode()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return data.getvalue()


def save(course, name, content):
    """A file beside the course. A dict becomes a zip."""
    path = course.root.parent / name
    write_file(path, zipped(content) if isinstance(content, dict) else content)
    return path


def enrol(course, roster=ROSTER):
    return import_roster(course, save(course, "roster.csv", roster))


def enrolled(course):
    with connect(course) as db:
        return students(db)


def configure(course, due="2026-03-10 23:59", extensions=""):
    """Write a deadline in São Paulo that costs 10% a day, and return the course as it is then."""
    (course.root / "course.toml").write_text(
        f'seed = "tests"\ntime_zone = "America/Sao_Paulo"\n[due]\nperceptron = "{due}"\n'
        f"[late]\npercent_per_day = 10\n[extensions.perceptron]\n{extensions}\n"
    )
    return Course.open(course.root)


def submitted(course, student, assignment="perceptron"):
    return read_tree(course.submitted(student, assignment))


def snapshot(course):
    files = (path for path in course.root.rglob("*") if path.is_file() and ".linlab" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def read_rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def mark(course, points, comment="", student=BIA, cell=WRITTEN, extra=None):
    """As formgrader does."""
    hers = """cell_id IN (SELECT id FROM base_cell WHERE name = ?) AND notebook_id IN (SELECT n.id FROM
        submitted_notebook n JOIN submitted_assignment s ON s.id = n.assignment_id WHERE s.student_id = ?)"""
    with connect(course) as db:
        db.execute(
            f"""UPDATE grade SET manual_score = ?1, extra_credit = ?2,
                needs_manual_grade = ?1 IS NULL AND auto_score IS NULL WHERE {hers}""",
            (points, extra, cell, student),
        )
        db.execute(f"UPDATE comment SET manual_comment = ? WHERE {hers}", (comment, cell, student))


def worksheet(*rows, **everyone):
    """Moodle's, in English. A row is (number, name, cells that differ from `everyone`'s)."""
    usual = {"Status": "Submitted for grading", "Grade": "", "Maximum grade": "10.00"}
    usual |= {"Last modified (submission)": "Tuesday, 10 March 2026, 8:00 PM", "Last modified (grade)": "-"}
    table = [
        {"Identifier": f"Participant {n}", "Full name": name} | usual | everyone | own
        for n, name, own in rows
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list({label: 0 for row in table for label in row}))
    writer.writeheader()
    writer.writerows(table)
    return text.getvalue()
