"""Wrong answers that students write. One that behaves like an entry here is given that entry's hint."""

import numpy as np

from autograder.testing import compared_by, mistake

from .notebook import choose_lambda, lambda_max, lasso, lasso_path, ridge, soft_threshold


def penalty(Xh, lam):
    return lam * np.diag(np.arange(Xh.shape[1]) > 0)


def standardised(fit, Xh, y, lam, *options):
    """Fit standardised features, and return the weights in the original units."""
    means, scales = Xh[:, 1:].mean(axis=0), Xh[:, 1:].std(axis=0)
    scales[scales == 0] = 1
    w = fit(np.column_stack([Xh[:, 0], (Xh[:, 1:] - means) / scales]), y, lam, *options)
    return np.append(w[0] - means @ (w[1:] / scales), w[1:] / scales)


@mistake(
    "ridge", hint="The intercept is penalised too. The first entry of the matrix D must be 0.", slip=True
)
def ridge_penalises_the_intercept(Xh, y, lam):
    return np.linalg.solve(Xh.T @ Xh + lam * np.eye(Xh.shape[1]), Xh.T @ y)


@mistake(
    "ridge", hint="Your penalty strength is N times too high, as if the error were a mean. The RSS is a sum."
)
def ridge_of_the_mean_error(Xh, y, lam):
    return ridge(Xh, y, lam * len(y))


@mistake(
    "ridge", hint="Your penalty strength is N times too low. Neither the RSS nor the penalty is divided by N."
)
def ridge_price_over_n(Xh, y, lam):
    return ridge(Xh, y, lam / len(y))


@mistake(
    "ridge",
    hint="Your penalty strength is doubled. Both terms of the gradient have a factor 2, and it cancels.",
)
def ridge_price_doubled(Xh, y, lam):
    return ridge(Xh, y, 2 * lam)


@mistake("ridge", hint="Your penalty strength is halved. The penalty here is lam * |w[1:]|^2, with no 1/2.")
def ridge_price_halved(Xh, y, lam):
    return ridge(Xh, y, lam / 2)


@mistake(
    "ridge",
    hint="Your penalty strength is lam squared. Extra rows are squared by the fit, so they need sqrt(lam).",
)
def ridge_price_squared(Xh, y, lam):
    return ridge(Xh, y, lam**2)


@mistake(
    "ridge",
    hint="Your penalty strength is the root of lam. The matrix Xhᵀ Xh gets lam itself on its diagonal.",
)
def ridge_price_rooted(Xh, y, lam):
    return ridge(Xh, y, np.sqrt(lam))


@mistake("ridge", hint="You subtract the penalty, which favours large weights. Add lam * D.")
def ridge_penalty_subtracted(Xh, y, lam):
    return np.linalg.solve(Xh.T @ Xh - penalty(Xh, lam), Xh.T @ y)


@mistake(
    "ridge",
    hint="lam is added to every entry of Xhᵀ Xh. It belongs on the diagonal, from the second entry on.",
)
def ridge_price_everywhere(Xh, y, lam):
    return np.linalg.solve(Xh.T @ Xh + lam, Xh.T @ y)


@mistake(
    "ridge", hint="Your D is a vector, so it is added to every row of Xhᵀ Xh. Make it a diagonal matrix."
)
def ridge_price_on_every_row(Xh, y, lam):
    return np.linalg.solve(Xh.T @ Xh + np.diag(penalty(Xh, lam)), Xh.T @ y)


@mistake("ridge", hint="Your D has ones off its diagonal too. Start from the identity matrix.")
def ridge_matrix_of_ones(Xh, y, lam):
    D = np.ones((Xh.shape[1], Xh.shape[1]))
    D[0, 0] = 0
    return np.linalg.solve(Xh.T @ Xh + lam * D, Xh.T @ y)


@mistake(
    "ridge", hint="You leave the last weight out of the penalty. The intercept is the first weight, w[0]."
)
def ridge_frees_the_last_weight(Xh, y, lam):
    return np.linalg.solve(Xh.T @ Xh + penalty(Xh, lam)[::-1, ::-1], Xh.T @ y)


@mistake(
    "ridge",
    hint="A fraction of lam is lost for int features: it is stored in an int matrix. Use floats.",
    slip=True,
)
def ridge_in_an_int_matrix(Xh, y, lam):
    gram = Xh.T @ Xh
    for j in range(1, len(gram)):
        gram[j, j] += lam
    return np.linalg.solve(gram, Xh.T @ y)


@mistake(
    "ridge",
    hint="Your intercept is the mean of y. After centring, subtract means @ w[1:] as well.",
    slip=True,
)
def ridge_intercept_is_the_mean(Xh, y, lam):
    return np.append(y.mean(), ridge(Xh, y, lam)[1:])


