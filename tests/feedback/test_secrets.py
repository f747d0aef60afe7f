"""Nothing of the solutions, the hidden tests or private/ reaches a student's page or a graded notebook."""

import html
import json
import re

import pytest
from support import master

from autograder.course.master import text_of
from autograder.feedback.pages import write_pages

pytestmark = pytest.mark.slow


def squeeze(text):
    return re.sub(r"\s+", "", text)


def cells_of(path):
    return json.loads(path.read_bytes())["cells"]


def secrets(course, student):
    """Lines of private/ that are neither released nor the student's own."""
    known = [
        *course.released("perceptron").glob("*.ipynb"),
        *course.submitted(student, "perceptron").iterdir(),
    ]
    public = squeeze("".join(text_of(cell) for path in known for cell in cells_of(path)))
    texts = [cell.solution for cell in master().cells]
    texts += [path.read_text() for path in course.private("perceptron").glob("*.py")]
    lines = {squeeze(line) for text in texts for line in text.splitlines()}
    return {line for line in lines if len(line) > 15 and line not in public}


def leaks(course, student, text):
    text = squeeze(text)
    paths = [
        word for word in ("private/", "test_perceptron", "mistakes.py", str(course.root)) if word in text
    ]
    return paths + [line for line in secrets(course, student) if line in text]


def test_no_secret_reaches_a_page_or_a_graded_notebook(term):
    pages = write_pages(term, "perceptron")
    del pages["cut"]
    for student, page in pages.items():
        (notebook,) = term.autograded(student, "perceptron").iterdir()
        assert "built_from" not in notebook.read_text()
        shown = [
            text_of(cell) + "".join(o.get("text", "") for o in cell.get("outputs", []))
            for cell in cells_of(notebook)
        ]
        assert leaks(term, student, "".join(shown)) == []
        assert leaks(term, student, html.unescape(page.read_text())) == []


def test_a_leak_would_be_noticed(graded):
    for cell in master().having("answer", "written"):
        assert leaks(graded, "hostile", cell.solution)
    assert (
        len(leaks(graded, "hostile", (graded.private("perceptron") / "test_perceptron.py").read_text())) > 100
    )
