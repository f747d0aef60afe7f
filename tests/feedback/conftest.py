"""One graded class, shared by the tests of the pages."""

import pytest
from support import blank, copy_course, notebook, submit, variant

from autograder.batch.plan import make_plan
from autograder.batch.run import grade_class
from autograder.batch.worker import Worker
from autograder.gradebook.database import connect

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


def hand_ins():
    tricks = [SCRIPT, f"`{SCRIPT}`", rf"$\text{{{SCRIPT}}}$", r"$\href{javascript:window.ran=1}{x}$"]
    tricks += ["[link](javascript:window.ran=1) ![picture](picture.png)"]
    last = variant("returns_last")
    yield "right", notebook(reading_the_bound=r"It is an *upper* limit, $(R/\gamma)^2$.")
    yield "slip", notebook(predict=variant("zero_stays_zero"), pocket=last, reading_the_bound="No idea.")
    yield "alike-1", notebook(margins="def margins(Xh, y, w):\n    return y + Xh @ w", pocket=last)
    yield "alike-2", notebook(margins="def margins(Xh, y, w):\n    return np.dot(Xh, w) + y")
    raises = f"def update_bound(Xh, y, u):\n    raise ValueError({SCRIPT!r})"
    hostile = blank(update_bound=raises, reading_the_bound="\n\n".join(tricks))
    hostile["cells"].append({"cell_type": "markdown", "metadata": {}, "source": SCRIPT})
    yield "hostile", hostile
    yield "cut", '{"cells": ['


@pytest.fixture(scope="session")
def script():
    """What must stay text: it sets `window.ran`."""
    return SCRIPT


@pytest.fixture(scope="session")
def grade_all():
    def grade_all(course, assignment):
        with Worker(make_plan(course, assignment, confined=True)) as worker:
            assert not grade_class(course, assignment, lambda ids: map(worker.grade_folder, ids)).faults

    return grade_all


@pytest.fixture(scope="session")
def graded(grade_all, pristine, tmp_path_factory):
    """Five graded students, one unreadable and one missing. Change only copies of it."""
    course = copy_course(pristine, tmp_path_factory.mktemp("graded") / "course")
    for student, content in hand_ins():
        submit(course, student, content)
    path = course.submitted("hostile", "perceptron") / "perceptron.ipynb"
    path.rename(path.with_name("<img src=x onerror='window.ran = 1'>.ipynb"))
    grade_all(course, "perceptron")
    with connect(course) as db:
        db.execute("INSERT INTO student (id) VALUES ('absent')")
        db.execute("UPDATE student SET first_name = ?1, last_name = ?1 WHERE id = 'hostile'", (SCRIPT,))
    return course


@pytest.fixture
def term(graded, tmp_path):
    return copy_course(graded, tmp_path / "term")


@pytest.fixture
def page(browser):
    """A tab that can reach only files and this machine. Formgrader would fetch MathJax."""
    context = browser.new_context()
    context.set_default_timeout(180_000)
    context.route(lambda url: not url.startswith(("file:", "http://127.0.0.1:")), lambda route: route.abort())
    yield context.new_page()
    context.close()
