"""Finding the one notebook of a hand-in that holds the student's work, by its content."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.core.chunks import bound_names
from autograder.core.errors import LinlabError, Unreadable
from autograder.core.messages import Message
from autograder.course.layout import Course
from autograder.course.master import Master, load_master
from autograder.intake.cells import Cell, decode, is_script, read_cells
from autograder.intake.files import damaged_files, found_elsewhere, left_out, read_notebook_files, rival_files
from autograder.intake.graft import Grafter, Work
from autograder.intake.handin import HandIn, is_notebook
from autograder.intake.script import line_keys

MAX_MODULE_BYTES = 1 << 20


@dataclass(frozen=True)
class Sibling:
    """What it takes to recognise the notebook of another assignment."""

    name: str
    exercises: frozenset[str]
    given: frozenset[str]


def siblings_of(course: Course, assignment: str) -> tuple[Sibling, ...]:
    siblings = []
    for name in course.assignments():
        if name != assignment:
            try:
                master = load_master(course, name)
            except LinlabError:
                continue  # it has no master, or one that is still being written
            siblings.append(Sibling(name, frozenset(master.exercises), master.given_names()))
    return tuple(siblings)


class Intake:
    def __init__(
        self, master: Master, siblings: tuple[Sibling, ...], editions: Sequence[Master] = ()
    ) -> None:
        """`editions` are the master in other languages, in any of which a notebook may be handed in."""
        self.master = master
        self.siblings = siblings
        self._grafters = {
            Grafter(one): {line for cell in one.cells for line in line_keys(cell.text)}
            for one in (master, *editions)
        }
        self._given = master.given_names()

    def read(self, name: str, content: bytes) -> Work:
        """The work in one file, or `Unreadable` with the cause."""
        cells = read_cells(name, content)
        lines = {key for cell in cells if len(self._grafters) > 1 for key in line_keys(cell.text)}
        grafter = max(self._grafters, key=lambda one: len(self._grafters[one] & lines))
        work = grafter.graft(cells)
        defined = _defined_in(cells) - self._given
        ours = defined & set(self.master.exercises)
        for other in self.siblings:
            # Assignments share names, and a later one hands out earlier solutions as given code.
            only_theirs = other.exercises - set(self.master.exercises)
            if 2 * len(defined & only_theirs) > len(only_theirs) and ours <= other.exercises | other.given:
                raise Unreadable(
                    "it is the notebook of {other}, not of {name}", other=other.name, name=self.master.name
                )
        # So may an assignment that this course lacks, whose cells carry labels that are not ours.
        foreign = _defined_in([c for c in cells if c.grade_id and not grafter.matcher.by_label(c)])
        by_chance = ours <= foreign and 2 * len(ours) <= len(self.master.exercises)
        if by_chance and not (work.recognised or work.revived or is_script(name)):
            raise Unreadable("it holds none of the exercises of {name}", name=self.master.name)
        return work

    def choose(self, hand_in: HandIn) -> Work:
        """The work in the file that counts."""
        proper = f"{self.master.name}.ipynb"
        found, causes = read_notebook_files(hand_in, self.read)
        if not any(work.touched for work in found.values()):
            code = {name: decode(content) for name, content in hand_in.files.items() if is_script(name)}
            scripts = [name for name in code if bound_names(code[name]) & set(self.master.exercises)]
            more, more_causes = read_notebook_files(hand_in, self.read, scripts)
            found, causes = found | more, causes | more_causes
        started = {name: work for name, work in found.items() if work.touched}
        damaged = {name: cause for name, cause in causes.items() if is_notebook(name)}
        # A blank notebook beside a damaged one must not become a plain zero.
        if not started and (damaged or not found):
            if causes:
                raise damaged_files(damaged or causes)
            raise Unreadable("there is no notebook in the hand-in, which holds {files}", files=hand_in.listed)
        candidates = started or found
        named = [name for name in candidates if PurePosixPath(name).name.casefold() == proper.casefold()]
        rivals = [proper] if proper in candidates else named or list(candidates)
        if len(rivals) > 1 and len({candidates[name].digest for name in rivals}) > 1:
            raise rival_files(rivals, proper)
        name = rivals[0]
        work = candidates[name]
        if name != proper:
            work.repairs.insert(0, found_elsewhere(name, proper))
        work.repairs += left_out(damaged)
        work.repairs += [
            Message("{file} holds different answers, and was left out.", file=other)
            for other, its_work in started.items()
            if its_work is not work and its_work.digest != work.digest
        ]
        work.modules = _modules_beside(name, hand_in)
        if not is_script(name):
            work.names = {name: proper} | {str(PurePosixPath(name).with_name(m)): m for m in work.modules}
        return work


def _defined_in(cells: list[Cell]) -> set[str]:
    return {name for cell in cells if cell.is_code for name in bound_names(cell.text)}


def _modules_beside(notebook: str, hand_in: HandIn) -> dict[str, bytes]:
    modules, room = {}, MAX_MODULE_BYTES
    for name, content in hand_in.files.items():
        path = PurePosixPath(name)
        beside = name != notebook and path.parent == PurePosixPath(notebook).parent
        if beside and path.suffix == ".py" and path.stem.isidentifier() and len(content) <= room:
            modules[path.name] = content
            room -= len(content)
    return modules
