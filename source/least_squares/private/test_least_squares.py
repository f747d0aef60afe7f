"""Hidden tests. Errors in w are measured against its largest entry, which is what a stable method bounds."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
    as_array,
    as_number,
    as_parts,
    assert_close,
    central_differences,
    exercise,
    generators,
    matrix_with_condition,
)

EPS = np.finfo(float).eps
LINE = np.array([[1, 0], [1, 1], [1, 2], [1, 4]]), np.array([1, 4, 3, 6])
SQUARE = np.array([[1, 2], [1, 5]]), np.array([3, 1])
ONE_ROW = np.array([[1, 3, -2]]), np.array([5])
LONGLEY = np.array(
    [
        [1, 83.0, 234289, 2356, 1590, 107608, 1947, 60323],
        [1, 88.5, 259426, 2325, 1456, 108632, 1948, 61122],
        [1, 88.2, 258054, 3682, 1616, 109773, 1949, 60171],
        [1, 89.5, 284599, 3351, 1650, 110929, 1950, 61187],
        [1, 96.2, 328975, 2099, 3099, 112075, 1951, 63221],
        [1, 98.1, 346999, 1932, 3594, 113270, 1952, 63639],
        [1, 99.0, 365385, 1870, 3547, 115094, 1953, 64989],
        [1, 100.0, 363112, 3578, 3350, 116219, 1954, 63761],
        [1, 101.2, 397469, 2904, 3048, 117388, 1955, 66019],
        [1, 104.6, 419180, 2822, 2857, 118734, 1956, 67857],
        [1, 108.4, 442769, 2936, 2798, 120445, 1957, 68169],
        [1, 110.8, 444546, 4681, 2637, 121950, 1958, 66513],
        [1, 112.6, 482704, 3813, 2552, 123366, 1959, 68655],
        [1, 114.2, 502601, 3931, 2514, 125368, 1960, 69564],
        [1, 115.7, 518173, 4806, 2572, 127852, 1961, 69331],
        [1, 116.9, 554894, 4007, 2827, 130081, 1962, 70551],
    ]
)
CERTIFIED = [
    -3482258.63459582,
    15.0618722713733,
    -0.035819179292591,
    -2.02022980381683,
    -1.03322686717359,
    -0.0511041056535807,
    1829.15146461355,
]
few = settings(max_examples=8)
some = settings(max_examples=15)


def design(X):
    return np.insert(X, 0, 1, axis=1)


def best_fit(Xh, y):
    return np.linalg.lstsq(Xh, y, rcond=None)[0]


def projector(Xh):
    return Xh @ np.linalg.pinv(Xh)


def assert_near(actual, expected, tolerance, what="w"):
    assert_close(actual, expected, what, rtol=0, atol=tolerance * np.abs(expected).max() + 1e-12)


def assert_orthogonal_residual(Xh, y, w):
    slack = 1e-10 * np.linalg.norm(Xh, axis=0) * np.linalg.norm(y) + 1e-12
    assert_close((y - Xh @ w) @ Xh, np.zeros(len(w)), "residual @ Xh", atol=slack)


def features(rng, n, d):
    """Uncentred, correlated columns of mixed scale; one time in four, ints."""
    if rng.random() < 0.25:
        return rng.integers(-4, 10, (n, d))
    return np.round((rng.normal(0.7, 1, (n, d)) + rng.normal(0, 0.6, (n, 1))) * rng.choice([0.4, 1, 6], d), 2)


def targets(rng, Xh):
    """A plane with a large intercept, plus noise. Half the time they are ints."""
    y = 20 + Xh @ rng.normal(0, 2, Xh.shape[1]) + rng.normal(0, 3, len(Xh))
    return np.round(y, 1) if rng.random() < 0.5 else np.round(y).astype(int)


@st.composite
def any_shape(draw):
    rng, n, d = draw(generators()), draw(st.integers(1, 7)), draw(st.integers(1, 4))
    Xh = design(features(rng, n, d))
    return Xh, targets(rng, Xh)


@st.composite
def well_conditioned(draw):
    """More rows than columns, and a condition number of at most 100."""
    rng, d, spare = draw(generators()), draw(st.integers(1, 4)), draw(st.integers(2, 5))
    while np.linalg.cond(Xh := design(features(rng, d + spare, d))) > 100:
        pass
    return Xh, targets(rng, Xh)


@st.composite
def nearly_dependent(draw, condition):
    """A design just under this condition number, and the weights to plant in it."""
    rng, n, d = draw(generators()), draw(st.integers(6, 9)), draw(st.integers(2, 3))
    A = matrix_with_condition(rng, n, d + 1, 0.98 * condition)
    # A reflection and a rescaling turn the first column into ones, and keep the condition number.
    length = np.linalg.norm(A[:, 0])
    v = A[:, 0] / length - 1 / np.sqrt(n)
    A = (A - 2 * np.outer(v, v @ A) / (v @ v)) * np.sqrt(n) / length
    Xh = design(np.round(A[:, 1:], int(np.log10(condition)) + 3))
    return Xh, rng.choice([-5, -3, -2, 2, 3, 4], d + 1)


@st.composite
def deficient(draw):
    """Exactly dependent columns, tall or wide, whose zero singular values come out well under the cut."""
    rng, n, d = draw(generators()), draw(st.integers(2, 8)), draw(st.integers(2, 5))
    while True:
        rank = rng.integers(2, min(n, d) + 1)
        X = design(rng.integers(-3, 5, (n, rank - 1))) @ rng.integers(-2, 3, (rank, d))
        Xh = design(X * rng.choice([1, 0.25], d) if rng.random() < 0.6 else X)
        s = np.array([np.linalg.svd(A)[1] for A in (Xh, Xh.T)])
        if s[0, rank - 1] > s[0, 0] / 100 and (s[:, rank:] < EPS * max(Xh.shape) * s[0, 0] / 5).all():
            return Xh, targets(rng, Xh), rank


def powers_of(x, degree):
    return [[float(value) ** k for k in range(degree + 1)] for value in x]


@exercise("polynomial_features", weight=3)
@some
@given(any_shape(), st.integers(0, 5))
@example((np.array([[1, 2], [1, 0], [1, -3]]), None), 2)
@example((np.array([[1, 0.5], [1, -1.5]]), None), 0)
@example((np.array([[1, 1.5], [1, 0.0]]), None), 1)
@example((np.array([[1, -1.3]]), None), 4)
def test_columns_are_rising_powers(student, problem, degree):
    """Column k holds x to the power k, from 0 up to the degree."""
    x = problem[0][:, 1]
    assert_close(student.polynomial_features(x, degree), powers_of(x, degree))


@exercise("polynomial_features")
def test_powers_of_ints_do_not_overflow(student):
    """The columns are floats, so high powers of ints do not overflow."""
    x = np.array([1962, -300])
    assert_close(student.polynomial_features(x, 8), powers_of(x, 8))


@st.composite
def predictions(draw):
    """Targets that vary, and biased predictions that may be worse than the mean."""
    rng, n = draw(generators()), draw(st.integers(2, 7))
    y = rng.choice(np.arange(-10, 30), n, replace=False)
    y_hat = y + rng.integers(-3, 6, n) * rng.choice([1, 6])
    return (y, y_hat) if rng.random() < 0.3 else (y / 10, y_hat / 10)


def metric(result, key):
    assert isinstance(result, dict), "the result is not a dict"
    assert key in result, f'the result has no key "{key}"'
    return as_number(result[key], key)


def assert_errors(result, y, y_hat):
    mse = np.mean((y - y_hat) ** 2)
    for key, value in {"mse": mse, "rmse": np.sqrt(mse), "mae": np.abs(y - y_hat).mean()}.items():
        assert_close(metric(result, key), value, key)


@exercise("regression_metrics", weight=2)
@some
@given(predictions())
def test_errors_are_means_over_the_rows(student, pair):
    """mse and mae are the means of the squared and absolute residuals, and rmse is the root of mse."""
    assert_errors(student.regression_metrics(*pair), *pair)


@exercise("regression_metrics", weight=2)
@some
@given(predictions())
@example((np.array([1, 2, 1]), np.array([4, 0, 3])))
@example((np.array([1, 1, 4]), np.array([3, 3, 3])))
@example((np.array([1, 2, 4]), np.array([1, 2, 4])))
@example((np.array([1, 2, 4, 5]) * 2.0**-70, np.array([2, 2, 3, 7]) * 2.0**-70))
@example((np.array([1, 2, 4, 5]) + 2.0**20, np.array([2, 2, 3, 7]) + 2.0**20))
def test_r2_compares_with_the_mean(student, pair):
    """Whenever y varies, however little, r2 is 1 minus the squared error over that of the mean."""
    y, y_hat = pair
    r2 = 1 - np.mean((y - y_hat) ** 2) / np.var(y)
    assert_close(metric(student.regression_metrics(y, y_hat), "r2"), r2, "r2", atol=1e-9)


@exercise("regression_metrics")
def test_r2_is_nan_for_constant_targets(student):
    """When all of y is equal, r2 is NaN and the three errors are as usual."""
    for value, n, miss in [(2, 3, 1), (2, 3, 0), (0.1, 3, 1), (0.7, 7, 1), (1e6 + 0.3, 7, 1), (4.5, 1, 1)]:
        y = np.full(n, value)
        y_hat = y + miss * np.arange(1, n + 1)
        result = student.regression_metrics(y, y_hat)
        assert_close(metric(result, "r2"), np.nan, "r2")
        assert_errors(result, y, y_hat)


@exercise("normal_equations", weight=2)
@some
@given(well_conditioned())
@example(LINE)
@example(SQUARE)
def test_residual_is_orthogonal_to_the_columns(student, problem):
    """The residual is orthogonal to every column of Xh, and so sums to zero."""
    Xh, y = problem
    assert_orthogonal_residual(Xh, y, as_array(student.normal_equations(Xh, y), Xh.shape[1:], "w"))


@exercise("normal_equations")
@few
@given(well_conditioned())
def test_no_other_weights_do_better(student, problem):
    """No change to w lowers the squared error."""
    Xh, y = problem
    w = as_array(student.normal_equations(Xh, y), Xh.shape[1:], "w")
    error, least = (np.sum((y - Xh @ v) ** 2) for v in (w, best_fit(Xh, y)))
    assert_close(error, least, "the sum of squared residuals", atol=1e-9)


@exercise("normal_equations")
@few
@given(nearly_dependent(1e4))
def test_moderate_condition_numbers_are_solved(student, problem):
    """It recovers the weights at a condition number close to 1e4."""
    Xh, w = problem
    assert_near(student.normal_equations(Xh, Xh @ w), w, 2e-6)


@exercise("qr_solve")
@some
@given(well_conditioned())
@example(LINE)
@example(SQUARE)
@example((np.ones((3, 1)), np.array([1, 2, 6])))
@example((design([[0], [0], [1], [-1]]), np.array([1, 2, 3, 5])))  # a reflection meets a pivot of exactly 0
def test_qr_residual_is_orthogonal_to_the_columns(student, problem):
    """The residual is orthogonal to every column of Xh."""
    Xh, y = problem
    assert_orthogonal_residual(Xh, y, as_array(student.qr_solve(Xh, y), Xh.shape[1:], "w"))


@exercise("qr_solve")
@few
@given(nearly_dependent(1e9))
def test_five_digits_survive(student, problem):
    """At condition number 1e9, with zero residual, w has 5 correct digits."""
    Xh, w = problem
    assert_near(student.qr_solve(Xh, Xh @ w), w, 1e-5)


@exercise("qr_solve")
def test_nine_digits_on_longley(student):
    """On Longley's data every weight has 9 correct digits."""
    assert_close(student.qr_solve(LONGLEY[:, :-1], LONGLEY[:, -1]), CERTIFIED, "w", rtol=1e-9, atol=0)


