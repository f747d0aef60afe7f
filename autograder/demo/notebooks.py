"""Filling in a released notebook as a student would."""

from collections.abc import Mapping

from autograder.course.master import Master, dump_notebook


def fill_in(master: Master, answers: Mapping[str, str], name: str = "", student_id: str = "") -> str:
    """`answers` holds the text of cells by exercise or written question. The others stay as released."""
    cells = []
    for cell in master.cells:
        text = answers.get(cell.name, cell.text) if cell.role in ("answer", "written") else cell.text
        if cell.role == "identity" and (name or student_id):
            text = f"NAME = {name!r}\nSTUDENT_ID = {student_id!r}"
        cells.append(cell.released | {"source": text})
    return dump_notebook(master.notebook | {"cells": cells})
