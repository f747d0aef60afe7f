"""Wrong answers that students write. One that behaves like an entry here is given that entry's hint."""

import itertools

import numpy as np

from autograder.testing import compared_by, mistake, traits

from .notebook import (
    add_intercept,
    backward_stepwise,
    best_subset,
    bidirectional_stepwise,
    cv_risk,
    forward_stepwise,
    information_criterion,
    subset_rss,
)


def design(X, subset):
    return add_intercept(X[:, sorted(subset)])


def fit(Xh, y):
    return np.linalg.lstsq(Xh, y, rcond=None)[0]


def rss_of(Xh, y):
    return np.sum((y - Xh @ fit(Xh, y)) ** 2)


@mistake("subset_rss", hint="Your model has no intercept. Put a column of ones before the chosen columns.")
def no_intercept(X, y, subset):
    return rss_of(X[:, sorted(subset)], y) if len(subset) else subset_rss(X, y, subset)


@mistake(
    "subset_rss", hint="None of your models has an intercept, not even the empty one. Add a column of ones."
)
def never_an_intercept(X, y, subset):
    return rss_of(X[:, sorted(subset)], y)


@mistake(
    "subset_rss",
    hint="Your empty subset predicts 0. It still has the intercept, and predicts the mean.",
    slip=True,
)
def empty_predicts_zero(X, y, subset):
    return subset_rss(X, y, subset) if len(subset) else y @ y


@mistake(
    "subset_rss",
    hint="You return 0 for the empty subset. It predicts the mean, and has residuals too.",
    slip=True,
)
def empty_is_free(X, y, subset):
    return subset_rss(X, y, subset) if len(subset) else 0.0


@mistake("subset_rss", hint="You return the mean of the squared residuals. The RSS is their sum.")
def mean_for_sum(X, y, subset):
    return subset_rss(X, y, subset) / len(y)


@mistake("subset_rss", hint="You return the length of the residual vector. The RSS is its square.")
def root_of_the_sum(X, y, subset):
    return subset_rss(X, y, subset) ** 0.5


@mistake(
    "subset_rss",
    hint="You return 0 when the columns are dependent, as the sum of squares from `lstsq` is empty there. "
    "Compute the residuals from the weights.",
    slip=True,
)
def empty_sum_from_lstsq(X, y, subset):
    return np.linalg.lstsq(design(X, subset), y, rcond=None)[1].sum()


@mistake(
    "subset_rss",
    hint="You index an empty array when the columns are dependent: `lstsq` reports no sum of squares there. "
    "Compute the residuals from the weights.",
    slip=True,
)
def indexes_the_empty_sum(X, y, subset):
    return np.linalg.lstsq(design(X, subset), y, rcond=None)[1][0]


@mistake(
    "subset_rss",
    hint="Your solver fails on dependent columns. `np.linalg.lstsq` works at any rank.",
    slip=True,
)
def needs_full_rank(X, y, subset):
    Xh = design(X, subset)
    return np.sum((y - Xh @ np.linalg.solve(Xh.T @ Xh, Xh.T @ y)) ** 2)


@mistake(
    "subset_rss",
    hint="With dependent columns Xhᵀ Xh has no inverse. `np.linalg.lstsq` works at any rank.",
    slip=True,
)
def needs_an_inverse(X, y, subset):
    Xh = design(X, subset)
    return np.sum((y - Xh @ (np.linalg.inv(Xh.T @ Xh) @ Xh.T @ y)) ** 2)


def padded_fit(Xh, y, padding=1e-8):
    return np.linalg.solve(Xh.T @ Xh + padding * np.eye(Xh.shape[1]), Xh.T @ y)


PADDED = (
    "You add a small number to the diagonal, which shrinks the weight of a column of small values. "
    "Use `np.linalg.lstsq`."
)


@mistake("subset_rss", hint=PADDED, slip=True)
def padded_diagonal(X, y, subset):
    Xh = design(X, subset)
    return np.sum((y - Xh @ padded_fit(Xh, y)) ** 2)


@mistake(
    "subset_rss",
    hint="You return 0 when there are as many weights as rows. If rows repeat, the residuals may still not "
    "be 0.",
    slip=True,
)
def wide_is_perfect(X, y, subset):
    return subset_rss(X, y, subset) if len(subset) + 1 < len(y) else 0.0


@mistake(
    "subset_rss",
    hint="With dependent columns your RSS is too low: the Q of a QR factorisation then spans more than the "
    "columns do. `np.linalg.lstsq` works at any rank.",
    slip=True,
)
def projects_on_all_of_q(X, y, subset):
    Q = np.linalg.qr(design(X, subset))[0]
    return np.sum((y - Q @ (Q.T @ y)) ** 2)


