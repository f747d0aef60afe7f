"""The seed alone decides which examples a class meets."""

import pytest

from autograder.kinds.lesson.examples import draw

pytestmark = pytest.mark.slow

SUITE = '''
import sys
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from autograder.testing import exercise

sys.path.insert(0, str(Path(__file__).parent))
import numbers_nearby


@exercise("total")
@given(st.lists(st.floats(-100, 100), min_size=30, max_size=30))
def test_total(student, values):
    """It adds the values."""
    assert student.total(values) == sum(values)
'''


def test_constants_in_imported_code_do_not_change_the_examples(tmp_path_factory):
    drawn = []
    for constant in (12.375, 87.625):
        folder = tmp_path_factory.mktemp("suite")
        (folder / "test_total.py").write_text(SUITE)
        (folder / "numbers_nearby.py").write_text(f"LIMITS = {[constant + n / 128 for n in range(500)]}\n")
        drawn.append(draw(folder, "seed", spares=0))
    assert drawn[0] == drawn[1]
    assert [len(graded) for graded, _ in drawn[0].values()] == [25]
