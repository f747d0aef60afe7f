"""Public rules for `fit_glm`, whose steps depend on the student's damping. Students get this file."""

import numpy as np

from autograder.testing.visible import as_array, as_flag, as_parts, rule

XH, LABELS = np.array([[1.0, 0], [1, 1], [1, 2], [1, 3], [1, 5]]), np.array([0.0, 1, 0, 1, 1])


def fit(student, **options):
    w, converged = as_parts(student.fit_glm(XH, LABELS, "bernoulli", **options), "w", "converged")
    return as_array(w, (2,), "w"), as_flag(converged, "converged")


@rule("fit_glm")
def one_step_is_one_step(student):
    """With max_iter = 1 it takes one step."""
    w, converged = fit(student, max_iter=1)
    assert w.any(), "w is still zero, though one step was allowed"
    assert not converged, "it converged, which takes more than the one step that was allowed"


@rule("fit_glm")
def last_step_may_meet_tol(student):
    """converged says whether w meets tol, even if it took the last step allowed to get there."""
    final, _ = fit(student, tol=0.01)
    for steps in range(1, 101):
        w, converged = fit(student, max_iter=steps, tol=0.01)
        if np.array_equal(w, final):
            assert converged, "converged is False for the weights at which a longer run stops"
            return
