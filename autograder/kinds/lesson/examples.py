"""Hypothesis's examples, drawn once per assignment and seed so that every student meets the same ones.

They are drawn in a process of their own (this module, run as a script), which changes Hypothesis, and cached.
"""

import contextlib
import os
import pickle
import platform
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import TYPE_CHECKING, Any

from autograder.core.errors import LinlabError
from autograder.core.files import digest, digest_files, read_tree, write_file
from autograder.core.processes import start_python
from autograder.course.layout import Course

if TYPE_CHECKING:
    from autograder.kinds.lesson.suite import HiddenTest

EXAMPLES = 25
SPARES = 12

# By test: the graded examples, smallest first, and spares that only ever shrink a failure's report.
# Each stays pickled until it is replayed, so that no test's body can change it for the next student.
Drawn = dict[str, tuple[list[bytes], list[bytes]]]


def examples_for(course: Course, assignment: str) -> Drawn:
    folder = course.private(assignment)
    tests = {path.name: path.read_bytes() for path in folder.glob("*test*.py")}
    data = read_tree(course.source(assignment) / "data")
    engine = [Path(__file__), Path(__file__).parents[2] / "testing" / "problems.py"]
    software = [platform.python_version(), version("hypothesis"), version("numpy"), version("pandas")]
    parts = [course.settings.seed, *software, digest_files(tests | data)]
    key = digest([*parts, *(path.read_bytes() for path in engine)])
    cache = course.state / "examples" / f"{assignment}.{key}.pickle"
    with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
        return dict(pickle.loads(cache.read_bytes()))
    drawn = draw(folder, course.settings.seed)
    with contextlib.suppress(OSError):  # a read-only course can still score files
        for old in cache.parent.glob(f"{assignment}.*.pickle"):
            old.unlink()
        write_file(cache, pickle.dumps(drawn))
    return drawn


def draw(folder: Path, seed: str, spares: int = SPARES) -> Drawn:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "drawn.pickle")
        run = start_python(
            "-m", __name__, env=os.environ, cwd=scratch, stdin=PIPE, stdout=DEVNULL, stderr=PIPE
        )
        said = run.communicate(pickle.dumps((folder, seed, spares, output)))[1].decode(errors="replace")
        if run.returncode:
            raise LinlabError(said.strip().rpartition("\n")[2] or "Drawing failed.")
        return dict(pickle.loads(output.read_bytes()))


class _Enough(BaseException):
    pass


def _record(test: "HiddenTest", seed: str, at_most: int | None = None) -> list[bytes]:
    import hypothesis
    from hypothesis.strategies import DataObject

    examples: list[bytes] = []

    def recorder(**arguments: Any) -> None:
        if len(examples) == at_most:
            raise _Enough
        drawn = {name: value for name, value in arguments.items() if name not in (*test.fixtures, "student")}
        if any(isinstance(value, DataObject) for value in drawn.values()):
            raise TypeError("st.data() cannot be replayed; draw in a @st.composite strategy instead")
        examples.append(pickle.dumps(drawn))

    function: Any = hypothesis.seed(int(digest([seed, test.id]), 16))(test.function)
    function.hypothesis.inner_test = recorder
    with contextlib.suppress(_Enough):
        function(student=None, **test.fixtures)
    return sorted(dict.fromkeys(examples), key=len)


def _main() -> None:
    from hypothesis import HealthCheck, Phase, settings
    from hypothesis.internal.conjecture import providers

    from autograder.kinds.lesson.suite import collect, explain

    folder, seed, spares, output = pickle.load(sys.stdin.buffer)
    settings.register_profile(
        "linlab",
        max_examples=EXAMPLES,
        phases=[Phase.explicit, Phase.generate],
        database=None,
        deadline=None,
        derandomize=False,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("linlab")
    # Hypothesis borrows constants from imported code, so a checkout and an install would draw differently.
    providers._get_local_constants = lambda: providers._local_constants
    drawn: Drawn = {}
    try:
        tests = collect(folder)
    except LinlabError as error:
        sys.exit(str(error))
    for test in tests:
        try:
            graded = _record(test, seed) if test.is_drawn else [pickle.dumps({})]
            extra = _record(test, f"{seed} spares", spares) if test.is_drawn and spares else []
        except Exception as error:
            cause = explain(error, folder).removeprefix(f"{folder}: ")
            sys.exit(f"{test.place}: the examples of {test.id} could not be drawn: {cause}")
        drawn[test.id] = graded, [example for example in extra if example not in graded]
    output.write_bytes(pickle.dumps(drawn))


if __name__ == "__main__":
    _main()
