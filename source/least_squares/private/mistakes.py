"""Wrong answers that students write. One that behaves like an entry here is given that entry's hint."""

import numpy as np

from autograder.testing import compared_by, mistake, traits

from .notebook import (
    gradient_descent,
    min_norm_solve,
    mse_gradient,
    normal_equations,
    polynomial_features,
    projection_matrix,
    qr_solve,
    regression_metrics,
)

EPS = np.finfo(float).eps


@mistake(
    "polynomial_features", hint="Your powers decrease from left to right. Start with the column of ones."
)
def falling_powers(x, degree):
    return polynomial_features(x, degree)[:, ::-1]


@mistake("polynomial_features", hint="The column of ones is missing. Start at the power 0.")
def no_constant_column(x, degree):
    return polynomial_features(x, degree)[:, 1:]


@mistake("polynomial_features", hint="The highest power is missing. There are degree + 1 columns.")
def one_power_short(x, degree):
    return polynomial_features(x, degree)[:, :-1]


@mistake(
    "polynomial_features",
    hint="You take powers of ints, which overflow silently. Convert x to floats before, not after.",
    slip=True,
)
def integer_powers(x, degree):
    return np.column_stack([x**k for k in range(degree + 1)])


@mistake("polynomial_features", hint="Your columns are multiples of x. Column k is x to the power k.")
def multiples_for_powers(x, degree):
    return np.column_stack([np.ones(len(x)), *(k * x for k in range(1, degree + 1))])


@mistake("polynomial_features", hint="Your column k is k times x. It should be x to the power k.")
def multiples_from_zero(x, degree):
    return np.outer(x, np.arange(degree + 1))


@mistake(
    "polynomial_features",
    hint="When x holds ints you store the powers as ints, and the large ones do not fit. Use floats.",
    slip=True,
)
def stored_as_integers(x, degree):
    return polynomial_features(x, degree).astype(x.dtype)


@mistake(
    "polynomial_features", hint="At degree 0 you still include x. Only the ones belong there.", slip=True
)
def always_includes_x(x, degree):
    return polynomial_features(x, max(degree, 1))


@mistake(
    "polynomial_features",
    hint="You square the last column to get the next, which gives x, x², x⁴. Multiply it by x.",
)
def squares_the_last_column(x, degree):
    return np.column_stack([np.ones(len(x)), *((1.0 * x) ** 2.0**k for k in range(degree))])


@mistake("polynomial_features", hint="Your powers run from 1 to degree + 1. They run from 0 to degree.")
def powers_from_one(x, degree):
    return polynomial_features(x, degree + 1)[:, 1:]


@compared_by("regression_metrics")
def infinity_apart_from_nan(result):
    """Diagnosis takes the two for the same, but here NaN is the right answer and -inf a wrong one."""
    return {key: np.clip(value, -1e300, 1e300) for key, value in result.items()}


def with_r2(y, y_hat, r2):
    """The right errors, with another formula for r2 wherever y varies."""
    return regression_metrics(y, y_hat) | ({"r2": r2()} if np.ptp(y) else {})


def squares(v):
    return np.sum(v**2.0)


@mistake(
    "regression_metrics",
    hint="You detect a constant y by its variance, which rounding can leave just above 0, as for [0.1, 0.1, "
    "0.1]. Compare the values themselves.",
    slip=True,
)
def tests_the_variance(y, y_hat):
    total = squares(y - y.mean())
    return regression_metrics(y, y_hat) | {"r2": 1 - squares(y - y_hat) / total if total else np.nan}


@mistake(
    "regression_metrics",
    hint="When all the targets are equal, you divide by their variance of 0. Return NaN for r2 there.",
    slip=True,
)
def constant_targets_not_handled(y, y_hat):
    return regression_metrics(y, y_hat) | {"r2": 1 - squares(y - y_hat) / squares(y - y.mean())}


@mistake(
    "regression_metrics",
    hint="When all of y is equal your r2 is 0. It is undefined there: return NaN.",
    slip=True,
)
def zero_for_constant_targets(y, y_hat):
    return regression_metrics(y, y_hat) | ({} if np.ptp(y) else {"r2": 0.0})


@mistake(
    "regression_metrics",
    hint="Your r2 is NaN for targets that are close together but not equal. Compare them with no tolerance.",
    slip=True,
)
def close_counts_as_equal(y, y_hat):
    return regression_metrics(y, y_hat) | ({"r2": np.nan} if np.allclose(y, y[0]) else {})


