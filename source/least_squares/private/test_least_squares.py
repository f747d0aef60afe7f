"""Hidden tests. Errors in w are measured against its largest entry, which is what a stable method bounds."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
    as_array,
    as_number,
    as_parts,
    assert_close,
    assert_same_for_ints,
    central_differences,
    edge,
    exercise,
    generators,
    matrix_with_condition,
    says,
)

EPS = np.finfo(float).eps
LINE = np.array([[1.0, 0], [1, 1], [1, 2], [1, 4]]), np.array([1.0, 4, 3, 6])
SQUARE = np.array([[1.0, 2], [1, 5]]), np.array([3.0, 1])
ONE_ROW = np.array([[1.0, 3, -2]]), np.array([5.0])
WIDE = np.array([[1.0, 2, 0, 1], [1, -1, 3, 2]]), np.array([4.0, 1])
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
very_few = settings(max_examples=2)
few = settings(max_examples=8)
some = settings(max_examples=12)


def design(X):
    return np.insert(np.asarray(X, dtype=float), 0, 1, axis=1)


def as_ints(arrays):
    return [np.rint(array).astype(int) for array in arrays]


def best_fit(Xh, y):
    return np.linalg.lstsq(Xh, y, rcond=None)[0]


def projector(Xh):
    return Xh @ np.linalg.pinv(Xh)


def assert_near(actual, expected, tolerance, what="w"):
    assert_close(actual, expected, what, rtol=0, atol=tolerance * np.abs(expected).max() + 1e-12)


def assert_digits(w, expected, digits, scale):
    error = np.max(np.abs(as_array(w, np.shape(expected), "w") - expected) / scale)
    assert error <= 10.0**-digits, says(
        "w has a relative error of {error}, where 1e-{digits} is the limit",
        error=f"{error:.2g}",
        digits=digits,
    )


def assert_orthogonal_residual(Xh, y, w):
    slack = 1e-10 * np.linalg.norm(Xh, axis=0) * np.linalg.norm(y) + 1e-12
    assert_close((y - Xh @ w) @ Xh, np.zeros(len(w)), "residual @ Xh", atol=slack)


def features(rng, n, d):
    """Uncentred, correlated columns of mixed scale."""
    return np.round((rng.normal(0.7, 1, (n, d)) + rng.normal(0, 0.6, (n, 1))) * rng.choice([0.4, 1, 6], d), 1)


def targets(rng, Xh):
    """A plane with a large intercept, plus noise."""
    return np.round(20 + Xh @ rng.normal(0, 2, Xh.shape[1]) + rng.normal(0, 3, len(Xh)), 1)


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


WHOLE = np.array([[1, 0, 3], [1, 1, -2], [1, 2, 5], [1, 4, 1]]), np.array([1, 4, 3, 6])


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
def deficient(draw, ordinary=False):
    """Exactly dependent columns, whose zero singular values come out well under the cut.

    The ordinary ones are not wide, and any usual cut works for them.
    """
    rng, d = draw(generators()), draw(st.integers(2, 3 if ordinary else 5))
    n, noise = (d + draw(st.integers(1, 3)), EPS) if ordinary else (draw(st.integers(2, 8)), np.inf)
    while True:
        rank = rng.integers(2, min(n, d) + 1)
        X = design(rng.integers(-3, 5, (n, rank - 1))) @ rng.integers(-2, 3, (rank, d))
        Xh = design(X * rng.choice([1, 0.25], d) if rng.random() < 0.6 else X)
        s = np.array([np.linalg.svd(A)[1] for A in (Xh, Xh.T)])
        if (
            s[0, rank - 1] > s[0, 0] / 100
            and (s[:, rank:] < min(noise, EPS * max(Xh.shape) * s[0, 0] / 5)).all()
        ):
            return Xh, targets(rng, Xh), rank


def powers_of(x, degree):
    return [[float(value) ** k for k in range(degree + 1)] for value in x]


@exercise("polynomial_features")
@some
@given(any_shape().map(lambda problem: problem[0][:, 1]).filter(np.all), st.integers(2, 5))
@example(np.array([2, 0.5, -3]), 2)
@example(np.array([-1.3]), 4)
def test_columns_are_rising_powers(student, x, degree):
    """Column k holds x to the power k, from 0 up to the degree."""
    assert_close(student.polynomial_features(x, degree), powers_of(x, degree))


@edge("polynomial_features", "corner")
def test_lowest_degrees_and_zero(student):
    """Degree 0 gives only the column of ones, degree 1 adds x, and 0 to the power 0 is 1."""
    for x, degree in ([0.5, -1.5], 0), ([1.5, 3.0], 1), ([2.0, 0.0], 2):
        assert_close(student.polynomial_features(np.array(x), degree), powers_of(x, degree))


@edge("polynomial_features", "type")
def test_powers_of_ints_do_not_overflow(student):
    """Ints give the same result as floats, even for powers that are too large for an int."""
    assert_same_for_ints(student.polynomial_features, np.array([2, 0, -3]), 2)
    assert_same_for_ints(student.polynomial_features, np.array([1962, -300]), 8)


@st.composite
def predictions(draw):
    """Targets that vary, and biased predictions that vary too and are better than the mean."""
    rng, n = draw(generators()), draw(st.integers(2, 7))
    while True:
        y = rng.choice(np.arange(-10, 30), n, replace=False)
        y_hat = y + rng.integers(-3, 6, n)
        if np.ptp(y_hat) and 0 < np.mean((y - y_hat) ** 2) < 0.9 * np.var(y):
            return y / 2, y_hat / 2


def metric(result, key):
    assert isinstance(result, dict), "the result is not a dict"
    assert key in result, says('the result has no key "{key}"', key=key)
    return as_number(result[key], key)


def assert_r2(student, y, y_hat):
    y, y_hat = np.array(y, dtype=float), np.array(y_hat, dtype=float)
    r2 = 1 - np.mean((y - y_hat) ** 2) / np.var(y) if np.ptp(y) else np.nan
    assert_close(metric(student.regression_metrics(y, y_hat), "r2"), r2, "r2", atol=1e-9)


@exercise("regression_metrics")
@settings(max_examples=6)
@given(predictions())
def test_squared_errors_are_means_over_the_rows(student, pair):
    """mse is the mean of the squared residuals, and rmse is its square root."""
    result, mse = student.regression_metrics(*pair), np.mean(np.subtract(*pair) ** 2)
    assert_close(metric(result, "mse"), mse, "mse")
    assert_close(metric(result, "rmse"), np.sqrt(mse), "rmse")


@exercise("regression_metrics")
@settings(max_examples=6)
@given(predictions())
@example((np.array([1.0, 5, 9]), np.array([2.0, 4, 5])))
def test_absolute_error_is_a_mean_over_the_rows(student, pair):
    """mae is the mean of the absolute residuals."""
    assert_close(metric(student.regression_metrics(*pair), "mae"), np.abs(np.subtract(*pair)).mean(), "mae")


@exercise("regression_metrics", weight=2)
@few
@given(predictions())
def test_r2_compares_with_the_mean(student, pair):
    """r2 is 1 minus the mse divided by the variance of y."""
    assert_r2(student, *pair)


@edge("regression_metrics", "corner")
def test_r2_of_bad_and_perfect_predictions(student):
    """r2 is negative for predictions that are worse than the mean, and 1 for perfect ones."""
    for y, y_hat in ([1, 2, 1], [4, 0, 3]), ([1, 1, 4], [3, 3, 3]), ([1, 2, 4], [1, 2, 4]):
        assert_r2(student, y, y_hat)


@edge("regression_metrics", "corner")
def test_r2_is_nan_for_constant_targets(student):
    """When all the targets are equal, r2 is NaN and the three errors are as usual."""
    for value, n, miss in [
        (2.0, 3, 1),
        (2.0, 3, 0),
        (0.1, 3, 1),
        (0.7, 7, 1),
        (1e6 + 0.3, 7, 1),
        (4.5, 1, 1),
    ]:
        y = np.full(n, value)
        result = student.regression_metrics(y, y + miss)
        for key, wanted in {"r2": np.nan, "mse": miss, "rmse": miss, "mae": miss}.items():
            assert_close(metric(result, key), wanted, key)


@edge("regression_metrics", "extreme")
def test_r2_for_targets_that_barely_vary(student):
    """r2 is right even when the targets differ very little."""
    y, y_hat = np.array([1, 2, 4, 5]), np.array([2, 2, 3, 7])
    assert_r2(student, y * 2.0**-70, y_hat * 2.0**-70)
    assert_r2(student, y + 2.0**20, y_hat + 2.0**20)


@edge("regression_metrics", "type")
def test_metrics_of_ints(student):
    """Ints give the same result as floats."""
    for y in [1, 2, 4], [2, 2, 2]:
        assert_same_for_ints(student.regression_metrics, np.array(y), np.array([2, 2, 7]))


@exercise("normal_equations", weight=2)
@some
@given(well_conditioned())
@example(LINE)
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


@edge("normal_equations", "corner")
def test_square_system_is_solved_exactly(student):
    """With as many rows as weights, the fit is exact."""
    assert_near(student.normal_equations(*SQUARE), best_fit(*SQUARE), 1e-9)


@edge("normal_equations", "extreme")
@few
@given(nearly_dependent(1e4))
def test_moderate_condition_numbers_are_solved(student, problem):
    """It finds the weights at a condition number close to 1e4."""
    Xh, w = problem
    assert_near(student.normal_equations(Xh, Xh @ w), w, 2e-6)


@edge("normal_equations", "type")
def test_normal_equations_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.normal_equations, *WHOLE)


@exercise("qr_solve")
@some
@given(well_conditioned())
@example(LINE)
def test_qr_residual_is_orthogonal_to_the_columns(student, problem):
    """The residual is orthogonal to every column of Xh."""
    Xh, y = problem
    assert_orthogonal_residual(Xh, y, as_array(student.qr_solve(Xh, y), Xh.shape[1:], "w"))


# Precision is the purpose of this exercise, so its two tests are no edge tests.
@exercise("qr_solve", weight=2.5)
@few
@given(nearly_dependent(1e9))
def test_five_digits_survive(student, problem):
    """At condition number 1e9, with zero residual, w has 5 correct digits."""
    Xh, w = problem
    assert_digits(student.qr_solve(Xh, Xh @ w), w, 5, np.abs(w).max())


@exercise("qr_solve")
def test_nine_digits_on_longley(student):
    """On Longley's data every weight has 9 correct digits."""
    assert_digits(student.qr_solve(LONGLEY[:, :-1], LONGLEY[:, -1]), CERTIFIED, 9, np.abs(CERTIFIED))


