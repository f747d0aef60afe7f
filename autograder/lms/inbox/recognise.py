"""Telling from their content what a hand-in's files should be called, and which answers they hold."""

from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from autograder.chunks import bound_names
from autograder.course.layout import Course
from autograder.course.master import has_master, load_master
from autograder.course.plain import read_notebooks
from autograder.errors import Unreadable
from autograder.files import digest, digest_files
from autograder.intake.cells import is_script
from autograder.intake.choose import Intake, siblings_of
from autograder.intake.handin import HandIn
from autograder.intake.plain import find_notebooks
from autograder.lms.names import claim_name

IDENTITY = {"NAME", "STUDENT_ID"}


@dataclass(frozen=True)
class Contents:
    answers: str
    renamed: dict[str, str] = field(default_factory=dict)
    unreadable: str = ""


class Recogniser:
    def __init__(self, course: Course, assignment: str) -> None:
        self._proper = f"{assignment}.ipynb"
        self._intake = None
        if has_master(course, assignment):
            self._intake = Intake(load_master(course, assignment), siblings_of(course, assignment))
        else:
            # Collecting needs no tests, so it goes on while a source is being edited.
            self._notebooks = read_notebooks(sorted(course.released(assignment).glob("*.ipynb")), {})

    def examine(self, files: dict[str, bytes]) -> Contents:
        try:
            answers, moves = self._with_master(self._intake, files) if self._intake else self._plain(files)
        except Unreadable as cause:
            # nbgrader passes over a notebook of any other name, where it should report the damage.
            lone = [name for name in files if name.lower().endswith(".ipynb")]
            misnamed = self._intake and len(lone) == 1 and files[lone[0]] and lone != [self._proper]
            return Contents(digest_files(files), {lone[0]: self._proper} if misnamed else {}, str(cause))
        moves = {old: new for old, new in moves.items() if old != new}
        taken = {name.casefold() for name in [*files, *moves.values()]}
        wanted = {name.casefold() for name in moves.values()}
        displaced = [name for name in files if name.casefold() in wanted and name not in moves]
        return Contents(answers, moves | {name: claim_name(name, taken) for name in displaced})

    def _with_master(self, intake: Intake, files: dict[str, bytes]) -> tuple[str, dict[str, str]]:
        name, work = intake.choose(HandIn(files, {}))
        # Filling in one's name afterwards changes no answer.
        work = replace(work, program=[code for code in work.program if not _is_identity(code.text)])
        pictures = [
            data for p in work.pieces if p.inside for kinds in p.pictures.values() for data in kinds.values()
        ]
        answers = digest([work.digest, digest_files(work.modules), *pictures])
        if name.lower().endswith(".py"):
            return answers, {}
        modules = {str(PurePosixPath(name).with_name(module)): module for module in work.modules}
        return answers, {name: self._proper} | modules

    def _plain(self, files: dict[str, bytes]) -> tuple[str, dict[str, str]]:
        """An nbgrader assignment with no master, which may have several notebooks."""
        found = find_notebooks(self._notebooks, HandIn(files, {}), [])
        moves = {copy.file: proper for proper, copy in found.items() if not is_script(copy.file)}
        # The student's own files must stay beside the notebook.
        for parent in sorted({PurePosixPath(name).parent for name in moves} - {PurePosixPath()}):
            for path in map(PurePosixPath, files):
                if path.is_relative_to(parent) and str(path.relative_to(parent)) not in moves.values():
                    moves.setdefault(str(path), str(path.relative_to(parent)))
        texts = [part for proper, copy in found.items() for part in (proper, *(c.text for c in copy.cells))]
        modules = {name: content for name, content in files.items() if name.endswith(".py")}
        return digest([*texts, digest_files(modules)]), moves


def _is_identity(code: str) -> bool:
    lines = [line for line in code.split("\n") if line.strip() and not line.lstrip().startswith("#")]
    return 0 < len(lines) <= len(IDENTITY) and all(bound_names(line) & IDENTITY for line in lines)