@mistake(
    "subset_rss",
    hint="You fit all the columns, and drop some weights afterwards. Fit only the columns of the subset.",
)
def drops_weights_after_fitting(X, y, subset):
    w = fit(add_intercept(X), y)[[0, *(j + 1 for j in sorted(subset))]]
    return np.sum((y - design(X, subset) @ w) ** 2)


@mistake(
    "subset_rss", hint="Your indices are off by one. They number the columns of X, before the ones are added."
)
def indexes_the_design(X, y, subset):
    return rss_of(add_intercept(X)[:, [0, *sorted(subset)]], y)


@mistake(
    "subset_rss",
    hint="You index X with the subset as it comes, which fails for a set. Make it a list first.",
    slip=True,
)
def indexes_with_a_set(X, y, subset):
    return rss_of(add_intercept(X[:, subset] if len(subset) else X[:, []]), y)


@mistake(
    "subset_rss",
    hint="`if not subset` goes wrong for an array. Make the subset a list first, or use `len`.",
    slip=True,
)
def truth_of_an_array(X, y, subset):
    # An empty array is false in the sandbox, but an error in later NumPy.
    return subset_rss(X, y, subset if len(subset) and subset else [])


@mistake(
    "subset_rss", hint="You treat the subset [0] as empty, as `any(subset)` does. Test its length.", slip=True
)
def column_zero_taken_for_empty(X, y, subset):
    return subset_rss(X, y, subset if any(subset) else [])


@mistake("subset_rss", hint="You fit on all the columns of X. Use only those in `subset`.")
def every_column(X, y, subset):
    return subset_rss(X, y, range(X.shape[1]))


@mistake(
    "subset_rss",
    hint="You take the first columns of X, as many as `subset` has. Take the ones that it names.",
)
def leading_columns(X, y, subset):
    return subset_rss(X, y, range(len(subset)))


@mistake("subset_rss", hint="You add up the absolute residuals. Add up their squares.")
def absolute_residuals(X, y, subset):
    Xh = design(X, subset)
    return np.abs(y - Xh @ fit(Xh, y)).sum()


@mistake(
    "information_criterion", hint="You add 1 to k. The caller has already counted the intercept.", slip=True
)
def intercept_counted_twice(rss, n, k, kind):
    return information_criterion(rss, n, k + 1, kind)


@mistake(
    "information_criterion",
    hint="You subtract 1 from k. The intercept counts like the other weights.",
    slip=True,
)
def intercept_not_counted(rss, n, k, kind):
    return information_criterion(rss, n, k - 1, kind)


@mistake(
    "information_criterion",
    hint="The two penalties are swapped. That of AIC is 2k, and that of BIC is k ln n.",
)
def charges_swapped(rss, n, k, kind):
    return information_criterion(rss, n, k, "aic" if kind == "bic" else "bic")


@mistake("information_criterion", hint='You return the AIC for both kinds. Compare `kind` with "bic".')
def always_aic(rss, n, k, kind):
    return information_criterion(rss, n, k, "aic")


@mistake(
    "information_criterion", hint='You return the BIC for both kinds. Compare `kind` with "aic", using `==`.'
)
def always_bic(rss, n, k, kind):
    return information_criterion(rss, n, k, "bic")


@mistake("information_criterion", hint="You drop the sign. A criterion may be negative.")
def never_negative(rss, n, k, kind):
    return abs(information_criterion(rss, n, k, kind))


@mistake("information_criterion", hint="Your sign is reversed. Lower is better, so the penalty is added.")
def higher_is_better(rss, n, k, kind):
    return -information_criterion(rss, n, k, kind)


@mistake("information_criterion", hint="You take the logarithm of rss. Divide it by n first.")
def rss_not_divided(rss, n, k, kind):
    return information_criterion(rss * n, n, k, kind)


@mistake("information_criterion", hint="You divide rss by n - k. These criteria divide by n.")
def unbiased_variance(rss, n, k, kind):
    return information_criterion(rss * n / (n - k), n, k, kind)


@mistake("information_criterion", hint="Your logarithms have base 10. Use the natural one, `np.log`.")
def base_ten(rss, n, k, kind):
    return n * np.log10(rss / n) + k * (2 if kind == "aic" else np.log10(n))


@mistake("information_criterion", hint="Your first term is missing its factor n.")
def fit_term_not_scaled(rss, n, k, kind):
    return information_criterion(rss, n, k, kind) - (n - 1) * np.log(rss / n)


@mistake("information_criterion", hint="Your BIC penalty is 2k ln n. The ln n replaces the 2 of AIC.")
def bic_charged_twice(rss, n, k, kind):
    return information_criterion(rss, n, k if kind == "aic" else 2 * k, kind)


CONSTANT = (
    "You add a term that depends on n alone, such as n (1 + ln 2π). This criterion has no such constant."
)


@mistake("information_criterion", hint=CONSTANT)
def keeps_the_constant(rss, n, k, kind):
    return information_criterion(rss, n, k, kind) + n * (1 + np.log(2 * np.pi))


