"""A new kind of assignment needs one folder under kinds/, and one entry in KINDS."""

import pytest
from samples import BIA, RUI, enrol, read_rows, save

import autograder.kinds.open
from autograder.core.files import write_file

RIDDLE = '''
"""The student hands in guess.txt, and earns 3 points for the word in private/word.txt."""
import json
from dataclasses import dataclass

from autograder.core.files import write_tree
from autograder.core.result import ExerciseResult
from autograder.kinds.protocol import Assignment, Graded, Grader

TAGS = {"nbgrader": {"grade": True, "grade_id": "guess", "points": 3}}
NOTEBOOK = json.dumps({"metadata": {}, "cells": [{"cell_type": "code", "source": "", "metadata": TAGS}]})


@dataclass
class Guess:
    word: str

    def answers_digest(self):
        return self.word

    def proper_names(self):
        return {}


class Riddle(Assignment):
    def is_of_this_kind(self):
        return (self.course.private(self.name) / "word.txt").exists()

    def build(self):
        return write_tree(self.course.released(self.name), {"riddle.ipynb": NOTEBOOK.encode()})

    def recognise(self, hand_in):
        return Guess(hand_in.files["guess.txt"].decode())

    def grader(self, server):
        judge = Judge(self.name, {"guess": 3}, self.recognise)
        judge.word = (self.course.private(self.name) / "word.txt").read_text()
        return judge


class Judge(Grader):
    def _grade(self, work, only):
        status, points = ("passed", 3) if work.word == self.word else ("failed", 0)
        verdict = ExerciseResult(name="guess", status=status, points=points, max_points=3)
        return Graded(self._result(only, exercises=[verdict]), {"riddle.ipynb": NOTEBOOK})
'''


@pytest.mark.slow
def test_it_goes_through_a_whole_term(course, cli, tmp_path, monkeypatch):
    write_file(tmp_path / "kinds/riddle/assignment.py", RIDDLE)
    monkeypatch.setattr(autograder.kinds, "__path__", [*autograder.kinds.__path__, str(tmp_path / "kinds")])
    monkeypatch.setattr(
        autograder.kinds.open, "KINDS", ("riddle.assignment:Riddle", *autograder.kinds.open.KINDS)
    )
    write_file(course.private("riddle") / "word.txt", "ridge")
    enrol(course)
    download = save(course, "guesses.zip", {f"{BIA}/guess.txt": "ridge", f"{RUI}/guess.txt": "lasso"})
    cli("build", "riddle")
    cli("release", "riddle")
    cli("collect", "riddle", download)
    cli("grade", "riddle", "--jobs", 1)
    for command in ("status", "feedback", "report", "export"):
        cli(command, "riddle")
    assert [row["score"] for row in read_rows(course.outbox / "riddle-grades.csv")] == ["3", "0", ""]
    assert "guess" in (course.feedback(RUI, "riddle") / "riddle.html").read_text()
