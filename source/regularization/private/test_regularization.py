"""Hidden tests. A lasso is judged by the KKT conditions, never by its iterates."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
    Lambda,
    as_array,
    as_number,
    as_parts,
    assert_close,
    assert_same_for_ints,
    edge,
    exercise,
    generators,
    says,
    side_condition,
)

very_few = settings(max_examples=4)
few = settings(max_examples=7)
some = settings(max_examples=12)


def design(X):
    return np.insert(np.asarray(X, dtype=float), 0, 1, axis=1)


def as_ints(arrays):
    return [np.rint(array).astype(int) for array in arrays]


WHOLE = design([[0, 4], [1, 0], [2, 1], [4, 2], [3, -1]]), np.array([11.0, 14, 17, 18, 22])
NEGATIVE = design([[1.5, 0.0], [2.0, 1.0], [4.0, 0.5], [0.5, -2.0]]), np.array([-3.0, -6.5, -12.0, 0.5])
# Centred, so that plain and centred sweeps agree. Its first feature enters only after the second.
LATE = design([[1.0, 2.0], [-1.0, 0.0], [1.0, 0.0], [-1.0, -2.0]]), np.array([4.0, 4.0, -4.0, -4.0])
# Nearly parallel features, which take about 2,000 sweeps.
SLOW = design([[1.0, 1.09], [-1.0, -0.91], [1.0, 0.91], [-1.0, -1.09]]), np.array([1.0, 1.0, -1.0, -1.0])
# Centred and orthogonal columns, for which one sweep is exact.
SIGNS = np.array([[1.0, 1, 1], [-1, 1, -1], [1, -1, -1], [-1, -1, 1]])
# Powers of two, so that every sweep is exact although a weight is 2⁶⁰.
TINY = design(SIGNS[:, :2] * [2.0**-60, 1]), np.array([3.0, -1, 3, -1]), 2.0**-57


def negative_gradient(Xh, y, w):
    return 2 * Xh.T @ (y - Xh @ w)


def highest_strength(Xh, y):
    return np.abs(2 * Xh.T @ (y - y.mean()))[1:].max()


def ridge_of(Xh, y, lam):
    """Least squares, with one more row for each penalised weight."""
    extra = np.sqrt(lam) * np.eye(Xh.shape[1])[1:]
    return np.linalg.lstsq(np.vstack([Xh, extra]), np.append(y, np.zeros(len(extra))))[0]


def is_tame(Xh, lam):
    return np.linalg.cond(Xh.T @ Xh + np.diag([0] + [lam] * (Xh.shape[1] - 1))) < 1e7


def settles(Xh, y, lam, sweeps=200):
    """Whether plain coordinate descent stops soon, so that an answer in pure Python has time to spare."""
    gram, target, w = Xh.T @ Xh, Xh.T @ y, np.zeros(Xh.shape[1])
    for _ in range(sweeps):
        before = w.copy()
        for j in np.flatnonzero(np.diag(gram)):
            rho, t = target[j] - gram[j] @ w + gram[j, j] * w[j], lam / 2 if j else 0
            w[j] = (rho - np.clip(rho, -t, t)) / gram[j, j]
        if np.abs(w - before).max() <= 1e-8:
            return True
    return False


def sample(rng, n, d):
    """Correlated, uncentred features of mixed scale, and a large intercept."""
    Z = rng.normal(size=(n, d)) + 0.6 * rng.normal(size=(n, 1)) + rng.uniform(-1, 1, d)
    y = rng.choice([-30, 20, 50]) + Z @ rng.normal(0, 3, d) + rng.normal(size=n)
    return design(np.round(np.round(Z, 1) * rng.choice([0.5, 1, 1, 3, 10], d), 2)), np.round(y, 1)


@st.composite
def regressions(draw, lams=(0.1, 0.5, 2, 7.5, 40, 300), wide=False):
    rng, d, lam = draw(generators()), draw(st.integers(1, 4)), draw(st.sampled_from(lams))
    n, d = (d + 1, d + 3) if wide else (d + draw(st.integers(2, 5)), d)
    while True:
        Xh, y = sample(rng, n, d)
        if is_tame(Xh, lam) and highest_strength(Xh, y) > 1:
            return Xh, y, lam


@st.composite
def lassos(draw, shares=(0.05, 0.1, 0.2, 0.35, 0.5), alter=None, count=1, wide=False):
    """(Xh, y, *strengths), each a share of the highest. `alter(rng, Xh)` makes the columns awkward."""
    rng, d = draw(generators()), draw(st.integers(1, 4))
    n, d = (min(d, 2) + 2, 5) if wide else (d + draw(st.integers(3, 6)), d)
    chosen = rng.choice(shares, count, replace=False)
    while True:
        Xh, y = sample(rng, n, d)
        top = highest_strength(Xh, y)
        Xh = alter(rng, Xh) if alter else Xh
        lams = [float(f"{share * highest_strength(Xh, y):.2g}") for share in chosen]
        if top > 1 and all(settles(Xh, y, lam) for lam in lams):
            return Xh, y, *lams


@st.composite
def centred(draw):
    """Orthogonal features of mixed scale with mean 0, targets, and a penalty strength."""
    rng, d = draw(generators()), draw(st.integers(2, 3))
    Xh = design(SIGNS[:, :d] * rng.choice([0.5, 2, 3], d, replace=False))
    y = 20 + SIGNS @ (rng.choice([-1, 1], 3) * rng.integers(1, 6, 3))
    return Xh, y, highest_strength(Xh, y) * rng.choice([0.125, 0.25, 0.625])


def rescaled(rng, Xh):
    return design(np.round(Xh[:, 1:] * rng.choice([0.001, 0.02, 50]), 6))


def with_zeros(rng, Xh):
    return np.insert(Xh, rng.integers(1, Xh.shape[1] + 1), 0, axis=1)


def with_a_copy(rng, Xh):
    return np.column_stack([Xh, Xh[:, 1]])


def assert_weights(w, expected, what="w"):
    assert_close(w, expected, what, rtol=1e-6, atol=1e-7 * np.abs(expected).max())


def assert_optimal(w, Xh, y, lam, what="w", slack=None):
    """The KKT conditions, each to within its `slack`."""
    w, norms = as_array(w, Xh.shape[1:], what), np.linalg.norm(Xh, axis=0)
    assert np.isfinite(w).all(), says("{what} holds NaN or infinity", what=what)
    if slack is None:
        slack = norms * (3e-5 * np.linalg.norm(y) + 1e-7 * norms.sum())
        slack[1:] += 1e-3 * lam
    g = negative_gradient(Xh, y, w)
    assert abs(g[0]) <= slack[0], says(
        "the residuals of {what} sum to {found}, not to 0", what=what, found=f"{g[0] / 2:.4g}"
    )
    for j in range(1, len(w)):
        if w[j] == 0:
            assert abs(g[j]) <= lam + slack[j], says(
                "{what}[{j}] is 0, although the negative gradient of the RSS for that weight, "
                "{found}, is larger in size than lam, {lam}",
                what=what,
                j=j,
                found=f"{g[j]:.6g}",
                lam=f"{lam:.6g}",
            )
        else:
            assert abs(g[j] - lam * np.sign(w[j])) <= slack[j], says(
                "{what}[{j}] is {found}, not exactly 0, so the negative gradient of the RSS for that "
                "weight should be {wanted}; it is {value}",
                what=what,
                j=j,
                found=f"{w[j]:.4g}",
                wanted=f"{lam * np.sign(w[j]):.12g}",
                value=f"{g[j]:.12g}",
            )


@exercise("ridge", weight=3)
@some
@given(regressions())
@example((*WHOLE, 0.5))
def test_ridge_is_the_minimiser(student, problem):
    """The weights minimise RSS + lam * |w[1:]|^2."""
    assert_weights(student.ridge(*problem), ridge_of(*problem))


@exercise("ridge", weight=4)
@few
@given(centred())
def test_ridge_shrinks_centred_features(student, problem):
    """For features with mean 0, which the intercept does not affect, w[1:] is right."""
    w = as_array(student.ridge(*problem), problem[0].shape[1:], "w")
    assert_weights(w[1:], ridge_of(*problem)[1:], "w[1:]")


@side_condition("ridge")
@very_few
@given(regressions())
def test_weights_shrink_as_the_penalty_grows(student, problem):
    """The norm of w[1:] shrinks as lam grows."""
    Xh, y, lam = problem
    low, high = (as_array(student.ridge(Xh, y, strength), Xh.shape[1:])[1:] for strength in (lam, 10 * lam))
    assert high @ high < low @ low, "the weights are no smaller when lam is ten times as large"


@edge("ridge", "corner")
@few
@given(regressions(lams=(0, 0.0)))
def test_no_penalty_is_least_squares(student, problem):
    """At lam = 0 the result is the least-squares fit."""
    Xh, y, _ = problem
    assert_weights(student.ridge(*problem), np.linalg.lstsq(Xh, y)[0])


@edge("ridge", "corner")
@few
@given(regressions(wide=True))
@example((with_a_copy(None, NEGATIVE[0]), NEGATIVE[1], 2.0))
@example((design([[0, 1, 2], [0, 3, 2], [0, 4, 2]]), np.array([1.0, 4.0, 2.0]), 0.5))
def test_dependent_columns_are_no_obstacle(student, problem):
    """With lam > 0 it works for dependent columns, and for more features than rows."""
    assert_weights(student.ridge(*problem), ridge_of(*problem))


@edge("ridge", "extreme")
@few
@given(regressions(), st.sampled_from([100, -250.5]))
def test_a_shift_moves_only_the_intercept(student, problem, shift):
    """Adding a large constant to y moves the intercept by as much, and no other weight."""
    Xh, y, lam = problem
    assert_weights(student.ridge(Xh, y + shift, lam), ridge_of(*problem) + shift * np.eye(Xh.shape[1])[0])


@edge("ridge", "extreme")
def test_ridge_at_extreme_scales(student):
    """It is right for a huge lam, and for a small lam with a column of small numbers."""
    small = design([[0.01], [0.03], [0.02]]), np.array([1.0, 4.0, 2.0])
    for problem in (*NEGATIVE, 1e6), (*small, 1e-4), (*small, 0):
        assert_weights(student.ridge(*problem), ridge_of(*problem))


@edge("ridge", "type")
def test_ridge_of_ints(student):
    """Ints give the same result as floats."""
    for lam in 0.5, 3:
        assert_same_for_ints(student.ridge, *as_ints(WHOLE), lam)


def assert_thresholded(student, v, t):
    expected = v - np.clip(v, -t, t)
    assert_close(student.soft_threshold(v, t), expected, rtol=1e-9, atol=1e-12 * np.abs(v) * (expected != 0))


@exercise("soft_threshold")
@given(
    st.lists(st.integers(-8, 7), min_size=2, max_size=6).map(lambda v: np.array(v) / 2 + 0.25),
    st.sampled_from([0.5, 1, 2, 1.5]),
)
@example(np.array([-3.0, -0.5, 0.5, 3.0]), 1.0)
def test_entries_move_towards_zero(student, v, t):
    """Each entry moves towards zero by t, and stops at exactly 0."""
    assert_thresholded(student, v, t)


@edge("soft_threshold", "tie")
def test_entries_at_the_threshold_become_zero(student):
    """An entry equal to t or to -t becomes 0."""
    assert_thresholded(student, np.array([-3.0, -1.0, 1.0, 3.0]), 1.0)


@edge("soft_threshold", "corner")
def test_zero_stays_zero(student):
    """An entry of 0 stays 0, and t = 0 changes nothing."""
    for t in 1, 0:
        assert_thresholded(student, np.array([-2.0, 0.0, 2.0]), t)


@edge("soft_threshold", "extreme")
def test_tiny_entries_move_too(student):
    """Tiny entries and a tiny t are treated like any others."""
    assert_thresholded(student, np.array([3e-13, -5e-13, 1e-13]), 2e-13)


@edge("soft_threshold", "form")
def test_any_shape_is_kept(student):
    """A single number gives a single number, and an array gives an array of the same shape."""
    for v in (
        -2.5,
        0.25,
        3.0,
        *(np.resize([3.0, -2, 0.25, 1, -4], shape) for shape in [1, (2, 3), (3, 1), (2, 1, 2)]),
    ):
        assert_thresholded(student, v, 0.5)


@edge("soft_threshold", "type")
def test_threshold_of_ints(student):
    """Ints give the same result as floats."""
    for t in 0.5, 1:
        assert_same_for_ints(student.soft_threshold, np.array([3, -3, 1, 0]), t)


def assert_least_strength(student, Xh, y):
    lam, needed = as_number(student.lambda_max(Xh, y)), highest_strength(Xh, y)
    rounding = 1e-10 * np.abs(y).max() * np.abs(Xh[:, 1:]).max()
    assert 1.001 * lam + rounding >= needed, says(
        "at lam = {lam} some weight is not 0: that needs {needed}", lam=f"{lam:.6g}", needed=f"{needed:.6g}"
    )
    assert 0.999 * lam - rounding <= needed, says(
        "lam = {lam} is too high: {needed} is enough", lam=f"{lam:.6g}", needed=f"{needed:.6g}"
    )


def led_by(sign, Xh, y):
    """The problem, with y negated if need be, in which the first weight to leave zero has this sign."""
    g = negative_gradient(Xh, y - y.mean(), np.zeros(Xh.shape[1]))[1:]
    return Xh, y * sign * np.sign(g[np.abs(g).argmax()])


@exercise("lambda_max")
@pytest.mark.parametrize("sign", [1, -1], ids=["first weight positive", "first weight negative"])
@settings(max_examples=9)
@given(problem=st.one_of(regressions(), regressions(wide=True)).map(lambda problem: problem[:2]))
@example(problem=WHOLE)
@example(problem=NEGATIVE)
def test_it_is_the_least_strength_that_keeps_all_out(student, sign, problem):
    """Just above it, all of w[1:] is zero at the optimum, and just below it is not."""
    assert_least_strength(student, *led_by(sign, *problem))


@edge("lambda_max", "corner")
def test_constant_targets_need_no_penalty(student):
    """It is 0 when all the targets are equal, and a column of zeros has no effect on it."""
    assert_least_strength(student, design([[1], [2], [4], [7]]), np.full(4, 3.0))
    assert_least_strength(student, design([[1, 0], [2, 0], [4, 0]]), np.array([1.0, 2.0, 6.0]))


@edge("lambda_max", "extreme")
def test_strength_for_tiny_features(student):
    """It is right for a column of tiny numbers."""
    assert_least_strength(student, TINY[0][:, :2], TINY[1])


@edge("lambda_max", "type")
def test_strength_for_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.lambda_max, *as_ints(WHOLE))


@exercise("lasso")
@settings(max_examples=10)
@given(lassos())
@example((*WHOLE, 5))
@example((*NEGATIVE, 2.5))
@example((LATE[0], -LATE[1], 1.0))
@example((np.column_stack([LATE[0], np.array([1.0, -1.0, -1.0, 1.0])]), LATE[1], 1.0))
def test_the_kkt_conditions_hold(student, problem):
    """The KKT conditions hold, and the weights that should be zero are exactly 0."""
    assert_optimal(student.lasso(*problem), *problem)


@exercise("lasso")
@very_few
@given(centred())
def test_one_update_is_a_soft_threshold(student, problem):
    """For orthogonal features with mean 0, each of w[1:] is one soft threshold."""
    Xh, y, lam = problem
    rho, w = y @ Xh[:, 1:], as_array(student.lasso(*problem), Xh.shape[1:], "w")
    assert_weights(w[1:], (rho - np.clip(rho, -lam / 2, lam / 2)) / (Xh[:, 1:] ** 2).sum(axis=0), "w[1:]")


@edge("lasso", "corner")
@settings(max_examples=5)
@given(lassos(shares=(0, 0.95, 1.05, 3)))
@example((*WHOLE, 0))
@example((*NEGATIVE, 0.99 * highest_strength(*NEGATIVE)))
@example((*NEGATIVE, 1.001 * highest_strength(*NEGATIVE)))
def test_both_ends_of_the_path(student, problem):
    """It is least squares at lam = 0, and all of w[1:] is zero when lam is above lambda_max."""
    assert_optimal(student.lasso(*problem), *problem)


@edge("lasso", "corner")
@settings(max_examples=5)
@given(st.one_of(lassos(alter=with_a_copy), lassos(wide=True)))
@example((with_a_copy(None, NEGATIVE[0]), NEGATIVE[1], 2.5))
@example((design([[2, 1], [2, 2], [2, -1]]), np.array([3.0, 4.0, 0.0]), 4.0))
def test_awkward_columns(student, problem):
    """Columns may be constant or repeated, and there may be more of them than rows."""
    assert_optimal(student.lasso(*problem), *problem)


@edge("lasso", "corner")
@very_few
@given(lassos(alter=with_zeros))
@example((design([[0, 1], [0, 2], [0, -1]]), np.array([3.0, 4.0, 0.0]), 0))
@example((design([[1, 0], [2, 0], [-1, 0]]), np.array([3.0, 4.0, 0.0]), 4.0))
def test_a_column_of_zeros_gets_no_weight(student, problem):
    """A column of zeros gets the weight 0, and the others are fitted as usual."""
    Xh = problem[0]
    w = as_array(student.lasso(*problem), Xh.shape[1:], "w")
    assert not w[~Xh.any(axis=0)].any(), "the weight of the column of zeros is not 0"
    assert_optimal(w, *problem)


@edge("lasso", "extreme")
@settings(max_examples=3)
@given(lassos(alter=rescaled))
@example((design(NEGATIVE[0][:, 1:] / 1000), NEGATIVE[1], 0.0025))
@example((design([[9], [10], [12], [13]]), np.array([1.0, 2.0, 2.0, 5.0]), 2.0))
def test_columns_of_any_scale(student, problem):
    """Columns may have any mean and scale."""
    assert_optimal(student.lasso(*problem), *problem)


@edge("lasso", "extreme")
def test_tiny_column_is_fitted(student):
    """A column of tiny numbers is not a column of zeros, and is fitted like any other."""
    assert_close(student.lasso(*TINY), [1, 2.0**60, 0], "w", rtol=1e-6, atol=1e-6)


@edge("lasso", "type")
def test_lasso_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.lasso, *as_ints(WHOLE), 5)


@edge("lasso", "stop")
def test_it_goes_on_until_tol_is_met(student):
    """The sweeps go on until one moves no weight by more than tol."""
    # After such a sweep each gradient is within 2 tol |c_j| sum(|c_k|) of its goal: under 50 tol here.
    for problem, options, tol in [
        ((*LATE, 1.0), {"tol": 1e-12}, 1e-12),
        ((*LATE, 1.0), {"max_iter": 150, "tol": 0}, 1e-12),
        # Large weights, for which a relative test stops early, and small ones that must not become 0.
        ((LATE[0], 1e5 * LATE[1], 1e5), {"tol": 1e-6}, 1e-6),
        ((LATE[0], 1e-7 * LATE[1], 1e-7), {"tol": 1e-13}, 1e-13),
        ((*SLOW, 0.01), {}, 1e-8),
    ]:
        assert_optimal(student.lasso(*problem, **options), *problem, slack=np.full(3, 1000 * tol))


@edge("lasso", "stop")
def test_it_stops_when_told(student):
    """With max_iter = 1, or a huge tol, it returns the weights after the first sweep."""
    costs = []
    for options in ({"max_iter": 1}, {"tol": 1000.0}):
        w = as_array(student.lasso(*LATE, 1.0, **options), (3,), "w")
        assert np.isfinite(w).all(), "w holds NaN or infinity"
        assert w.any(), "w is still zero, as if no sweep had been made"
        assert np.abs(np.abs(negative_gradient(*LATE, w)[1:]) - 1).max() > 1e-5, (
            "w is the minimiser, which takes many sweeps"
        )
        costs.append(np.sum((LATE[1] - LATE[0] @ w) ** 2) + np.abs(w[1:]).sum())
    # The function is compared with itself, so the order of a sweep does not matter.
    assert costs[0] >= costs[1] - 1e-6, (
        "it gets further with max_iter = 1 than in the sweep that a huge tol allows"
    )


def assert_path(student, Xh, y, lams):
    rows = as_array(student.lasso_path(Xh, y, np.array(lams)), (len(lams), Xh.shape[1]))
    for k, lam in enumerate(lams):
        assert_optimal(rows[k], Xh, y, lam, f"result[{k}]")


def assert_rows(student, Xh, y, lams):
    """For falling strengths. The rows may come in reverse or as columns, which another test pins."""
    rows = as_array(student.lasso_path(Xh, y, np.array(lams)), (None, None))
    rows = as_array(rows.T if len(rows) != len(lams) == len(rows.T) else rows, (len(lams), Xh.shape[1]))
    is_reversed = np.abs(rows[0, 1:]).sum() > np.abs(rows[-1, 1:]).sum()
    for k, lam in enumerate(lams[::-1] if is_reversed else lams):
        assert_optimal(rows[k], Xh, y, lam, f"result[{k}]")


@exercise("lasso_path")
@settings(max_examples=5)
@given(lassos(shares=(0.05, 0.15, 0.3, 0.5), count=3).filter(lambda problem: problem[0].shape[1] != 3))
def test_each_row_is_a_lasso(student, problem):
    """For each penalty strength there is a row that meets its KKT conditions."""
    Xh, y, *lams = problem
    assert_rows(student, Xh, y, sorted(lams, reverse=True))


@edge("lasso_path", "form")
@settings(max_examples=2)
@given(lassos(shares=(0.05, 0.15, 0.3, 0.5), count=4))
@example((*NEGATIVE, 8.0, 2.0, 16.0, 4.0))
@example((*NEGATIVE, 2.5))
def test_rows_follow_the_order_given(student, problem):
    """Row k belongs to lams[k], for lams in any order."""
    Xh, y, *lams = problem
    assert_path(student, Xh, y, lams)


@edge("lasso_path", "corner")
def test_path_from_end_to_end(student):
    """lams may hold 0, values above lambda_max and repeats, and Xh may have a column of zeros."""
    assert_rows(student, *LATE, [40.0, 8.0, 1.0, 0.0])
    assert_rows(student, with_zeros(np.random.default_rng(0), WHOLE[0]), WHOLE[1], [90.0, 20.0, 20.0])


@edge("lasso_path", "extreme")
def test_path_is_as_accurate_as_the_lasso(student):
    """It is right for a fit that needs about 400 sweeps, and for a column of tiny numbers."""
    assert_rows(student, design([[1.0, 1.2], [-1.0, -0.8], [1.0, 0.8], [-1.0, -1.2]]), SLOW[1], [0.01])
    Xh, y, lam = TINY
    assert_close(np.ravel(student.lasso_path(Xh, y, np.array([lam]))), [1, 2.0**60, 0], "w", 1e-6, 1e-6)


@edge("lasso_path", "type")
def test_path_of_ints_and_lists(student):
    """Ints give the same result as floats, and a list of lams the same as an array."""
    assert_same_for_ints(student.lasso_path, *as_ints(WHOLE), np.array([20, 5]))
    assert_close(student.lasso_path(*WHOLE, [20.0, 5.0]), student.lasso_path(*WHOLE, np.array([20.0, 5.0])))


RIDGE = Lambda(
    "lambda Xh, y, lam: np.linalg.solve(np.transpose(Xh) @ Xh + lam * np.diag(np.arange(len(Xh[0])) > 0), "
    "np.transpose(Xh) @ y)"
)
DAMPED = Lambda("lambda Xh, y, lam: np.linalg.lstsq(Xh, y, rcond=None)[0] / (1 + lam / 100)")
# Against targets near 2 + x, the strengths 1 and 3 do equally well, to the last bit.
FIXED = Lambda("lambda Xh, y, lam: np.array([abs(lam - 2) + 1.0, 1.0])")


def risks_of(fit, Xh, y, lams, folds):
    fitted = [{k: fit(Xh[folds != k], y[folds != k], lam) for k in set(folds)} for lam in lams]
    return np.array([np.mean([(y[i] - Xh[i] @ w[k]) ** 2 for i, k in enumerate(folds)]) for w in fitted])


@st.composite
def searches(draw, fit, tidy=True):
    """Rising strengths, of which the first is not the best. Tidy folds are equal, and numbered from 0."""
    rng, d = draw(generators()), draw(st.integers(1, 2))
    uneven = np.repeat(rng.choice([-3, -1, 2, 7, 40], 3, replace=False), [1, 3, 4])
    folds = np.arange(9) % 3 if tidy else rng.permutation(uneven)
    while True:
        (Xh, y), lams = sample(rng, len(folds), d), np.sort(rng.choice([0, 0.5, 2, 10, 50], 3, replace=False))
        if all(is_tame(Xh[folds != k], 0) for k in folds) and risks_of(fit, Xh, y, lams, folds).argmin():
            return fit, Xh, y, lams, folds


def chosen(student, problem):
    return as_parts(student.choose_lambda(*problem), "best_lam", "risks")


def assert_best(best_lam, problem):
    risks = risks_of(*problem)
    least, found = np.array(problem[3])[risks <= risks.min() * (1 + 1e-6)], as_number(best_lam, "best_lam")
    assert found in least, says(
        "best_lam is {found}, but the risk is least at {wanted}", found=f"{found:g}", wanted=f"{least[0]:g}"
    )


def assert_search(student, *problem):
    best_lam, risks = chosen(student, problem)
    assert_close(risks, risks_of(*problem), "risks", rtol=1e-6)
    assert_best(best_lam, problem)


ONE_OUT = *WHOLE, np.array([1.0, 4, 20]), np.arange(5)
TIED = design([[0], [1], [2], [3]]), np.array([2.0, 4, 3, 5])


@exercise("choose_lambda", weight=2)
@settings(max_examples=5)
@given(searches(RIDGE))
@example((RIDGE, *ONE_OUT))
def test_each_row_is_predicted_without_its_fold(student, problem):
    """Each risk is the mean squared error of the predictions for the held-out folds."""
    assert_close(chosen(student, problem)[1], risks_of(*problem), "risks", rtol=1e-6)


@exercise("choose_lambda")
@settings(max_examples=5)
@given(searches(RIDGE))
@example((RIDGE, *ONE_OUT))
def test_least_risk_wins(student, problem):
    """best_lam is the penalty strength of least risk."""
    assert_best(chosen(student, problem)[0], problem)


@edge("choose_lambda", "option")
@settings(max_examples=2)
@given(searches(DAMPED))
def test_any_fit_is_used(student, problem):
    """It uses the function `fit` that it is given."""
    assert_search(student, *problem)


@edge("choose_lambda", "corner")
@very_few
@given(searches(RIDGE, tidy=False))
@example((RIDGE, *WHOLE, np.array([0.0, 10, 10]), np.array([7, -1, 7, 3, 40])))
@example((RIDGE, *WHOLE, np.array([2.5]), np.arange(5)))
def test_any_folds(student, problem):
    """Folds may have any sizes and any numbers, and lams may have one entry or repeats."""
    assert_search(student, *problem)


@edge("choose_lambda", "form")
def test_risks_follow_the_order_given(student):
    """risks follows the order of lams."""
    assert_search(student, RIDGE, *WHOLE, np.array([20.0, 1, 4]), np.arange(5))


@edge("choose_lambda", "tie")
def test_the_first_of_equal_risks_wins(student):
    """On a tie, the penalty strength that comes first in lams wins."""
    for lams in ([6.0, 1, 3], [6.0, 3, 1, 0]):
        best_lam = as_number(chosen(student, (FIXED, *TIED, np.array(lams), np.arange(4) % 2))[0], "best_lam")
        assert best_lam == lams[1], says(
            "best_lam is {best_lam}, but {found} is the first of least risk",
            best_lam=f"{best_lam:g}",
            found=f"{lams[1]:g}",
        )


@edge("choose_lambda", "extreme")
def test_huge_and_close_risks(student):
    """Risks can be huge, and risks that are very close, but not equal, are not a tie."""
    assert_search(student, RIDGE, WHOLE[0], 1e6 * WHOLE[1], np.array([0.5, 4]), np.arange(5))
    best_lam, _ = chosen(student, (FIXED, *TIED, np.array([3 + 2**-13, 1]), np.arange(4) % 2))
    assert as_number(best_lam, "best_lam") == 1, "best_lam is not 1, where the risk is lower by 1.5e-8"


@edge("choose_lambda", "type")
def test_search_on_ints_and_lists(student):
    """Ints give the same result as floats, and a list of lams the same as an array."""
    Xh, y, lams, folds = ONE_OUT
    assert_same_for_ints(
        lambda *arrays: student.choose_lambda(RIDGE, *arrays, folds), *as_ints([Xh, y, lams])
    )
    for found, wanted in zip(
        *(chosen(student, (RIDGE, Xh, y, v, folds)) for v in (lams.tolist(), lams)), strict=True
    ):
        assert_close(found, wanted, "with a list of lams, a value")
