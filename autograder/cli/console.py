"""What the commands share: the course in the current folder, and printing in which users' text stays text."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from autograder.core.errors import LinlabError

if TYPE_CHECKING:
    from autograder.course.layout import Course

Element = TypeVar("Element")
OneAssignment = Annotated[str, typer.Argument(help="The name of a folder under source/.", show_default=False)]
AnyAssignment = Annotated[
    str | None, typer.Argument(help="Every assignment, if left out.", show_default=False)
]
Jobs = Annotated[int | None, typer.Option(min=1, help="Processes to use.  [default: all cores]")]
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def as_language(name: str) -> str:
    from autograder.course.settings import language_code

    try:
        return language_code(name)
    except ValueError as error:
        raise LinlabError(f"{error}.") from None


LanguageOption = Annotated[
    str, typer.Option(metavar="CODE", callback=as_language, help="What students read: en or pt-BR.")
]


def here() -> "Course":
    from autograder.course.layout import Course
    from autograder.course.privacy import outsiders

    course = Course.open(Path.cwd())
    os.umask(outsiders(course.root))
    return course


def this_term() -> "Course":
    """For commands that go by deadlines, some of which may have been set in formgrader."""
    from autograder.gradebook.due_dates import with_nbgrader_dates

    return with_nbgrader_dates(here())


def printable(text: object) -> str:
    """Without the control characters that a terminal would obey."""
    return _CONTROL.sub("?", str(text))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def show_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*("" if v is None else f"{v:g}" if isinstance(v, float) else printable(v) for v in row))
    width = None if sys.stdout.isatty() else 200
    Console(markup=False, emoji=False, highlight=False, width=width).print(table)


def with_progress(items: Iterable[Element], total: int, doing: str) -> Iterator[Element]:
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        yield from progress.track(items, total, description=doing)


def warn_if_public(course: "Course") -> None:
    """For commands that store students."""
    from autograder.course.settings import PUBLIC_SEED

    if course.settings.seed == PUBLIC_SEED:
        warn(
            "Note: this course's seed is public, and so are its hidden inputs. "
            "For a real class, make a private course with `linlab init DIR`."
        )


def confine_if_possible() -> bool:
    """For commands that run only the course's own code."""
    from autograder.sandbox.confine import CannotConfine, require_support

    try:
        require_support()
    except CannotConfine as cause:
        warn(f"Note: going on without the sandbox, as {cause}. Only the course's own code will run.")
        return False
    return True
