"""Reading a master script into cells with roles, and refusing one that is unsafe to release."""

import ast
import itertools
import pkgutil
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

from pydantic import PositiveFloat, ValidationError

from autograder.core import chunks
from autograder.core.errors import LinlabError
from autograder.core.messages import Message
from autograder.core.toml import Section
from autograder.course.master import MasterRole, form_of
from autograder.course.rubric import has_rubric, rubric_fault

AUTOMATIC_SHARE = 0.7
_MARKER = re.compile(r"^# %%(?: |$)")
_SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n.*?^ *### END SOLUTION$", re.DOTALL | re.MULTILINE)
# A class's own helper methods, which students do not get at all.
_HELPER_METHODS = re.compile(
    r"\n+    ### BEGIN SOLUTION\n(?:    @.*\n)*    def _(?!_)(?s:.*?)^ *### END SOLUTION$", re.MULTILINE
)
_LOOKS_SECRET = re.compile(
    r"(?i:^\s*#+\s*(begin|end)\W*(solution|hidden))|(BEGIN|END) SOLUTION", re.MULTILINE
)
_CHECK_IMPORT = re.compile(r"^from autograder\.testing\.visible import .*\n?", re.MULTILINE)


class Tags(Section):
    """What may follow `# %%`."""

    given: bool = False
    off_limits: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    exercise: str = ""
    check: str = ""
    question: str = ""
    points: PositiveFloat | None = None
    helpers: tuple[str, ...] = ()
    bans: tuple[str, ...] = ()


@dataclass(frozen=True)
class ScriptCell:
    role: MasterRole
    text: str
    released: str  # the text that students get
    name: str = ""
    tags: Tags = field(default_factory=Tags)
    place: str = ""
    section: str = ""  # what teaches it, if not the heading above it
    template: str = ""  # the text with a {{mark}} for each of `fields`, as it is translated
    fields: dict[str, Message] = field(default_factory=dict)

    def refuse(self, why: str) -> NoReturn:
        raise LinlabError(f"{self.place}: {why}")


def read_script(path: Path, generated: Sequence[ScriptCell] = ()) -> list[ScriptCell]:
    """The script's cells, followed by those that its kind generates from a file of questions."""
    import jupytext

    file = Path(*path.parts[-4:])
    try:
        text = path.read_text(encoding="utf-8-sig")
        ast.parse(text)
    except UnicodeDecodeError:
        raise LinlabError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except SyntaxError as error:
        raise LinlabError(f"{file}:{error.lineno}: SyntaxError: {error.msg}") from None
    lines = [number for number, line in enumerate(text.split("\n"), 1) if _MARKER.match(line)]
    raw = jupytext.reads(text, fmt="py:percent").cells
    if len(raw) != len(lines):
        raise LinlabError(f"{file}:1: every cell, the first one too, must open with a `# %%` line.")
    cells = [_read_cell(cell, f"{file}:{line}") for cell, line in zip(raw, lines, strict=True)]
    for cell in cells if generated else ():
        if cell.role == "answer":
            cell.refuse("a quiz takes no exercise. Move it to an assignment without a questions.toml.")
        if cell.name in {question.name for question in generated} - {""}:
            cell.refuse(f"the name {cell.name} is also used in questions.toml.")
    _check_outline([*cells, *generated], f"{file}:1")
    return [*cells, *generated]


def _read_cell(raw: Any, place: str) -> ScriptCell:
    written = {key: value for key, value in raw.metadata.items() if key != "lines_to_next_cell"}
    try:
        tags = Tags.model_validate(written)
    except ValidationError as error:
        problem, known = error.errors()[0], ", ".join(Tags.model_fields)
        cause = f"the tags are {known}" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise LinlabError(f"{place}: the tag {problem['loc'][0]} cannot be read: {cause}.") from None
    text = _CHECK_IMPORT.sub("", raw.source).strip("\n")
    role: MasterRole
    if raw.cell_type == "code":
        role = "answer" if tags.exercise else "check" if tags.check else "given" if tags.given else "shown"
    else:
        role = "written" if tags.question else "text"
    released = "YOUR ANSWER HERE" if role == "written" else text
    if role == "answer":
        released = _HELPER_METHODS.sub("", text) if form_of(tags.exercise, text) == "class" else text
        released = _SOLUTION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", released)
    name = tags.exercise or tags.check or tags.question
    cell = ScriptCell(role, text, released, name, tags, place)
    if bool(name) != (role in ("answer", "check", "written")) or (tags.question and role != "written"):
        cell.refuse("`question` belongs on a [markdown] cell, and `exercise` and `check` on code cells.")
    if name and not (name.isidentifier() and name.isascii()):
        cell.refuse(f"{name!r} cannot be a name. Use ASCII letters, digits and underscores.")
    if (tags.points is None) == (role in ("answer", "written")):
        cell.refuse("an exercise or a question needs `points=`, and no other cell takes it.")
    if role == "written" and (fault := rubric_fault(text, tags.points or 0)):
        cell.refuse(fault)
    _check_for_leaks(cell)
    return cell


