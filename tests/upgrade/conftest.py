import shutil
from pathlib import Path

import pytest

from autograder.course.layout import Course


@pytest.fixture
def old(tmp_path):
    """A course that was made, graded and marked with Linlab 0.1.0; make_course.py says how."""
    shutil.unpack_archive(Path(__file__).with_name("course-0.1.0.tar.xz"), tmp_path / "old", filter="tar")
    return Course.open(tmp_path / "old")
