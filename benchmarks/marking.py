"""How long the marking page takes to show the next answer, in a small class and in a large one."""

import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import typer
from playwright.sync_api import Browser, Page, sync_playwright

from autograder.authoring.init import create_course
from autograder.batch.plan import make_plan
from autograder.batch.run import grade_class
from autograder.batch.worker import Outcome, Worker
from autograder.cli.console import say, show_table
from autograder.core.files import digest, write_file
from autograder.course.layout import Course
from autograder.course.master import load_master
from autograder.demo.notebooks import fill_in
from autograder.demo.written import written_answers
from autograder.intake.handin import read_folder
from benchmarks.classes import SEED
from benchmarks.measure import BIN

ASSIGNMENT, ANSWERS = "perceptron", 150
# From the item's key to the next answer in the page, so the time includes saving the mark.
_MARK_ONE = """() => new Promise((resolve) => {
  const start = performance.now();
  const watch = new MutationObserver(() => (watch.disconnect(), resolve(performance.now() - start)));
  watch.observe(document.getElementById("answer"), { attributeFilter: ["data-id"] });
  for (const key of ["1", "Enter"])
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
})"""


def show_marking(students: int = 200, large: int = 2000) -> None:
    if not (chromium := shutil.which("chromium")):
        raise typer.BadParameter("The marking page is timed in Chromium, which is not installed.")
    with tempfile.TemporaryDirectory(prefix="linlab-benchmark-") as scratch, ExitStack() as stack:
        courses = [_graded_class(Path(scratch, str(n)), size) for n, size in enumerate((students, large))]
        browser = stack.enter_context(sync_playwright()).chromium.launch(executable_path=chromium)
        pages, starts = zip(*(stack.enter_context(_page(browser, course)) for course in courses), strict=True)
        # In turn, so that whatever else the machine does slows both classes alike.
        rounds = [[page.evaluate(_MARK_ONE) for page in pages] for _ in range(min(ANSWERS, students))]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    say()
    show_table(
        ["Students", "Start of `mark`, s", "Next answer, median ms", "Ratio"],
        (
            (size, f"{start:.1f}", f"{median:.1f}", f"{median / medians[0]:.2f}")
            for size, start, median in zip((students, large), starts, medians, strict=True)
        ),
    )


def _graded_class(root: Path, size: int) -> Course:
    """Its hand-ins differ only in their written answers, so their code is graded once."""
    course = create_course(root, [ASSIGNMENT], SEED)
    master, rng = load_master(course, ASSIGNMENT), random.Random(SEED)
    written = {}
    for student in (f"s{number:05}" for number in range(size)):
        written[student] = {name: f"{text} {student}" for name, text in written_answers(master, rng).items()}
        write_file(course.submitted(student, ASSIGNMENT) / "work.ipynb", fill_in(master, written[student]))
    with Worker(make_plan(course, ASSIGNMENT, confined=True)) as worker:
        first = worker.grade_folder(min(written)).graded
    assert first

    def outcome(student: str) -> Outcome:
        digests = first.result.digests | {name: digest([text]) for name, text in written[student].items()}
        result = first.result.model_copy(update={"written": written[student], "digests": digests})
        hand_in = read_folder(course.submitted(student, ASSIGNMENT))
        return Outcome(student, hand_in.digest, first._replace(result=result))

    grade_class(course, ASSIGNMENT, lambda students: map(outcome, students))
    return course


@contextmanager
def _page(browser: Browser, course: Course) -> Iterator[tuple[Page, float]]:
    """The open page, and the seconds that the command took to print its address."""
    command, start = (
        [str(BIN / "linlab"), "mark", ASSIGNMENT, "--no-browser", "--port", "0"],
        time.monotonic(),
    )
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            (address,) = re.findall(r"http\S+", next(server.stdout or iter(())))
            seconds, page = time.monotonic() - start, browser.new_page()
            page.goto(address)
            page.fill("#welcome input", "Benchmark")
            page.keyboard.press("Enter")
            page.wait_for_selector("body[data-ready]", timeout=300_000)
            yield page, seconds
        finally:
            server.terminate()


if __name__ == "__main__":
    typer.run(show_marking)
