"""The way of one hand-in to a plain nbgrader assignment, whose tests run beside the student's code."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from autograder.core.files import digest, walk_files
from autograder.core.messages import NOTHING, Message
from autograder.core.result import ExerciseResult
from autograder.course.layout import Course
from autograder.course.settings import Limits
from autograder.intake.cells import read_cells
from autograder.intake.files import left_out
from autograder.intake.handin import HandIn
from autograder.kinds.plain.annotate import marked_notebook, runnable_notebook
from autograder.kinds.plain.built import PlainCell, PlainNotebook, load_plain, model_solution
from autograder.kinds.plain.execute import Run, Step, WorkingFolder, execute
from autograder.kinds.plain.restore import Copies, Copy, Slot, answer_to, restore
from autograder.kinds.plain.verdict import CellScorer, explain
from autograder.kinds.protocol import Graded, Grader
from autograder.sandbox.client import ForkServer
from autograder.sandbox.watch import BLOCK

MODEL_FAILS = Message("The model solution does not pass this test in the sandbox either.")


@dataclass(frozen=True)
class NotebookRun:
    """One notebook of a hand-in. Code that has met a hidden test could repeat it, so `shown` has met none."""

    notebook: PlainNotebook
    slots: list[Slot]
    handed_in: bool
    shown: Run
    scored: Run


class PlainGrader(Grader[Copies]):
    def __init__(
        self, course: Course, name: str, server: ForkServer, recognise: Callable[[HandIn], Copies]
    ) -> None:
        self._course, self._server = course, server
        self._built, self._notebooks = load_plain(course, name)
        self._judge = CellScorer(self._built.ignored_stderr)
        points = {c.name: c.points for book in self._notebooks for c in book.cells if c.role == "test"}
        super().__init__(name, points, recognise)
        released = course.released(name)
        paths = {path.relative_to(released).as_posix(): path for path in walk_files(released)}
        self._fixed = {name: path for name, path in paths.items() if name not in self._built.editable}
        server.limits = limits = _with_nbgraders_time(course.settings.limits, self._built.cell_seconds)
        # A quarter of the scratch space is for copies of released files, and a half for the student's.
        self._room = limits.scratch_mb << 19
        self._room_to_leave = min(self._room // 4, limits.output_mb << 19)
        self._copied = _smallest_entries({n: p.stat().st_size for n, p in paths.items()}, self._room // 2)

    def _grade(self, work: Copies, only: str | None) -> Graded:
        hand_in, found, repairs = work.hand_in, work.found, work.repairs
        stopped: list[Message] = []
        exercises: list[ExerciseResult] = []
        written: dict[str, str] = {}
        digests: dict[str, str] = {}
        texts = {}
        for ran in self._run_copies(found, hand_in, repairs):
            notebook, slots, shown = ran.notebook, ran.slots, ran.shown
            verdicts = {
                cell.name: self._verdict(ran, number, cell) for number, cell in _tests(ran.slots).items()
            }
            exercises += [verdicts[cell.name] for cell in notebook.cells if cell.role == "test"]
            stopped += [
                Message("{file}: {stop}.", file=notebook.file, stop=stop.of(slots[n].label))
                for n, stop in shown.stops.items()
            ]
            note = Message("{file}: {cell} asked for input, and went on without it.", file=notebook.file)
            repairs += [note.with_fields(cell=slots[n].label) for n in sorted(shown.asked)]
            written |= _written(slots, ran.handed_in)
            digests |= _digests(slots)
            texts[notebook.file] = marked_notebook(notebook, slots, shown, verdicts)
        asked = [exercise for exercise in exercises if only in (None, exercise.name)]
        result = self._result(
            only, repairs=repairs, stopped=stopped, exercises=asked, written=written, digests=digests
        )
        return Graded(result, texts)

    def model_failures(self) -> list[str]:
        """For the instructor alone, as it quotes the errors of hidden tests."""
        failures = []
        for ran in self._model:
            run, tests = ran.scored, _tests(ran.slots)
            for number, slot in enumerate(ran.slots):
                outputs = run.outputs.get(number, [])
                causes = [f"It raised {text[:300]}" for kind, text in outputs if kind == "error"]
                if stop := run.stops.get(number):
                    causes = [str(stop.sentence("It"))]
                if cell := tests.get(number):
                    causes = [str(self._judge.score(cell, number, run)[2])]
                if any(causes):
                    name = slot.origin.grade_id if slot.origin else ""
                    place = f"{ran.notebook.file}, {slot.label}" + f" ({name})" * bool(name)
                    why = explain(run.gaps.get(number))
                    failures.append(f"{place}: {' '.join(causes[0].split()).rstrip('.')}. {why}".strip())
        return failures

    @cached_property
    def _model(self) -> list[NotebookRun]:
        files = {n.file: model_solution(self._course, self._name, n) for n in self._notebooks}
        copies = {name: Copy(name, read_cells(name, content)) for name, content in files.items()}
        return list(self._run_copies(copies, HandIn({}, {}), []))

    @cached_property
    def _beyond_the_model(self) -> set[str]:
        """Tests whose loss says nothing about the student. A source may also just lack the answer."""
        return {
            cell.name
            for ran in self._model
            for number, cell in _tests(ran.slots).items()
            if self._judge.score(cell, number, ran.scored)[1] != "passed"
            and (number in ran.scored.gaps or not (self._built.editable or _has_a_stub(ran.scored)))
        }

    def _verdict(self, ran: NotebookRun, number: int, cell: PlainCell) -> ExerciseResult:
        if not ran.handed_in:
            why = Message("{file} was not handed in.", file=ran.notebook.file)
            return ExerciseResult(
                name=cell.name, status="missing", points=0, max_points=cell.points, headline=why
            )
        verdict = self._judge.verdict(cell, number, ran.shown, ran.scored)
        if verdict.status == "missing" or not any(slot.is_students for slot in ran.slots):
            return verdict.model_copy(update={"held": NOTHING})
        if verdict.status != "passed" and not verdict.held and cell.name in self._beyond_the_model:
            return verdict.model_copy(update={"held": MODEL_FAILS})
        return verdict

    def _run_copies(
        self, found: dict[str, Copy], hand_in: HandIn, repairs: list[Message]
    ) -> Iterator[NotebookRun]:
        """As in nbgrader, a notebook finds the student's others, and the files that earlier ones wrote."""
        restored = {
            n.file: restore(n, found[n.file].cells, repairs) if n.file in found else restore(n, [], [])
            for n in self._notebooks
        }
        books = {n.file: runnable_notebook(n, restored[n.file]) for n in self._notebooks if n.file in found}
        left: dict[str, bytes] = {}
        for notebook in self._notebooks:
            slots, shown = restored[notebook.file], Run()
            scored = shown
            if copy := found.get(notebook.file):
                files = self._own_files(hand_in, copy.file, found, repairs) | left | books
                room = self._room_to_leave - sum(map(len, left.values()))
                room = 0 if notebook is self._notebooks[-1] else max(0, room)
                shown, scored = self._run(slots, WorkingFolder(self._copied, files, room))
                left |= shown.left
            yield NotebookRun(notebook, slots, copy is not None, shown, scored)

    def _own_files(
        self, hand_in: HandIn, notebook: str, found: dict[str, Copy], repairs: list[Message]
    ) -> dict[str, bytes]:
        """Those beside the notebook or below it. As in nbgrader, released ones win."""
        files, room, parent = {}, self._room, PurePosixPath(notebook).parent
        graded = {*(copy.file for copy in found.values()), *(str(parent / n.file) for n in self._notebooks)}
        repairs += left_out(hand_in.refused)
        for file, content in sorted(hand_in.files.items(), key=lambda item: len(item[1])):
            path = PurePosixPath(file)
            if file in graded or not path.is_relative_to(parent):
                continue
            if released := self._fixed.get(name := path.relative_to(parent).as_posix()):
                if content.replace(b"\r", b"") != released.read_bytes().replace(b"\r", b""):
                    note = Message("{file} differed from the released file, which was used in its place.")
                    repairs.append(note.with_fields(file=file))
            elif (room := room - len(content) - BLOCK * len(path.parts)) >= 0:
                files[name] = content
            else:
                note = Message("{file} was left out: your own files may take {mb} MB.")
                repairs.append(note.with_fields(file=file, mb=self._room >> 20))
        return files

    def _run(self, slots: list[Slot], folder: WorkingFolder) -> tuple[Run, Run]:
        """Without the hidden tests, and with them."""
        tests = _tests(slots)
        steps = {
            n: Step(s.text, s.origin is None, n in tests) for n, s in enumerate(slots) if s.is_code and s.runs
        }
        shown = scored = execute(self._server, folder, steps, Run())
        if hidden := {n: Step(cell.code, False, True) for n, cell in tests.items() if cell.code != cell.text}:
            stops = {n: stop for n, stop in shown.stops.items() if n not in hidden}
            known = Run(stops=stops, cuts={n: shown.cuts[n] for n in stops})
            scored = execute(self._server, WorkingFolder(folder.copied, folder.files), steps | hidden, known)
        return shown, scored


def _tests(slots: list[Slot]) -> dict[int, PlainCell]:
    return {n: s.origin for n, s in enumerate(slots) if s.origin and s.origin.role == "test"}


def _has_a_stub(run: Run) -> bool:
    outputs = (output for outputs in run.outputs.values() for output in outputs)
    return any(kind == "error" and text.partition(":")[0] == "NotImplementedError" for kind, text in outputs)


def _with_nbgraders_time(limits: Limits, seconds: float) -> Limits:
    """A limit that the course has changed stands."""
    default, times = Limits(), limits.model_dump(include={"cpu_seconds", "wall_seconds"})
    longer = {name: max(seconds, limit) for name, limit in times.items() if limit == getattr(default, name)}
    return limits.model_copy(update=longer)


def _written(slots: list[Slot], handed_in: bool) -> dict[str, str]:
    written = {}
    for slot in slots:
        if slot.origin and slot.origin.role in ("written", "task"):
            parts = answer_to(slot, slots)
            text = "\n\n".join(f"```\n{part.text}\n```" if part.is_code else part.text for part in parts)
            # A task may be done anywhere, so only a person can call it unanswered.
            if text or slot.origin.role == "written" or not handed_in:
                written[slot.origin.name] = text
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
