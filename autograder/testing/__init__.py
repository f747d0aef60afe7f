"""The names that tests, mistakes and alternatives import. See docs/writing-an-assignment.md."""

from autograder.testing.marks import alternative, compared_by, exercise, mistake, side_condition, traits
from autograder.testing.problems import Lambda, central_differences, generators, matrix_with_condition
from autograder.testing.values import as_array, as_flag, as_number, as_parts, assert_close

__all__ = [
    "Lambda",
    "alternative",
    "as_array",
    "as_flag",
    "as_number",
    "as_parts",
    "assert_close",
    "central_differences",
    "compared_by",
    "exercise",
    "generators",
    "matrix_with_condition",
    "mistake",
    "side_condition",
    "traits",
]
