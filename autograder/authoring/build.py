"""`linlab build`: all that is generated from an assignment's source. Nothing is rewritten needlessly."""

import json
import re
from pathlib import Path

from autograder.authoring.generated import mirror, refuse_links, released_files
from autograder.authoring.notebooks import make_notebooks
from autograder.authoring.plain import build_plain
from autograder.authoring.quiz_cells import quiz_cells
from autograder.authoring.script import read_script
from autograder.authoring.solve import run_notebook
from autograder.course.layout import Course
from autograder.course.master import Json, assemble_master, dump_notebook, has_master, master_digest
from autograder.errors import LinlabError
from autograder.files import digest, digest_files, write_file
from autograder.gradebook.assignments import record_assignment
from autograder.gradebook.database import connect
from autograder.grader.hidden.examples import examples_for
from autograder.grader.rubric import load_rubrics
from autograder.quiz.questions import load_questions

# nbgrader splits exchange names at "+", globs and matches them unescaped, and skips folders of some names.
_NAME = re.compile(r"(?!(?:feedback|private)$)[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
# A plain assignment keeps the name that it had in nbgrader, such as "Problem Set 1.2".
_PLAIN_NAME = re.compile(r"(?!(?:feedback|private)$)\w[\w. -]{0,63}(?<![. ])")


def check_name(name: str, is_plain: bool = False) -> None:
    if not (_PLAIN_NAME if is_plain else _NAME).fullmatch(name):
        allowed = "letters, digits, spaces, dots" if is_plain else "ASCII letters, digits"
        raise LinlabError(
            f"nbgrader cannot handle an assignment named {name!r}. Start with a letter or a digit, use only "
            f"{allowed}, _ and -, and avoid the names feedback and private."
        )


def build(course: Course, name: str) -> list[Path]:
    """Return the files that changed. On an error nothing has been written."""
    check_name(course.require(name), is_plain=not has_master(course, name))
    changed = _build_lesson(course, name) if has_master(course, name) else build_plain(course, name)
    with connect(course) as db:
        record_assignment(course, db, name)
        return changed + [course.gradebook] * bool(db.total_changes)


def _build_lesson(course: Course, name: str) -> list[Path]:
    refuse_links(course, name)
    questions = load_questions(course, name)
    script = read_script(course.master_script(name), list(quiz_cells(questions)))
    source, released = make_notebooks(name, script, master_digest(course, name), quiz=bool(questions))
    if not questions:
        master = assemble_master(source, released)
        for rubric in load_rubrics(course, master, examples_for(course, name)).values():
            rubric.prove_model()
    notebook, files = f"{name}.ipynb", released_files(course, name)
    solved = _solved(course, name, source, files)
    changed = [path] if write_file(path := course.source(name) / notebook, dump_notebook(source)) else []
    changed += mirror(course.released(name), files | {notebook: dump_notebook(released).encode()})
    return changed + mirror(course.solved(name), files | {notebook: solved})


def _solved(course: Course, name: str, source: Json, files: dict[str, bytes]) -> bytes:
    """Outputs differ in their last digits between machines, so it is run again only when an input changed."""
    made_from = digest([dump_notebook(source), digest_files(files)])
    path = course.solved(name) / f"{name}.ipynb"
    if path.exists() and json.dumps(made_from).encode() in (content := path.read_bytes()):
        return content
    solved = run_notebook(name, source, files)
    metadata = solved["metadata"] | {"linlab": {"assignment": name, "solved_from": made_from}}
    return dump_notebook(solved | {"metadata": metadata}).encode()
