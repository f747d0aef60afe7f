"""The files of practice that a lesson's notebook carries."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from autograder.checks.calls import Lambda
from autograder.core import chunks
from autograder.core.errors import LinlabError
from autograder.core.files import digest, digest_files, read_tree
from autograder.course.layout import Course
from autograder.course.master import Master
from autograder.intake.borrow import offers_of
from autograder.kinds.lesson.catalogue import read_catalogue
from autograder.kinds.lesson.examples import draw
from autograder.kinds.lesson.exercise import load_exercises
from autograder.kinds.lesson.recorder import Recorder
from autograder.kinds.lesson.suite import explain
from autograder.kinds.shared.bundle import renamed
from autograder.practice.guard import statement_digests
from autograder.practice.rules import Rule, rules_in
from autograder.practice.stored import Unstorable
from autograder.practice.tutor import LESSON, RULES, records_file
from autograder.practice.watchdog import Watchdog

SEED = "\0practice"  # no course grades with it
MADE_FROM = "practice/exercises/made-from.txt"
_RECORDING = (
    "kinds/lesson/recorder.py",
    "kinds/lesson/questioning.py",
    "kinds/lesson/demands.py",
    "kinds/lesson/pairing.py",
    "practice/fingerprints.py",
    "practice/stored.py",
)


def practice_files(course: Course, master: Master, earlier: dict[str, bytes]) -> dict[str, bytes]:
    """Results differ in their last digits between machines, so `earlier` ones stay until an input changes."""
    if course.settings.practice_in(master.name) == "examples":
        return {}
    path = course.private(master.name) / "practice.py"
    rules = path.read_text("utf-8-sig") if path.exists() else ""
    made_from = _made_from(course, master).encode()
    if earlier.get(MADE_FROM) == made_from:
        records = {
            name: content for name, content in earlier.items() if name.startswith("practice/exercises/")
        }
    else:
        records = _record(course, master, _read_rules(rules, path, master)) | {MADE_FROM: made_from}
    return records | about_lesson(master) | {RULES: renamed(rules).encode()}


def require_current(course: Course, master: Master, built: dict[str, bytes]) -> None:
    """Practice from other tests could object to a right answer, and none may ship once it is off."""
    is_on = course.settings.practice_in(master.name) == "hints"
    if built and built.get(MADE_FROM) != (_made_from(course, master).encode() if is_on else None):
        raise LinlabError(
            f"The tests of {master.name}, or its `practice` setting, changed since its notebook was built. "
            f"Run `linlab build {master.name}`."
        )


def _made_from(course: Course, master: Master) -> str:
    private = [
        path for path in sorted(course.private(master.name).glob("*.py")) if path.name != "notebook.py"
    ]
    engine = [Path(__file__).parents[2] / file for file in _RECORDING]
    texts = [path.read_bytes().replace(b"\r\n", b"\n") for path in (*private, *engine)]
    data = digest_files(read_tree(course.source(master.name) / "data"))
    bans = [str(exercise.bans) for exercise in master.exercises.values()]
    return digest([*texts, *master.model_solution(), *bans, data])


def about_lesson(master: Master) -> dict[str, bytes]:
    shown = [cell.text for cell in master.having("shown")]
    # The grader has the lesson's constants, and whatever the given cells set.
    kept = {name for name, _ in offers_of(shown)} | set(master.exercises)
    kept = kept.union(*(chunks.variables(cell.text) for cell in master.having("given")), master.given_names())
    about = {
        "exercises": list(master.exercises),
        "off_limits": master.off_limits,
        "variables": sorted({name for text in shown for name in chunks.variables(text)} - kept),
        "statements": sorted({key for text in shown for key in statement_digests(text)}),
    }
    return {LESSON: json.dumps(about).encode()}


def _read_rules(source: str, path: Path, master: Master) -> dict[str, list[Rule]]:
    try:
        rules = rules_in(source, str(path))
    except Exception as error:
        raise LinlabError(explain(error, path.parent)) from error
    if unknown := rules.keys() - master.exercises.keys() - master.given_exercises.keys():
        raise LinlabError(f"{Path(*path.parts[-4:])}: there is no exercise {min(unknown)!r} in the master.")
    return rules


def _record(course: Course, master: Master, rules: dict[str, list[Rule]]) -> dict[str, bytes]:
    if not master.exercises:
        return {}
    folder = course.private(master.name)
    suites = load_exercises(course, master, draw(folder, SEED, spares=0))
    sources = {cell.name: cell.solution for cell in master.having("answer")}
    alternatives = read_catalogue(folder / "alternatives.py", master, next(iter(suites.values())).model)
    files = {}
    with Watchdog(course.settings.limits.cpu_seconds) as watchdog, np.errstate(all="ignore"):
        # A variable's value is its solution, so none is recorded.
        recorders = {
            name: Recorder(suite, alternatives.of(name), watchdog)
            for name, suite in suites.items()
            if name not in master.variables
        }
        functions: dict[str, Lambda] = {}

        @cache
        def is_a_solution(source: str) -> bool:
            return any(recorder.is_solved_by(functions[source]) for recorder in recorders.values())

        def gives_away(function: Lambda) -> bool:
            functions[function.source] = function
            return is_a_solution(function.source)

        for name, recorder in recorders.items():
            try:
                data = recorder.record(sources[name], rules.get(name, []), gives_away)
                files[records_file(name)] = json.dumps(data, separators=(",", ":")).encode()
            except Unstorable:
                continue  # its check keeps the worked examples
    return files