@mistake(
    "regression_metrics",
    hint="Your r2 is NaN when the variance of y is tiny, but not 0. Test whether the values are exactly "
    "equal.",
    slip=True,
)
def tiny_spread_counts_as_none(y, y_hat):
    return regression_metrics(y, y_hat) | ({"r2": np.nan} if np.var(y) < 1e-12 else {})


@mistake(
    "regression_metrics",
    hint="Your r2 is 1 for a perfect fit to a constant y. It is NaN even then.",
    slip=True,
)
def one_for_a_perfect_constant(y, y_hat):
    return regression_metrics(y, y_hat) | ({"r2": 1.0} if (y == y_hat).all() else {})


@mistake(
    "regression_metrics",
    hint="Your r2 is NaN when the predictions are all equal. Only a constant y makes it undefined.",
    slip=True,
)
def nan_for_constant_predictions(y, y_hat):
    return regression_metrics(y, y_hat) | ({} if np.ptp(y_hat) else {"r2": np.nan})


@mistake(
    "regression_metrics",
    hint="You treat y as constant when its first and last values are equal. Compare all of them.",
    slip=True,
)
def compares_only_the_ends(y, y_hat):
    return regression_metrics(y, y_hat) | ({"r2": np.nan} if y[0] == y[-1] else {})


@mistake(
    "regression_metrics",
    hint="Your r2 is 1 whenever the targets are tiny, as when a small number is added to the denominator. "
    "Divide by the variance of y as it is.",
    slip=True,
)
def padded_denominator(y, y_hat):
    return with_r2(y, y_hat, lambda: 1 - squares(y - y_hat) / (squares(y - y.mean()) + 1e-12))


@mistake(
    "regression_metrics",
    hint="Your r2 stops at 0. A model that is worse than the mean has a negative r2.",
    slip=True,
)
def r2_clipped(y, y_hat):
    return with_r2(y, y_hat, lambda: max(0, regression_metrics(y, y_hat)["r2"]))


@mistake(
    "regression_metrics",
    hint="Your r2 is the squared correlation, which ignores a bias in the predictions. Use the residuals.",
)
def squared_correlation(y, y_hat):
    return with_r2(y, y_hat, lambda: np.corrcoef(y, y_hat)[0, 1] ** 2)


@mistake(
    "regression_metrics",
    hint="Your r2 uses the variance of the residuals, which drops their mean. Use their squares as they are.",
)
def explained_variance(y, y_hat):
    return with_r2(y, y_hat, lambda: 1 - np.var(y - y_hat) / np.var(y))


@mistake("regression_metrics", hint="Your r2 divides by the variance of y_hat. It needs the variance of y.")
def spread_of_predictions(y, y_hat):
    return with_r2(y, y_hat, lambda: 1 - squares(y - y_hat) / squares(y_hat - y_hat.mean()))


@mistake("regression_metrics", hint="Your r2 measures y from the mean of y_hat. Use the mean of y.")
def centred_on_predictions(y, y_hat):
    return with_r2(y, y_hat, lambda: 1 - squares(y - y_hat) / squares(y - y_hat.mean()))


@mistake(
    "regression_metrics",
    hint="Your r2 divides one sum by N and the other by N - 1. Divide both by N.",
    slip=True,
)
def sample_variance(y, y_hat):
    return with_r2(y, y_hat, lambda: 1 - np.mean((y - y_hat) ** 2) / np.var(y, ddof=1))


@mistake(
    "regression_metrics",
    hint="Your r2 is the explained sum of squares over the total one. That holds only for a least-squares "
    "fit on its training set. Use 1 minus the residual sum of squares over the total one.",
)
def explained_over_total(y, y_hat):
    return with_r2(y, y_hat, lambda: squares(y_hat - y.mean()) / squares(y - y.mean()))


CANCELLING = "In your mae, residuals cancel. Take absolute values before the mean."


@mistake("regression_metrics", hint=CANCELLING)
def absolute_value_of_the_mean(y, y_hat):
    return regression_metrics(y, y_hat) | {"mae": abs(np.mean(y - y_hat))}


@mistake("regression_metrics", hint=CANCELLING)
def signed_mean_error(y, y_hat):
    return regression_metrics(y, y_hat) | {"mae": np.mean(y - y_hat)}


@mistake("regression_metrics", hint="Your mae is the median of the absolute residuals. Take their mean.")
def median_absolute_error(y, y_hat):
    return regression_metrics(y, y_hat) | {"mae": np.median(np.abs(y - y_hat))}