@mistake("information_criterion", hint=CONSTANT)
def keeps_the_n(rss, n, k, kind):
    return information_criterion(rss, n, k, kind) + n


@mistake(
    "information_criterion",
    hint="You subtract the charge for the weights, which rewards larger models. Add it.",
)
def charge_subtracted(rss, n, k, kind):
    return information_criterion(rss, n, -k, kind)


@mistake("information_criterion", hint="Your AIC charges 1 for each weight. It charges 2.")
def aic_without_the_two(rss, n, k, kind):
    return information_criterion(rss, n, k / 2 if kind == "aic" else k, kind)


@mistake(
    "information_criterion", hint="Your BIC charges by a logarithm in base 10. Use the natural one, `np.log`."
)
def bic_in_base_ten(rss, n, k, kind):
    return information_criterion(rss, n, k if kind == "aic" else k / np.log(10), kind)


TINY_RSS = (
    "Your result is too high for a tiny rss, as with a lower limit or an added constant. Use rss as it is."
)


@mistake("information_criterion", hint=TINY_RSS, slip=True)
def rss_floored(rss, n, k, kind):
    return information_criterion(max(rss, 1e-12), n, k, kind)


@mistake("information_criterion", hint=TINY_RSS, slip=True)
def rss_padded(rss, n, k, kind):
    return information_criterion(rss + n * 1e-12, n, k, kind)


def misses(Xh, y, tests, train=np.logical_not):
    """The residuals on each of the masks `tests`."""
    return [y[out] - Xh[out] @ fit(Xh[train(out)], y[train(out)]) for out in tests]


def masks(folds):
    return [folds == fold for fold in np.unique(folds)]


def pooled(parts):
    return np.mean(np.concatenate(parts) ** 2)


@mistake(
    "cv_risk",
    hint="You average the folds' mean errors, which favours the rows of small folds. Average over all the "
    "rows.",
    slip=True,
)
def mean_of_fold_means(X, y, subset, folds):
    return np.mean([np.mean(r**2) for r in misses(design(X, subset), y, masks(folds))])


@mistake("cv_risk", hint="You return the training error. Fit without the fold that you predict.")
def trains_on_everything(X, y, subset, folds):
    return subset_rss(X, y, subset) / len(y)


FOLD_SWAPPED = (
    "You fit on the held-out fold and predict the other rows. Fit on the other rows, and predict the fold."
)


@mistake(
    "cv_risk",
    hint=FOLD_SWAPPED,
)
def trains_on_the_fold(X, y, subset, folds):
    return pooled(misses(design(X, subset), y, [~out for out in masks(folds)]))


@mistake("cv_risk", hint=FOLD_SWAPPED)
def trains_on_the_fold_and_divides_by_n(X, y, subset, folds):
    return trains_on_the_fold(X, y, subset, folds) * (len(set(folds)) - 1)


@mistake("cv_risk", hint="You fit each fold on its own rows. Fit on all the others, and predict the fold.")
def fits_the_fold_to_itself(X, y, subset, folds):
    return sum(subset_rss(X[out], y[out], subset) for out in masks(folds)) / len(y)


@mistake("cv_risk", hint="You return the sum of the squared errors. Divide by the number of rows.")
def total_error(X, y, subset, folds):
    return cv_risk(X, y, subset, folds) * len(y)


@mistake("cv_risk", hint="You divide the total by the number of folds. Divide by the number of rows.")
def total_per_fold(X, y, subset, folds):
    return cv_risk(X, y, subset, folds) * len(y) / len(set(folds))


@mistake("cv_risk", hint="You return the root of the mean squared error. Leave it squared.")
def root_mean_square(X, y, subset, folds):
    return cv_risk(X, y, subset, folds) ** 0.5


@mistake(
    "cv_risk",
    hint="You take the folds to be 0, 1, 2 and so on. Loop over the numbers that really occur.",
    slip=True,
)
def counts_folds_from_zero(X, y, subset, folds):
    parts = misses(design(X, subset), y, [folds == fold for fold in range(len(set(folds)))])
    return sum(r @ r for r in parts) / len(y)


def predicted_as_zero_outside(X, y, subset, folds, numbers):
    parts = misses(design(X, subset), y, [folds == fold for fold in numbers])
    return pooled([*parts, y[~np.isin(folds, numbers)]])


@mistake(
    "cv_risk",
    hint="You take the folds to be 0, 1, 2 and so on, so other rows are never predicted. Loop over the "
    "numbers that really occur.",
    slip=True,
)
def predicts_folds_from_zero(X, y, subset, folds):
    return predicted_as_zero_outside(X, y, subset, folds, range(len(set(folds))))