@edge("qr_solve", "corner")
def test_qr_of_small_designs(student):
    """It works for a square Xh, for a single column, and when the factorisation meets an entry of 0."""
    zero_pivot = design([[0], [0], [1], [-1]]), np.array([1.0, 2, 3, 5])
    for Xh, y in SQUARE, (np.ones((3, 1)), np.array([1.0, 2, 6])), zero_pivot:
        assert_orthogonal_residual(Xh, y, as_array(student.qr_solve(Xh, y), Xh.shape[1:], "w"))


@edge("qr_solve", "type")
def test_qr_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.qr_solve, *WHOLE)


def solved(student, Xh, y):
    w, rank = as_parts(student.min_norm_solve(Xh, y), "w", "rank")
    return as_array(w, Xh.shape[1:], "w"), rank


def weights_of(student, Xh, y):
    """The weights, even if they come without the rank, which other tests ask for."""
    result = student.min_norm_solve(Xh, y)
    is_pair = isinstance(result, tuple | list) and len(result) == 2 and np.ndim(result[0]) > 0
    return as_array(result[0] if is_pair else result, Xh.shape[1:], "w")


def assert_minimum_norm(w, Xh, y, rank):
    assert_close(Xh @ w, Xh @ best_fit(Xh, y), "Xh @ w", atol=1e-9 * np.abs(y).max())
    in_null_space = np.linalg.norm(np.linalg.svd(Xh)[2][rank:] @ w)
    assert in_null_space <= 1e-9 * np.linalg.norm(w), says(
        "w is not the minimum-norm solution: its part in the null space has norm {in_null_space}",
        in_null_space=f"{in_null_space:.3g}",
    )