def solved(student, Xh, y):
    w, rank = as_parts(student.min_norm_solve(Xh, y), "w", "rank")
    return as_array(w, Xh.shape[1:], "w"), as_number(rank, "rank")


@exercise("min_norm_solve")
@few
@given(well_conditioned())
@example(SQUARE)
def test_full_rank_gives_the_usual_fit(student, problem):
    """With independent columns the residual is orthogonal to them, and the rank is d + 1."""
    Xh, y = problem
    w, rank = solved(student, Xh, y)
    assert_orthogonal_residual(Xh, y, w)
    assert_close(rank, Xh.shape[1], "rank")


@exercise("min_norm_solve", weight=2)
@some
@given(deficient())
@example((*ONE_ROW, 1))
@example((np.array([[1, 2, 0, 1], [1, -1, 3, 2]]), np.array([4, 1]), 2))
@example((np.array([[1, 1, 1], [1, 2, 2], [1, 4, 4], [1, 7, 7], [1, 3, 3]]), np.array([1, 4, 3, 6, 2]), 2))
@example((np.array([[1, 0, 1], [1, 0, 2], [1, 0, 4]]), np.array([1, 4, 3]), 2))
@example((SQUARE[0], np.zeros(2), 2))
def test_shortest_of_the_best_fits(student, problem):
    """For any shape and rank, the residual is orthogonal to the columns, and w to the null space."""
    Xh, y, true_rank = problem
    w, rank = solved(student, Xh, y)
    assert_close(rank, true_rank, "rank")
    assert_close(Xh @ w, Xh @ best_fit(Xh, y), "Xh @ w", atol=1e-9 * np.abs(y).max())
    in_null_space = np.linalg.norm(np.linalg.svd(Xh)[2][true_rank:] @ w)
    assert in_null_space <= 1e-9 * np.linalg.norm(w), (
        f"w is not the shortest: a part of length {in_null_space:.3g} lies in the null space"
    )


