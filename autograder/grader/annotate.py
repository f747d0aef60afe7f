"""The graded notebook that formgrader opens: the master, the student's work, and each exercise's verdict."""

import json
import re
import textwrap
from collections import defaultdict
from typing import Any

from autograder.course.master import Json, Master
from autograder.intake.graft import Piece, Work
from autograder.result import ExerciseResult, Result

_VERBATIM = re.compile(r"(```.*?```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$|^    [^\n]*)", re.DOTALL | re.MULTILINE)
_TAG = re.compile(r"<(?=[A-Za-z/!?])")
# Link targets and TeX commands that run or fetch something.
_ACTIVE = re.compile(
    r"(?i)(\]\(|\]:)(?!\s*attachment:[\w.-]+\))|\\(?=href|require|unicode|style|class|cssId|data)"
)
_WIDTH = 120  # formgrader does not wrap an output


def as_text(markdown: str) -> str:
    """Markdown in which no HTML or link takes effect, as formgrader renders both unescaped."""
    parts = _VERBATIM.split(markdown)
    # An entity would show as such in code and mathematics, so there a space breaks the tag instead.
    inert = "".join(_TAG.sub("< " if index % 2 else "&lt;", part) for index, part in enumerate(parts))
    return _ACTIVE.sub(lambda found: f"{found[0][0]}\u200b{found[0][1:]}", inert)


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
        if inside := pieces[anchor, True]:
            cell["source"] = "\n\n".join(piece.text for piece in inside)
            if original.role == "written":
                cell |= markdown_cell(
                    cell["source"], {k: v for piece in inside for k, v in piece.pictures.items()}
                )
        if original.role in ("answer", "check") and original.name in verdicts:
            # The words go right under the student's code, and the points where nbgrader looks for them.
            words, points = verdict_outputs(verdicts[original.name])
            cell["outputs"] = [words if original.role == "answer" else points]
        cells += [cell, *map(_added, pieces[anchor, False])]
    numbered = [{"id": f"added-{number}"} | cell for number, cell in enumerate(cells)]
    return json.dumps(master.notebook | {"cells": numbered})


def _added(piece: Piece) -> Json:
    if piece.is_code:
        return {
            "cell_type": "code",
            "metadata": {},
            "source": piece.text,
            "outputs": [],
            "execution_count": None,
        }
    return {"cell_type": "markdown", "metadata": {}} | markdown_cell(piece.text, piece.pictures)


def markdown_cell(text: str, pictures: dict[str, Any]) -> Json:
    """nbconvert refuses a whole notebook over one attachment that is missing, so those become text."""
    names = {name: f"picture-{number}" for number, name in enumerate(pictures)}

    def relink(found: re.Match[str]) -> str:
        name = names.get(found[1]) or names.get(found[1].replace("%20", " "))
        return f"![picture](attachment:{name})" if name else "(a missing picture)"

    text = re.sub(r"!\[[^\]\n]{0,200}\]\(attachment:([^\n]{1,200}?\)?)\)", relink, text)
    text = re.sub(r"attachment:(?!picture-\d+\))", "attachment ", text)
    text = re.sub(r"attachment:(picture-\d+)", lambda m: m[0] if m[1] in names.values() else m[1], text)
    attachments = {names[name]: bundle for name, bundle in pictures.items()}
    return {"source": as_text(text)} | ({"attachments": attachments} if attachments else {})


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
        for label, text in (("Call", shown.call), ("Got", shown.got), ("Expected", shown.expected)):
            lines.append(text and f"{label + ':':<10}" + text.replace("\n", "\n" + " " * 10))
    return "".join(f"{line}\n" for line in lines if line)
