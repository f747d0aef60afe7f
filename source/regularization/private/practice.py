"""Public rules for `lasso` and `choose_lambda`. Students get this file.

An unfinished lasso depends on the order of a sweep, so no result is recorded for it.
Most tests of `choose_lambda` pass it a ridge regression, which is a solution, and so give no practice calls.
"""

import numpy as np

from autograder.testing.visible import Lambda, as_array, as_parts, assert_close, rule

SHIFTED_MEAN = Lambda("lambda Xh, y, lam: np.array([np.mean(y) + lam, 0])")
XH, Y = np.array([[1, 0], [1, 1], [1, 2], [1, 3]]), np.array([1, 2, 3, 6])


def assert_choice(student, lams, folds, best_lam, risks, y=1.0 * Y):
    found = as_parts(student.choose_lambda(SHIFTED_MEAN, XH, y, lams, np.array(folds)), "best_lam", "risks")
    assert_close(found[1], risks, "risks", rtol=1e-6)
    assert_close(found[0], best_lam, "best_lam")


@rule("choose_lambda")
def uneven_folds(student):
    """Every row counts equally, also when the folds differ in size."""
    assert_choice(student, np.array([0.0]), [0, 1, 1, 1], 0, [167 / 18])


@rule("choose_lambda")
def any_fold_numbers(student):
    """Folds may have any numbers."""
    assert_choice(student, np.array([0.0, 1]), [7, 2, 7, 2], 0, [6.5, 7.5])
    assert_choice(student, np.array([0.0, 1]), [0, -1, 0, -1], 0, [6.5, 7.5])


@rule("choose_lambda")
def order_of_the_risks(student):
    """risks follows the order of lams."""
    assert_choice(student, np.array([2.0, 0.5, 1]), [0, 1, 0, 1], 0.5, [10.5, 6.75, 7.5])


@rule("choose_lambda")
def ints_and_lists(student):
    """Ints give the same result as floats, and a list of lams the same as an array."""
    assert_choice(student, np.array([1, 2]), [0, 1, 0, 1], 1, [7.5, 10.5])
    assert_choice(student, np.array([0.5, 1]), [0, 1, 0, 1], 0.5, [6.75, 7.5], Y)
    assert_choice(student, [1.0, 2.0], [0, 1, 0, 1], 1, [7.5, 10.5])


@rule("choose_lambda")
def huge_risks(student):
    """Risks can be huge."""
    assert_choice(student, np.array([1e6, 2e6]), [0, 1, 0, 1], 1e6, [7.5e12, 10.5e12], 1e6 * Y)


DESIGN, TARGETS = np.array([[1.0, 1, 2], [1, -1, 0], [1, 1, 0], [1, -1, -2]]), np.array([4.0, 4, -4, -4])


def weights(student, scale=1.0, **options):
    return as_array(student.lasso(DESIGN, scale * TARGETS, scale, **options), (3,), "w")


def cost(w):
    return np.sum((TARGETS - DESIGN @ w) ** 2) + np.abs(w[1:]).sum()


@rule("lasso")
def one_sweep(student):
    """With max_iter = 1, or a huge tol, it returns the weights after the first sweep."""
    final, rough = weights(student), weights(student, tol=1000.0)
    first = weights(student, max_iter=1)
    assert first.any(), "w is still zero, as if no sweep had been made"
    assert not np.allclose(first, final, rtol=0, atol=1e-6), "w is the minimiser, which takes many sweeps"
    assert not np.allclose(rough, final, rtol=0, atol=1e-6), "with a huge tol, it goes on to the minimiser"
    assert cost(first) >= cost(rough) - 1e-6, (
        "it gets further with max_iter = 1 than in the sweep that a huge tol allows"
    )


@rule("lasso")
def large_weights(student):
    """The sweeps go on until one moves no weight by more than tol."""
    # The targets and lam are 1e5 times as large, and so is the minimiser.
    assert_close(weights(student, 1e5, tol=1e-6), [0, -3.625e5, 3.75e5], "w", rtol=0, atol=0.01)