@exercise("min_norm_solve")
def test_cut_is_relative_to_size_and_shape(student):
    """Singular values count as zero up to eps · max(Xh.shape) · the largest, and no further."""
    signs, first = np.resize([1, -1], 32), np.eye(31)[0]
    # Orthogonal columns, so that the ratio of the two singular values is exact. The cut is at 32 eps.
    for ratio, true_rank in [(2.0**-30, 2), (60 * EPS, 2), (17 * EPS, 1)]:
        tall, huge = design(ratio * signs[:, None]), design(signs[:, None] / ratio)
        wide = design(ratio * np.array([first, -first]))
        for Xh in (tall, huge, wide):
            y = 3 + 2 * signs[: len(Xh)]
            w, rank = solved(student, Xh, y)
            assert_close(rank, true_rank, "rank")
            assert_near(w, best_fit(Xh, y), 0.1)
    # Small as a whole; nearly dependent; and just above the cut, though below one from the Frobenius norm.
    for Xh in (2.0**-70 * LINE[0], design(1 + 2.0**-30 * LINE[0][:, 1:]), np.diag([1] * 9 + [20 * EPS])):
        planted = np.arange(2, 2 + Xh.shape[1])
        w, rank = solved(student, Xh, Xh @ planted)
        assert_close(rank, len(planted), "rank")
        assert_near(w, planted, 0.01)
    w, rank = solved(student, np.zeros((3, 2)), np.array([1, 2, 4]))
    assert_close(rank, 0, "rank")
    assert_close(w, [0, 0], "w")


