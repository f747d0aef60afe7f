"""Acting as a marker: at the desk, or through a running `linlab mark`."""

import re
import secrets
import subprocess

from batch.classes import grades, query
from support import BIN

from autograder.gradebook.database import connect
from autograder.gradebook.marks import find_answer
from autograder.gradebook.rubrics import load_rubric
from autograder.marking.desk import MarkingDesk

QUESTION = "reading_the_bound"
FIRST, SECOND = "master-1", "master-2"
SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
PICTURE = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
SAME = "It is an upper limit for the worst order of the rows, and nothing more."
ANSWERS = {
    "007": SAME,
    "bia": "The learning rate is small, so the bounds grow.",
    "caio": SAME,
    "davi": r"Only $(R/\gamma)^2$ matters: ![my plot](attachment:plot.png)",
    "eva": SAME,
    "fay": f"=1+1 {SCRIPT}",
    "gil": "The learning rate is large, so the bounds grow.",
    "hal": "",
}
ANSWERED = [student for student, answer in ANSWERS.items() if answer]


def marks(course, question=QUESTION):
    """What nbgrader's table holds, by student."""
    found = grades(course, "manual_score")
    return {
        student: points
        for (student, name), points in found.items()
        if name == question and points is not None
    }


def answer_of(course, student, question=QUESTION, assignment="perceptron"):
    with connect(course) as db:
        return find_answer(db, assignment, student, question)


def in_formgrader(course, student, points, question=QUESTION):
    """What its handler stores."""
    change = "UPDATE grade SET manual_score = ?1, needs_manual_grade = ?1 IS NULL WHERE id = ?2"
    query(course, change, points, answer_of(course, student, question))


class Marker:
    def __init__(self, course, name="Ana", assignment="perceptron", question=QUESTION):
        self.desk, self.name, self.question = MarkingDesk(course, assignment), name, question

    def ask(self, request, *values, **options):
        """As the server does."""
        with connect(self.desk.course) as db:
            return request(self.desk, db, *values, **options)

    def open(self, student):
        answer = answer_of(self.desk.course, student, self.question, self.desk.assignment)
        return self.ask(MarkingDesk.open, self.name, self.name, self.question, answer, "stay")["answer"]

    def next(self, after=None):
        return self.ask(
            MarkingDesk.open, self.name, self.name, self.question, after and after["id"], "unmarked"
        )["answer"]

    def give(self, answer, *items, adjustment=None, comment="", change=None, **options):
        """To a student, or to an answer as it was opened. Return the name of the change."""
        answer = self.open(answer) if isinstance(answer, str) else answer
        change, seen = change or secrets.token_hex(8), answer["mark"]["change"]
        self.ask(
            MarkingDesk.save,
            self.name,
            self.name,
            change,
            answer["id"],
            seen,
            items,
            adjustment,
            comment,
            **options,
        )
        return change

    @property
    def rubric(self):
        with connect(self.desk.course) as db:
            return load_rubric(db, self.desk.questions[self.question].cell)

    def reprice(self, *points):
        after = [item.model_copy(update={"points": p}) for item, p in zip(self.rubric, points, strict=True)]
        return self.ask(MarkingDesk.edit_rubric, self.question, self.rubric, after)["count"]


class Server:
    def __init__(self, course, assignment, port):
        command = [BIN / "linlab", "mark", assignment, "--no-browser", "--port", str(port)]
        self.process = subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True)
        found = re.search(r"(http://127\.0\.0\.1:(\d+)/)\?token=(\w+)", self.process.stdout.readline())
        self.address, self.root, self.port, self.token = found[0], found[1], int(found[2]), found[3]

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