@mistake(
    "ridge", hint="You centre y but not the features. Centre both, or solve for the intercept with the rest."
)
def ridge_centres_only_y(Xh, y, lam):
    X = Xh[:, 1:]
    return np.append(y.mean(), np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ (y - y.mean())))


@mistake(
    "ridge", hint="You penalise the weights of standardised columns. Take the columns as they are given."
)
def ridge_standardises(Xh, y, lam):
    return standardised(ridge, Xh, y, lam)


@mistake("ridge", hint="Your result lacks the intercept. Put it in front of the slopes.")
def ridge_slopes_only(Xh, y, lam):
    return ridge(Xh, y, lam)[1:]


@mistake("ridge", hint="Your intercept is 0. After a fit on centred data, recover it from the means.")
def ridge_intercept_stays_zero(Xh, y, lam):
    return np.append(0, ridge(Xh, y, lam)[1:])


@mistake("ridge", hint="You shrink by s / (s + lam). With the SVD, the factor is s / (s² + lam).")
def ridge_singular_values_not_squared(Xh, y, lam):
    means = Xh[:, 1:].mean(axis=0)
    U, s, Vt = np.linalg.svd(Xh[:, 1:] - means, full_matrices=False)
    slopes = Vt.T @ (s / (s + lam) * (U.T @ (y - y.mean())))
    return np.append(y.mean() - means @ slopes, slopes)


@mistake(
    "soft_threshold", hint="Large entries stay as they were: a hard threshold. They must shrink by t too."
)
def hard_threshold(v, t):
    return np.where(np.abs(v) > t, v, 0)


@mistake("soft_threshold", hint="Negative entries come out positive. Give each result the sign of its entry.")
def loses_the_sign(v, t):
    return np.abs(soft_threshold(v, t))


@mistake("soft_threshold", hint="Every negative entry becomes 0. One below -t should rise by t.")
def positive_side_only(v, t):
    return np.maximum(soft_threshold(v, t), 0)


@mistake("soft_threshold", hint="Small entries pass zero and change sign. They must stop at 0.")
def overshoots_zero(v, t):
    return v - t * np.sign(v)


@mistake("soft_threshold", hint="Entries below -t move away from zero. Add t to them.")
def negatives_grow(v, t):
    return np.where(np.abs(v) > t, v - t, 0)


@mistake(
    "soft_threshold", hint="You shrink by t / 2. Shrink by t, because the lasso itself passes lam / 2 as t."
)
def halves_the_threshold(v, t):
    return soft_threshold(v, t / 2)


@mistake("soft_threshold", hint="You clip to [-t, t]. That is the part to remove, not the part to keep.")
def clips(v, t):
    return np.clip(v, -t, t)


@mistake(
    "soft_threshold",
    hint="For ints, the fraction is lost: the result has the type of v. Make it float.",
    slip=True,
)
def keeps_the_int_type(v, t):
    return np.asarray(soft_threshold(v, t)).astype(np.asarray(v).dtype)


@mistake("soft_threshold", hint="`if` and `max` take one number, not an array. Use np.where or np.maximum.")
def one_number_only(v, t):
    return v - t if v > t else v + t if v < -t else 0 * v


@mistake(
    "soft_threshold",
    hint="A single number comes back as an array. The result needs the shape of v.",
    slip=True,
)
def number_becomes_a_vector(v, t):
    return soft_threshold(np.atleast_1d(v), t)


@mistake(
    "soft_threshold",
    hint="An entry of 0 gives NaN, from dividing by its size. np.sign needs no division.",
    slip=True,
)
def divides_by_the_size(v, t):
    return v / np.abs(v) * np.maximum(np.abs(v) - t, 0)


@mistake(
    "soft_threshold",
    hint="With t = 0, an entry of 0 gives NaN, from 0 / 0. np.sign needs no division.",
    slip=True,
)
def factor_of_zero_over_zero(v, t):
    return v * np.maximum(1 - t / np.abs(v), 0)


@mistake(
    "soft_threshold",
    hint="An entry equal to t falls into the case for negative ones. It must become 0.",
    slip=True,
)
def boundary_taken_as_negative(v, t):
    return np.where(v > t, v - t, np.where(np.abs(v) < t, 0, v + t))


@mistake("soft_threshold", hint="An entry of size exactly t stays as it was. It must become 0.", slip=True)
def boundary_left_alone(v, t):
    return np.where(np.abs(v) == t, v, soft_threshold(v, t))


@mistake("soft_threshold", hint="You move the entries away from zero. Subtract t from their size.")
def moves_outwards(v, t):
    return np.where(np.abs(v) > t, v + t * np.sign(v), 0)


