"""The one owner of the paths in a course folder."""

from dataclasses import dataclass
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.core.system import refuse_windows
from autograder.course.privacy import keep_private
from autograder.course.settings import Settings, read_settings

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the course inside the package; in a checkout it lies beside it.
BUNDLED_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


@dataclass(frozen=True)
class Course:
    root: Path
    settings: Settings

    @classmethod
    def open(cls, root: Path) -> "Course":
        refuse_windows()
        root = root.resolve()
        if not (root / "course.toml").is_file():
            raise LinlabError(
                f"{root} is not a course: it has no course.toml. "
                "Change to a course folder, or make one with `linlab init DIR`."
            )
        course = cls(root, read_settings(root / "course.toml"))
        keep_private(root, course.exchange, course.settings.course_id)
        # A misspelt name would silently leave its assignment with no deadline, or with no choices.
        tables = {"due": set(course.settings.due), "assignments": set(course.settings.assignments)}
        tables |= {f"sections.{name}.due": set(own["due"]) for name, own in course.settings.sections.items()}
        for key, named in tables.items():
            if named and (unknown := named - {name.lower() for name in course.assignments()}):
                raise LinlabError(
                    f"course.toml: {key}.{min(unknown)}: there is no such assignment. "
                    f"Choose from: {', '.join(course.assignments())}."
                )
        return course

    def assignments(self) -> list[str]:
        """Those in source/order.txt first, as listed there, and then the rest by name."""
        folders = (self.root / "source").glob("[!._]*/")
        names = [f.name for f in folders if any(f.glob("private/*")) or any(f.glob("*.ipynb"))]
        order = self.order.read_text("utf-8-sig", "replace").split() if self.order.exists() else []
        return sorted(names, key=lambda name: (order.index(name) if name in order else len(order), name))

    def require(self, assignment: str) -> str:
        known = self.assignments()
        if assignment not in known:
            raise LinlabError(f"There is no assignment {assignment!r}. Choose from: {', '.join(known)}.")
        return assignment

    def students_who_submitted(self, assignment: str) -> list[str]:
        folders = (self.root / "submitted").glob("[!.]*/")
        return sorted(f.name for f in folders if self.submitted(f.name, assignment).is_dir())

    @property
    def order(self) -> Path:
        return self.root / "source" / "order.txt"

    @property
    def versions(self) -> Path:
        """Which version of each of Linlab's assignments the course was given."""
        return self.root / "source" / "versions.json"

    @property
    def updates(self) -> Path:
        """New versions of the assignments that `linlab update` did not replace."""
        return self.root / "updates"

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def state(self) -> Path:
        """Caches and locks; deleting it loses nothing."""
        return self.root / ".linlab"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def exchange(self) -> Path:
        return self.root / Path(self.settings.exchange).expanduser()

    @property
    def received(self) -> Path:
        """Every hand-in as it arrived, and the sheets from Moodle and Canvas that an export fills in."""
        return self.root / "received"

    @property
    def outbox(self) -> Path:
        """Files for the instructor to upload or read."""
        return self.root / "outbox"

    def in_exchange(self, part: str) -> Path:
        return self.exchange / self.settings.course_id / part

    def source(self, assignment: str) -> Path:
        return self.root / "source" / assignment

    def private(self, assignment: str) -> Path:
        return self.source(assignment) / "private"

    def master_script(self, assignment: str) -> Path:
        return self.private(assignment) / "notebook.py"

    def released(self, assignment: str) -> Path:
        return self.root / "assignments" / assignment

    def solved(self, assignment: str) -> Path:
        return self.root / "solutions" / assignment

    def submitted(self, student: str, assignment: str) -> Path:
        return self.root / "submitted" / student / assignment

    def autograded(self, student: str, assignment: str) -> Path:
        return self.root / "autograded" / student / assignment

    def feedback(self, student: str, assignment: str) -> Path:
        return self.root / "feedback" / student / assignment