@mistake("regression_metrics", hint="Your mse is the sum of the squares. Divide by the number of rows.")
def summed_squares(y, y_hat):
    return regression_metrics(y, y_hat) | {"mse": squares(y - y_hat), "rmse": squares(y - y_hat) ** 0.5}


@mistake("regression_metrics", hint="Your mse is divided by 2N. This one has no factor of a half.")
def halved_squares(y, y_hat):
    metrics = regression_metrics(y, y_hat)
    return metrics | {"mse": metrics["mse"] / 2, "rmse": metrics["rmse"] / 2**0.5}


@mistake("regression_metrics", hint="Your rmse divides by N after the root. It is the root of the mse.")
def divided_outside_the_root(y, y_hat):
    return regression_metrics(y, y_hat) | {"rmse": squares(y - y_hat) ** 0.5 / len(y)}


@mistake(
    "regression_metrics",
    hint="Your r2 is the share of the variance that is not explained. Subtract it from 1.",
)
def unexplained_share(y, y_hat):
    return with_r2(y, y_hat, lambda: 1 - regression_metrics(y, y_hat)["r2"])


@mistake(
    "regression_metrics",
    hint="Your r2 divides a mean of squares by a sum of squares. Use two means, or two sums.",
)
def mean_over_a_sum(y, y_hat):
    return with_r2(y, y_hat, lambda: 1 - np.mean((y - y_hat) ** 2) / squares(y - y.mean()))


@mistake(
    "regression_metrics", hint="Your r2 divides by the squares of y itself. Subtract the mean of y first."
)
def total_not_centred(y, y_hat):
    return with_r2(y, y_hat, lambda: 1 - squares(y - y_hat) / squares(y))


@mistake(
    "normal_equations",
    hint="You add a small number to the diagonal, which shrinks the weights of nearly dependent columns. "
    "Solve the system as it is.",
    slip=True,
)
def padded_diagonal(Xh, y):
    return np.linalg.solve(Xh.T @ Xh + 1e-8 * np.eye(Xh.shape[1]), Xh.T @ y)


@traits("normal_equations")
def flaws_of_a_fit(w, Xh, y):
    """The size of a padding varies, so it is known by its mark: Xhᵀ(y - Xh w) is a small multiple of w."""
    if np.ndim(w) != 1:
        return {"column" if np.shape(w) == (Xh.shape[1], 1) else "wrong"}
    w, pull = np.asarray(w), (y - Xh @ w) @ Xh
    noise = 1e-13 * np.linalg.norm(Xh) * np.linalg.norm(y)
    padding = pull @ w / (w @ w)
    if np.linalg.norm(pull) < noise:
        return set()
    return {"padded" if 0 < padding < 0.01 and np.linalg.norm(pull - padding * w) < noise else "wrong"}


@mistake(
    "normal_equations",
    hint="You solve a system that is singular or not square. Xhᵀ Xh, of shape (d + 1, d + 1), is neither.",
)
def solves_the_tall_system(Xh, y):
    return np.linalg.solve(Xh, y)


@mistake("normal_equations", hint="You use only the diagonal of Xhᵀ Xh. Solve the whole system at once.")
def column_by_column(Xh, y):
    return Xh.T @ y / np.diag(Xh.T @ Xh)


@mistake("normal_equations", hint="You multiply by Xhᵀ Xh. It belongs on the left of a system to be solved.")
def multiplies_by_the_matrix(Xh, y):
    return Xh.T @ Xh @ Xh.T @ y


@mistake("normal_equations", hint="You fit without the column of ones. w[0], the intercept, is fitted too.")
def through_the_origin(Xh, y):
    return np.append(0, normal_equations(Xh[:, 1:], y))


@mistake("normal_equations", hint="Your w[0] is the mean of y, which is right only for centred features.")
def intercept_is_the_mean(Xh, y):
    return np.append(y.mean(), normal_equations(Xh, y)[1:])


@mistake(
    "normal_equations",
    hint="You solve with one Cholesky factor only. Xhᵀ Xh = L Lᵀ needs two solves, one after the other.",
)
def half_of_cholesky(Xh, y):
    return np.linalg.solve(np.linalg.cholesky(Xh.T @ Xh), Xh.T @ y)


@mistake(
    "normal_equations",
    hint="Your w is a column. Keep y one-dimensional, and w has shape (d + 1,).",
    slip=True,
)
def weights_in_a_column(Xh, y):
    return normal_equations(Xh, y)[:, None]