@exercise("min_norm_solve")
@settings(max_examples=4)
@given(well_conditioned())
def test_full_rank_gives_the_usual_fit(student, problem):
    """With independent columns, the residual is orthogonal to them."""
    assert_orthogonal_residual(*problem, weights_of(student, *problem))


@exercise("min_norm_solve", weight=2)
@few
@given(deficient(ordinary=True))
@example((design([[0.5, 0.5], [-0.5, -0.5], [1, 1]]), np.array([1.0, 4, 3]), 2))
def test_shortest_of_the_best_fits(student, problem):
    """With dependent columns, w is the least-squares solution of minimum norm."""
    Xh, y, rank = problem
    assert_minimum_norm(weights_of(student, Xh, y), Xh, y, rank)


@edge("min_norm_solve", "stop")
@very_few
@given(deficient(ordinary=True))
@example((*LINE, 2))
@example((*WIDE, 2))
@example((SQUARE[0], np.zeros(2), 2))
@example((design([[1, 1], [2, 2], [4, 4]]), np.array([1.0, 4, 3]), 2))
def test_rank_counts_the_independent_columns(student, problem):
    """The second value is the rank of Xh."""
    Xh, y, rank = problem
    assert_close(solved(student, Xh, y)[1], rank, "rank")


@edge("min_norm_solve", "corner")
def test_zeros_and_single_rows(student):
    """It works for one row, for a wide or square Xh, and for zeros in a column, in y or in all of Xh."""
    y = np.array([1.0, 4, 3])
    for Xh, targets, rank in [
        (*ONE_ROW, 1),
        (*WIDE, 2),
        (*SQUARE, 2),
        (SQUARE[0], np.zeros(2), 2),
        (design([[0, 1], [0, 2], [0, 4]]), y, 2),
        (np.zeros((3, 2)), y, 0),
    ]:
        assert_minimum_norm(weights_of(student, Xh, targets), Xh, targets, rank)


