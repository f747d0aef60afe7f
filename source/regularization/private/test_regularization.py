"""Hidden tests. A lasso is judged by the KKT conditions, never by its iterates."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
    Lambda,
    as_array,
    as_number,
    as_parts,
    assert_close,
    exercise,
    generators,
    side_condition,
)

few = settings(max_examples=8)
some = settings(max_examples=14)


def design(X):
    return np.insert(np.asarray(X), 0, 1, axis=1)


INTS = design([[0, 4], [1, 0], [2, 1], [4, 2], [3, -1]]), np.array([11, 14, 17, 18, 22])
NEGATIVE = design([[1.5, 0.0], [2.0, 1.0], [4.0, 0.5], [0.5, -2.0]]), np.array([-3.0, -6.5, -12.0, 0.5])
# Centred, so that plain and centred sweeps agree. Its first feature pulls only once the second is in.
LATE = design([[1.0, 2.0], [-1.0, 0.0], [1.0, 0.0], [-1.0, -2.0]]), np.array([4.0, 4.0, -4.0, -4.0])
# Nearly parallel features, which take about 2,000 sweeps.
SLOW = design([[1.0, 1.09], [-1.0, -0.91], [1.0, 0.91], [-1.0, -1.09]]), np.array([1.0, 1.0, -1.0, -1.0])


def pulls(Xh, y, w):
    return 2 * Xh.T @ (y - Xh @ w)


def highest_price(Xh, y):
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
    """Correlated, uncentred features of mixed scale, and a large intercept; one time in four, ints."""
    Z = rng.normal(size=(n, d)) + 0.6 * rng.normal(size=(n, 1)) + rng.uniform(-1, 1, d)
    y = rng.choice([-30, 20, 50]) + Z @ rng.normal(0, 3, d) + rng.normal(size=n)
    if rng.random() < 0.25:
        return design(np.rint(3 * Z).astype(int)), np.rint(y).astype(int)
    return design(np.round(np.round(Z, 1) * rng.choice([0.5, 1, 1, 3, 10], d), 2)), np.round(y, 1)


@st.composite
def regressions(draw, lams=(0.1, 0.5, 2, 7.5, 40, 300), wide=False):
    rng, d, lam = draw(generators()), draw(st.integers(1, 4)), draw(st.sampled_from(lams))
    n, d = (d + 1, d + 3) if wide else (d + draw(st.integers(2, 5)), d)
    while True:
        Xh, y = sample(rng, n, d)
        if is_tame(Xh, lam) and highest_price(Xh, y) > 1:
            return Xh, y, lam


@st.composite
def lassos(draw, shares=(0.05, 0.1, 0.2, 0.35, 0.5), alter=None, count=1, wide=False):
    """(Xh, y, *prices), each price a share of the highest. `alter(rng, Xh)` makes the columns awkward."""
    rng, d = draw(generators()), draw(st.integers(1, 4))
    n, d = (min(d, 2) + 2, 5) if wide else (d + draw(st.integers(3, 6)), d)
    chosen = rng.choice(shares, count, replace=False)
    while True:
        Xh, y = sample(rng, n, d)
        top = highest_price(Xh, y)
        Xh = alter(rng, Xh) if alter else Xh
        lams = [float(f"{share * highest_price(Xh, y):.2g}") for share in chosen]
        if top > 1 and all(settles(Xh, y, lam) for lam in lams):
            return Xh, y, *lams


def rescaled(rng, Xh):
    return design(np.round(Xh[:, 1:] * rng.choice([0.001, 0.02, 50]), 6))


def with_zeros(rng, Xh):
    return np.insert(Xh, rng.integers(1, Xh.shape[1] + 1), 0, axis=1)


def with_a_copy(rng, Xh):
    return np.column_stack([Xh, Xh[:, 1]])


def assert_weights(w, expected):
    assert_close(w, expected, "w", rtol=1e-6, atol=1e-7 * np.abs(expected).max())


def assert_optimal(w, Xh, y, lam, what="w", slack=None):
    """The KKT conditions, each to within its `slack`."""
    w, norms = as_array(w, Xh.shape[1:], what), np.linalg.norm(Xh, axis=0)
    assert np.isfinite(w).all(), f"{what} holds NaN or infinity"
    if slack is None:
        slack = norms * (3e-5 * np.linalg.norm(y) + 1e-7 * norms.sum())
        slack[1:] += 1e-3 * lam
    pull = pulls(Xh, y, w)
    assert abs(pull[0]) <= slack[0], f"the residuals of {what} sum to {pull[0] / 2:.4g}, not to 0"
    for j in range(1, len(w)):
        price = lam * np.sign(w[j])
        if w[j] == 0:
            assert abs(pull[j]) <= lam + slack[j], (
                f"{what}[{j}] is 0, although its pull of {pull[j]:.6g} beats the price {lam:.6g}"
            )
        else:
            assert abs(pull[j] - price) <= slack[j], (
                f"{what}[{j}] is {w[j]:.4g}, not exactly 0, so its pull should be {price:.12g}; "
                f"it is {pull[j]:.12g}"
            )


@exercise("ridge", weight=3)
@given(regressions())
@example((*INTS, 0.5))
@example((*INTS, 3))
@example((*NEGATIVE, 1e6))
@example((design([[0.01], [0.03], [0.02]]), np.array([1.0, 4.0, 2.0]), 1e-4))
def test_ridge_is_the_minimiser(student, problem):
    """The weights minimise RSS + lam * |w[1:]|^2."""
    assert_weights(student.ridge(*problem), ridge_of(*problem))


@exercise("ridge")
@few
@given(regressions(lams=(0, 0.0)))
@example((design([[0.01], [0.03], [0.02]]), np.array([1.0, 4.0, 2.0]), 0))
def test_no_price_is_least_squares(student, problem):
    """At lam = 0 the result is the least-squares fit."""
    Xh, y, _ = problem
    assert_weights(student.ridge(*problem), np.linalg.lstsq(Xh, y)[0])


@exercise("ridge")
@few
@given(regressions(wide=True))
@example((with_a_copy(None, NEGATIVE[0]), NEGATIVE[1], 2.0))
@example((design([[0, 1, 2], [0, 3, 2], [0, 4, 2]]), np.array([1.0, 4.0, 2.0]), 0.5))
def test_dependent_columns_are_no_obstacle(student, problem):
    """With lam > 0 it works for dependent columns, and for more features than rows."""
    assert_weights(student.ridge(*problem), ridge_of(*problem))


@exercise("ridge")
@few
@given(regressions(), st.sampled_from([100, -250.5]))
def test_a_shift_moves_only_the_intercept(student, problem, shift):
    """Adding a constant to y moves the intercept by as much, and no other weight."""
    Xh, y, lam = problem
    assert_weights(student.ridge(Xh, y + shift, lam), ridge_of(*problem) + shift * np.eye(Xh.shape[1])[0])


@side_condition("ridge", weight=0.5)
@few
@given(regressions())
def test_weights_shrink_as_the_price_grows(student, problem):
    """The norm of w[1:] shrinks as lam grows."""
    Xh, y, lam = problem
    low, high = (as_array(student.ridge(Xh, y, price), Xh.shape[1:])[1:] for price in (lam, 10 * lam))
    assert high @ high < low @ low, "the weights are no smaller at ten times the price"


def assert_thresholded(result, v, t):
    expected = v - np.clip(v, -t, t)
    assert_close(result, expected, rtol=1e-9, atol=1e-12 * np.abs(v) * (expected != 0))


THRESHOLDS = st.sampled_from([0.5, 1, 0.25, 2, 1.5, 0])


@exercise("soft_threshold", weight=2)
@given(st.lists(st.integers(-16, 16), min_size=1, max_size=6).map(lambda v: np.array(v) / 4), THRESHOLDS)
@example(np.array([-3.0, -1.0, -0.5, 0.0, 0.5, 1.0, 3.0]), 1.0)
@example(np.array([-2.0, 0.0, 2.0]), 0)
@example(np.array([3e-13, -5e-13, 1e-13]), 2e-13)
def test_entries_move_towards_zero(student, v, t):
    """Each entry moves towards zero by t, and stops at exactly 0."""
    assert_thresholded(student.soft_threshold(v, t), v, t)


@exercise("soft_threshold")
@some
@given(generators(), st.sampled_from([(), (1,), (2, 3), (3, 1), (2, 1, 2)]), THRESHOLDS)
def test_any_shape_is_kept(student, rng, shape, t):
    """It works entry by entry on any shape, on ints, and on a single number."""
    v = rng.integers(-4, 5, shape)
    for value in (v.tolist() if shape == () else v, -2.5, np.array([[3, -3], [1, 0]])):
        assert_thresholded(student.soft_threshold(value, t), value, t)
    assert_thresholded(student.soft_threshold(3, 0.5), 3, 0.5)


@exercise("lambda_max")
@given(st.one_of(regressions(), regressions(wide=True)).map(lambda problem: problem[:2]))
@example(INTS)
@example(NEGATIVE)
@example((design([[0.001, 0], [0.002, 0], [0.004, 0]]), np.array([1.0, 2.0, 6.0])))
@example((design([[1.0], [2.0], [4.0], [7.0]]), np.array([3.0, 3.0, 3.0, 3.0])))
def test_it_is_the_least_price_that_keeps_all_out(student, problem):
    """Just above it the mean of y alone is optimal, and just below it is not."""
    lam, needed = as_number(student.lambda_max(*problem)), highest_price(*problem)
    assert 1.001 * lam + 1e-8 >= needed, (
        f"the price {lam:.6g} still lets a feature in: its pull is {needed:.6g}"
    )
    assert 0.999 * lam - 1e-8 <= needed, f"the price {lam:.6g} is too high: no pull exceeds {needed:.6g}"


@exercise("lasso", weight=4)
@some
@given(lassos())
@example((*INTS, 5))
@example((*NEGATIVE, 2.5))
@example((LATE[0], -LATE[1], 1.0))
@example((np.column_stack([LATE[0], np.array([1.0, -1.0, -1.0, 1.0])]), LATE[1], 1.0))
def test_the_kkt_conditions_hold(student, problem):
    """The KKT conditions hold, and the weights that should be zero are exactly 0."""
    assert_optimal(student.lasso(*problem), *problem)


@exercise("lasso")
@few
@given(lassos(shares=(0, 0.95, 1.05, 3)))
@example((*INTS, 0))
@example((*NEGATIVE, 0.99 * highest_price(*NEGATIVE)))
@example((*NEGATIVE, 1.001 * highest_price(*NEGATIVE)))
def test_both_ends_of_the_path(student, problem):
    """It is least squares at lam = 0, and keeps no feature once lam passes lambda_max."""
    assert_optimal(student.lasso(*problem), *problem)


@exercise("lasso")
@few
@given(st.one_of(lassos(alter=rescaled), lassos(alter=with_a_copy), lassos(wide=True)))
@example((design(NEGATIVE[0][:, 1:] / 1000), NEGATIVE[1], 0.0025))
@example((design([[2e-5], [-4e-5], [6e-5], [-4e-5]]), np.array([3.0, -5.0, 8.0, -2.0]), 0.0012))
@example((design([[9.0], [10.0], [12.0], [13.0]]), np.array([1.0, 2.0, 2.0, 5.0]), 2.0))
@example((with_a_copy(None, NEGATIVE[0]), NEGATIVE[1], 2.5))
@example((design([[2, 1.0], [2, 2.0], [2, -1.0]]), np.array([3.0, 4.0, 0.0]), 4.0))
def test_awkward_columns(student, problem):
    """Columns may have any mean and scale, may be constant or repeat, and may outnumber the rows."""
    assert_optimal(student.lasso(*problem), *problem)


@exercise("lasso")
@settings(max_examples=4)
@given(lassos(alter=with_zeros))
@example((design([[0, 1.0], [0, 2.0], [0, -1.0]]), np.array([3.0, 4.0, 0.0]), 0))
@example((design([[1, 0], [2, 0], [-1, 0]]), np.array([3.0, 4.0, 0.0]), 4.0))
def test_a_column_of_zeros_gets_no_weight(student, problem):
    """A column of zeros gets the weight 0, and the others are fitted as usual."""
    Xh = problem[0]
    w = as_array(student.lasso(*problem), Xh.shape[1:], "w")
    assert not w[~Xh.any(axis=0)].any(), "the weight of the column of zeros is not 0"
    assert_optimal(w, *problem)


@exercise("lasso")
def test_it_goes_on_until_tol_is_met(student):
    """The sweeps go on until one moves no weight by more than tol."""
    # After such a sweep each pull is within 2 tol |c_j| sum(|c_k|) of its goal: under 50 tol here.
    for problem, options, tol in [
        ((*LATE, 1.0), {"tol": 1e-12}, 1e-12),
        ((*LATE, 1.0), {"max_iter": 150, "tol": 0}, 1e-12),
        # Large weights, for which a relative test stops early, and small ones that must not become 0.
        ((LATE[0], 1e5 * LATE[1], 1e5), {"tol": 1e-6}, 1e-6),
        ((LATE[0], 1e-7 * LATE[1], 1e-7), {"tol": 1e-13}, 1e-13),
        ((*SLOW, 0.01), {}, 1e-8),
    ]:
        assert_optimal(student.lasso(*problem, **options), *problem, slack=np.full(3, 1000 * tol))


@side_condition("lasso", weight=0.5)
def test_it_stops_when_told(student):
    """With max_iter = 1, or a huge tol, it returns the weights after the first sweep."""
    costs = []
    for options in ({"max_iter": 1}, {"tol": 1000.0}):
        w = as_array(student.lasso(*LATE, 1.0, **options), (3,), "w")
        assert np.isfinite(w).all(), "w holds NaN or infinity"
        assert w.any(), "w is still zero, as if no sweep had been made"
        assert np.abs(np.abs(pulls(*LATE, w)[1:]) - 1).max() > 1e-5, (
            "w is the minimiser, which takes many sweeps"
        )
        costs.append(np.sum((LATE[1] - LATE[0] @ w) ** 2) + np.abs(w[1:]).sum())
    # The function is compared with itself, so the order of a sweep does not matter.
    assert costs[0] >= costs[1] - 1e-6, (
        "it gets further with max_iter = 1 than in the sweep that a huge tol allows"
    )


def assert_path(student, Xh, y, lams):
    rows = as_array(student.lasso_path(Xh, y, lams), (len(lams), Xh.shape[1]))
    for k, lam in enumerate(lams):
        assert_optimal(rows[k], Xh, y, lam, f"result[{k}]")


@exercise("lasso_path")
@settings(max_examples=6)
@given(lassos(shares=(0.05, 0.15, 0.3, 0.5, 1.2), count=3))
@example((*NEGATIVE, 2.5))
@example((*LATE, 40.0, 8.0, 1.0, 0.0))
@example((design([[1.0, 1.2], [-1.0, -0.8], [1.0, 0.8], [-1.0, -1.2]]), SLOW[1], 0.01))  # about 400 sweeps
def test_each_row_is_a_lasso(student, problem):
    """For prices from high to low, each row meets the KKT conditions of its own price."""
    Xh, y, *lams = problem
    assert_path(student, Xh, y, np.sort(lams)[::-1])


@exercise("lasso_path")
@settings(max_examples=4)
@given(lassos(shares=(0.05, 0.15, 0.3, 0.5, 1.2), count=4))
@example((*INTS, 20, 90, 5, 20))
@example((with_zeros(np.random.default_rng(0), NEGATIVE[0]), NEGATIVE[1], 2.0, 30.0, 90.0, 8.0))
def test_rows_follow_the_order_given(student, problem):
    """The rows follow lams, in any order and with repeats."""
    Xh, y, *lams = problem
    assert_path(student, Xh, y, lams if len(y) % 2 else np.array(lams))


RIDGE = Lambda(
    "lambda Xh, y, lam: np.linalg.solve(np.transpose(Xh) @ Xh + lam * np.diag(np.arange(len(Xh[0])) > 0), "
    "np.transpose(Xh) @ y)"
)
DAMPED = Lambda("lambda Xh, y, lam: np.linalg.lstsq(Xh, y, rcond=None)[0] / (1 + lam / 100)")
# Against targets near 2 + x, the prices 1 and 3 do equally well, to the last bit.
FIXED = Lambda("lambda Xh, y, lam: np.array([abs(lam - 2) + 1.0, 1.0])")


def risks_of(fit, Xh, y, lams, folds):
    fitted = [{k: fit(Xh[folds != k], y[folds != k], lam) for k in set(folds)} for lam in lams]
    return np.array([np.mean([(y[i] - Xh[i] @ w[k]) ** 2 for i, k in enumerate(folds)]) for w in fitted])


@st.composite
def searches(draw, fit, tidy):
    """Tidy folds are numbered from 0 and equal in size, and the prices rise."""
    rng, d = draw(generators()), draw(st.integers(1, 2))
    lams = rng.choice([0, 0.5, 2, 10, 50] if rng.random() < 0.6 else [0, 1, 4, 20, 90], 3, replace=False)
    uneven = np.repeat(rng.choice([-3, -1, 2, 7, 40], 3, replace=False), [1, 3, 4])
    folds = np.arange(9) % 3 if tidy else rng.permutation(uneven)
    while True:
        Xh, y = sample(rng, len(folds), d)
        if all(is_tame(Xh[folds != k], 0) for k in folds):
            return fit, Xh, y, np.sort(lams) if tidy else lams.tolist(), folds


def assert_search(student, problem):
    best_lam, risks = as_parts(student.choose_lambda(*problem), "best_lam", "risks")
    expected, lams = risks_of(*problem), np.array(problem[3])
    assert_close(risks, expected, "risks", rtol=1e-6)
    least = lams[expected <= expected.min() * (1 + 1e-6)]
    found = as_number(best_lam, "best_lam")
    assert found in least, f"best_lam is {found:g}, but the risk is least at {least[0]:g}"
    return found


@exercise("choose_lambda", weight=2)
@few
@given(searches(RIDGE, tidy=True))
@example((RIDGE, *INTS, np.array([1, 4, 20]), np.arange(5)))
@example((RIDGE, *INTS, np.array([2.5]), np.arange(5)))
@example((RIDGE, INTS[0], 1e6 * INTS[1], np.array([0.5, 4]), np.arange(5)))
def test_each_row_is_predicted_without_its_fold(student, problem):
    """Each risk is the mean squared error of held-out predictions, and best_lam has the least."""
    assert_search(student, problem)


@exercise("choose_lambda", weight=2)
@some
@given(st.one_of(searches(DAMPED, tidy=False), searches(RIDGE, tidy=False)))
@example((DAMPED, *INTS, [50, 0, 10, 50], np.array([7, -1, 7, 3, 40])))
def test_any_fit_folds_and_order(student, problem):
    """It works for any fit, for unequal folds with any numbers, and for prices in any order."""
    assert_search(student, problem)


@exercise("choose_lambda")
def test_the_first_of_equal_risks_wins(student):
    """On a tie, the price that comes first in lams wins. Risks that are only close are no tie."""
    Xh, y, folds = design([[0], [1], [2], [3]]), np.array([2, 4, 3, 5]), np.array([0, 1, 0, 1])
    for lams in ([6, 1, 3], [6, 3, 1, 0]):
        best_lam = assert_search(student, (FIXED, Xh, y, lams, folds))
        assert best_lam == lams[1], (
            f"best_lam is {best_lam:g}, but {lams[1]} has the same risk and comes first"
        )
    best_lam = assert_search(student, (FIXED, Xh, y, [3 + 2**-13, 1], folds))
    assert best_lam == 1, f"best_lam is {best_lam:g}, but the risk at 1 is lower, by 1.5e-8"