@mistake(
    "cv_risk", hint="You never predict the rows of negative folds. Any integer is a fold number.", slip=True
)
def predicts_no_negative_fold(X, y, subset, folds):
    return predicted_as_zero_outside(X, y, subset, folds, range(max(folds) + 1))


@mistake(
    "cv_risk",
    hint="You skip folds with negative numbers. Loop over the numbers that really occur.",
    slip=True,
)
def skips_negative_folds(X, y, subset, folds):
    return sum(
        r @ r for r in misses(design(X, subset), y, [folds == f for f in range(max(folds) + 1)])
    ) / len(y)


@mistake(
    "cv_risk",
    hint="You leave the rows of negative folds out of the mean. Any integer is a fold number.",
    slip=True,
)
def averages_without_negative_folds(X, y, subset, folds):
    parts = misses(design(X, subset), y, [folds == fold for fold in set(folds) if fold >= 0])
    return pooled(parts) if parts else np.nan


@mistake(
    "cv_risk",
    hint="You skip a fold that leaves only as many training rows as weights. That is enough for a fit: "
    "predict every fold.",
    slip=True,
)
def skips_exact_fits(X, y, subset, folds):
    fitted = [fold for fold in set(folds) if np.sum(folds != fold) > len(subset) + 1]
    return predicted_as_zero_outside(X, y, subset, folds, fitted)


def padded_risk(X, y, subset, folds, padding):
    Xh = design(X, subset)
    return pooled([y[out] - Xh[out] @ padded_fit(Xh[~out], y[~out], padding) for out in masks(folds)])


@mistake("cv_risk", hint=PADDED, slip=True)
def folds_with_padded_diagonal(X, y, subset, folds):
    return padded_risk(X, y, subset, folds, 1e-8)


@mistake("cv_risk", hint=PADDED, slip=True)
def folds_with_barely_padded_diagonal(X, y, subset, folds):
    return padded_risk(X, y, subset, folds, 1e-10)


@mistake("cv_risk", hint="You take each fold to be a block of consecutive rows. Row i is in fold `folds[i]`.")
def folds_as_blocks(X, y, subset, folds):
    return cv_risk(X, y, subset, np.sort(folds))


@mistake("cv_risk", hint="Your fits have no intercept. Put a column of ones before the chosen columns.")
def folds_without_intercept(X, y, subset, folds):
    return pooled(misses(X[:, sorted(subset)], y, masks(folds)))


@mistake("cv_risk", hint="Only your empty subset has an intercept. Every model needs the column of ones.")
def intercept_only_when_empty(X, y, subset, folds):
    return pooled(misses(X[:, sorted(subset)] if len(subset) else design(X, []), y, masks(folds)))


@mistake(
    "cv_risk",
    hint="Your empty subset predicts the mean of all of y. Use the mean of the other folds only.",
    slip=True,
)
def empty_subset_sees_every_row(X, y, subset, folds):
    return cv_risk(X, y, subset, folds) if len(subset) else np.var(y)


@mistake(
    "cv_risk",
    hint="You centre with the means of all rows, which is data leakage: each held-out fold affects its own "
    "intercept.",
)
def centres_before_splitting(X, y, subset, folds):
    return pooled(misses((X - X.mean(axis=0))[:, sorted(subset)], y - y.mean(), masks(folds)))


@mistake(
    "cv_risk",
    hint="When y holds ints, your predictions are stored as ints too. Use an array of floats.",
    slip=True,
)
def integer_predictions(X, y, subset, folds):
    Xh, y_hat = design(X, subset), np.zeros_like(y)
    for out in masks(folds):
        y_hat[out] = Xh[out] @ fit(Xh[~out], y[~out])
    return np.mean((y - y_hat) ** 2)


@mistake("cv_risk", hint="You use all the columns of X. Keep only those in the subset.")
def subset_ignored(X, y, subset, folds):
    return cv_risk(X, y, range(X.shape[1]), folds)


@mistake("cv_risk", hint="Only the last fold counts in your result. Add up the squared errors of every fold.")
def last_fold_only(X, y, subset, folds):
    return pooled(misses(design(X, subset), y, masks(folds)[-1:]))


@mistake("cv_risk", hint="You average the absolute errors. Average their squares.")
def absolute_errors(X, y, subset, folds):
    return np.abs(np.concatenate(misses(design(X, subset), y, masks(folds)))).mean()


def with_sets(value):
    """The value with each collection of indices in it as a set, whatever else it holds."""
    if value is None or np.isscalar(value):
        return value
    return frozenset(value) if all(map(np.isscalar, value)) else [with_sets(part) for part in value]


@compared_by("best_subset", "forward_stepwise", "backward_stepwise", "bidirectional_stepwise")
def as_sets(result):
    return with_sets(result)


