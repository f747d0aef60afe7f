"""Whole outputs for a lesson, a quiz and a plain assignment, on a course whose sources never change.

After a change that is meant, run this file with LINLAB_GOLDEN=write, and read the difference in git.
"""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import linlab, page_text, submit

from autograder.core.files import read_tree

pytestmark = pytest.mark.slow

GRADEBOOK = "Student,ID,SIS User ID,Section\n" + "".join(
    f"{name},{500 + number},{name.split()[0].lower()},A\n"
    for number, name in enumerate(["Ana Luz", "Bia Melo", "Caio Reis", "Davi Sato"])
)


def add_a_damaged_copy(course, name):
    """Bia's work under another name, with its labels stripped, two stray cells and a damaged file."""
    text = (course.submitted("bia", name) / f"{name}.ipynb").read_text()
    sources = ["open('../../gradebook.db', 'w')", "import os; os._exit(3)"]
    stray = "".join(f'{{"cell_type": "code", "source": "{source}"}},' for source in sources)
    text = re.sub(r'"(grade_)?id": "[^"]*"', '"x": ""', text).replace('"cells": [', f'"cells": [{stray}', 1)
    path = submit(course, "eva", text, name)
    shutil.move(path, path.with_name("Copy of work.ipynb"))
    path.with_name("old.ipynb").write_text("%PDF")


@pytest.mark.parametrize("name", ["perceptron", "quiz", "ps"])
def test_the_outputs_are_as_pinned(old, name):
    add_a_damaged_copy(old, name)
    (old.root / "canvas.csv").write_text(GRADEBOOK)
    linlab(old, "roster", "canvas.csv")
    folders = [f"submitted/{student}/{name}" for student in old.students_who_submitted(name)]
    found = {"score.json": linlab(old, "score", name, *folders, "--json").stdout}
    linlab(old, "grade", name, "--jobs", 1)
    linlab(old, "feedback", name)
    for form in ("csv", "moodle", "canvas"):
        linlab(old, "export", name, "--format", form, "--to", f"out/{form}.csv", "--provisional")
        found[f"{form}.csv"] = (old.root / f"out/{form}.csv").read_text(encoding="utf-8-sig")
    for student in ("bia", "caio", "davi", "eva") if name != "quiz" else ("caio",):
        if (page := old.feedback(student, name) / f"{name}.html").exists():
            found[f"page-{student}.txt"] = page_text(page.read_text())
    pinned = Path(__file__).with_name(name)
    if os.environ.get("LINLAB_GOLDEN") == "write":
        pinned.mkdir(exist_ok=True)
        for file, text in found.items():
            (pinned / file).write_text(text)
    assert found == {file: content.decode() for file, content in read_tree(pinned).items()}