@mistake(
    "lambda_max", hint="The result is half of what it should be: the derivative of the RSS has a factor 2."
)
def pull_without_the_two(Xh, y):
    return lambda_max(Xh, y) / 2


@mistake("lambda_max", hint="You divide by N, as for a mean error. The RSS here is a sum.")
def pull_of_the_mean_error(Xh, y):
    return lambda_max(Xh, y) / len(y)


@mistake(
    "lambda_max", hint="This is the value for RSS / 2N, as in scikit-learn. Here the error is the plain RSS."
)
def pull_of_half_the_mean_error(Xh, y):
    return lambda_max(Xh, y) / (2 * len(y))


@mistake(
    "lambda_max",
    hint="The intercept is not penalised, so it still fits the mean. Subtract the mean from y before you "
    "compute the gradient.",
)
def pull_on_raw_targets(Xh, y):
    return 2 * np.abs(Xh[:, 1:].T @ y).max()


@mistake("lambda_max", hint="You count the column of ones, and use y as it is. Leave it out, and centre y.")
def pull_of_the_intercept(Xh, y):
    return 2 * np.abs(Xh.T @ y).max()


@mistake(
    "lambda_max",
    hint="A negative entry of the gradient counts as much as a positive one. Take absolute values first.",
    slip=True,
)
def signed_pull(Xh, y):
    return 2 * (Xh[:, 1:].T @ (y - y.mean())).max()


@mistake(
    "lambda_max",
    hint="You take the absolute value after the maximum. Take it of each entry of the gradient first.",
    slip=True,
)
def absolute_value_too_late(Xh, y):
    return 2 * abs((Xh[:, 1:].T @ (y - y.mean())).max())


@mistake(
    "lambda_max",
    hint="You add up the entries of the gradient. Each is compared with lam separately, so take the largest "
    "absolute value.",
)
def sum_of_pulls(Xh, y):
    return 2 * np.abs(Xh[:, 1:].T @ (y - y.mean())).sum()


@mistake(
    "lambda_max",
    hint="You take the Euclidean norm of the gradient. Take the largest absolute value of its entries.",
)
def norm_of_pulls(Xh, y):
    return 2 * np.linalg.norm(Xh[:, 1:].T @ (y - y.mean()))


@mistake("lambda_max", hint="You leave out the first feature. Only column 0 belongs to the intercept.")
def first_feature_left_out(Xh, y):
    return 2 * np.abs(Xh[:, 2:].T @ (y - y.mean())).max(initial=0)


@mistake(
    "lambda_max",
    hint="You take absolute values row by row. Sum over the rows first, so that signs can cancel.",
)
def absolute_value_too_early(Xh, y):
    return 2 * (np.abs(Xh[:, 1:].T) @ np.abs(y - y.mean())).max()


@mistake(
    "lambda_max", hint="You take the least of the sizes. The largest one decides when every weight is zero."
)
def least_pull(Xh, y):
    return 2 * np.abs(Xh[:, 1:].T @ (y - y.mean())).min()


@mistake("lambda_max", hint="You scale the features first. The lasso sees them as they are.")
def pull_on_standardised_features(Xh, y):
    scales = Xh[:, 1:].std(axis=0)
    return lambda_max(Xh / np.append(1, np.where(scales > 0, scales, 1)), y)


@compared_by("lasso", "lasso_path")
def spoilt_as_a_whole(w):
    """How far a NaN has spread when the sweeps stop depends on how they are written."""
    return w if np.isfinite(w).all() else np.full(np.shape(w), np.nan)


def best_weight(rho, z, lam):
    return soft_threshold(rho, lam / 2) / z if z else 0.0


def descend(
    Xh, y, lam, max_iter, tol, update=best_weight, moved=np.abs, centre=True, rtol=0, unit=lambda w: 1
):
    """Coordinate descent, with each part open to a mistake. Some mistakes act differently once it centres."""
    means, level = (Xh.mean(axis=0) * (np.arange(Xh.shape[1]) > 0), y.mean()) if centre else (0 * Xh[0], 0)
    X, w = Xh - means, np.zeros(Xh.shape[1])
    gram, target = X.T @ X, X.T @ (y - level)
    for _ in range(max_iter):
        before = w.copy()
        for j in range(centre, len(w)):
            rho = target[j] - gram[j] @ w + gram[j, j] * w[j]
            w[j] = update(rho, gram[j, j], lam) if j else rho / len(y)
        if not np.any(moved(w - before) > tol * unit(w) + rtol * np.abs(before)):
            break
    w[0] += level - means @ w
    return w


@mistake(
    "lasso", hint="Your penalty strength is doubled. The RSS brings a factor 2, so the threshold is lam / 2."
)
def threshold_is_the_price(Xh, y, lam, max_iter=10000, tol=1e-8):
    return lasso(Xh, y, 2 * lam, max_iter, tol)


