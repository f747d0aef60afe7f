"""A public rule for `fit_newton`, as rounding differs between machines. Students get this file."""

import numpy as np

from autograder.testing.visible import as_parts, assert_close, rule


@rule("fit_newton")
def rounding_refuses_no_step(student):
    """Next to the optimum, where rounding hides the fall in the loss, the full step is accepted."""
    Xh = np.array([[1.0, -1], [1, -1], [1, -1], [1, -1], [1, 1], [1, 1], [1, 1]])
    y, best = np.array([0.0, 0, 0, 1, 0, 1, 1]), np.log([2 / 3, 6]) / 2
    for w0 in best + np.random.default_rng(0).uniform(2e-10, 1e-9, (40, 2)):
        w, _, _ = as_parts(student.fit_newton(Xh, y, 0.0, 1, 1e-12, w0), "w", "losses", "converged")
        assert_close(w, best, "w", rtol=0, atol=2e-11)