def flaws_of_a_search(search, result, risk, d):
    """Tolerances and starting records vary, so they are known by the risks on which they go wrong."""
    if with_sets(result) == with_sets(search(risk, d)):
        return set()
    risks = [risk(subset) for subset in of_sizes(d, range(d + 1))]
    if min(risks) > 1e20:
        return {"huge risks"}
    return {"close risks" if np.ptp(risks) < 1e-4 else f"{with_sets(result)} for {risks}"}


@traits("best_subset")
def exhaustive_flaws(result, risk, d):
    return flaws_of_a_search(best_subset, result, risk, d)


@traits("forward_stepwise")
def forward_flaws(result, risk, d):
    return flaws_of_a_search(forward_stepwise, result, risk, d)


@traits("backward_stepwise")
def backward_flaws(result, risk, d):
    return flaws_of_a_search(backward_stepwise, result, risk, d)


@traits("bidirectional_stepwise")
def bidirectional_flaws(result, risk, d):
    return flaws_of_a_search(bidirectional_stepwise, result, risk, d)


def rounded(risk):
    return lambda subset: round(risk(subset), 9)


CLOSE = (
    "Your result is wrong only when risks are very close together. Use a plain `<`, with no tolerance "
    "or rounding."
)
HUGE = "Your result is wrong only when all risks are huge. Start the least risk so far at infinity."


def of_sizes(d, sizes):
    return [subset for size in sizes for subset in itertools.combinations(range(d), size)]


@mistake("best_subset", hint="You never choose the empty subset. The sizes start at 0.", slip=True)
def skips_the_empty_subset(risk, d):
    return min(of_sizes(d, range(1, d + 1)), key=risk)


@mistake("best_subset", hint="You never choose the full subset. The sizes run up to d, inclusive.", slip=True)
def skips_the_full_subset(risk, d):
    return min(of_sizes(d, range(d)), key=risk)


@mistake("best_subset", hint="You return the subset of greatest risk. Lower is better.")
def greatest_risk(risk, d):
    return max(of_sizes(d, range(d + 1)), key=risk)


@mistake(
    "best_subset",
    hint="You find only subsets of negative risk. Start the least risk so far at infinity, not at 0.",
    slip=True,
)
def record_starts_at_zero(risk, d):
    return best if risk(best := best_subset(risk, d)) < 0 else ()


@mistake("best_subset", hint=HUGE, slip=True)
def record_starts_finite(risk, d):
    return best if risk(best := best_subset(risk, d)) < 1e9 else None


@mistake("best_subset", hint=CLOSE, slip=True)
def blurs_close_risks(risk, d):
    return best_subset(rounded(risk), d)


@mistake(
    "best_subset",
    hint="You treat a least risk of 0 as missing, as `if not least` does. A risk can be zero.",
    slip=True,
)
def zero_is_no_record(risk, d):
    record = None
    for subset in of_sizes(d, range(d + 1)):
        if not record or risk(subset) < record:
            best, record = subset, risk(subset)
    return best


@mistake(
    "best_subset",
    hint="You take the risk nearest to zero. Risks may be negative: compare them with their signs.",
)
def nearest_to_zero(risk, d):
    return best_subset(lambda subset: abs(risk(subset)), d)


@mistake("best_subset", hint="Your search is greedy, and can miss the best subset. Try all 2^d of them.")
def only_greedy(risk, d):
    return forward_stepwise(risk, d)[1]


@mistake(
    "best_subset",
    hint="You stop at the first size that does not lower the risk. A larger subset may still be better.",
)
def stops_at_a_worse_size(risk, d):
    return first_dip([min(of_sizes(d, [size]), key=risk) for size in range(d + 1)], risk)


@mistake("best_subset", hint="You return the least risk. Return the subset that has it.")
def returns_the_risk(risk, d):
    return risk(best_subset(risk, d))


@mistake(
    "best_subset", hint="You return the subset together with its risk. Return the subset alone.", slip=True
)
def returns_a_pair(risk, d):
    return (best := best_subset(risk, d)), risk(best)


@mistake("best_subset", hint="You try only the subsets 0, ..., k - 1. Try every choice of columns.")
def leading_columns_only(risk, d):
    return min((tuple(range(size)) for size in range(d + 1)), key=risk)


def falling_part(path, risk):
    rises = (step for step in range(1, len(path)) if risk(path[step]) > risk(path[step - 1]))
    return path[: next(rises, len(path))]


def first_dip(path, risk):
    return falling_part(path, risk)[-1]


def with_best(path, risk):
    return path, min(path, key=risk)


@mistake(
    "forward_stepwise", hint="You stop when the risk rises. Go on to the full subset: it may fall again."
)
def forward_stops_early(risk, d):
    return with_best(falling_part(forward_stepwise(risk, d)[0], risk), risk)


@mistake(
    "forward_stepwise",
    hint="Your path is missing the empty subset. It comes first, and it can be the best.",
    slip=True,
)
def forward_omits_the_empty(risk, d):
    return with_best(forward_stepwise(risk, d)[0][1:], risk)