@edge("min_norm_solve", "corner")
@settings(max_examples=4)
@given(deficient())
def test_any_shape_and_rank(student, problem):
    """For any shape and rank, w is the least-squares solution of minimum norm."""
    Xh, y, rank = problem
    assert_minimum_norm(weights_of(student, Xh, y), Xh, y, rank)


@edge("min_norm_solve", "extreme")
def test_cut_is_relative_to_size_and_shape(student):
    """A singular value counts as zero only up to eps · max(Xh.shape) · the largest one."""
    signs, first = np.resize([1.0, -1], 32), np.eye(31)[0]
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
    assert_close(solved(student, np.zeros((3, 2)), np.ones(3))[1], 0, "rank")


@edge("min_norm_solve", "type")
def test_minimum_norm_of_ints(student):
    """Ints give the same result as floats."""
    for problem in LINE, WIDE:
        assert_same_for_ints(student.min_norm_solve, *as_ints(problem))


@exercise("projection_matrix")
@some
@given(well_conditioned())
@example(LINE)
def test_projector_on_the_columns(student, problem):
    """P is symmetric, P @ P is P, P @ Xh is Xh, and the trace is d + 1."""
    Xh, _ = problem
    P = as_array(student.projection_matrix(Xh), (len(Xh), len(Xh)), "P")
    assert_near(P @ Xh, Xh, 1e-9, "P @ Xh")
    assert_near(np.trace(P), Xh.shape[1], 1e-9, "the trace of P")
    assert_near(P.T, P, 1e-9, "P.T")
    assert_near(P @ P, P, 1e-9, "P @ P")


@edge("projection_matrix", "corner")
def test_square_design_gives_the_identity(student):
    """With as many rows as columns, P is the identity."""
    assert_near(student.projection_matrix(SQUARE[0]), np.eye(2), 1e-9, "P")


@edge("projection_matrix", "extreme")
@few
@given(nearly_dependent(1e4))
def test_projector_at_moderate_condition_numbers(student, problem):
    """It is still the projector at a condition number close to 1e4."""
    Xh, _ = problem
    # The textbook formula, with its inverse, is allowed, and keeps about 8 digits here.
    assert_near(student.projection_matrix(Xh), projector(Xh), 5e-6, "P")


@edge("projection_matrix", "type")
def test_projector_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.projection_matrix, WHOLE[0])