@mistake(
    "normal_equations",
    hint="You fit each slope by itself, which needs uncorrelated features. Solve the whole system at once.",
)
def one_slope_at_a_time(Xh, y):
    means = Xh[:, 1:].mean(axis=0)
    slopes = (Xh[:, 1:] - means).T @ y / np.sum((Xh[:, 1:] - means) ** 2, axis=0)
    return np.append(y.mean() - means @ slopes, slopes)


@mistake(
    "normal_equations",
    hint="You take the reciprocal of each entry of Xhᵀ Xh, as `1 / A` and `A ** -1` do. That is not its "
    "inverse: solve a system.",
)
def entrywise_reciprocal(Xh, y):
    return 1 / (Xh.T @ Xh) @ Xh.T @ y


@mistake("qr_solve", hint="Your w is a column. Keep y one-dimensional, and w has shape (d + 1,).", slip=True)
def qr_weights_in_a_column(Xh, y):
    return qr_solve(Xh, y)[:, None]


@traits("qr_solve")
def digits_lost(w, Xh, y):
    """Rounding errors differ from one writing to the next, so they are compared by where they show."""
    if np.ndim(w) != 1:
        return {"column" if np.shape(w) == (Xh.shape[1], 1) else "wrong"}
    right, condition = np.linalg.lstsq(Xh, y, rcond=None)[0], np.linalg.cond(Xh)
    if condition > 2e9:
        return set() if np.allclose(w, right, rtol=1e-9, atol=0) else {"Longley"}
    if condition > 1e4:
        return set() if np.allclose(w, right, rtol=0, atol=1e-4) else {"nearly dependent"}
    return set() if np.allclose(w, right, rtol=0, atol=1e-10 * np.abs(right).max()) else {"wrong"}


@mistake(
    "qr_solve",
    hint="You lose twice the digits that QR does, as happens when Xhᵀ Xh or Rᵀ R is formed. Solve with R "
    "alone, and take Q and R from `np.linalg.qr`.",
)
def squares_the_condition_number(Xh, y):
    return np.linalg.solve(Xh.T @ Xh, Xh.T @ y)


def gram_schmidt_fit(Xh, y, modified):
    Q, R = Xh.astype(float), np.zeros((Xh.shape[1],) * 2)
    for j in range(len(R)):
        for i in range(j):
            R[i, j] = Q[:, i] @ (Q if modified else Xh)[:, j]
            Q[:, j] -= R[i, j] * Q[:, i]
        R[j, j] = np.linalg.norm(Q[:, j])
        Q[:, j] /= R[j, j]
    return np.linalg.solve(R, Q.T @ y)


@mistake(
    "qr_solve",
    hint="Your fit is right on easy data, but loses too many digits on nearly dependent columns. "
    "Gram–Schmidt does that, and so does forming Xhᵀ Xh or Rᵀ R, or altering small entries of R. Use "
    "`np.linalg.qr`, and solve with R as it is.",
)
def classical_gram_schmidt(Xh, y):
    return gram_schmidt_fit(Xh, y, modified=False)


@mistake(
    "qr_solve",
    hint="You keep enough digits on Longley, but not at condition number 1e9. That happens with "
    "Gram–Schmidt, even in its modified form, with centred normal equations, and with a cutoff on small "
    "entries of R. Use `np.linalg.qr`, and solve with R as it is.",
)
def modified_gram_schmidt(Xh, y):
    return gram_schmidt_fit(Xh, y, modified=True)


@mistake("qr_solve", hint="You solve with the transpose of R. The system is upper triangular: R w = Qᵀ y.")
def transposed_triangle(Xh, y):
    Q, R = np.linalg.qr(Xh)
    return np.linalg.solve(R.T, Q.T @ y)


@mistake(
    "qr_solve",
    hint="You use only the diagonal of R. Back substitution starts at the last row, and subtracts the "
    "terms of the weights already found.",
)
def diagonal_of_the_triangle(Xh, y):
    Q, R = np.linalg.qr(Xh)
    return Q.T @ y / np.diag(R)


@mistake("qr_solve", hint="You return Qᵀ y. That is the right-hand side: R w = Qᵀ y is still to be solved.")
def stops_before_solving(Xh, y):
    return np.linalg.qr(Xh)[0].T @ y


@mistake("qr_solve", hint="You multiply Qᵀ y by R. Solve the system R w = Qᵀ y instead.")
def multiplies_by_the_triangle(Xh, y):
    Q, R = np.linalg.qr(Xh)
    return R @ Q.T @ y


@mistake("qr_solve", hint="Your right-hand side is Xhᵀ y. With R alone on the left, it is Qᵀ y.")
def right_side_of_the_normal_equations(Xh, y):
    return np.linalg.solve(np.linalg.qr(Xh)[1], Xh.T @ y)


