"""The names that tests, mistakes and alternatives import. See docs/writing-an-assignment.md."""

from autograder.checks.calls import Lambda
from autograder.checks.tables import as_series, as_table, assert_same_table
from autograder.checks.values import (
    as_array,
    as_flag,
    as_number,
    as_parts,
    assert_close,
    assert_same_for_ints,
    says,
)
from autograder.testing.marks import alternative, compared_by, edge, exercise, mistake, side_condition, traits
from autograder.testing.problems import central_differences, generators, matrix_with_condition

__all__ = [
    "Lambda",
    "alternative",
    "as_array",
    "as_flag",
    "as_number",
    "as_parts",
    "as_series",
    "as_table",
    "assert_close",
    "assert_same_for_ints",
    "assert_same_table",
    "central_differences",
    "compared_by",
    "edge",
    "exercise",
    "generators",
    "matrix_with_condition",
    "mistake",
    "says",
    "side_condition",
    "traits",
]
