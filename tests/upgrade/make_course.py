"""How course-0.1.0.tar.xz was made. Run it with Linlab 0.1.0 (commit 737a3a4) first on PYTHONPATH."""

import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from autograder.demo.answers import known_answers

from autograder.authoring.init import create_course
from autograder.course.master import load_master
from autograder.demo.notebooks import fill_in

NAMES = {"ana": "Ana Luz", "bia": "Bia Melo", "caio": "Caio Reis", "davi": "Davi Sato"}
SETTINGS = """seed = "tests"
time_zone = "America/Sao_Paulo"
due.perceptron = "2026-03-10"
late.percent_per_day = 10
limits.cpu_seconds = 2
"""
MARKS = [
    ("ana", "reading_the_bound", 1.5, 0.25, "Good, but say *why*."),
    ("bia", "pocket", 4, None, "Nearly."),
    ("bia", "why", 1, None, "Right."),
]


def linlab(*args):
    subprocess.run([sys.executable, "-m", "autograder", *args], cwd=course.root, check=True)


def plain(answer, why):
    def cell(kind, text, name, **tags):
        tags = {"grade": False, "solution": False, "locked": False, "task": False} | tags
        about = {"nbgrader": tags | {"grade_id": name, "schema_version": 3}}
        code = {"outputs": [], "execution_count": None} if kind == "code" else {}
        return {"cell_type": kind, "id": name, "metadata": about, "source": text} | code

    cells = [
        cell("code", f"def double(x):\n    {answer}", "double", solution=True),
        cell("code", "assert double(2) == 4", "test", grade=True, locked=True, points=2),
        cell("markdown", why, "why", grade=True, solution=True, points=1),
    ]
    kernel = {"kernelspec": {"name": "python3", "language": "python", "display_name": "Python 3"}}
    return json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5})


def hand_ins(name):
    if name == "ps":
        return [plain("return 2 * x", "It adds."), plain("return x", "Twice."), plain("return x +", "")]
    master = load_master(course, name)
    known = known_answers(course, master)
    right, wrong = ({e: getattr(a, kind)[0] for e, a in known.items()} for kind in ("right", "wrong"))
    first, second, *_, last = known
    written = {cell.name: "It is an upper limit." for cell in master.having("written")[:1]}
    broken = {first: "def (", second: "", last: known[last].endless}
    works = [right | written, right | {e: wrong[e] for e in (second, last)} | written, right | broken]
    return [*(fill_in(master, work) for work in works), '{"cells": [']


work = Path(tempfile.mkdtemp())
course = create_course(work / "course", only=["perceptron", "quiz"], seed="tests")
(course.root / "course.toml").write_text(SETTINGS)
course.source("ps").mkdir()
(course.source("ps") / "ps.ipynb").write_text(
    plain("### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION", "It adds x to x.")
)
linlab("build", "ps")
(work / "r.csv").write_text("id,name\n" + "".join(f"{s},{name}\n" for s, name in NAMES.items()))
linlab("roster", work / "r.csv")
for name in ("perceptron", "quiz", "ps"):
    rows = [
        "Identifier,Full name,Status,Grade,Maximum grade,Last modified (submission),Last modified (grade)"
    ]
    with zipfile.ZipFile(work / "d.zip", "w") as archive:
        for number, (student, content) in enumerate(zip(NAMES.values(), hand_ins(name), strict=False), 1):
            archive.writestr(f"{student}_{number}_assignsubmission_file/work.ipynb", content)
            rows.append(f"Participant {number},{student},Submitted,,10.00,2026-03-{9 + number} 12:00,-")
    (work / "w.csv").write_text("\n".join(rows))
    linlab("collect", name, work / "d.zip", "--worksheet", work / "w.csv")
    linlab("grade", name, "--jobs", "1")
with sqlite3.connect(course.gradebook) as db:
    row = """cell_id IN (SELECT id FROM base_cell WHERE name IN (?2, ?2 || '-answer')) AND notebook_id IN (
        SELECT n.id FROM submitted_notebook n JOIN submitted_assignment s ON s.id = n.assignment_id
        WHERE s.student_id = ?1)"""
    for mark in MARKS:
        scores = "manual_score = ?3, extra_credit = ?4, needs_manual_grade = 0"
        db.execute(f"UPDATE grade SET {scores} WHERE {row}", mark[:4])
        db.execute(f"UPDATE comment SET manual_comment = ?5 WHERE {row}", mark)
for name in ("perceptron", "quiz", "ps"):
    linlab("feedback", name)
    linlab("export", name)
for made_again in (".linlab", "solutions"):
    shutil.rmtree(course.root / made_again)
shutil.make_archive(
    str(Path(__file__).resolve().with_name("course-0.1.0")), "xztar", course.root, owner="root"
)