@mistake(
    "lasso",
    hint="Your penalty strength is half what it should be. The threshold is lam / 2, halved just once.",
)
def threshold_halved_twice(Xh, y, lam, max_iter=10000, tol=1e-8):
    return lasso(Xh, y, lam / 2, max_iter, tol)


@mistake(
    "lasso", hint="Your penalty strength is N times too high, as if the error were a mean. The RSS is a sum."
)
def lasso_of_the_mean_error(Xh, y, lam, max_iter=10000, tol=1e-8):
    return lasso(Xh, y, len(y) * lam, max_iter, tol)


@mistake("lasso", hint="You use RSS / 2N, as scikit-learn does. The error here is the plain RSS.")
def lasso_of_half_the_mean_error(Xh, y, lam, max_iter=10000, tol=1e-8):
    return lasso(Xh, y, 2 * len(y) * lam, max_iter, tol)


@mistake(
    "lasso",
    hint="You apply the threshold to the intercept too. It is not penalised, so its best value is w[0] + "
    "mean(r).",
    slip=True,
)
def lasso_penalises_the_intercept(Xh, y, lam, max_iter=10000, tol=1e-8):
    w, z = np.zeros(Xh.shape[1]), (Xh**2).sum(axis=0)
    for _ in range(max_iter):
        before = w.copy()
        for j, column in enumerate(Xh.T):
            w[j] = best_weight(column @ (y - Xh @ w) + z[j] * w[j], z[j], lam)
        if np.abs(w - before).max() <= tol:
            break
    return w


@mistake(
    "lasso",
    hint="Your intercept is the mean of y. After centring, subtract means @ w[1:] as well.",
    slip=True,
)
def lasso_intercept_is_the_mean(Xh, y, lam, max_iter=10000, tol=1e-8):
    return np.append(y.mean(), lasso(Xh, y, lam, max_iter, tol)[1:])


@mistake(
    "lasso", hint="The intercept stays at the mean of y. Update it in every sweep, or centre the features."
)
def intercept_never_updated(Xh, y, lam, max_iter=10000, tol=1e-8):
    w, z = np.append(y.mean(), np.zeros(Xh.shape[1] - 1)), (Xh**2).sum(axis=0)
    for _ in range(max_iter):
        before = w.copy()
        for j in range(1, len(w)):
            w[j] = best_weight(Xh[:, j] @ (y - Xh @ w) + z[j] * w[j], z[j], lam)
        if np.abs(w - before).max() <= tol:
            break
    return w


@mistake("lasso", hint="You penalise the weights of standardised columns. You may centre, but not rescale.")
def lasso_standardises(Xh, y, lam, max_iter=10000, tol=1e-8):
    return standardised(lasso, Xh, y, lam, max_iter, tol)


DIVIDES_FIRST = "You divide by z before thresholding. Threshold rho by lam / 2, and divide afterwards."


@mistake("lasso", hint=DIVIDES_FIRST)
def divides_before_thresholding(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, lambda rho, z, lam: best_weight(rho, z, lam * z))


@mistake("lasso", hint=DIVIDES_FIRST)
def divides_before_thresholding_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, lambda rho, z, lam: best_weight(rho, z, lam * z), centre=False)


@mistake(
    "lasso", hint="Weights that pass the threshold are not shrunk. Use the soft threshold, not a hard one."
)
def thresholds_hard(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, lambda rho, z, lam: rho / z if abs(rho) > lam / 2 and z else 0)


BY_ZERO = "A column with z = 0, such as one of zeros, makes you divide by zero. Leave its weight at 0."


@mistake("lasso", hint=BY_ZERO, slip=True)
def divides_by_zero(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, lambda rho, z, lam: soft_threshold(rho, lam / 2) / z)


@mistake("lasso", hint=BY_ZERO, slip=True)
def divides_by_zero_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(
        Xh, y, lam, max_iter, tol, lambda rho, z, lam: soft_threshold(rho, lam / 2) / z, centre=False
    )


ENDS_THE_SWEEP = "A column with z = 0 ends your sweep, so later ones are never fitted. Skip only that column."


@mistake("lasso", hint=ENDS_THE_SWEEP, slip=True)
def breaks_at_a_zero_column(Xh, y, lam, max_iter=10000, tol=1e-8):
    reached = np.cumsum(np.ptp(Xh, axis=0) == 0) == 1
    return lasso(Xh * reached, y, lam, max_iter, tol)


@mistake("lasso", hint=ENDS_THE_SWEEP, slip=True)
def breaks_at_a_zero_column_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh * np.cumprod(Xh.any(axis=0)), y, lam, max_iter, tol, centre=False)


TINY_COLUMN = "You treat a column of tiny numbers as a column of zeros. Skip a column only if z is exactly 0."


