"""What holds for every assignment that is built from a master script."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

from autograder.core.chunks import bound_names
from autograder.core.files import read_tree, write_file
from autograder.core.result import ExerciseResult
from autograder.course.master import Master, assemble_master, dump_notebook, load_master, master_digest
from autograder.intake.choose import Intake, siblings_of
from autograder.intake.graft import GIVEN, Code, Work
from autograder.intake.handin import HandIn
from autograder.kinds.protocol import Assignment, Graded, Grader, Outline
from autograder.kinds.shared import bundle
from autograder.kinds.shared.annotate import graded_notebook
from autograder.kinds.shared.chosen import apply_choices
from autograder.kinds.shared.generated import check_name, mirror, refuse_links, released_files
from autograder.kinds.shared.notebooks import make_notebooks
from autograder.kinds.shared.program import Program
from autograder.kinds.shared.script import ScriptCell, read_script
from autograder.kinds.shared.solve import solved_notebook
from autograder.kinds.shared.totals import with_totals
from autograder.sandbox.libraries import require_installed

# A caption may come before a question, which opens with a bold label that has its points in brackets.
_LABEL = re.compile(r"(?m)^(?=\*\*[^*\n]*\(\d)")
_LABEL_TEXT = re.compile(r"\*\*([^*\n]+?) *\(\d")


class MasteredAssignment(Assignment):
    checks = "autograder.testing.visible"  # the module that installs them in a notebook

    @cached_property
    def master(self) -> Master:
        return load_master(self.course, self.name)

    @cached_property
    def _intake(self) -> Intake:
        return Intake(self.master, siblings_of(self.course, self.name))

    def require_built(self) -> None:
        self.master  # noqa: B018

    def prepare(self) -> None:
        require_installed(self.course.settings.libraries)
        self._intake  # noqa: B018

    def recognise(self, hand_in: HandIn) -> Work:
        return self._intake.choose(hand_in)

    def outline(self) -> Outline:
        master = self.master
        sections = {name: exercise.section for name, exercise in master.exercises.items()}
        prompts = {
            cell.name: _LABEL.split(before.text)[-1]
            for before, cell in pairwise(master.cells)
            if cell.role == "written" and before.role == "text"
        }
        labels = {name: found[1] for name, text in prompts.items() if (found := _LABEL_TEXT.match(text))}
        course = self.course.settings.course_id
        return Outline(course, self.name, master.title, sections, prompts, labels=labels)

    def one_file(self) -> str | None:
        earlier = self._built_helpers()
        if not (contents := bundle.unpacked(earlier)):
            return None
        files = read_tree(self.course.released(self.name))
        del files[f"{self.name}.ipynb"]
        contents |= {f"{bundle.BESIDE}{self.name}-files/{file}": content for file, content in files.items()}
        return dump_notebook(
            bundle.with_helper_cell(self.master.notebook, bundle.helper_cell(contents, earlier))
        )

    def _built_helpers(self) -> str:
        return bundle.helper_cell_in(self.course.source(self.name) / f"{self.name}.ipynb")

    def _practice(self, master: Master, earlier: dict[str, bytes]) -> dict[str, bytes]:
        """What the checks need besides their code. `earlier` is all that the last build gave them."""
        return {}

    def _helpers(self, master: Master) -> str:
        """The text of the cell that carries the checks."""
        earlier = self._built_helpers()
        settings = json.dumps({"seconds": float(self.course.settings.limits.cpu_seconds)}).encode()
        contents = bundle.code_files(self.checks) | {"settings.json": settings}
        return bundle.helper_cell(contents | self._practice(master, bundle.unpacked(earlier)), earlier)

    def _build(
        self, generated: Sequence[ScriptCell] = (), prove: Callable[[Master], None] | None = None
    ) -> list[Path]:
        """`generated` cells follow the script's."""
        course, name = self.course, self.name
        check_name(name)
        refuse_links(course, name)
        script = read_script(course.master_script(name), generated)
        script = with_totals(apply_choices(name, script, course.settings.choices(name)), bool(generated))
        source, released = make_notebooks(name, script, master_digest(course, name))
        master = assemble_master(source, released)
        if prove:
            prove(master)
        helpers = self._helpers(master)
        source, released = (bundle.with_helper_cell(one, helpers) for one in (source, released))
        notebook, files = f"{name}.ipynb", released_files(course, name)
        solved = solved_notebook(course, name, source, files)
        changed = [path] if write_file(path := course.source(name) / notebook, dump_notebook(source)) else []
        changed += mirror(course.released(name), files | {notebook: dump_notebook(released).encode()})
        return changed + mirror(course.solved(name), files | {notebook: solved})


class MasterGrader(Grader[Work]):
    def __init__(
        self,
        assignment: MasteredAssignment,
        judge: Callable[[Work, str | None], tuple[Program, list[ExerciseResult]]],
    ) -> None:
        self._master, self._judge = assignment.master, judge
        points = {name: exercise.points for name, exercise in self._master.exercises.items()}
        super().__init__(assignment.name, points, assignment.recognise)

    def _judge_with_given(self, work: Work, only: str | None) -> tuple[Program, list[ExerciseResult]]:
        """A given exercise runs last, in place of whatever the student wrote for it before it was given."""
        given = self._master.given_exercises
        last = [Code(GIVEN, cell.text, given=True) for cell in given.values()]
        program, exercises = self._judge(replace(work, program=work.program + last), only)
        has_own = any(given.keys() & bound_names(code.text) for code in work.program if not code.given)
        if has_own and any(exercise.status not in ("passed", "missing") for exercise in exercises):
            # Other answers may rely on that version, such as on an argument that the student added to it.
            own = self._judge(replace(work, repairs=[]), only)[1]
            exercises = [max(pair, key=lambda e: e.points) for pair in zip(exercises, own, strict=True)]
        return program, exercises

    def _grade(self, work: Work, only: str | None) -> Graded:
        program, exercises = self._judge_with_given(work, only)
        result = self._result(
            only,
            repairs=work.repairs,
            stopped=program.stopped,
            exercises=exercises,
            written=work.written,
            digests=work.digests_by_cell(list(self._points)),
        )
        return Graded(result, {f"{self._name}.ipynb": graded_notebook(self._master, work, result)})
