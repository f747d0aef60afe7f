"""A notebook handed in as a `.py` export keeps its points, and its written answers reach the marker."""

import json
import textwrap

import jupytext
import nbformat
import pytest
from intake.edits import text
from nbconvert import PythonExporter
from support import master, notebook

ANSWER = "The bound is loose: it grows as $R^2$.\n\nMy run needed far fewer updates."
QUESTIONS = [cell.name for cell in master().having("written")]


def colab(work):
    cells = [text(c) if c["cell_type"] == "code" else f'"""{text(c)}\n"""' for c in work["cells"]]
    return "\n\n".join(cells).replace('\n"""\n\n"""', "\n\n")


def marimo(work):
    parts = ['import marimo\n\n__generated_with = "0.14.0"\napp = marimo.App(width="medium")']
    for cell in work["cells"]:
        if cell["cell_type"] != "code":
            body = textwrap.indent(f'mo.md(\n    r"""\n{text(cell)}\n"""\n)\nreturn', "    ")
            parts.append(f"@app.cell(hide_code=True)\ndef _(mo):\n{body}")
        elif text(cell).startswith("def margins("):
            parts.append(f"@app.function\n{text(cell)}")
        else:
            body = textwrap.indent(f"{text(cell)}\nreturn (\n    np,\n    os,\n)", "    ")
            parts.append(f"@app.cell\ndef _(\n    check,\n    np,\n):\n{body}")
    return "\n\n\n".join([*parts, 'if __name__ == "__main__":\n    app.run()\n'])


def as_node(work):
    return nbformat.reads(json.dumps(work), 4)


EXPORTS = {
    "jupyter": lambda work: PythonExporter().from_notebook_node(as_node(work))[0],
    "percent": lambda work: jupytext.writes(as_node(work), "py:percent"),
    "light": lambda work: jupytext.writes(as_node(work), "py:light"),
    "colab": colab,
    "marimo": marimo,
}


@pytest.mark.parametrize("form", EXPORTS)
def test_an_export_keeps_its_points_and_its_written_answers(grade, form):
    result = grade(EXPORTS[form](notebook(**{QUESTIONS[0]: ANSWER})), "perceptron.py")
    assert (result.points, result.stopped) == (master().max_points, ())
    assert result.written == dict.fromkeys(QUESTIONS, "") | {QUESTIONS[0]: ANSWER}


@pytest.mark.parametrize("form", EXPORTS)
def test_each_written_answer_goes_to_its_question(intake, form):
    answers = {name: f"What I think about {name}." for name in QUESTIONS}
    assert intake.read("a.py", EXPORTS[form](notebook(**answers)).encode()).written == answers


def test_without_the_prompts_the_marker_gets_the_students_comments(intake):
    script = "def predict(Xh, w):\n    # the sign\n    return Xh @ w\n\n# Q1: the bound is loose.\n"
    assert intake.read("a.py", script.encode()).written == dict.fromkeys(QUESTIONS, "Q1: the bound is loose.")
