"""The page for the instructor: how the class did, and what to teach again."""

import json
import re
from pathlib import Path

from autograder.core.files import as_file_name, write_file
from autograder.course.layout import Course
from autograder.course.master import text_of
from autograder.feedback.measures import analyse, difficulty, spread
from autograder.feedback.tally import Group, Tally
from autograder.feedback.templating import render
from autograder.gradebook.database import connect
from autograder.gradebook.sections import students_in
from autograder.gradebook.standing import once_for_each_team, standings
from autograder.kinds.open import open_assignment

MAX_DRAFT = 4000  # characters of a student's code


def write_report(course: Course, assignment: str, section: str | None = None) -> Path:
    outline, tally = open_assignment(course, assignment).outline(), Tally()
    chosen = None if section is None else students_in(course, section)
    with connect(course) as db:
        everyone = standings(course, db, assignment)
        for standing in once_for_each_team(s for s in everyone if chosen is None or s.student.id in chosen):
            tally.add(standing)
    page = render(
        "report.html",
        outline=outline,
        tally=tally,
        section=section,
        spread=spread(tally.scores, tally.max_points) if tally.scores else None,
        difficulty=difficulty,
        questions=[
            analyse(question, tally.exercises[name])
            for name, question in outline.questions.items()
            if name in tally.exercises
        ],
        groups=[(group, _draft(course, assignment, group)) for group in tally.unrecognised()],
    )
    path = course.outbox / "-".join(
        filter(None, [assignment, section and as_file_name(section), "report.html"])
    )
    write_file(path, page)
    return path


def _draft(course: Course, assignment: str, group: Group) -> str:
    """One member's answer, as an entry for mistakes.py; empty if it is not in its cell."""
    name = group.example.name
    path = course.autograded(group.students[0].id, assignment) / f"{assignment}.ipynb"
    cells = json.loads(path.read_bytes())["cells"] if path.is_file() else []
    code = "".join(text_of(cell) for cell in cells if cell.get("id") == f"{name}-answer")
    head = f'@mistake("{name}", hint="...")\ndef {name}_{group.example.behaviour[:4]}('
    entry, found = re.subn(rf"^def {re.escape(name)}\(", head, code, flags=re.MULTILINE)
    entry = re.sub(r'^ +r?""".*?"""\n', "", entry, count=1, flags=re.MULTILINE | re.DOTALL)
    return entry.strip() if found and len(entry) <= MAX_DRAFT else ""