@mistake(
    "forward_stepwise", hint="Your path stops one step too early. It ends with all d columns.", slip=True
)
def forward_omits_the_full(risk, d):
    return with_best(forward_stepwise(risk, d)[0][:-1], risk)


@mistake("forward_stepwise", hint="Your best is never the empty subset. Compare its risk too.", slip=True)
def forward_best_never_empty(risk, d):
    path, _ = forward_stepwise(risk, d)
    return path, min(path[1:], key=risk)


@mistake(
    "forward_stepwise", hint="Your best is always the full subset. Take the one of least risk on the path."
)
def forward_best_is_last(risk, d):
    path, _ = forward_stepwise(risk, d)
    return path, path[-1]


@mistake(
    "forward_stepwise", hint="Your best is where the risk first rises. Compare the whole path.", slip=True
)
def forward_best_is_first_dip(risk, d):
    path, _ = forward_stepwise(risk, d)
    return path, first_dip(path, risk)


@mistake(
    "forward_stepwise",
    hint="Your best is a position in the path. Return the subset that is there.",
    slip=True,
)
def forward_best_is_a_position(risk, d):
    path, best = forward_stepwise(risk, d)
    return path, path.index(best)


@mistake(
    "forward_stepwise",
    hint="Every entry of your path is the full subset: you store one list, and go on changing it. Store "
    "copies.",
)
def forward_stores_one_list(risk, d):
    return [range(d)] * (d + 1), range(d)


FORWARD_SHARED = (
    "After the start, your path holds only the full subset: you store a list, and go on changing it. "
    "Store a copy at each step."
)


@mistake(
    "forward_stepwise",
    hint=FORWARD_SHARED,
)
def forward_copies_only_the_start(risk, d):
    return with_best([()] + [range(d)] * d, risk)


@mistake("forward_stepwise", hint=FORWARD_SHARED)
def forward_shares_one_set_and_records_risks(risk, d):
    return [()] + [range(d)] * d, range(d) if forward_stepwise(risk, d)[1] else ()


@mistake(
    "forward_stepwise",
    hint="Your best is right, but every entry of your path is the full subset: you store one list, and go on "
    "changing it. Store copies.",
    slip=True,
)
def forward_copies_only_the_best(risk, d):
    return [range(d)] * (d + 1), forward_stepwise(risk, d)[1]


@mistake("forward_stepwise", hint="You return (best, path). The path comes first.")
def forward_best_before_path(risk, d):
    return forward_stepwise(risk, d)[::-1]


@mistake("forward_stepwise", hint="Your best is the least risk. Return the subset that has it.", slip=True)
def forward_best_is_a_risk(risk, d):
    path, best = forward_stepwise(risk, d)
    return path, risk(best)


@mistake("forward_stepwise", hint=CLOSE, slip=True)
def forward_blurs_close_risks(risk, d):
    return forward_stepwise(rounded(risk), d)


@mistake("forward_stepwise", hint=HUGE, slip=True)
def forward_record_starts_finite(risk, d):
    path, best = forward_stepwise(risk, d)
    return path, best if risk(best) < 1e9 else None


@mistake(
    "forward_stepwise", hint="You rank the columns once, each alone. Try each with the columns already in."
)
def forward_ranks_once(risk, d):
    order = sorted(range(d), key=lambda j: risk([j]))
    return with_best([order[:size] for size in range(d + 1)], risk)


@mistake("forward_stepwise", hint="You add the column that gives the greatest risk. Lower is better.")
def forward_adds_the_worst(risk, d):
    return with_best(forward_stepwise(lambda subset: -risk(subset), d)[0], risk)


@mistake(
    "forward_stepwise", hint="Your path holds the best subset of each size. Each must extend the one before."
)
def forward_is_exhaustive(risk, d):
    return with_best([min(of_sizes(d, [size]), key=risk) for size in range(d + 1)], risk)


@mistake(
    "forward_stepwise",
    hint="Your best is the last subset that beat the one before it. Compare each with the least risk so far.",
)
def forward_best_is_last_fall(risk, d):
    path, _ = forward_stepwise(risk, d)
    return path, [path[0], *(b for a, b in itertools.pairwise(path) if risk(b) < risk(a))][-1]


@mistake(
    "backward_stepwise", hint="You stop when the risk rises. Go on to the empty subset: it may fall again."
)
def backward_stops_early(risk, d):
    return with_best(falling_part(backward_stepwise(risk, d)[0], risk), risk)


@mistake("backward_stepwise", hint="Your path stops at one column. It ends with the empty subset.", slip=True)
def backward_omits_the_empty(risk, d):
    return with_best(backward_stepwise(risk, d)[0][:-1], risk)