@mistake(
    "qr_solve", hint="Your back substitution adds the known terms. They move to the other side: subtract."
)
def back_substitution_adds(Xh, y):
    Q, R = np.linalg.qr(Xh)
    return np.linalg.solve(np.tril(R) - np.triu(R, 1), Q.T @ y)


@mistake(
    "qr_solve",
    hint="Your solve fails whenever Xh has more rows than columns. Xh, Q and the complete R are not square "
    "then: only the reduced R is.",
)
def complete_factors(Xh, y):
    Q, R = np.linalg.qr(Xh, mode="complete")
    return np.linalg.solve(R, Q.T @ y)


@mistake(
    "qr_solve",
    hint="Your factorisation fails when a pivot is exactly 0, as a Householder reflection does with "
    "np.sign(0), which is 0. Handle that case, or use `np.linalg.qr`.",
    slip=True,
)
def reflection_without_a_sign(Xh, y):
    A, n = np.column_stack([Xh, y]).astype(float), Xh.shape[1]
    for k in range(n):
        v = A[k:, k].copy()
        v[0] += np.sign(v[0]) * np.linalg.norm(v)
        A[k:, k:] -= 2 * np.outer(v, v @ A[k:, k:]) / (v @ v)
    return np.linalg.solve(np.triu(A[:n, :n]), A[:n, n])


def cut_at(Xh, y, threshold):
    U, s, Vt = np.linalg.svd(Xh, full_matrices=False)
    kept = s > threshold(s[0])
    return Vt[kept].T @ (U[:, kept].T @ y / s[kept]), kept.sum()


@mistake(
    "min_norm_solve",
    hint="You divide by every singular value that is not exactly 0, even those that are only rounding error. "
    "Apply the cutoff.",
)
def keeps_the_noise(Xh, y):
    return cut_at(Xh, y, lambda largest: 0)


@mistake(
    "min_norm_solve", hint="You divide by all the singular values. Leave out those at or below the cutoff."
)
def no_cut_at_all(Xh, y):
    return cut_at(Xh, y, lambda largest: -1)


RANK_ONLY = "Your rank is right, but w still divides by the singular values below the cutoff."


@mistake("min_norm_solve", hint=RANK_ONLY)
def cut_for_the_rank_only(Xh, y):
    return cut_at(Xh, y, lambda largest: -1)[0], min_norm_solve(Xh, y)[1]


@mistake("min_norm_solve", hint=RANK_ONLY)
def only_zeros_cut_from_the_weights(Xh, y):
    return cut_at(Xh, y, lambda largest: 0)[0], min_norm_solve(Xh, y)[1]


@mistake(
    "min_norm_solve",
    hint="Your cutoff is a fixed number. It must grow with the largest singular value.",
    slip=True,
)
def fixed_cut(Xh, y):
    return cut_at(Xh, y, lambda largest: 1e-10)


@mistake(
    "min_norm_solve",
    hint="Your cutoff ignores the scale of Xh. Multiply it by the largest singular value.",
    slip=True,
)
def cut_without_the_largest(Xh, y):
    return cut_at(Xh, y, lambda largest: EPS * max(Xh.shape))


@mistake(
    "min_norm_solve",
    hint="Your cutoff is too high, and drops singular values that matter. Use eps * max(Xh.shape) times the "
    "largest one.",
    slip=True,
)
def cut_too_high(Xh, y):
    return cut_at(Xh, y, lambda largest: 1e-10 * largest)


@mistake(
    "min_norm_solve",
    hint="Your cutoff is far too high, as with a factor of 1e-8 or float32's eps. Use `np.finfo(float).eps`.",
    slip=True,
)
def cut_far_too_high(Xh, y):
    return cut_at(Xh, y, lambda largest: 1e-7 * largest)


@mistake(
    "min_norm_solve",
    hint="Your cutoff is too low. It needs the factor max(Xh.shape), the longer side.",
    slip=True,
)
def cut_too_low(Xh, y):
    return cut_at(Xh, y, lambda largest: EPS * min(Xh.shape) * largest)


@mistake(
    "min_norm_solve",
    hint="Your cutoff uses the number of rows. On a wide matrix max(Xh.shape) is larger.",
    slip=True,
)
def cut_by_the_rows(Xh, y):
    return cut_at(Xh, y, lambda largest: EPS * len(Xh) * largest)


