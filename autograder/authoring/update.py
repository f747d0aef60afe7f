"""`linlab update`: bringing a course's assignments up to those of the installed Linlab."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from autograder.authoring.bundled import (
    BUNDLED,
    PARTS,
    bundled_source,
    copy_assignment,
    record_version,
    topics_of,
    version_of,
    versions_given,
)
from autograder.core.errors import LinlabError
from autograder.core.files import digest, read_tree, write_tree
from autograder.course.layout import Course
from autograder.course.master import text_of
from autograder.gradebook.assignments import record_assignment
from autograder.gradebook.database import back_up, connect, one_run_at_a_time
from autograder.gradebook.results import have_grades
from autograder.kinds.open import open_assignment

# `own`: edited, and Linlab has nothing newer. `edited` and `absent`: the new version is in updates/.
UpdateState = Literal["current", "updated", "own", "edited", "absent", "in use", "failed"]


@dataclass(frozen=True)
class Step:
    name: str
    state: UpdateState
    in_use: bool = False
    cause: str = ""


class Update:
    def __init__(self, course: Course, dry_run: bool) -> None:
        if course.root == BUNDLED.root:
            raise LinlabError("This folder is Linlab itself. Run `linlab update` in a course.")
        self._course, self._dry_run = course, dry_run
        self.backup: Path | None = None

    def run(self, named: str | None) -> Iterator[Step]:
        present, bundled = self._course.assignments(), BUNDLED.assignments()
        if named and named not in bundled:
            raise LinlabError(f"Linlab has no assignment {named!r}. Choose from: {', '.join(bundled)}.")
        for name in [named] if named else [name for name in present if name in bundled]:
            with one_run_at_a_time(self._course, name):
                yield self._step(name, is_named=bool(named))

    def _step(self, name: str, is_named: bool) -> Step:
        course = self._course
        new = bundled_source(name, topics_of(course.source(name)) or course.assignments())
        if name not in course.assignments():
            self._offer(name, new)
            return Step(name, "absent")
        own, latest = version_of(name, read_tree(course.source(name))), version_of(name, new)
        given = versions_given(course).get(name)
        if own == latest:
            if not self._dry_run:
                record_version(course, name, latest)
            return Step(name, "current")
        if given == latest:
            return Step(name, "own")
        if own != given or _has_links(course.source(name)) or _has_edited_notebook(course, name):
            self._offer(name, new)
            return Step(name, "edited")
        in_use = _is_in_use(course, name)
        if in_use and not is_named:
            return Step(name, "in use", in_use)
        try:
            self._replace(name, new)
        except LinlabError as error:
            return Step(name, "failed", in_use, str(error))
        return Step(name, "updated", in_use)

    def _offer(self, name: str, new: dict[str, bytes]) -> None:
        folder = self._course.updates / name
        if self._dry_run or read_tree(folder) == new:
            return
        if folder.exists():  # the instructor may have worked in it
            self._keep_a_copy(folder)
            shutil.rmtree(folder)
        write_tree(folder, new)

    def _replace(self, name: str, new: dict[str, bytes]) -> None:
        """It is built aside with the course's own choices, so that a refusal changes nothing."""
        course = self._course
        aside = Course(course.state / "update" / name, course.settings)
        shutil.rmtree(aside.root, ignore_errors=True)
        try:
            copy_assignment(aside, name, new)
            for path in course.root.glob("source/*.po"):
                shutil.copy(path, aside.root / "source")
            try:
                open_assignment(aside, name).require_releasable()
            except LinlabError:
                open_assignment(aside, name).build()
            if not self._dry_run:
                for part in PARTS:
                    self._keep_a_copy(course.root / part / name)
                _swap(course, aside, name)
                record_version(course, name, version_of(name, new))
                with connect(course) as db:
                    record_assignment(course, db, name)
        finally:
            shutil.rmtree(aside.root, ignore_errors=True)

    def _keep_a_copy(self, folder: Path) -> None:
        copy = self._backup_folder / folder.relative_to(self._course.root)
        if folder.exists():
            shutil.copytree(folder, copy, symlinks=True)

    @cached_property
    def _backup_folder(self) -> Path:
        self.backup = self._course.backups / f"update-{datetime.now(UTC):%Y%m%dT%H%M%S.%fZ}"
        self.backup.mkdir(parents=True)
        with connect(self._course) as db:
            back_up(self._course, db).rename(self.backup / self._course.gradebook.name)
        return self.backup


def _swap(course: Course, aside: Course, name: str) -> None:
    """The source changes as one folder, while there are no notebooks that a kill could leave it with."""
    (aside.root / "old").mkdir()
    out = [(course.root / part / name, aside.root / "old" / part) for part in reversed(PARTS)]
    into = [(aside.root / part / name, course.root / part / name) for part in PARTS]
    moves = [(start, end) for start, end in out + into if start.exists()]
    done = []
    try:
        for start, end in moves:
            end.parent.mkdir(exist_ok=True)
            start.rename(end)
            done.append((start, end))
    except BaseException:
        for start, end in reversed(done):
            end.rename(start)
        raise


def _has_links(folder: Path) -> bool:
    return any(path.is_symlink() for path in [folder, *folder.rglob("[!.]*")])


def _has_edited_notebook(course: Course, name: str) -> bool:
    """Whether someone typed into a built notebook: its text and given code carry their digests as ids."""
    for folder in (course.source(name), course.released(name)):
        with suppress(OSError, ValueError, KeyError):
            for cell in json.loads((folder / f"{name}.ipynb").read_bytes())["cells"]:
                label = re.match(r"(?:given|text)-([0-9a-f]{8})", cell["id"])
                is_added = re.fullmatch(r"[0-9a-f-]{8,}", cell["id"])  # Jupyter's own ids are random
                stamp = cell["metadata"].get("linlab", {}).get("stamp")  # of a translated cell
                is_changed = label and not digest([text_of(cell)]).startswith(stamp or label[1])
                if is_changed or (is_added and text_of(cell)):
                    return True
    return False


def _is_in_use(course: Course, name: str) -> bool:
    """Whether it was released or has hand-ins."""
    signs = [course.in_exchange("outbound") / name, course.outbox / f"{name}.zip", course.received / name]
    if any(path.exists() for path in signs) or course.students_who_submitted(name):
        return True
    with connect(course) as db:
        return bool(have_grades(db, name))
