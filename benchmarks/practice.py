"""The CPU time of each exercise's check on the model solution: `python -m benchmarks.practice`."""

import statistics
import time
from pathlib import Path

from autograder.course.layout import Course
from autograder.course.master import load_master
from autograder.kinds.lesson.rehearsal import Rehearsal
from autograder.kinds.shared.bundle import helper_cell_in


def main() -> None:
    course, seconds = Course.open(Path()), {}
    for lesson in course.assignments():
        if any(course.private(lesson).glob("test_*.py")):
            master, folder = load_master(course, lesson), course.released(lesson)
            rehearsal = Rehearsal(master, helper_cell_in(folder / f"{lesson}.ipynb"), folder)
            for name in master.exercises:
                started = time.process_time()
                if failure := rehearsal.check(name, []):
                    raise failure
                seconds[name] = time.process_time() - started
    slowest, median = max(seconds, key=seconds.__getitem__), statistics.median(seconds.values())
    print(f"{len(seconds)} checks. Median: {median:.3f} s. Slowest: {slowest}, {seconds[slowest]:.2f} s.")


if __name__ == "__main__":
    main()