@mistake(
    "backward_stepwise",
    hint="Your path is missing the full subset. It comes first, and it can be the best.",
    slip=True,
)
def backward_omits_the_full(risk, d):
    return with_best(backward_stepwise(risk, d)[0][1:], risk)


@mistake("backward_stepwise", hint="Your best is never the full subset. Compare its risk too.", slip=True)
def backward_best_never_full(risk, d):
    path, _ = backward_stepwise(risk, d)
    return path, min(path[1:], key=risk)


@mistake("backward_stepwise", hint="Your best is never the empty subset. Compare its risk too.", slip=True)
def backward_best_never_empty(risk, d):
    path, _ = backward_stepwise(risk, d)
    return path, min(path[:-1], key=risk)


@mistake(
    "backward_stepwise", hint="Your best is always the empty subset. Take the one of least risk on the path."
)
def backward_best_is_last(risk, d):
    return backward_stepwise(risk, d)[0], ()


@mistake(
    "backward_stepwise", hint="Your best is where the risk first rises. Compare the whole path.", slip=True
)
def backward_best_is_first_dip(risk, d):
    path, _ = backward_stepwise(risk, d)
    return path, first_dip(path, risk)


@mistake(
    "backward_stepwise",
    hint="Your best is a position in the path. Return the subset that is there.",
    slip=True,
)
def backward_best_is_a_position(risk, d):
    path, best = backward_stepwise(risk, d)
    return path, path.index(best)


@mistake(
    "backward_stepwise",
    hint="You remove the column that changes the risk least. A removal can lower it: leave the least risk.",
)
def backward_smallest_change(risk, d):
    path = [set(range(d))]
    for _ in range(d):
        path.append(min((path[-1] - {j} for j in path[-1]), key=lambda s: abs(risk(s) - risk(path[-1]))))
    return with_best(path, risk)


@mistake(
    "backward_stepwise",
    hint="Your path runs from empty to full. Keep it in the order of the search.",
    slip=True,
)
def backward_path_reversed(risk, d):
    return with_best(backward_stepwise(risk, d)[0][::-1], risk)


@mistake(
    "backward_stepwise",
    hint="You reverse the forward path. A search from the full subset can go another way.",
)
def backward_reverses_forward(risk, d):
    return with_best(forward_stepwise(risk, d)[0][::-1], risk)


@mistake("backward_stepwise", hint="You remove the column that leaves the greatest risk. Leave the least.")
def backward_removes_the_best(risk, d):
    return with_best(backward_stepwise(lambda subset: -risk(subset), d)[0], risk)


@mistake(
    "backward_stepwise",
    hint="Your best is right, but every entry of your path is empty: you store one list, and go on changing "
    "it. Store copies.",
    slip=True,
)
def backward_copies_only_the_best(risk, d):
    return [()] * (d + 1), backward_stepwise(risk, d)[1]


@mistake("backward_stepwise", hint="You return (best, path). The path comes first.")
def backward_best_before_path(risk, d):
    return backward_stepwise(risk, d)[::-1]


@mistake("backward_stepwise", hint="Your best is the least risk. Return the subset that has it.", slip=True)
def backward_best_is_a_risk(risk, d):
    path, best = backward_stepwise(risk, d)
    return path, risk(best)


@mistake("backward_stepwise", hint=CLOSE, slip=True)
def backward_blurs_close_risks(risk, d):
    return backward_stepwise(rounded(risk), d)


@mistake("backward_stepwise", hint=HUGE, slip=True)
def backward_record_starts_finite(risk, d):
    path, best = backward_stepwise(risk, d)
    return path, best if risk(best) < 1e9 else None


@mistake(
    "backward_stepwise",
    hint="You rank the removals once, from the full subset. Compare them again each round.",
)
def backward_ranks_once(risk, d):
    order = sorted(range(d), key=lambda j: risk(set(range(d)) - {j}))
    return with_best([order[gone:] for gone in range(d + 1)], risk)


@mistake(
    "backward_stepwise",
    hint="Every entry of your path is empty: you store one list, and go on changing it. Store copies.",
)
def backward_stores_one_list(risk, d):
    return [()] * (d + 1), ()


BACKWARD_SHARED = (
    "After the start, your path holds only the empty subset: you store a list, and go on changing it. "
    "Store a copy at each step."
)


@mistake(
    "backward_stepwise",
    hint=BACKWARD_SHARED,
)
def backward_copies_only_the_start(risk, d):
    return with_best([range(d)] + [()] * d, risk)


@mistake("backward_stepwise", hint=BACKWARD_SHARED)
def backward_shares_one_set_and_records_risks(risk, d):
    return [range(d)] + [()] * d, range(d) if len(backward_stepwise(risk, d)[1]) == d else ()