def assert_slope(student, Xh, y, w):
    # Central differences of a quadratic are exact at any step, and a long one rounds least.
    slope = central_differences(lambda v: np.mean((Xh @ v - y) ** 2), w, h=1)
    assert_close(student.mse_gradient(Xh, y, w), slope, rtol=0, atol=1e-6 * (1 + np.abs(slope).max()))


@exercise("mse_gradient")
@settings(max_examples=20)
@given(any_shape(), generators())
@example(LINE, np.random.default_rng(0))
@example(SQUARE, np.random.default_rng(1))
@example(ONE_ROW, np.random.default_rng(2))
def test_gradient_matches_finite_differences(student, problem, rng):
    """It matches finite differences of the mean squared error."""
    Xh, y = problem
    assert_slope(student, Xh, y, rng.integers(-6, 7, Xh.shape[1]) / 2)


@edge("mse_gradient", "extreme")
def test_gradient_of_large_features(student):
    """It is right for features in the thousands, where it is very large."""
    assert_slope(student, design([[1962], [1947], [1955]]), np.array([70.0, 60, 66]), np.array([19.0, -25]))


@edge("mse_gradient", "type")
def test_gradient_of_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.mse_gradient, *WHOLE, np.array([-2, 1, 3]))


def descent(Xh, y, rate, steps):
    path = [np.zeros(Xh.shape[1])]
    for _ in range(steps):
        path.append(path[-1] + rate * 2 * (y - Xh @ path[-1]) @ Xh / len(y))
    return np.array(path)


def assert_iterates(found, path):
    slack = 1e-7 * np.maximum.accumulate(np.abs(path).max(axis=1, keepdims=True)) + 1e-9
    assert_close(found, path, rtol=0, atol=slack)


def assert_descends(student, *problem):
    assert_iterates(student.gradient_descent(*problem), descent(*problem))


DESCENTS = any_shape(), st.sampled_from([0.01, 0.002, 0.05]), st.integers(3, 5)


@exercise("gradient_descent")
@few
@given(*DESCENTS)
@example(LINE, 0.1, 3)
def test_each_step_goes_against_the_gradient(student, problem, rate, steps):
    """From zero, each row is the one before it minus the learning rate times the gradient there."""
    path = descent(*problem, rate, steps + 1)
    found = as_array(student.gradient_descent(*problem, rate, steps), (None, path.shape[1]))
    # Whether the start and the end are there, and filled in, is left to another test.
    found = found[:-1] if len(found) and not found[-1].any() else found
    path = path[1:] if len(found) and found[0].any() else path
    assert_iterates(found, path[: len(found) if len(found) >= steps - 1 else steps + 1])


@exercise("gradient_descent")
@settings(max_examples=4)
@given(*DESCENTS)
def test_descent_reaches_the_right_weights(student, problem, rate, steps):
    """The last weights are those that gradient descent reaches."""
    path, result = descent(*problem, rate, steps + 1), student.gradient_descent(*problem, rate, steps)
    if np.ndim(result) > 1:
        result = result[-1] if np.any(result[-1]) else result[-2]
    last = as_array(result, path.shape[1:], "the last row")
    # One step more or less is left to another test.
    nearest = min(path[-3:], key=lambda w: np.abs(w - last).max())
    assert_near(last, nearest if np.allclose(last, nearest) else path[steps], 1e-7, "the last row")


@edge("gradient_descent", "type")
def test_descent_on_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.gradient_descent, *as_ints(LINE), 0.1, 2)


@edge("gradient_descent", "stop")
def test_every_step_is_taken(student):
    """There are steps + 1 rows, also with no steps, at rate 0, after convergence and when it diverges."""
    assert_descends(student, *LINE, 0.1, 2)
    assert_descends(student, *ONE_ROW, 0.01, 1)
    assert_descends(student, *LINE, 0.1, 0)
    assert_descends(student, *LINE, 0, 2)
    assert_descends(student, *LINE, 1, 40)
    assert_descends(student, design([[-1], [1]]), np.array([1.0, 3]), 0.5, 4)  # one step is exact
    assert_descends(student, design([[-1], [1], [0]]), np.array([1.0, 4, 2]), 0.4, 60)
