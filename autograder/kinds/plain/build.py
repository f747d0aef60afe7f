"""Building a plain nbgrader assignment with nbgrader's own steps, set as in nbgrader_config.py."""

import contextlib
from pathlib import Path
from typing import Any

from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.course.layout import Course
from autograder.course.master import Json, dump_notebook
from autograder.kinds.plain.built import BuildRecord, built_path, role_of, source_digest
from autograder.kinds.shared.generated import mirror, refuse_links, released_files

LONGEST_CELL = 600  # seconds, where nbgrader is set to wait for ever


def build_plain(course: Course, name: str) -> list[Path]:
    from nbgrader.converters import Autograde, GenerateAssignment
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.preprocessors import Execute, IgnorePattern
    from nbgrader.utils import find_all_files

    config, source = _read_config(course), course.source(name)
    folders = CourseDirectory(config=config)
    refuse_links(course, name, folders.ignore)
    steps = GenerateAssignment(folders, config=config).preprocessors
    allowed = set(map(Path, find_all_files(str(source), folders.ignore)))
    files = {file: data for file, data in released_files(course, name).items() if source / file in allowed}
    tests = {}
    for path in sorted(source.glob("[!.]*.ipynb")):
        try:
            # Headers and autotests.yml are looked for from the course's folder.
            with contextlib.chdir(course.root):
                released, tests[path.stem] = _generate(path, steps, config)
        except Exception as error:
            cause = " ".join(str(error).split())[:300].rstrip(".")
            raise LinlabError(f"source/{name}/{path.name}: {cause}. Mend it and build again.") from error
        files[path.name] = dump_notebook(released).encode()
    ignored = IgnorePattern(config=config)
    timeout = Execute(config=config).timeout
    built = BuildRecord(
        built_from=source_digest(course, name),
        tests=tests,
        editable=Autograde(folders, config=config).exclude_overwriting.get(name, []),
        ignored_stderr=ignored.pattern if ignored.enabled else "",
        cell_seconds=timeout if timeout and timeout > 0 else LONGEST_CELL,
    )
    changed, path = mirror(course.released(name), files), built_path(course, name)
    return changed + [path] * write_file(path, built.model_dump_json(indent=1) + "\n")


def _read_config(course: Course) -> Any:
    from traitlets.config.loader import PyFileConfigLoader

    try:
        return PyFileConfigLoader("nbgrader_config.py", str(course.root)).load_config()
    except Exception as error:
        raise LinlabError(f"nbgrader_config.py could not be run: {error}. Mend it.") from error


def _generate(path: Path, steps: list[Any], config: Any) -> tuple[Json, dict[str, str]]:
    """The released notebook, and each test cell as it was before its hidden part was removed."""
    from nbgrader.nbgraderformat import SchemaTooOldError, reads
    from nbgrader.preprocessors import SaveCells
    from traitlets.utils.importstring import import_item

    try:
        notebook = reads(path.read_text(encoding="utf-8"), 4)
    except SchemaTooOldError:
        raise LinlabError("its metadata is of an older nbgrader; `nbgrader update` converts it") from None
    language = notebook.metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise LinlabError(f"its kernel runs {language}, and Linlab grades only Python")
    tests = {}
    resources = {"metadata": {"path": str(path.parent)}}
    for step in (import_item(step) if isinstance(step, str) else step for step in steps):
        # It refuses any new cell once there are hand-ins, so `record_assignment` does its work.
        if issubclass(step, SaveCells):
            tests = {c.metadata.nbgrader.grade_id: c.source for c in notebook.cells if role_of(c) == "test"}
        else:
            notebook, resources = step(config=config)(notebook, resources)
    return notebook, tests
