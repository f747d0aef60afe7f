"""Running a whole lesson, so that a test can compare its prose with what its cells compute."""

import re
import runpy
import sys
from types import SimpleNamespace

import matplotlib.pyplot as plt
import pytest
from support import CHECKOUT


class LessonRun:
    def __init__(self, name):
        self.cells, variables = [], {}
        for cell in re.split(r"^# %%", CHECKOUT.master_script(name).read_text(), flags=re.MULTILINE)[1:]:
            tags, _, text = cell.partition("\n")
            if "[markdown]" in tags:
                words = re.sub(r"^#", "", text, flags=re.MULTILINE).split()
                self.cells.append((" ".join(words), SimpleNamespace(**variables)))
            else:
                exec(text, variables)

    def at(self, words):
        """The notebook's variables as they are at the first text cell that has these words."""
        return next(variables for text, variables in self.cells if words in text)

    def says(self, *phrases):
        for phrase in phrases:
            assert any(phrase in text for text, _ in self.cells), f"the lesson does not say: {phrase}"


@pytest.fixture(scope="module")
def run(request):
    """The lesson NAME of the module test_NAME_values, run with the model solution."""
    name = request.path.stem.removeprefix("test_").removesuffix("_values")
    figures = SimpleNamespace(**runpy.run_path(str(CHECKOUT.source(name) / "figures.py")))
    plt.switch_backend("agg")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "figures", figures)
        patch.setattr(plt, "show", plt.close)
        return LessonRun(name)


def pytest_itemcollected(item):
    if "run" in item.fixturenames:
        item.add_marker(pytest.mark.slow)
