"""nbgrader's own steps from a source notebook to a released one, set as in nbgrader_config.py."""

import contextlib
import copy
from pathlib import Path

from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.nbgraderformat import SchemaTooOldError, reads
from nbgrader.preprocessors import Execute, IgnorePattern, SaveCells
from nbgrader.utils import find_all_files
from traitlets.config.loader import PyFileConfigLoader
from traitlets.utils.importstring import import_item

from autograder.core.errors import LinlabError
from autograder.course.master import Json


class Generator:
    def __init__(self, root: Path) -> None:
        try:
            config = PyFileConfigLoader("nbgrader_config.py", str(root)).load_config()
        except Exception as error:
            raise LinlabError(f"nbgrader_config.py could not be run: {error}. Mend it.") from error
        folders, stderr = CourseDirectory(config=config), IgnorePattern(config=config)
        self._root, self._config = root, config
        self._steps = GenerateAssignment(folders, config=config).preprocessors
        self.ignored_files: list[str] = folders.ignore
        self.ignored_stderr: str = stderr.pattern if stderr.enabled else ""
        self.editable: dict[str, list[str]] = Autograde(folders, config=config).exclude_overwriting
        self.cell_seconds: float = Execute(config=config).timeout or 0

    def files_in(self, source: Path) -> set[Path]:
        return set(map(Path, find_all_files(str(source), self.ignored_files)))

    def generate(self, path: Path) -> tuple[Json, list[Json]]:
        """The released notebook, and its cells as they were before the hidden tests were removed."""
        try:
            notebook = reads(path.read_text(encoding="utf-8"), 4)
        except SchemaTooOldError:
            raise LinlabError("its metadata is of an older nbgrader; `nbgrader update` converts it") from None
        language = notebook.metadata.get("kernelspec", {}).get("language", "python")
        if language.lower() != "python":
            raise LinlabError(f"its kernel runs {language}, and Linlab grades only Python")
        whole, resources = [], {"metadata": {"path": str(path.parent)}}
        with contextlib.chdir(self._root):  # headers and autotests.yml are looked for from there
            for step in (import_item(step) if isinstance(step, str) else step for step in self._steps):
                # It refuses any new cell once there are hand-ins, so `record_assignment` does its work.
                if issubclass(step, SaveCells):
                    whole = copy.deepcopy(notebook.cells)
                else:
                    notebook, resources = step(config=self._config)(notebook, resources)
        return notebook, whole