@exercise("projection_matrix", weight=2)
@some
@given(well_conditioned())
@example(LINE)
@example(SQUARE)
def test_projector_on_the_columns(student, problem):
    """P is symmetric, P @ P is P, P @ Xh is Xh, and the trace is d + 1."""
    Xh, _ = problem
    P = as_array(student.projection_matrix(Xh), (len(Xh), len(Xh)), "P")
    assert_near(P @ Xh, Xh, 1e-9, "P @ Xh")
    assert_near(np.trace(P), Xh.shape[1], 1e-9, "the trace of P")
    assert_near(P.T, P, 1e-9, "P.T")
    assert_near(P @ P, P, 1e-9, "P @ P")


@exercise("projection_matrix")
@few
@given(nearly_dependent(1e4))
def test_projector_at_moderate_condition_numbers(student, problem):
    """It is still the projector at a condition number close to 1e4."""
    Xh, _ = problem
    # The textbook formula, with its inverse, is allowed, and keeps about 8 digits here.
    assert_near(student.projection_matrix(Xh), projector(Xh), 5e-6, "P")


@exercise("mse_gradient")
@given(any_shape(), generators())
@example(LINE, np.random.default_rng(0))
@example(SQUARE, np.random.default_rng(1))
@example(ONE_ROW, np.random.default_rng(2))
@example((np.array([[1, 1962], [1, 1947], [1, 1955]]), np.array([70, 60, 66])), np.random.default_rng(3))
def test_gradient_matches_finite_differences(student, problem, rng):
    """It matches finite differences of the mean squared error."""
    Xh, y = problem
    w = rng.integers(-30, 31, Xh.shape[1])
    w = w if Xh.dtype == int else w / 10
    # Central differences of a quadratic are exact at any step, and a long one rounds least.
    slope = central_differences(lambda v: np.mean((Xh @ v - y) ** 2), w, h=1)
    assert_close(student.mse_gradient(Xh, y, w), slope, rtol=0, atol=1e-6 * (1 + np.abs(slope).max()))


def assert_descends(student, Xh, y, rate, steps):
    path = [np.zeros(Xh.shape[1])]
    for _ in range(steps):
        path.append(path[-1] + rate * 2 * (y - Xh @ path[-1]) @ Xh / len(y))
    slack = 1e-7 * np.maximum.accumulate(np.abs(path).max(axis=1, keepdims=True)) + 1e-9
    assert_close(student.gradient_descent(Xh, y, rate, steps), path, rtol=0, atol=slack)


@exercise("gradient_descent", weight=3)
@some
@given(any_shape(), st.sampled_from([0.01, 0.002, 0.05]), st.integers(1, 5))
@example(LINE, 0.1, 2)
@example(ONE_ROW, 0.01, 3)
def test_each_step_goes_against_the_gradient(student, problem, rate, steps):
    """Row 0 is zero, and each row is the one before it minus rate times the gradient there."""
    assert_descends(student, *problem, rate, steps)


@exercise("gradient_descent")
def test_every_step_is_taken(student):
    """There are always steps + 1 rows: with no steps, at rate 0, after convergence and when it diverges."""
    assert_descends(student, *LINE, 0.1, 0)
    assert_descends(student, *LINE, 0, 2)
    assert_descends(student, *LINE, 1, 40)
    assert_descends(student, np.array([[1, -1], [1, 1]]), np.array([1, 3]), 0.5, 4)  # one step is exact
    assert_descends(student, np.array([[1, -1], [1, 1], [1, 0]]), np.array([1, 4, 2]), 0.4, 60)
