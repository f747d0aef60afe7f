import re

import pytest
from batch.classes import grade_warm
from samples import read_rows, save
from typer.testing import CliRunner

from autograder.cli.app import app
from autograder.core.files import write_file
from autograder.course.layout import Course
from autograder.exports.release import release


@pytest.fixture
def cli(course, monkeypatch):
    """Run a command in the course's folder, in this process, and return all that it prints."""
    monkeypatch.chdir(course.root)

    def run(*args):
        done = CliRunner().invoke(app, [str(arg) for arg in args], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.output

    return run


@pytest.fixture
def send(course):
    """Leave a hand-in as `nbgrader submit` does."""
    release(course, "perceptron")

    def send(student, time, files):
        folder = course.exchange / "linlab/inbound" / f"{student}+perceptron+{time}.000001 UTC+abcdEFGH-_12"
        for name, content in (
            files | {"timestamp.txt": time, "submission_secret.txt": student + time}
        ).items():
            write_file(folder / name, content)
        return folder

    return send


@pytest.fixture
def term(course, cli, warm):
    """The steps of a term on `perceptron`, each under course.toml as it is then."""

    class Term:
        def collect(self, files, sheet=None, *options):
            sheet = ["--worksheet", save(course, "w.csv", sheet)] if sheet else []
            return cli("collect", "perceptron", save(course, "d.zip", files), *sheet, *options)

        def grade(self):
            return grade_warm(Course.open(course.root), warm)

        def rows(self):
            cli("export", "perceptron")
            return {row["id"]: row for row in read_rows(course.outbox / "perceptron-grades.csv")}

        def upload(self, *options):
            """Moodle's grades, by participant."""
            self.said = cli("export", "perceptron", "--format", "moodle", *options)
            rows = (list(row.values()) for row in read_rows(course.outbox / "perceptron-moodle.csv"))
            return {int(re.sub(r"\D", "", who)): grade for who, grade, *_ in rows}

    return Term()
