import os

import pytest
from nbgrader.apps import NbGraderAPI
from support import BIN
from traitlets.config.loader import PyFileConfigLoader


@pytest.fixture
def api(course, monkeypatch):
    """Makes what formgrader makes for each request: the object whose methods are its buttons."""
    monkeypatch.setenv("PATH", str(BIN), prepend=os.pathsep)
    return lambda: NbGraderAPI(
        config=PyFileConfigLoader("nbgrader_config.py", str(course.root)).load_config()
    )
