"""The feedback for Canvas: the page, as a notebook."""

import json
import re

import nbformat
import pytest
from markdown_it import MarkdownIt
from samples import WRITTEN, enrol, mark, work, zipped
from support import variant
from teams import GRADEBOOK, right, unzipped

pytestmark = pytest.mark.slow
TYPED = "It is $w^T x < 0$, <script>alert(1)</script> [here](http://example.edu) and 5$ or *6*$."
TYPED += "\n\n```\n</pre>\n```"


def test_it_says_what_the_page_says_and_what_people_typed_stays_text(course, cli, term):
    enrol(course, GRADEBOOK.replace("Luz", "<b>Luz"))
    files = {
        "luzana_611_9001_mine.ipynb": work(pocket=variant("returns_last"), **{WRITTEN: TYPED}),
        "luzana_611_9002_helpers.py": "x = 1",
        "melobia_612_9003_all.zip": zipped({"a.ipynb": right()}),
    }
    term.collect(files)
    term.grade()
    mark(course, 1, "Say <em>why</em>.", "ana")
    assert "send their pages: bia." in cli("feedback", "perceptron")
    ((name, content),) = unzipped(course.outbox / "perceptron-feedback-canvas.zip").items()
    assert name == "student_611_9001_feedback.ipynb"
    nbformat.validate(notebook := json.loads(content))
    assert {cell["cell_type"] for cell in notebook["cells"]} == {"markdown"}
    text = "\n\n".join("".join(cell["source"]) for cell in notebook["cells"])
    assert f"**{term.rows()['ana']['score']} / 24**" in text and "Store a copy" in text
    assert re.search(r"### . pocket: [\d.]+ / 5", text) and re.search(r"```python\s+pocket\(", text)
    assert r"$w^T x \lt  0$" in text
    shown = MarkdownIt("commonmark", {"html": True}).enable("table").render(text)
    assert not re.search("<(script|a|b|math)[ >]", shown) and "Say &lt;em&gt;why&lt;/em&gt;." in shown
