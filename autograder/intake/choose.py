"""Finding the one notebook of a hand-in that holds the student's work, by its content."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.chunks import bound_names
from autograder.course.layout import Course
from autograder.course.master import Master, has_master, load_master
from autograder.errors import LinlabError, Unreadable
from autograder.intake.cells import read_cells
from autograder.intake.graft import Grafter, Work
from autograder.intake.handin import HandIn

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
        if name != assignment and has_master(course, name):
            try:
                master = load_master(course, name)
            except LinlabError:
                continue  # an assignment still being written must not hold up this one
            siblings.append(Sibling(name, frozenset(master.exercises), master.given_names()))
    return tuple(siblings)


class Intake:
    def __init__(self, master: Master, siblings: tuple[Sibling, ...]) -> None:
        self.master = master
        self.siblings = siblings
        self._grafter = Grafter(master)

    def read(self, name: str, content: bytes) -> Work:
        """The work in one file, or `Unreadable` with the cause."""
        cells = read_cells(name, content)
        work = self._grafter.graft(cells)
        defined = {name for cell in cells if cell.is_code for name in bound_names(cell.text)}
        ours = defined & set(self.master.exercises)
        for other in self.siblings:
            # A later assignment hands out earlier solutions as given code, which is not the student's work.
            if 2 * len(defined & other.exercises) > len(other.exercises) and not ours - other.given:
                raise Unreadable(f"it is the notebook of {other.name}, not of {self.master.name}")
        if not (ours or work.recognised or _is_script(name)):
            raise Unreadable(f"it holds none of the exercises of {self.master.name}")
        return work

    def choose(self, hand_in: HandIn) -> tuple[str, Work]:
        """The name of the file that counts, and its work."""
        proper = f"{self.master.name}.ipynb"
        found: dict[str, Work] = {}
        causes = dict(hand_in.refused)
        for name, content in hand_in.files.items():
            if (
                len(hand_in.files) == 1
                or name.lower().endswith(".ipynb")
                or b'"cell_type"' in content[:100_000]
            ):
                self._try(name, content, found, causes)
        if not any(work.touched for work in found.values()):
            for name, content in hand_in.files.items():
                if _is_script(name) and bound_names(content.decode(errors="replace")) & set(
                    self.master.exercises
                ):
                    self._try(name, content, found, causes)
        started = {name: work for name, work in found.items() if work.touched}
        damaged = {name: cause for name, cause in causes.items() if name.lower().endswith(".ipynb")}
        # A blank notebook beside a damaged one must not become a plain zero.
        if not started and (damaged or not found):
            listed = "; ".join(f"{name}: {cause}" for name, cause in list((damaged or causes).items())[:5])
            others = ", ".join(list(hand_in.files)[:5]) or "no files"
            raise Unreadable(listed or f"there is no notebook in the hand-in, which holds {others}")
        candidates = started or found
        if proper not in candidates and len({work.digest for work in candidates.values()}) > 1:
            raise Unreadable(
                f"{' and '.join(list(candidates)[:5])} hold different answers; "
                f"name the one that counts {proper}"
            )
        name = proper if proper in candidates else next(iter(candidates))
        work = candidates[name]
        if name != proper:
            work.repairs.insert(0, f"The work was found in {name}, not in {proper}.")
        work.repairs += [f"{other} was left out: {cause}." for other, cause in damaged.items()]
        work.repairs += [
            f"{other} holds different answers, and was left out."
            for other, its_work in started.items()
            if its_work.digest != work.digest
        ]
        work.modules = _modules_beside(name, hand_in)
        return name, work

    def _try(self, name: str, content: bytes, found: dict[str, Work], causes: dict[str, str]) -> None:
        try:
            found[name] = self.read(name, content)
        except Unreadable as cause:
            causes[name] = str(cause)


def _is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def _modules_beside(notebook: str, hand_in: HandIn) -> dict[str, bytes]:
    modules, room = {}, MAX_MODULE_BYTES
    for name, content in hand_in.files.items():
        path = PurePosixPath(name)
        beside = name != notebook and path.parent == PurePosixPath(notebook).parent
        if beside and path.suffix == ".py" and path.stem.isidentifier() and len(content) <= room:
            modules[path.name] = content
            room -= len(content)
    return modules