@mistake(
    "min_norm_solve",
    hint="You keep a singular value that equals the cutoff, so a matrix of zeros gets full rank. Keep only "
    "those strictly above it.",
    slip=True,
)
def keeps_values_at_the_cut(Xh, y):
    return cut_at(Xh, y, lambda largest: EPS * max(Xh.shape) * largest if largest else -1)


@mistake(
    "min_norm_solve",
    hint="Your rank counts every singular value. Count only those above the cutoff.",
    slip=True,
)
def rank_counts_everything(Xh, y):
    return min_norm_solve(Xh, y)[0], min(Xh.shape)


@mistake(
    "min_norm_solve",
    hint="Your rank is the number of columns. Count the singular values above the cutoff.",
    slip=True,
)
def rank_is_the_width(Xh, y):
    return min_norm_solve(Xh, y)[0], Xh.shape[1]


@mistake("min_norm_solve", hint="`np.linalg.svd` returns V already transposed: the vectors v are its rows.")
def v_not_transposed(Xh, y):
    U, s, Vt = np.linalg.svd(Xh, full_matrices=False)
    rank = min_norm_solve(Xh, y)[1]
    return Vt @ np.append(U[:, :rank].T @ y / s[:rank], np.zeros(len(s) - rank)), rank


V_COLUMNS = "You take the vectors v from the columns of the SVD's last matrix. They are its rows."


@mistake(
    "min_norm_solve",
    hint=V_COLUMNS,
)
def v_from_the_columns(Xh, y):
    U, s, Vt = np.linalg.svd(Xh, full_matrices=False)
    rank = min_norm_solve(Xh, y)[1]
    return Vt[:, :rank] @ (U[:, :rank].T @ y / s[:rank]), rank


@mistake("min_norm_solve", hint=V_COLUMNS)
def v_from_the_columns_of_the_square(Xh, y):
    U, s, Vt = np.linalg.svd(Xh)
    rank = min_norm_solve(Xh, y)[1]
    return Vt[:, :rank] @ (U[:, :rank].T @ y / s[:rank]), rank


@mistake("min_norm_solve", hint="You multiply by the singular values. Undoing Xh means dividing by them.")
def multiplies_by_singular_values(Xh, y):
    U, s, Vt = np.linalg.svd(Xh, full_matrices=False)
    rank = min_norm_solve(Xh, y)[1]
    return Vt[:rank].T @ (U[:, :rank].T @ y * s[:rank]), rank


@mistake("min_norm_solve", hint="You return w alone. Return the pair (w, rank).", slip=True)
def rank_left_out(Xh, y):
    return min_norm_solve(Xh, y)[0]


@mistake("projection_matrix", hint="Xh Xhᵀ projects only if the columns are orthonormal, as those of Q are.")
def columns_taken_as_orthonormal(Xh):
    return Xh @ Xh.T


@mistake("projection_matrix", hint="You return I - P, which gives the residuals. P gives the fitted values.")
def residual_maker(Xh):
    return np.eye(len(Xh)) - projection_matrix(Xh)


@mistake("projection_matrix", hint="Your matrix turns y into w. One more product, with Xh, gives the fit.")
def stops_at_the_weights(Xh):
    return np.linalg.solve(Xh.T @ Xh, Xh.T)


@mistake(
    "projection_matrix",
    hint="You get the (N, N) identity, as from a square Q or U. Keep only its first d + 1 columns.",
)
def complete_basis(Xh):
    return np.eye(len(Xh))


@mistake("projection_matrix", hint="You get a (d + 1, d + 1) identity, as from Qᵀ Q. Swap the two factors.")
def factors_swapped(Xh):
    return np.eye(Xh.shape[1])


@mistake("projection_matrix", hint="You add up one projection per column, which needs orthogonal columns.")
def only_normalised(Xh):
    return Xh / np.sum(Xh**2, axis=0) @ Xh.T


@mistake(
    "projection_matrix",
    hint="You add a small number to the diagonal of Xhᵀ Xh, so P is no projector.",
    slip=True,
)
def padded_projector(Xh):
    return Xh @ np.linalg.solve(Xh.T @ Xh + 1e-8 * np.eye(Xh.shape[1]), Xh.T)


@mistake(
    "projection_matrix",
    hint="You take the reciprocal of each entry of Xhᵀ Xh, as `1 / A` and `A ** -1` do. That is not its "
    "inverse: solve a system.",
)
def projector_from_reciprocals(Xh):
    return Xh @ (1 / (Xh.T @ Xh)) @ Xh.T


@mistake("projection_matrix", hint="You leave out the first column. Project on all the columns of Xh.")
def projects_without_the_ones(Xh):
    return projection_matrix(Xh[:, 1:])


