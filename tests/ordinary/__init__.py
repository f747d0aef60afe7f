"""An assignment of classes, tables and variables: the examples of the author's guide, and some more."""

import re
from pathlib import Path

from support import ROOT

from autograder.core.files import write_file

NAME = "ordinary"
IMPORTS = """
from dataclasses import dataclass
import numpy as np, pandas as pd, pytest
from hypothesis import given, settings
from autograder.testing import *
"""
GUIDE = (ROOT / "docs/writing-an-assignment.md").read_text()


def _text(stem, in_guide):
    examples = re.findall(rf"(?s)```python\n# {in_guide}\n(.*?)```", GUIDE)
    return "\n".join([*examples, (Path(__file__).parent / f"{stem}.py.txt").read_text()])


def write_assignment(course):
    script = "# %% [markdown]\n# # Ordinary\n\n" + _text("notebook", "notebook.py")
    for name in re.findall(r'exercise="(\w+)"', script):
        script += f'\n# %% check="{name}"\n@check("{name}")\ndef _():\n    assert {name} is not None\n'
    folder = course.private(NAME)
    write_file(folder.parent / "data/ages.txt", "20 30 70")
    write_file(folder / "notebook.py", script)
    write_file(folder / f"test_{NAME}.py", IMPORTS + _text("test", "test_NAME.py"))
    for stem in ("mistakes", "alternatives"):
        write_file(folder / f"{stem}.py", IMPORTS + _text(stem, f"{stem}.py"))