@mistake(
    "backward_stepwise",
    hint="Your best is the last subset that beat the one before it. Compare each with the least risk so far.",
)
def backward_best_is_last_fall(risk, d):
    path, _ = backward_stepwise(risk, d)
    return path, [path[0], *(b for a, b in itertools.pairwise(path) if risk(b) < risk(a))][-1]


def best_move(risk, current, columns):
    """The subset after the best move on one of these columns, or the same subset if none helps."""
    return min([current, *(current ^ {j} for j in columns)], key=risk)


def settle(step, start=()):
    current = set(start)
    while (moved := step(current)) != current:
        current = moved
    return current


@mistake("bidirectional_stepwise", hint="You only ever add columns. In each round, try the removals too.")
def never_removes(risk, d):
    return settle(lambda s: best_move(risk, s, set(range(d)) - s))


@mistake(
    "bidirectional_stepwise", hint="You take the first move that helps. Compare all d, and take the best."
)
def first_move_that_helps(risk, d):
    return settle(lambda s: next((s ^ {j} for j in range(d) if risk(s ^ {j}) < risk(s)), s))


@mistake(
    "bidirectional_stepwise",
    hint="You take the first addition that helps, or else the first removal. Compare all d moves, and take"
    " the best.",
)
def first_addition_that_helps(risk, d):
    def step(s):
        return next((s ^ {j} for j in sorted(range(d), key=s.__contains__) if risk(s ^ {j}) < risk(s)), s)

    return settle(step)


@mistake(
    "bidirectional_stepwise",
    hint="You remove only when no addition helps. Compare both kinds of move together.",
)
def additions_come_first(risk, d):
    def step(s):
        added = best_move(risk, s, set(range(d)) - s)
        return added if added != s else best_move(risk, s, s)

    return settle(step)


@mistake(
    "bidirectional_stepwise",
    hint="You make a removal that helps even when an addition would help more, as when the two alternate. "
    "Compare both kinds of move together.",
)
def takes_turns(risk, d):
    def step(s):
        added = best_move(risk, s, set(range(d)) - s)
        return best_move(risk, added, added)

    return settle(step)


@mistake("bidirectional_stepwise", hint="You start from the full subset. Start from the empty one.")
def starts_full(risk, d):
    return settle(lambda s: best_move(risk, s, range(d)), range(d))


@mistake(
    "bidirectional_stepwise",
    hint="You always make a first move. Compare it with the empty subset's own risk.",
    slip=True,
)
def always_leaves_the_start(risk, d):
    return settle(lambda s: best_move(risk, s, range(d)), min(of_sizes(d, [1]), key=risk))


@mistake(
    "bidirectional_stepwise",
    hint="You never return the empty subset. Compare the first move with its risk: it may be the best.",
    slip=True,
)
def never_ends_empty(risk, d):
    return bidirectional_stepwise(lambda subset: risk(subset) if len(subset) else np.inf, d)


@mistake(
    "bidirectional_stepwise",
    hint="You stop after d moves. Go on for as long as a move lowers the risk.",
    slip=True,
)
def at_most_d_moves(risk, d):
    current = set()
    for _ in range(d):
        current = best_move(risk, current, range(d))
    return current


@mistake(
    "bidirectional_stepwise",
    hint="A column that you removed can never return. Try every column each round.",
    slip=True,
)
def removal_is_final(risk, d):
    current, allowed = set(), set(range(d))
    while (moved := best_move(risk, current, allowed)) != current:
        current, allowed = moved, allowed - (current - moved)
    return current


@mistake("bidirectional_stepwise", hint=CLOSE, slip=True)
def ignores_small_gains(risk, d):
    return settle(lambda s: moved if risk(moved := best_move(risk, s, range(d))) < risk(s) - 1e-6 else s)


@mistake(
    "bidirectional_stepwise", hint="You return the best subset of all. This search stops at a local minimum."
)
def searches_everything(risk, d):
    return best_subset(risk, d)


@mistake(
    "bidirectional_stepwise",
    hint="You return the subset together with its risk. Return the subset alone.",
    slip=True,
)
def returns_the_risk_too(risk, d):
    return (reached := bidirectional_stepwise(risk, d)), risk(reached)


@mistake("bidirectional_stepwise", hint=HUGE, slip=True)
def moves_only_below_a_record(risk, d):
    return bidirectional_stepwise(risk, d) if risk(()) < 1e9 else ()


@mistake(
    "bidirectional_stepwise",
    hint="You stop once every column is in. A removal may still lower the risk.",
    slip=True,
)
def stops_when_full(risk, d):
    return settle(lambda s: best_move(risk, s, range(d)) if len(s) < d else s)


@mistake(
    "bidirectional_stepwise",
    hint="You stop a long search too early. Set no limit on the rounds, and continue while a move lowers the "
    "risk.",
    slip=True,
)
def at_most_2d_moves(risk, d):
    current = set()
    for _ in range(2 * d):
        current = best_move(risk, current, range(d))
    return current