@traits("projection_matrix")
def flaws_of_a_projector(P, Xh):
    """A padding p of any size shrinks each singular direction by s² / (s² + p)."""
    U, s, _ = np.linalg.svd(Xh, full_matrices=False)
    if np.shape(P) != (len(Xh), len(Xh)):
        return {"wrong"}
    if np.allclose(P, U @ U.T, rtol=0, atol=1e-7):
        return set()
    padding = s[-1] ** 2 * (1 / (U[:, -1] @ P @ U[:, -1]) - 1)
    padded = 0 < padding < 0.01 and np.allclose(P, U * s**2 / (s**2 + padding) @ U.T, rtol=0, atol=1e-6)
    return {"padded" if padded else "wrong"}


@mistake(
    "mse_gradient", hint="Your gradient is half the right one. Differentiating a square gives a factor 2."
)
def factor_two_missing(Xh, y, w):
    return mse_gradient(Xh, y, w) / 2


@mistake("mse_gradient", hint="You differentiate the sum of the squares. For their mean, divide by N.")
def gradient_of_the_sum(Xh, y, w):
    return mse_gradient(Xh, y, w) * len(y)


@mistake("mse_gradient", hint="You return Xhᵀ (Xh w - y). The mean of the squares adds the factor 2 / N.")
def no_factor_at_all(Xh, y, w):
    return Xh.T @ (Xh @ w - y)


@mistake("mse_gradient", hint="Your gradient has the wrong sign. It uses predictions minus targets.")
def points_downhill(Xh, y, w):
    return -mse_gradient(Xh, y, w)


@mistake("mse_gradient", hint="You divide by the number of weights. The mean is over the N rows.")
def mean_over_the_columns(Xh, y, w):
    return mse_gradient(Xh, y, w) * len(y) / len(w)


@mistake(
    "mse_gradient",
    hint="Your first entry is 0. The intercept has a partial derivative like any other weight.",
)
def intercept_frozen(Xh, y, w):
    return np.append(0, mse_gradient(Xh, y, w)[1:])


@mistake(
    "mse_gradient",
    hint="Your gradient does not depend on y. The residual is the prediction minus the target.",
)
def targets_left_out(Xh, y, w):
    return mse_gradient(Xh, 0 * y, w)


@mistake(
    "gradient_descent", hint="The start is missing. Row 0 is the zero vector, before any step.", slip=True
)
def omits_the_start(Xh, y, rate, steps):
    return gradient_descent(Xh, y, rate, steps)[1:]


@mistake(
    "gradient_descent",
    hint="The last iterate is missing. With the start there are steps + 1 rows.",
    slip=True,
)
def omits_the_end(Xh, y, rate, steps):
    return gradient_descent(Xh, y, rate, steps)[:-1]


@mistake(
    "gradient_descent",
    hint="You return only the final weights. Return every iterate, one in each row.",
    slip=True,
)
def final_weights_only(Xh, y, rate, steps):
    return gradient_descent(Xh, y, rate, steps)[-1]


@mistake(
    "gradient_descent",
    hint="Every row holds the final weights: you store one array many times, and `-=` keeps changing it. "
    "Store copies, or make a new array at each step.",
    slip=True,
)
def stores_one_array(Xh, y, rate, steps):
    return [gradient_descent(Xh, y, rate, steps)[-1]] * (steps + 1)


@mistake(
    "gradient_descent",
    hint="After the start, every row holds the final weights, as `-=` changes the array that you stored. "
    "Store a copy at each step.",
    slip=True,
)
def copies_only_the_start(Xh, y, rate, steps):
    path = gradient_descent(Xh, y, rate, steps)
    return [path[0]] + [path[-1]] * steps


@mistake("gradient_descent", hint="You add the gradient, which increases the loss. Subtract it.")
def climbs(Xh, y, rate, steps):
    return gradient_descent(Xh, y, -rate, steps)


@mistake(
    "gradient_descent", hint="Your steps are half as long as they should be. The gradient has a factor 2."
)
def half_steps(Xh, y, rate, steps):
    return gradient_descent(Xh, y, rate / 2, steps)


@mistake(
    "gradient_descent", hint="You use the gradient of the sum of the squares. Use the gradient of their mean."
)
def descends_the_sum(Xh, y, rate, steps):
    return gradient_descent(Xh, y, rate * len(y), steps)


@mistake(
    "gradient_descent", hint="You use the first gradient at every step. Compute it again at each iterate."
)
def stale_gradient(Xh, y, rate, steps):
    return np.outer(np.arange(steps + 1), -rate * mse_gradient(Xh, y, np.zeros(Xh.shape[1])))


