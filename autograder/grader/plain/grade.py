"""The way of one hand-in to a plain nbgrader assignment, whose tests run beside the student's code."""

import builtins
import re
from pathlib import PurePosixPath

from autograder.course.plain import PlainCell, PlainNotebook, load_plain
from autograder.errors import LinlabError, Unreadable
from autograder.files import digest, walk_files
from autograder.grader.plain.annotate import marked_notebook
from autograder.grader.plain.execute import Folder, Output, Run, Step, execute
from autograder.grader.plan import Graded, Plan
from autograder.intake.handin import HandIn
from autograder.intake.plain import Slot, answer_to, find_notebooks, is_notebook, restore
from autograder.result import MAX_REPAIRS, MAX_WRITTEN, ExerciseResult, Result, Status
from autograder.sandbox.client import ForkServer
from autograder.sandbox.watch import BLOCK


class PlainGrader:
    def __init__(self, plan: Plan, server: ForkServer) -> None:
        self._assignment, self._server = plan.assignment, server
        self._built, self._notebooks = load_plain(plan.course, plan.assignment)
        self._tests = {c.name: c for notebook in self._notebooks for c in notebook.cells if c.role == "test"}
        released = plan.course.released(plan.assignment)
        sizes = {path.relative_to(released).as_posix(): path.stat().st_size for path in walk_files(released)}
        self._fixed = sizes.keys() - self._built.editable
        # A quarter of the scratch space is for copies of released files, and a half for the student's.
        self._room = plan.course.settings.limits.scratch_mb << 19
        self._copied = _smallest_entries(sizes, self._room // 2)

    def grade(self, hand_in: HandIn, only: str | None = None) -> Graded:
        if only and only not in self._tests:
            raise LinlabError(f"There is no test cell {only!r}. Choose from: {', '.join(self._tests)}.")
        most = sum(cell.points for name, cell in self._tests.items() if only in (None, name))
        repairs: list[str] = []
        try:
            found = find_notebooks(self._notebooks, hand_in, repairs)
        except Unreadable as cause:
            result = Result(
                assignment=self._assignment, status="unreadable", max_points=most, reason=str(cause)
            )
            return Graded(result, {})
        stopped: list[str] = []
        exercises: list[ExerciseResult] = []
        written: dict[str, str] = {}
        digests: dict[str, str] = {}
        texts = {}
        for notebook in self._notebooks:
            if copy := found.get(notebook.file):
                slots = restore(notebook, copy.cells, repairs)
                shown, verdicts = self._run(slots, self._folder(hand_in, copy.file, repairs))
            else:
                slots, shown = restore(notebook, [], []), Run()
                verdicts = {c.name: _not_handed_in(c, notebook) for c in notebook.cells if c.role == "test"}
            exercises += [verdicts[cell.name] for cell in notebook.cells if cell.role == "test"]
            stopped += [
                f"{notebook.file}: {slots[n].label} {stop.reason}." for n, stop in shown.stops.items()
            ]
            written |= _written(slots, handed_in=copy is not None)
            digests |= _digests(slots)
            texts[notebook.file] = marked_notebook(notebook, slots, shown, verdicts)
        result = Result(
            assignment=self._assignment,
            status="graded",
            max_points=most,
            repairs=tuple(dict.fromkeys(repairs))[:MAX_REPAIRS],
            stopped=tuple(stopped[:MAX_REPAIRS]),
            exercises=tuple(exercise for exercise in exercises if only in (None, exercise.name)),
            written=written,
            digests=digests,
        )
        return Graded(result, texts)

    def _folder(self, hand_in: HandIn, notebook: str, repairs: list[str]) -> Folder:
        """The student's own files, beside the notebook or below it. As in nbgrader, released ones win."""
        files, room, parent = {}, self._room, PurePosixPath(notebook).parent
        repairs += [f"{file} was left out: {cause}." for file, cause in hand_in.refused.items()]
        for file, content in sorted(hand_in.files.items(), key=lambda item: len(item[1])):
            path = PurePosixPath(file)
            if file == notebook or is_notebook(file) or not path.is_relative_to(parent):
                continue
            if (name := path.relative_to(parent).as_posix()) not in self._fixed:
                room -= len(content) + BLOCK * len(path.parts)
                if room >= 0:
                    files[name] = content
                else:
                    repairs.append(f"{file} was left out: your own files may take {self._room >> 20} MB.")
        return Folder(self._copied, files)

    def _run(self, slots: list[Slot], folder: Folder) -> tuple[Run, dict[str, ExerciseResult]]:
        """Code that has met a hidden test could repeat it, so all that is shown comes from a run without."""
        tests = {n: s.origin for n, s in enumerate(slots) if s.origin and s.origin.role == "test"}
        steps = {n: Step(s.text, s.origin is None) for n, s in enumerate(slots) if s.is_code and s.runs}
        shown = scored = execute(self._server, folder, steps, Run())
        if hidden := {n: Step(cell.code, False) for n, cell in tests.items() if cell.code != cell.text}:
            stops = {n: stop for n, stop in shown.stops.items() if n not in hidden}
            known = Run(stops=stops, cuts={n: shown.cuts[n] for n in stops})
            scored = execute(self._server, folder, steps | hidden, known)
        return shown, {cell.name: self._verdict(cell, n, shown, scored) for n, cell in tests.items()}

    def _verdict(self, cell: PlainCell, number: int, shown: Run, scored: Run) -> ExerciseResult:
        points, status, message = self._judge(cell, number, scored)
        if scored is not shown and status != "passed":
            visible = self._judge(cell, number, shown)
            message = visible[2] if visible[0] <= points else _hidden_failure(status, message)
        return ExerciseResult(
            name=cell.name, status=status, points=points, max_points=cell.points, message=message
        )

    def _judge(self, cell: PlainCell, number: int, run: Run) -> tuple[float, Status, str]:
        """nbgrader's rule: the first error, warning or value decides, and a cell with none passes."""
        if stop := run.stops.get(number):
            return 0.0, "timeout" if stop.timeout else "error", f"The test {stop.reason}."
        for kind, text in filter(self._counts, run.outputs[number]):
            if kind == "stderr":
                return (
                    0.0,
                    "failed",
                    f"The test showed a warning, which counts as failing: {text[:300]}".strip(),
                )
            if kind == "error":
                statuses: dict[str, Status] = {"AssertionError": "failed", "NotImplementedError": "missing"}
                return 0.0, statuses.get(text.partition(":")[0], "error"), f"The test raised {text[:300]}"
            if (points := _partial_credit(text, cell.points)) < cell.points:
                return points, "failed", f"The test gave {points:g} of {cell.points:g} points."
            break
        return cell.points, "passed", ""

    def _counts(self, output: Output) -> bool:
        pattern = self._built.ignored_stderr
        ignored = output.kind == "stderr" and pattern and re.search(pattern, output.text)
        return output.kind in ("stderr", "error", "result") and not ignored


def _partial_credit(value: str, most: float) -> float:
    try:
        points = float(value)
    except ValueError:
        return most
    return points if 0 <= points <= most else most


def _hidden_failure(status: Status, message: str) -> str:
    """Only words of our own: the name of a built-in exception at most."""
    if status == "timeout":
        return "A hidden test ran out of time."
    raised = re.match(r"The test raised (\w+Error)\b", message)
    kind = f" ({raised[1]})" if raised and hasattr(builtins, raised[1]) else ""
    return f"A hidden test did not pass{kind}."


def _not_handed_in(cell: PlainCell, notebook: PlainNotebook) -> ExerciseResult:
    message = f"{notebook.file} was not handed in."
    return ExerciseResult(name=cell.name, status="missing", points=0, max_points=cell.points, message=message)


def _written(slots: list[Slot], handed_in: bool) -> dict[str, str]:
    written = {}
    for slot in slots:
        if slot.origin and slot.origin.role in ("written", "task"):
            parts = answer_to(slot, slots)
            text = "\n\n".join(f"```\n{part.text}\n```" if part.is_code else part.text for part in parts)
            # A task may be done anywhere, so only a person can call it unanswered.
            if text or slot.origin.role == "written" or not handed_in:
                written[slot.origin.name] = text[:MAX_WRITTEN]
    return written


def _digests(slots: list[Slot]) -> dict[str, str]:
    """A test may rest on any of the student's code, and a task on anything at all."""
    work = [slot for slot in slots if slot.is_students]
    behind = {"test": _digest([slot for slot in work if slot.is_code]), "task": _digest(work)}
    return {
        slot.origin.name: behind.get(slot.origin.role) or _digest(answer_to(slot, slots))
        for slot in slots
        if slot.origin and slot.origin.role in ("test", "written", "task")
    }


def _digest(slots: list[Slot]) -> str:
    return digest(part for s in slots for part in (s.text.strip(), "" if s.is_code else str(s.pictures)))


def _smallest_entries(sizes: dict[str, int], room: int) -> list[str]:
    """As many of a folder's files and subfolders as fit in `room`."""
    totals: dict[str, int] = {}
    for file, size in sizes.items():
        entry = file.partition("/")[0]
        totals[entry] = totals.get(entry, 0) + size + BLOCK * (1 + file.count("/"))
    return [entry for entry in sorted(totals, key=totals.__getitem__) if (room := room - totals[entry]) >= 0]