def _check_for_leaks(cell: ScriptCell) -> None:
    leak = "its solution would reach the students"
    if _LOOKS_SECRET.search(cell.released):
        cell.refuse(
            f"{leak}. Use one `### BEGIN SOLUTION` and one `### END SOLUTION`, in an exercise's cell."
        )
    if has_rubric(cell.released):
        cell.refuse("this rubric would reach the students. Put it in the model answer's cell.")
    if cell.role != "answer":
        return
    markers = "between `### BEGIN SOLUTION` and `### END SOLUTION`"
    body = tree.body if (tree := chunks.parse(cell.released)) else []
    form = form_of(cell.name, cell.text)
    if form == "variable" and cell.name in chunks.variables(cell.text):
        if [type(node) for node in body] != [ast.Raise]:
            cell.refuse(f"{leak}. All of the code that computes {cell.name} must be {markers}.")
        if cell.tags.bans:
            cell.refuse("a variable takes no `bans`. Make the exercise a function.")
    elif [getattr(node, "name", "") for node in body] != [cell.name] or not _is_blank(body[0]):
        if form == "class":
            cell.refuse(
                f"{leak}. The cell must hold `class {cell.name}` alone. In each method but `__init__`, "
                f"all of the body but the docstring must be {markers}, and nothing else may be."
            )
        cell.refuse(
            f"{leak}. The cell must hold `def {cell.name}` alone, with all of its body but the docstring "
            f"{markers}."
        )


def _is_blank(node: ast.stmt) -> bool:
    members = node.body if isinstance(node, ast.ClassDef) else []
    fields = [part for part in members if not isinstance(part, ast.FunctionDef | ast.Expr | ast.AnnAssign)]
    return chunks.is_stub(node) and all(
        isinstance(f, ast.Assign) and isinstance(f.value, ast.Constant) for f in fields
    )


def _check_outline(cells: list[ScriptCell], place: str) -> None:
    if not cells or cells[0].role != "text" or not cells[0].text.startswith("# "):
        raise LinlabError(
            f"{place}: a master opens with a [markdown] cell whose first line is `# Its title`."
        )
    exercises = {cell.name: cell for cell in cells if cell.role == "answer"}
    seen: list[tuple[str, bool]] = []
    for before, cell in itertools.pairwise(cells):
        key = cell.name, cell.role == "check"
        if cell.name and key in seen:
            cell.refuse(f"the name {cell.name} is used twice.")
        if cell.role == "check" and (cell.name not in exercises or (cell.name, False) not in seen):
            cell.refuse(f"no exercise {cell.name!r} comes before this check.")
        if cell.role == "written" and before.role != "text":
            cell.refuse("a question's cell holds the model answer. Ask it in a [markdown] cell just above.")
        if cell.role in ("given", "shown", "check"):
            for name in chunks.bound_names(cell.text) & set(exercises):
                if re.search(rf"^((def|class) {name}\b|{name} =)", cell.text, re.MULTILINE):
                    cell.refuse(f"this cell defines {name}, so that solution would reach the students.")
        _check_references(cell, [name for name, _ in seen if name in exercises])
        seen.append(key)
    for name, cell in exercises.items():
        if (name, True) not in seen:
            cell.refuse(f'{name} needs a cell of visible checks, opened by `# %% check="{name}"`.')
    automatic = sum(cell.tags.points or 0 for cell in exercises.values())
    if not automatic or automatic < AUTOMATIC_SHARE * sum(cell.tags.points or 0 for cell in cells) - 1e-9:
        raise LinlabError(f"{place}: exercises must carry at least {AUTOMATIC_SHARE:.0%} of the points.")


def _check_references(cell: ScriptCell, earlier: list[str]) -> None:
    for helper in cell.tags.helpers:
        if helper not in earlier:
            cell.refuse(f"the helper {helper!r} is not an earlier exercise.")
    for ban in cell.tags.bans:
        try:
            if "." not in ban or not callable(pkgutil.resolve_name(ban)):
                raise ValueError(ban)
        except (ImportError, AttributeError, ValueError):
            cell.refuse(f"the ban {ban!r} names no function. Write it in full, as in 'numpy.linalg.inv'.")