@mistake("lasso", hint=TINY_COLUMN, slip=True)
def skips_small_columns(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, lambda rho, z, lam: best_weight(rho, z * (z > 1e-8), lam))


@mistake("lasso", hint=TINY_COLUMN, slip=True)
def skips_small_columns_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(
        Xh, y, lam, max_iter, tol, lambda rho, z, lam: best_weight(rho, z * (z > 1e-8), lam), centre=False
    )


ONE_SWEEP = (
    "You stop after the first sweep. Look for a `return` inside the loop, or for old weights that are the "
    "same array as the new ones and need a copy."
)


@mistake("lasso", hint=ONE_SWEEP, slip=True)
def one_centred_sweep(Xh, y, lam, max_iter=10000, tol=1e-8):
    return lasso(Xh, y, lam, 1, tol)


@mistake("lasso", hint=ONE_SWEEP, slip=True)
def one_plain_sweep(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, 1, tol, centre=False)


LEAST_MOVE = "You stop as soon as one weight does not move. Continue until the largest move is within tol."


@mistake("lasso", hint=LEAST_MOVE, slip=True)
def stops_on_the_least_move(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, moved=lambda step: np.abs(step[1:]).min())


@mistake("lasso", hint=LEAST_MOVE, slip=True)
def stops_on_the_least_move_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, moved=lambda step: np.abs(step).min(), centre=False)


LAST_MOVE = "Only the last weight's move decides when you stop. Keep the largest move of the sweep."


@mistake("lasso", hint=LAST_MOVE, slip=True)
def stops_on_the_last_move(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, moved=lambda step: abs(step[-1]))


@mistake("lasso", hint=LAST_MOVE, slip=True)
def stops_on_the_last_move_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, moved=lambda step: abs(step[-1]), centre=False)


ALLCLOSE = "You stop early, as np.allclose does with its relative tolerance. Use tol alone."


@mistake("lasso", hint=ALLCLOSE, slip=True)
def stops_on_allclose(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, rtol=1e-5)


@mistake("lasso", hint=ALLCLOSE, slip=True)
def stops_on_allclose_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, rtol=1e-5, centre=False)


RELATIVE_TOL = "You stop early when the weights are large, as if tol grew with them. Use tol alone."


def largest_or_one(w):
    return max(1, np.abs(w).max())


@mistake("lasso", hint=RELATIVE_TOL, slip=True)
def scales_tol(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, unit=largest_or_one)


@mistake("lasso", hint=RELATIVE_TOL, slip=True)
def scales_tol_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, centre=False, unit=largest_or_one)


SIGNED_MOVES = (
    "You ignore weights that decrease when you decide to stop. Compare the absolute value of each move "
    "with tol."
)


@mistake("lasso", hint=SIGNED_MOVES, slip=True)
def stops_on_signed_moves(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, moved=np.max)


@mistake("lasso", hint=SIGNED_MOVES, slip=True)
def stops_on_signed_moves_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, moved=np.max, centre=False)


NO_RETURN = "When max_iter is reached, you return nothing. Return the weights after the loop too."


@mistake("lasso", hint=NO_RETURN, slip=True)
def returns_only_when_settled(Xh, y, lam, max_iter=10000, tol=1e-8):
    return lasso(Xh, y, lam, max_iter, tol) if max_iter > 1 else None


@mistake("lasso", hint=NO_RETURN, slip=True)
def returns_only_when_settled_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, centre=False) if max_iter > 1 else None


PAST_MAX_ITER = "You go on past max_iter sweeps. Stop there, and return the weights reached."


@mistake("lasso", hint=PAST_MAX_ITER, slip=True)
def ignores_max_iter(Xh, y, lam, max_iter=10000, tol=1e-8):
    return lasso(Xh, y, lam, 10000, tol)


@mistake("lasso", hint=PAST_MAX_ITER, slip=True)
def ignores_max_iter_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, 10000, tol, centre=False)


FEW_SWEEPS = (
    "With the default settings you stop before a slow fit has converged. Allow 10000 sweeps, and stop "
    "sooner only when no weight moves by more than tol, which is 1e-8."
)


@mistake("lasso", hint=FEW_SWEEPS, slip=True)
def thousand_sweeps(Xh, y, lam, max_iter=1000, tol=1e-8):
    return lasso(Xh, y, lam, max_iter, tol)


@mistake("lasso", hint=FEW_SWEEPS, slip=True)
def thousand_sweeps_uncentred(Xh, y, lam, max_iter=1000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, tol, centre=False)


FIXED_TOL = "You do not stop by the tol that you are given. Compare each sweep's largest move with it."


@mistake("lasso", hint=FIXED_TOL, slip=True)
def ignores_tol(Xh, y, lam, max_iter=10000, tol=1e-8):
    return lasso(Xh, y, lam, max_iter)


