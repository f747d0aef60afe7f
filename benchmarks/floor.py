"""The least that grading can cost: the students' functions and the checks, on examples already drawn.

It reads (course, assignment, submissions) from a pickle, and prints its loop's time and the passes as JSON.
"""

import contextlib
import json
import pickle
import sys
import time
import warnings
from pathlib import Path
from typing import Any

from autograder.course.master import load_master
from autograder.kinds.lesson.examples import examples_for
from autograder.kinds.lesson.suite import collect
from benchmarks.beside import LocalStudent


def main(course: Any, assignment: str, submissions: dict[str, dict[str, str]]) -> None:
    master, drawn = load_master(course, assignment), examples_for(course, assignment)
    tests = collect(course.private(assignment))
    warnings.simplefilter("ignore")
    passes: list[tuple[str, str]] = []
    wall, cpu = time.perf_counter(), time.process_time()
    with contextlib.redirect_stdout(None):
        for student, answers in submissions.items():
            namespace: dict[str, Any] = {}
            for cell in master.having("given", "answer"):
                exec(answers.get(cell.name, cell.text), namespace)
            failed = set()
            for test in tests:
                try:
                    for example in drawn[test.id][0]:
                        test.body(student=LocalStudent(namespace), **test.fixtures, **pickle.loads(example))
                except Exception:
                    failed.add(test.exercise)
            passes += [(student, name) for name in answers if name not in failed]
    print(
        json.dumps({"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu, "passes": passes})
    )


if __name__ == "__main__":
    main(*pickle.loads(Path(sys.argv[1]).read_bytes()))
