"""The pytest plugin that lets an author run hidden tests as they are, against the model solution."""

from typing import Any

import pytest


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "exercise(name, weight, side): a hidden test of a Linlab exercise")


@pytest.fixture(scope="module")
def student(request: pytest.FixtureRequest) -> Any:
    # Every pytest run in this environment loads the plugin, so the engine is imported only on demand.
    from autograder.checks.proxy import Interface, StudentProxy
    from autograder.course.layout import Course
    from autograder.course.master import load_master
    from autograder.kinds.lesson.catalogue import model_namespace
    from autograder.kinds.lesson.crossing import Witness

    source = request.path.parents[1]
    master = load_master(Course.open(source.parents[1]), source.name)
    model = model_namespace(master, source)
    return StudentProxy(Witness(model, is_strict=True), Interface(model, master.variables, None, None))