@mistake("lasso", hint=FIXED_TOL, slip=True)
def ignores_tol_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter, 1e-8, centre=False)


SWEEP_SHORT = "You make one sweep fewer than max_iter allows."


@mistake("lasso", hint=SWEEP_SHORT, slip=True)
def one_sweep_short(Xh, y, lam, max_iter=10000, tol=1e-8):
    return lasso(Xh, y, lam, max_iter - 1, tol)


@mistake("lasso", hint=SWEEP_SHORT, slip=True)
def one_sweep_short_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter - 1, tol, centre=False)


SWEEP_OVER = "You make one sweep more than max_iter allows."


@mistake("lasso", hint=SWEEP_OVER, slip=True)
def one_sweep_over(Xh, y, lam, max_iter=10000, tol=1e-8):
    return lasso(Xh, y, lam, max_iter + 1, tol)


@mistake("lasso", hint=SWEEP_OVER, slip=True)
def one_sweep_over_uncentred(Xh, y, lam, max_iter=10000, tol=1e-8):
    return descend(Xh, y, lam, max_iter + 1, tol, centre=False)


@mistake("lasso", hint="Your result lacks the intercept. Put it in front of the slopes.")
def lasso_slopes_only(Xh, y, lam, max_iter=10000, tol=1e-08):
    return lasso(Xh, y, lam, max_iter, tol)[1:]


@mistake(
    "lasso_path",
    hint="Your rows go from the highest penalty strength to the lowest. Keep the order of lams.",
    slip=True,
)
def rows_sorted_down(Xh, y, lams):
    return lasso_path(Xh, y, sorted(lams, reverse=True))


@mistake(
    "lasso_path",
    hint="Your rows go from the lowest penalty strength to the highest. Keep the order of lams.",
    slip=True,
)
def rows_sorted_up(Xh, y, lams):
    return lasso_path(Xh, y, sorted(lams))


ORDER_TWICE = "Applying an order twice does not undo it. Put each row at its own index in lams."


@mistake("lasso_path", hint=ORDER_TWICE, slip=True)
def unsorted_wrongly(Xh, y, lams):
    order = np.argsort(lams)[::-1]
    return lasso_path(Xh, y, np.asarray(lams)[order])[order]


@mistake("lasso_path", hint=ORDER_TWICE, slip=True)
def unsorted_wrongly_from_rising(Xh, y, lams):
    return lasso_path(Xh, y, np.sort(lams))[np.argsort(lams)]


@mistake(
    "lasso_path", hint="You return a column for each penalty strength. Return a row for each.", slip=True
)
def path_transposed(Xh, y, lams):
    return lasso_path(Xh, y, lams).T


@mistake("lasso_path", hint="The intercept is missing. Each row holds all d + 1 weights.")
def path_without_intercept(Xh, y, lams):
    return lasso_path(Xh, y, lams)[:, 1:]


@mistake(
    "lasso_path",
    hint="From lambda_max up, your whole row is 0. The intercept is not penalised, so it is then the mean of "
    "y.",
    slip=True,
)
def empty_model_loses_the_intercept(Xh, y, lams):
    return [lasso(Xh, y, lam) * (lam < lambda_max(Xh, y)) for lam in lams]


@mistake(
    "lasso_path",
    hint="Every row holds the last penalty strength's weights. If you reuse one array, store a copy of it.",
)
def rows_share_one_array(Xh, y, lams):
    return [lasso(Xh, y, lams[-1])] * len(lams)


@mistake(
    "lasso_path",
    hint="A repeated penalty strength gets only one row. Give a row to each entry of lams.",
    slip=True,
)
def repeats_dropped(Xh, y, lams):
    return lasso_path(Xh, y, list(dict.fromkeys(lams)))


@mistake(
    "lasso_path",
    hint="For int data your weights are truncated to whole numbers. Store them in a float array.",
    slip=True,
)
def path_of_ints(Xh, y, lams):
    return lasso_path(Xh, y, lams).astype(Xh.dtype)


def held_out_errors(fit, Xh, y, lam, folds):
    """The residuals of each fold."""
    held = [folds == fold for fold in np.unique(folds)]
    return [y[rows] - Xh[rows] @ fit(Xh[~rows], y[~rows], lam) for rows in held]


def least(lams, risks):
    return lams[int(np.argmin(risks))], np.array(risks)


def search_over(numbers, fit, Xh, y, lams, folds):
    """The rows of any other fold keep the prediction 0."""
    predicted = np.zeros((len(lams), len(y)))
    for k, lam in enumerate(lams):
        for held in (folds == fold for fold in numbers):
            predicted[k, held] = Xh[held] @ fit(Xh[~held], y[~held], lam)
    return least(lams, np.mean((y - predicted) ** 2, axis=1))


