"""The parts of the marking page that the server draws, with the templates' escaping."""

import sqlite3
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from autograder.core.messages import ENGLISH
from autograder.course.layout import Course
from autograder.feedback.templating import environment
from autograder.gradebook.standing import Student
from autograder.gradebook.teams import load_teams


@cache
def templates() -> Environment:
    """The feedback pages' filters, macros and colours, with the marking page's own templates."""
    folders = [PackageLoader("autograder.marking"), PackageLoader("autograder.feedback")]
    return environment(ENGLISH).overlay(loader=ChoiceLoader(folders))


def fragment(macro: str, *values: object) -> str:
    return str(getattr(templates().get_template("fragments.html").module, macro)(*values))


def who(course: Course, db: sqlite3.Connection, assignment: str, student: str) -> str:
    return ", ".join(_named(db, member) for member in load_teams(course, assignment).of(student).members)


def _named(db: sqlite3.Connection, student: str) -> str:
    row = db.execute("SELECT id, first_name, last_name FROM student WHERE id = ?", (student,)).fetchone()
    name = Student(*row).name if row else student
    return student if name == student else f"{name} ({student})"
