"""The graded notebook that formgrader opens: the master, the student's work, and each exercise's verdict."""

import json
import re
import textwrap
from collections import defaultdict
from typing import Any

from autograder.core.prose import paragraphs
from autograder.core.result import ExerciseResult, Result
from autograder.course.master import HELPERS, Json, Master, code_cell
from autograder.intake.graft import Piece, Work

_WIDTH = 120  # formgrader does not wrap an output


def graded_notebook(master: Master, work: Work, result: Result) -> str:
    pieces: dict[tuple[str, bool], list[Piece]] = defaultdict(list)
    for piece in work.pieces:
        pieces[piece.anchor, piece.inside].append(piece)
    verdicts = {exercise.name: exercise for exercise in result.exercises}
    notes = "\n".join(f"- {note}" for note in (*result.repairs, *result.stopped))
    cells = [_added(Piece("", False, False, f"**Notes from the grader**\n\n{notes}"))] if notes else []
    cells += map(_added, pieces["", False])
    for original in master.cells:
        cell, anchor = dict(original.released), original.released["id"]
        if anchor == HELPERS:
            cell["source"] = original.text  # without the zip, which a marker has no use for
        if inside := pieces[anchor, True]:
            cell["source"] = "\n\n".join(piece.text for piece in inside)
            if original.role == "written":
                cell |= markdown_cell(
                    cell["source"],
                    {k: v for piece in inside for k, v in piece.pictures.items()},
                    cell["metadata"],
                )
        if original.role in ("answer", "check") and original.name in verdicts:
            # The words go right under the student's code, and the points where nbgrader looks for them.
            words, points = verdict_outputs(verdicts[original.name])
            cell["outputs"] = [words if original.role == "answer" else points]
        cells += [cell, *map(_added, pieces[anchor, False])]
    numbered = [{"id": f"added-{number}"} | cell for number, cell in enumerate(cells)]
    return json.dumps(master.notebook | {"cells": numbered})


def _added(piece: Piece) -> Json:
    return (
        code_cell(piece.text) | {"metadata": {}}
        if piece.is_code
        else markdown_cell(piece.text, piece.pictures)
    )


def markdown_cell(text: str, pictures: dict[str, Any], metadata: Json | None = None) -> Json:
    """Formgrader obeys HTML, links and TeX, so text that could hold any is rendered as on a page."""
    source = re.sub(r"!\[[^\]\n]{0,200}\]\(attachment:[^\n]{1,200}?\)+", "", text)
    if set(source) & set("<]\\"):
        # One line without these signs is passed on as it is by any Markdown, and by MathJax under this class.
        signs = str.maketrans({sign: f"&#{ord(sign)};" for sign in "\n\r$\\]"})
        source = f'<div class="tex2jax_ignore">{str(paragraphs(source)).translate(signs)}</div>'
    attachments = {f"picture-{number}": bundle for number, bundle in enumerate(pictures.values())}
    source += "".join(f"\n\n![picture](attachment:{name})" for name in attachments)
    metadata = (metadata or {}) | {"linlab": {"typed": text}}  # for the marking page
    return {"cell_type": "markdown", "source": source, "metadata": metadata} | (
        {"attachments": attachments} if attachments else {}
    )


def verdict_outputs(exercise: ExerciseResult) -> list[Json]:
    """The verdict as text, which formgrader escapes, and then the points."""
    # nbgrader gives full marks for anything but a plain float within range.
    score = {"text/plain": repr(min(max(float(exercise.points), 0.0), float(exercise.max_points)))}
    return [
        {"output_type": "stream", "name": "stdout", "text": _verdict(exercise)},
        {"output_type": "execute_result", "data": score, "metadata": {}, "execution_count": None},
    ]


def _verdict(exercise: ExerciseResult) -> str:
    points = f"{exercise.points:g} of {exercise.max_points:g} points"
    lines = [f"{exercise.name}: {exercise.status}, {points}", textwrap.fill(exercise.message, _WIDTH)]
    lines += [f"{'✓' if check.passed else '✗'} {check.title}" for check in exercise.checks]
    if shown := next((check for check in exercise.checks if check.call), None):
        for label, text in (("Call", shown.call), ("Got", str(shown.got)), ("Expected", str(shown.expected))):
            lines.append(text and f"{label + ':':<10}" + text.replace("\n", "\n" + " " * 10))
    return "".join(f"{line}\n" for line in lines if line)