@mistake(
    "choose_lambda",
    hint="You average the folds' means, so rows of small folds count more. Average the rows.",
    slip=True,
)
def mean_of_fold_means(fit, Xh, y, lams, folds):
    errors = [held_out_errors(fit, Xh, y, lam, folds) for lam in lams]
    return least(lams, [np.mean([np.mean(r**2) for r in parts]) for parts in errors])


@mistake("choose_lambda", hint="Your risks are sums of squared errors. Divide by the number of rows.")
def summed_risks(fit, Xh, y, lams, folds):
    return least(lams, choose_lambda(fit, Xh, y, lams, folds)[1] * len(y))


@mistake(
    "choose_lambda",
    hint="You divide the squared errors by the number of folds. Divide by the number of rows.",
)
def risks_per_fold(fit, Xh, y, lams, folds):
    return least(lams, choose_lambda(fit, Xh, y, lams, folds)[1] * len(y) / len(set(folds)))


@mistake("choose_lambda", hint="Your risks are root mean squared errors. Do not take the square root.")
def rooted_risks(fit, Xh, y, lams, folds):
    return least(lams, np.sqrt(choose_lambda(fit, Xh, y, lams, folds)[1]))


@mistake("choose_lambda", hint="You average absolute errors. The risk is the mean of their squares.")
def absolute_risks(fit, Xh, y, lams, folds):
    return least(lams, [np.abs(np.hstack(held_out_errors(fit, Xh, y, lam, folds))).mean() for lam in lams])


@mistake("choose_lambda", hint="Each row is predicted by a fit that has seen it. Fit without the row's fold.")
def fits_all_rows(fit, Xh, y, lams, folds):
    return least(lams, [np.mean((y - Xh @ fit(Xh, y, lam)) ** 2) for lam in lams])


FOLD_SWAPPED = "You fit on the fold and predict the other rows. Fit on the others, and predict the fold."


@mistake(
    "choose_lambda",
    hint=FOLD_SWAPPED,
)
def fits_the_fold_itself(fit, Xh, y, lams, folds):
    held = [folds == fold for fold in np.unique(folds)]
    errors = [[y[~h] - Xh[~h] @ fit(Xh[h], y[h], lam) for h in held] for lam in lams]
    return least(lams, [np.mean(np.hstack(parts) ** 2) for parts in errors])


@mistake("choose_lambda", hint=FOLD_SWAPPED)
def fits_the_fold_and_divides_by_n(fit, Xh, y, lams, folds):
    held = [folds == fold for fold in np.unique(folds)]
    errors = [[y[~h] - Xh[~h] @ fit(Xh[h], y[h], lam) for h in held] for lam in lams]
    return least(lams, [np.sum(np.hstack(parts) ** 2) / len(y) for parts in errors])


@mistake("choose_lambda", hint="Only the last fold counts in your risk. Gather the errors of all the folds.")
def last_fold_only(fit, Xh, y, lams, folds):
    return least(lams, [np.mean(held_out_errors(fit, Xh, y, lam, folds)[-1] ** 2) for lam in lams])


@mistake(
    "choose_lambda",
    hint="You scale the penalty strength by the fraction of the rows that are fitted. Give each fit lam as "
    "it is.",
)
def price_scaled_to_the_fold(fit, Xh, y, lams, folds):
    return choose_lambda(lambda A, b, lam: fit(A, b, lam * len(b) / len(y)), Xh, y, lams, folds)


@mistake(
    "choose_lambda", hint="You take each fold to be a block of neighbouring rows. Row i is in fold folds[i]."
)
def folds_as_blocks(fit, Xh, y, lams, folds):
    return choose_lambda(fit, Xh, y, lams, np.sort(folds))


@mistake(
    "choose_lambda",
    hint="For int penalty strengths your risks are truncated to whole numbers. Store them in a float array.",
    slip=True,
)
def risks_in_an_int_array(fit, Xh, y, lams, folds):
    return least(lams, choose_lambda(fit, Xh, y, lams, folds)[1].astype(np.asarray(lams).dtype))


FROM_ZERO = "You take the folds to be numbered 0, 1, 2, ... Loop over np.unique(folds)."


@mistake("choose_lambda", hint=FROM_ZERO, slip=True)
def folds_counted_from_zero(fit, Xh, y, lams, folds):
    held = [folds == fold for fold in range(len(set(folds)))]
    errors = [[y[h] - Xh[h] @ fit(Xh[~h], y[~h], lam) for h in held] for lam in lams]
    return least(lams, [np.sum(np.hstack(parts) ** 2) / len(y) for parts in errors])


