"""Public rules for the searches' budget, and for a padding too small for a practice call to show.

Students get this file.
"""

import numpy as np

from autograder.testing.visible import assert_close, rule


@rule("cv_risk")
def small_column(student):
    """A column of very small numbers is fitted like any other."""
    X = np.array([[0.002, 1], [0, 4], [0.003, 3], [0.005, 0], [0.001, 2], [0.004, 6], [0.007, 1]])
    y = np.array([21.0, 14, 25, 30, 18, 23, 37])
    assert_close(student.cv_risk(X, y, [0, 1], np.arange(7)), 5.359610218, rtol=2e-6)


def assert_within_budget(search):
    asked = set()

    def risk(subset):
        asked.add(columns := frozenset(map(int, subset)))
        return float(sum(2**j for j in columns) * 37 % 67)

    search(risk, 5)
    assert len(asked) <= 16, (
        "for d = 5 it asks about more than 16 distinct subsets, which is over its budget. Ask only about the "
        "start, and about subsets that are one step on from the current one"
    )


@rule("forward_stepwise")
def forward_budget(student):
    """risk is called on at most 1 + d(d + 1)/2 distinct subsets."""
    assert_within_budget(student.forward_stepwise)


@rule("backward_stepwise")
def backward_budget(student):
    """risk is called on at most 1 + d(d + 1)/2 distinct subsets."""
    assert_within_budget(student.backward_stepwise)
