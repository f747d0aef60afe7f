"""CPU time per student and peak memory of the commands around grading.

    uv run python benchmarks/term.py 200 2000

Grading is not measured here: one notebook is graded, and its result is stored for the whole class.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from autograder.authoring.init import create_course
from autograder.batch.worker import Worker
from autograder.course.layout import Course
from autograder.course.master import load_master
from autograder.demo.notebooks import fill_in, model_answers
from autograder.files import write_file
from autograder.gradebook.database import connect, transaction
from autograder.gradebook.results import Stamp, store_result
from autograder.grader.plan import grading_digest, make_plan
from autograder.intake.handin import read_folder
from autograder.lms.release import release
from autograder.lms.zips import write_zip

NAME = "perceptron"


def measure(course: Course, size: int, *args: str) -> None:
    command = [sys.executable, "-m", "autograder", *args]
    with tempfile.TemporaryFile("w+") as output:
        child = subprocess.Popen(command, cwd=course.root, stdout=output, stderr=output)
        _, status, used = os.wait4(child.pid, 0)
        if status:
            output.seek(0)
            sys.exit(output.read())
    each = 1000 * (used.ru_utime + used.ru_stime) / size
    print(
        f"{size:5} students {each:6.1f} ms each {used.ru_maxrss >> 10:5} MB  linlab {' '.join(args)}",
        flush=True,
    )


def hand_in(course: Course, size: int) -> None:
    """Everyone submits to the exchange, and to Moodle in a zip with its worksheet."""
    master = load_master(course, NAME)
    answers = model_answers(master)
    first = next(iter(answers))

    def notebook(number: int) -> bytes:
        return fill_in(master, answers | {first: f"{answers[first]}\nmine = {number}"}).encode()

    release(course, NAME)
    rows = ["Identifier,Full name,Email address,Grade,Maximum grade,Last modified (submission)"]
    for n in range(size):
        rows.append(f"Participant {n},Student {n},s{n}@example.edu,,10.00,2026-03-10 10:00Z")
        folder = course.exchange / "linlab/inbound" / f"s{n}+{NAME}+2026-03-10 10:00:00.000000 UTC"
        files = {f"{NAME}.ipynb": notebook(n), "timestamp.txt": b"", "submission_secret.txt": b"%d" % n}
        for name, content in files.items():
            write_file(folder / name, content)
    write_file(course.root / "class.csv", "\n".join(rows))
    members = ((f"Student {n}_{n}_assignsubmission_file/a.ipynb", notebook(n)) for n in range(size))
    write_zip(course.root / "class.zip", members)


def store_grades(course: Course) -> None:
    with Worker(make_plan(course, NAME, confined=True)) as worker:
        graded = worker.grade_folder("s0").graded
    assert graded
    rules = grading_digest(course, NAME)
    with connect(course) as db, transaction(db):
        for student in course.students_who_submitted(NAME):
            stamp = Stamp(read_folder(course.submitted(student, NAME)).digest, rules)
            store_result(db, student, graded.result, stamp)


for size in map(int, sys.argv[1:] or ["200", "2000"]):
    with tempfile.TemporaryDirectory() as scratch:
        course = create_course(Path(scratch), only=[NAME])
        hand_in(course, size)
        measure(course, size, "roster", "class.csv")
        measure(course, size, "collect", NAME, "class.zip", "--worksheet", "class.csv")
        measure(course, size, "collect", NAME)
        store_grades(course)
        measure(course, size, "status", NAME)
        measure(course, size, "feedback", NAME)
        measure(course, size, "export", NAME)
        measure(course, size, "export", NAME, "--format", "moodle")