@mistake("choose_lambda", hint=FROM_ZERO, slip=True)
def folds_counted_from_zero_leave_zeros(fit, Xh, y, lams, folds):
    return search_over(range(len(set(folds))), fit, Xh, y, lams, folds)


NEGATIVE_FOLDS = "Folds with negative numbers are skipped. Loop over np.unique(folds)."


@mistake("choose_lambda", hint=NEGATIVE_FOLDS, slip=True)
def negative_folds_skipped(fit, Xh, y, lams, folds):
    held = [folds == fold for fold in np.unique(folds) if fold >= 0]
    errors = [[y[h] - Xh[h] @ fit(Xh[~h], y[~h], lam) for h in held] for lam in lams]
    return least(lams, [np.sum(np.hstack(parts) ** 2) / len(y) for parts in errors])


@mistake("choose_lambda", hint=NEGATIVE_FOLDS, slip=True)
def negative_folds_leave_zeros(fit, Xh, y, lams, folds):
    return search_over(np.unique(folds[folds >= 0]), fit, Xh, y, lams, folds)


@mistake(
    "choose_lambda",
    hint="You return the position of the best penalty strength. Return the penalty strength itself.",
    slip=True,
)
def returns_the_index(fit, Xh, y, lams, folds):
    risks = choose_lambda(fit, Xh, y, lams, folds)[1]
    return np.argmin(risks), risks


@mistake("choose_lambda", hint="You choose the penalty strength of greatest risk. Choose the least.")
def chooses_the_worst(fit, Xh, y, lams, folds):
    risks = choose_lambda(fit, Xh, y, lams, folds)[1]
    return lams[np.argmax(risks)], risks


@mistake(
    "choose_lambda",
    hint="On a tie you keep the last penalty strength. Replace the best only for a strictly lower risk.",
    slip=True,
)
def last_tie_wins(fit, Xh, y, lams, folds):
    risks = choose_lambda(fit, Xh, y, lams, folds)[1]
    return least(lams[::-1], risks[::-1])[0], risks


@mistake(
    "choose_lambda",
    hint="On a tie you keep the smallest penalty strength. Keep the one that comes first in lams.",
    slip=True,
)
def smallest_tie_wins(fit, Xh, y, lams, folds):
    risks = choose_lambda(fit, Xh, y, lams, folds)[1]
    return min(zip(risks, lams, strict=True))[1], risks


@mistake(
    "choose_lambda",
    hint="On a tie you keep the largest penalty strength. Keep the one that comes first in lams.",
    slip=True,
)
def largest_tie_wins(fit, Xh, y, lams, folds):
    risks = choose_lambda(fit, Xh, y, lams, folds)[1]
    return max(zip(-risks, lams, strict=True))[1], risks


@mistake(
    "choose_lambda", hint="You treat risks that are close as a tie. Compare them as they are.", slip=True
)
def close_risks_tie(fit, Xh, y, lams, folds):
    risks = choose_lambda(fit, Xh, y, lams, folds)[1]
    return lams[np.argmax(np.isclose(risks, risks.min()))], risks


@mistake(
    "choose_lambda", hint="Your risks follow the sorted penalty strengths. Keep the order of lams.", slip=True
)
def risks_sorted_by_price(fit, Xh, y, lams, folds):
    return choose_lambda(fit, Xh, y, sorted(lams), folds)


@mistake("choose_lambda", hint="You always fit ridge. Call the function `fit` that you are given.", slip=True)
def always_fits_ridge(fit, Xh, y, lams, folds):
    return choose_lambda(ridge, Xh, y, lams, folds)


@mistake(
    "choose_lambda",
    hint="For int targets your predictions are truncated to whole numbers. Store them as floats.",
    slip=True,
)
def predictions_in_an_int_array(fit, Xh, y, lams, folds):
    risks = []
    for lam in lams:
        predicted = np.zeros_like(y)
        for fold in np.unique(folds):
            held = folds == fold
            predicted[held] = Xh[held] @ fit(Xh[~held], y[~held], lam)
        risks.append(np.mean((y - predicted) ** 2))
    return least(lams, risks)


@mistake(
    "choose_lambda",
    hint="You measure the error on the rows that were fitted. Measure it on the fold that was held out.",
)
def scores_the_training_rows(fit, Xh, y, lams, folds):
    kept = [folds != fold for fold in np.unique(folds)]
    errors = [[y[k] - Xh[k] @ fit(Xh[k], y[k], lam) for k in kept] for lam in lams]
    return least(lams, [np.mean(np.hstack(parts) ** 2) for parts in errors])


@mistake(
    "choose_lambda",
    hint="Each risk includes those before it. Start the total at 0 for every penalty strength.",
)
def total_never_reset(fit, Xh, y, lams, folds):
    return least(lams, np.cumsum(choose_lambda(fit, Xh, y, lams, folds)[1]))
