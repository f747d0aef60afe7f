"""The graded copy of a plain notebook, for formgrader. It holds no hidden test and no student's HTML."""

import json
import re

from autograder.core.result import ExerciseResult
from autograder.course.master import Json, code_cell
from autograder.kinds.plain.built import PlainNotebook
from autograder.kinds.plain.execute import Output, Run
from autograder.kinds.plain.restore import Slot
from autograder.kinds.shared.annotate import markdown_cell, verdict_outputs


def marked_notebook(
    notebook: PlainNotebook, slots: list[Slot], run: Run, verdicts: dict[str, ExerciseResult]
) -> str:
    cells = []
    for number, slot in enumerate(slots):
        origin = slot.origin
        cell: Json = {"id": f"cell-{number}", "metadata": origin.released["metadata"] if origin else {}}
        if origin and origin.role == "test":
            cell |= code_cell(slot.text, verdict_outputs(verdicts[origin.name]))
        elif slot.is_code:
            outputs = run.outputs.get(number, [])
            if stop := run.stops.get(number):
                outputs = [*outputs, Output("error", str(stop.sentence("This cell")))]
            cell |= code_cell(slot.text, [_output(output) for output in outputs])
        elif origin and not origin.is_code and slot.text == origin.text:
            cell = origin.released | cell
        else:
            cell |= markdown_cell(slot.text, slot.pictures, cell["metadata"])
        cells.append(cell)
    return json.dumps(notebook.released | {"cells": cells, "nbformat_minor": 5})


def runnable_notebook(notebook: PlainNotebook, slots: list[Slot]) -> bytes:
    """The student's notebook as another one may run it or a test may read it: restored, with no outputs."""
    cells = [
        {"id": f"cell-{number}", "metadata": slot.origin.released["metadata"] if slot.origin else {}}
        | (code_cell(slot.text) if slot.is_code else {"cell_type": "markdown"})
        | {"source": slot.text.splitlines(keepends=True)}
        for number, slot in enumerate(slots)
        if slot.runs or not slot.is_code
    ]
    return json.dumps(notebook.released | {"cells": cells, "nbformat_minor": 5}, indent=1).encode()


def _output(output: Output) -> Json:
    if output.kind == "picture":
        data = "".join(re.findall(r"[A-Za-z0-9+/=]+", output.text))
        return {"output_type": "display_data", "data": {"image/png": data}, "metadata": {}}
    name = "stderr" if output.kind in ("stderr", "error") else "stdout"
    return {"output_type": "stream", "name": name, "text": output.text.removesuffix("\n") + "\n"}
