"""From a master's cells to nbgrader's source notebook."""

import re
from collections import Counter

from autograder.core.files import digest
from autograder.core.result import dump_fields
from autograder.course.master import HELPERS, Json, code_cell
from autograder.kinds.shared.script import ScriptCell

IDENTITY = '# Type your name and student id between the quotes.\nNAME = ""\nSTUDENT_ID = ""'
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def source_notebook(name: str, script: list[ScriptCell], digests: dict[str, str]) -> Json:
    """Its tags hold all that it takes to make the released notebook, in any language."""
    points = {cell.name: cell.tags.points for cell in script if cell.tags.points is not None}
    cells = []
    section = title = script[0].text.partition("\n")[0].lstrip("# ")
    taken: Counter[str] = Counter()
    for cell in _with_standard_cells(script):
        if cell.role == "text":
            section = [section, *re.findall(r"^## +(.+)", cell.text, re.MULTILINE)][-1]
        label = _label(cell)
        taken[label] += 1
        label += f"-{taken[label]}" if taken[label] > 1 else ""
        tags: Json = {"role": cell.role, "name": cell.name}
        if cell.role == "answer":
            tags |= {"section": cell.section or section} | cell.tags.model_dump(
                include={"points", "helpers", "bans"}
            )
        if cell.released != cell.text:
            tags["released"] = cell.released
        if cell.fields:
            tags |= {"template": cell.template, "fields": dump_fields(cell.fields)}
        full = _cell(cell, label, points.get(cell.name))
        full["metadata"]["linlab"] = tags
        cells.append(full)
    off_limits = sorted({library for cell in script for library in cell.tags.off_limits})
    words = sorted({word for cell in script for word in cell.tags.words})
    about = {"assignment": name, "title": title, "off_limits": off_limits, "words": words} | digests
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, "linlab": about}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _with_standard_cells(script: list[ScriptCell]) -> list[ScriptCell]:
    """Add what every notebook has. The checks' helpers are filled in once the master is known."""
    helpers = ScriptCell("shown", "", "", name=HELPERS)
    return [script[0], ScriptCell("identity", IDENTITY, IDENTITY, name="identity"), helpers, *script[1:]]


def _label(cell: ScriptCell) -> str:
    """Made from the name or the content, never the position, so that old hand-ins survive a new cell."""
    if cell.role == "answer" or (cell.role == "given" and cell.name):
        return f"{cell.name}-answer"
    return cell.name or f"{cell.role}-{digest([cell.text])[:8]}"


def _cell(cell: ScriptCell, label: str, points: float | None) -> Json:
    metadata: Json = {}
    text = cell.text
    if cell.role in ("given", "answer", "check", "written"):
        grade, solution = cell.role in ("check", "written"), cell.role in ("answer", "written")
        tags = {"grade": grade, "solution": solution, "locked": not solution, "task": False}
        metadata["nbgrader"] = tags | {"grade_id": label, "schema_version": 3}
        metadata["nbgrader"] |= {"points": points} if grade else {}
        metadata |= {"deletable": False} | ({} if solution else {"editable": False})
    if label == HELPERS:
        metadata |= {"jupyter": {"source_hidden": True}, "cellView": "form"}  # folded, in Colab too
    elif cell.role in ("check", "shown"):
        text = re.sub(r"(?m)^@check\(", "@linlab_check(", text)  # a student may have a `check` of their own
    common = {"id": label[:64], "metadata": metadata, "source": text}
    if cell.role in ("text", "written"):
        return common | {"cell_type": "markdown"}
    return common | code_cell(text)
