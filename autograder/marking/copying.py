"""Helping a person to look for copied work. Nothing here judges it, or changes a grade."""

import ast
import re
import shutil
import sqlite3
from collections import defaultdict
from pathlib import Path

from autograder.core import chunks
from autograder.core.errors import LinlabError
from autograder.core.files import digest, write_file
from autograder.course.layout import Course
from autograder.course.master import bare, tags, text_of
from autograder.gradebook.database import connect
from autograder.gradebook.results import load_result, stamps
from autograder.gradebook.submission import find_submission
from autograder.gradebook.teams import load_teams
from autograder.intake.cells import decode, is_script
from autograder.marking.cells import Notebooks, as_typed, without_pictures

MIN_WORDS = 8  # shorter answers are often the same by chance


def _graded(course: Course, db: sqlite3.Connection, assignment: str) -> list[str]:
    """A team goes by its first member."""
    teams = load_teams(course, assignment)
    return sorted({teams.of(s).members[0] for s in stamps(db, assignment)})


def same_words(course: Course, assignment: str) -> list[tuple[str, list[str]]]:
    """Each question with a group of students whose answers to it are the same, word for word."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    with connect(course) as db:
        for student in _graded(course, db, assignment):
            result = load_result(db, assignment, student)
            for question, text in result.written.items() if result else ():
                if len(words := re.findall(r"\w+", without_pictures(text).casefold())) >= MIN_WORDS:
                    groups[question, digest(words)].append(student)
    return sorted((question, students) for (question, _), students in groups.items() if students[1:])


def write_sources(course: Course, assignment: str, to: Path | None) -> tuple[Path, int]:
    """Write ID.py and ID.txt for each graded hand-in, and return the folder and their number."""
    notebooks, count = Notebooks(course, course.require(assignment)), 0
    folder = to or course.outbox / f"{assignment}-sources"
    if to is None:
        shutil.rmtree(folder, ignore_errors=True)  # work that has since gone to another id would match itself
    released = notebooks.our_cells
    stubs = [cell for cell in released if tags(cell).get("solution")]
    our_code = _Ours([bare(text_of(cell)) for cell in released if cell["cell_type"] == "code"], is_whole=True)
    our_lines = {line.strip() for cell in released for line in text_of(cell).split("\n")} - {""}
    with connect(course) as db:
        results = {s: load_result(db, assignment, s) for s in _graded(course, db, assignment)}
    for student, result in results.items():
        code, text = [], []
        for cell in notebooks.own_cells(student, result) if result else []:
            if cell["cell_type"] == "code":
                stub = [text_of(s) for s in stubs if tags(s).get("grade_id") == tags(cell).get("grade_id")]
                code.append(_Ours(stub).removed_from(our_code.removed_from(bare(text_of(cell)))))
            else:
                text.append("\n".join(x for x in as_typed(cell).split("\n") if x.strip() not in our_lines))
        code += map(our_code.removed_from, _modules(course, assignment, student))
        files = {folder / f"{student}.py": code, folder / f"{student}.txt": text}
        for path, parts in files.items():
            if content := "\n\n".join(part.strip("\n") for part in parts if part.strip()):
                write_file(path, content + "\n")
        count += any(part.strip() for part in code + text)
    if not count:
        raise LinlabError(f"{assignment} has no graded work. Collect and grade first.")
    return folder, count


def _modules(course: Course, assignment: str, student: str) -> list[str]:
    """The student's own .py files beside a notebook. Without a notebook, one of them was graded as it."""
    files = find_submission(course, assignment, student).hand_in.files
    ours = {path.name for path in course.released(assignment).rglob("*.py")}
    own = [decode(files[name]) for name in sorted(files) if is_script(name) and Path(name).name not in ours]
    return own if any(name.lower().endswith(".ipynb") for name in files) else []


def _parse(code: str) -> ast.Module | None:
    return chunks.parse(re.sub(r"(?m)^(\s*)[%!].*", r"\1pass", code))


class _Ours:
    """Code that the course handed out. The `def` line above a student's own code stays, to keep it Python."""

    def __init__(self, texts: list[str], is_whole: bool = False) -> None:
        """With `is_whole`, only docstrings and top-level statements count: a small one may be anybody's."""
        self._lines = {line.strip() for text in texts for line in text.split("\n")} - {""}
        self._top, self._inner, self._defined = set[str](), set[str](), set[str]()
        for tree in filter(None, map(_parse, texts)):
            self._top |= {ast.dump(node) for node in tree.body}
            self._defined |= {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
            self._inner |= {
                ast.dump(node)
                for node in ast.walk(tree)
                if isinstance(node, ast.stmt) and (not is_whole or _is_docstring(node))
            }

    def removed_from(self, code: str) -> str:
        lines, tree = code.split("\n"), _parse(code)
        if tree is None:
            return "\n".join(line for line in lines if line.strip() not in self._lines)
        gone = {n for n, line in enumerate(lines) if line.strip() in self._lines and line.strip()[0] == "#"}
        for top in tree.body:
            body = top.body if isinstance(top, ast.FunctionDef | ast.ClassDef) else []
            # The docstring of our function may be that of an earlier release.
            docstring = [
                n for n in body[:1] if _is_docstring(n) and getattr(top, "name", "") in self._defined
            ]
            ours = [
                n for n in body if (n in docstring or ast.dump(n) in self._inner) and n.lineno > top.lineno
            ]
            is_ours = ast.dump(top) in self._top or (body and ours == body)
            for node in [top] if is_ours else ours:
                gone |= set(range(chunks.first_line(node) - 1, node.end_lineno or node.lineno))
        return "\n".join(line for number, line in enumerate(lines) if number not in gone)


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