@mistake(
    "gradient_descent",
    hint="You move one weight at a time, and take a new gradient after each. One gradient moves them all.",
)
def one_weight_at_a_time(Xh, y, rate, steps):
    path = np.zeros((steps + 1, Xh.shape[1]))
    for t in range(1, steps + 1):
        path[t] = path[t - 1]
        for j in range(Xh.shape[1]):
            path[t, j] -= rate * mse_gradient(Xh, y, path[t])[j]
    return path


def until_flat(Xh, y, rate, steps, tolerance):
    path = gradient_descent(Xh, y, rate, steps)
    return path[: 1 + sum(np.linalg.norm(mse_gradient(Xh, y, w)) > tolerance for w in path[:-1])]


@mistake(
    "gradient_descent",
    hint="You stop once the steps are small. Take them all: there is no early stop.",
    slip=True,
)
def stops_early(Xh, y, rate, steps):
    return until_flat(Xh, y, rate, steps, 1e-8)


@mistake("gradient_descent", hint="Your descent starts at ones. Start at zero.")
def starts_at_ones(Xh, y, rate, steps):
    return 1 + gradient_descent(Xh, y - Xh.sum(axis=1), rate, steps)


@mistake(
    "gradient_descent",
    hint="With ints in Xh, your iterates are stored as ints and lose their fractions. Use an array of "
    "floats.",
    slip=True,
)
def integer_iterates(Xh, y, rate, steps):
    path = np.zeros((steps + 1, Xh.shape[1]), dtype=Xh.dtype)
    for t in range(steps):
        path[t + 1] = path[t] - rate * mse_gradient(Xh, y, path[t])
    return path


@mistake(
    "gradient_descent",
    hint="Once the steps are small you repeat the last iterate. Go on stepping: the weights still move.",
    slip=True,
)
def freezes_early(Xh, y, rate, steps):
    path = until_flat(Xh, y, rate, steps, 1e-4)
    return [*path, *[path[-1]] * (steps + 1 - len(path))]


@mistake(
    "gradient_descent",
    hint="You stop when the iterates grow. Take every step, even if the learning rate is too large.",
    slip=True,
)
def stops_when_diverging(Xh, y, rate, steps):
    path = gradient_descent(Xh, y, rate, steps)
    return path[np.abs(path).max(axis=1) < 1e10]


@mistake(
    "gradient_descent",
    hint="At a learning rate of 0 your weights move. `rate or ...` treats 0 as a missing value.",
    slip=True,
)
def zero_rate_replaced(Xh, y, rate, steps):
    return gradient_descent(Xh, y, rate or 0.01, steps)


@mistake(
    "gradient_descent",
    hint="Each step uses the sum of all the gradients so far. Start the gradient at zero for every step.",
)
def gradient_never_reset(Xh, y, rate, steps):
    path, total = np.zeros((steps + 1, Xh.shape[1])), 0
    for t in range(steps):
        total = total + mse_gradient(Xh, y, path[t])
        path[t + 1] = path[t] - rate * total
    return path


@mistake("gradient_descent", hint="Your last row is still zero. The loop takes one step too few.", slip=True)
def last_row_left_empty(Xh, y, rate, steps):
    return np.vstack([gradient_descent(Xh, y, rate, steps)[:-1], np.zeros(Xh.shape[1])])


@traits("gradient_descent")
def where_it_stops(path, Xh, y, rate, steps):
    """Thresholds vary, so an early stop is known by a path that is right as far as it goes."""
    path, right = np.asarray(path, dtype=float), gradient_descent(Xh, y, rate, steps)
    # Any other flaw is described so closely that two different mistakes will not share it.
    other = {f"shape {path.shape} and sum {path.sum():.4g} for {steps} steps"}
    if path.shape[1:] != right.shape[1:] or not 0 < len(path) <= len(right):
        return other
    agrees = np.isclose(path, right[: len(path)], rtol=1e-8, atol=1e-9).all(axis=1)
    moves = np.linalg.norm(np.diff(right, axis=0), axis=1)
    if len(path) == len(right) and agrees.all():
        return set()
    if agrees.all() and moves[len(path) - 1] < 0.01:
        return {"stops when settled"}
    if agrees.all() and moves[len(path) - 1] > 100 * moves[0]:
        return {"stops when diverging"}
    first = agrees.argmin()
    frozen = first > 0 and moves[first - 1] < 0.01 and (path[first - 1 :] == path[-1]).all()
    return {"frozen"} if frozen else other
