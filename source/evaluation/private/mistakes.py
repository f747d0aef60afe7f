"""Wrong answers that students write. One that behaves like an entry here is given that entry's hint."""

import numpy as np

from autograder.testing import compared_by, mistake, traits

from .notebook import (
    calibration_bins,
    confusion,
    cost_threshold,
    precision_recall,
    roc_auc,
    standardize,
    stratified_split,
    threshold_for_precision,
)

STRICT = "A row whose p equals the threshold must be predicted positive. Compare with >=."


@compared_by("stratified_split")
def sorted_parts(result):
    return [np.sort(part) for part in result]


@traits("stratified_split")
def flaws_of_a_split(result, y, test_fraction, seed=0):
    """Students' generators differ from ours, so their splits are compared by what is wrong with them."""
    train, test = (np.asarray(part) for part in result)
    if gives_a_rare_class_away(y, test, test_fraction):
        return {"a whole class held out"}
    if len(y) < 20:  # small splits show the other flaws by accident
        return set()
    if test.dtype.kind not in "iu":
        return {"masks" if test.dtype.kind == "b" else "labels" if test.max() <= 1 else "floats"}
    both = np.append(train, test)
    if both.max() < max(np.sum(y == 0), np.sum(y == 1)):
        return {"labels" if both.max() <= 1 else "positions"}
    if set(train) & set(test):
        return {"overlap"}
    if len(set(both)) < len(both):
        return {"repeats"}
    if len(both) < len(y):
        return {"rows missing"}
    return flaws_of_the_counts(y, test, test_fraction) or flaws_of_the_order(y, test, test_fraction)


def gives_a_rare_class_away(y, test, fraction):
    """Whether a class whose share is less than one row is all in test, though test is the smaller part."""
    groups = (np.flatnonzero(y == label) for label in (0, 1))
    whole = any(3 <= len(rows) < 1 / fraction and np.isin(rows, test).all() for rows in groups)
    return whole and fraction < 0.2 and len(test) < len(y) / 2


def flaws_of_the_counts(y, test, fraction):
    sizes, counts = (np.array([np.sum(labels == 0), np.sum(labels == 1)]) for labels in (y, y[test]))
    excess = counts - sizes * fraction
    if (np.abs(excess) < 1).all():
        return set()
    if abs(excess.sum()) < 1:
        return {"classes mixed"}
    if (np.abs(sizes - counts - sizes * fraction) < 1).all():
        return {"swapped"}
    return {"one too many" if (counts == np.floor(sizes * fraction) + 1).all() else "wrong size"}


def flaws_of_the_order(y, test, fraction):
    """Whether each class gave its first or last rows; at one half, chance all but never does that."""
    taken = [np.isin(np.flatnonzero(y == label), test) for label in (0, 1)]
    blocks = all(np.count_nonzero(np.diff(rows)) == 1 for rows in taken)
    return {"not shuffled"} if fraction == 0.5 and blocks else set()


def deal(y, seed, cut, order=lambda rng, rows: rng.permutation(rows)):
    """`cut` turns one class's rows into its (train, test)."""
    rng = np.random.default_rng(seed)
    parts = [cut(order(rng, np.flatnonzero(y == label))) for label in (0, 1)]
    return tuple(np.concatenate(side) for side in zip(*parts, strict=True))


def cut_at(rows, count):
    return rows[count:], rows[:count]


@mistake(
    "stratified_split",
    hint="Your test set has the right size overall, but not for each class. Draw test_fraction of each class "
    "separately.",
)
def not_stratified(y, test_fraction, seed=0):
    return cut_at(np.random.default_rng(seed).permutation(len(y)), round(len(y) * test_fraction))


@mistake(
    "stratified_split",
    hint="You take the rows of each class in their original order. Shuffle them before you split.",
)
def not_shuffled(y, test_fraction, seed=0):
    return deal(y, seed, lambda rows: cut_at(rows, round(len(rows) * test_fraction)), lambda _, rows: rows)


@mistake(
    "stratified_split", hint="Every seed gives you the same split. Pass `seed` to the generator.", slip=True
)
def seed_is_fixed(y, test_fraction, seed=0):
    return stratified_split(y, test_fraction, 0)


@mistake("stratified_split", hint="Your first array has the size of the test set. Return (train, test).")
def parts_swapped(y, test_fraction, seed=0):
    return stratified_split(y, test_fraction, seed)[::-1]


@mistake("stratified_split", hint="You return masks of True and False. Return the indices of the rows.")
def masks_for_indices(y, test_fraction, seed=0):
    return tuple(np.isin(np.arange(len(y)), part) for part in stratified_split(y, test_fraction, seed))


@mistake("stratified_split", hint="You return the rows' labels. Return their indices.")
def labels_for_indices(y, test_fraction, seed=0):
    return tuple(y[part] for part in stratified_split(y, test_fraction, seed))


@mistake(
    "stratified_split",
    hint="Your indices are floats, which cannot index an array. Joining ints to an empty list does that.",
    slip=True,
)
def float_indices(y, test_fraction, seed=0):
    return tuple(np.append([], part) for part in stratified_split(y, test_fraction, seed))


@mistake("stratified_split", hint="Your indices count within each class. Turn them into row numbers of y.")
def positions_within_a_class(y, test_fraction, seed=0):
    def positions(rng, rows):
        return rng.permutation(len(rows))

    return deal(y, seed, lambda rows: cut_at(rows, round(len(rows) * test_fraction)), positions)


@mistake("stratified_split", hint="A row can be drawn more than once. Draw without replacement.")
def draws_with_replacement(y, test_fraction, seed=0):
    rng, groups = np.random.default_rng(seed), (np.flatnonzero(y == label) for label in (0, 1))
    test = np.concatenate([rng.choice(rows, round(len(rows) * test_fraction)) for rows in groups])
    return np.setdiff1d(np.arange(len(y)), test), test


@mistake(
    "stratified_split",
    hint="Some rows are in both sets. The training set must hold only the rows that are not in the test set.",
)
def parts_overlap(y, test_fraction, seed=0):
    return np.arange(len(y)), stratified_split(y, test_fraction, seed)[1]


@mistake(
    "stratified_split",
    hint="Some rows are in neither set. The training set must hold all the rows that are not in the test "
    "set.",
    slip=True,
)
def rows_are_lost(y, test_fraction, seed=0):
    train, test = stratified_split(y, test_fraction, seed)
    return train[1:], test


@mistake(
    "stratified_split",
    hint="When the size of a class times test_fraction is a whole number, you put one row too many in the "
    "test set.",
    slip=True,
)
def one_row_too_many(y, test_fraction, seed=0):
    return deal(y, seed, lambda rows: cut_at(rows, int(len(rows) * test_fraction) + 1))


@mistake(
    "stratified_split",
    hint="When a class should give no rows, it gives all of them. `rows[-k:]` is the whole array for k = 0.",
    slip=True,
)
def slices_from_minus_zero(y, test_fraction, seed=0):
    def from_the_end(rows):
        count = round(len(rows) * test_fraction)
        return rows[:-count], rows[-count:]

    return deal(y, seed, from_the_end)


def is_constant(X):
    return (X[0] == X).all(axis=0)


def scaled(X_train, X_other, scale=None, constant=None):
    scale = X_train.std(axis=0) if scale is None else scale
    scale = np.where(is_constant(X_train) if constant is None else constant, 1, scale)
    return tuple((X - X_train.mean(axis=0)) / scale for X in (X_train, X_other))


@mistake("standardize", hint="You scale X_other by its own statistics. Use those of X_train for both.")
def each_by_its_own(X_train, X_other):
    return standardize(X_train, X_train)[0], standardize(X_other, X_other)[0]


@mistake(
    "standardize",
    hint="Your mean and standard deviation come from both arrays, which is data leakage. Use X_train only.",
)
def pooled_statistics(X_train, X_other):
    both = np.vstack([X_train, X_other])
    return standardize(both, X_train)[1], standardize(both, X_other)[1]


@mistake("standardize", hint="You centre X_other on its own mean. Subtract the training mean.")
def other_centred_on_itself(X_train, X_other):
    train, other = standardize(X_train, X_other)
    return train, other - other.mean(axis=0)


@mistake("standardize", hint="X_other comes back as it was. Scale it too, by the training statistics.")
def other_left_alone(X_train, X_other):
    return standardize(X_train, X_other)[0], X_other


@mistake("standardize", hint="Your standard deviation divides by N - 1. Divide by N (ddof 0).", slip=True)
def sample_deviation(X_train, X_other):
    return scaled(X_train, X_other, X_train.std(axis=0, ddof=1))


@mistake("standardize", hint="You divide by the variance. Divide by its square root.")
def divides_by_the_variance(X_train, X_other):
    return scaled(X_train, X_other, X_train.var(axis=0))


@mistake(
    "standardize",
    hint="You use one mean and standard deviation for the whole array. Take them by column: axis=0.",
)
def whole_array_statistics(X_train, X_other):
    return tuple((X - X_train.mean()) / (X_train.std() or 1) for X in (X_train, X_other))


@mistake(
    "standardize",
    hint="You divide a constant column by its standard deviation of 0. Only centre such a column.",
    slip=True,
)
def divides_by_zero(X_train, X_other):
    return scaled(X_train, X_other, constant=False)


@mistake(
    "standardize",
    hint="You miss a constant column such as 0.1, 0.1, 0.1, whose computed standard deviation is not quite "
    "0. Compare the values themselves.",
    slip=True,
)
def deviation_compared_with_zero(X_train, X_other):
    return scaled(X_train, X_other, constant=X_train.std(axis=0) == 0)


TINY_IS_NOT_CONSTANT = (
    "You treat a column with a tiny standard deviation as constant. Compare its values exactly."
)


@mistake("standardize", hint=TINY_IS_NOT_CONSTANT, slip=True)
def deviation_below_a_cutoff(X_train, X_other):
    return scaled(X_train, X_other, constant=X_train.std(axis=0) < 1e-12)


@mistake("standardize", hint=TINY_IS_NOT_CONSTANT, slip=True)
def deviation_close_to_zero(X_train, X_other):
    return scaled(X_train, X_other, constant=np.isclose(X_train.std(axis=0), 0))


@mistake("standardize", hint=TINY_IS_NOT_CONSTANT, slip=True)
def values_close_to_each_other(X_train, X_other):
    return scaled(X_train, X_other, constant=np.isclose(X_train, X_train[0]).all(axis=0))


PADDED = "You divide a constant column by a tiny number, so X_other becomes huge. Only centre such a column."


@mistake("standardize", hint=PADDED, slip=True)
def barely_padded_deviation(X_train, X_other):
    return scaled(X_train, X_other, X_train.std(axis=0) + 1e-12, constant=False)


@mistake("standardize", hint=PADDED, slip=True)
def padded_deviation(X_train, X_other):
    return scaled(X_train, X_other, X_train.std(axis=0) + 1e-8, constant=False)


@mistake(
    "standardize",
    hint="You set a constant column to 0 in X_other too. Only subtract the training mean.",
    slip=True,
)
def constant_column_zeroed(X_train, X_other):
    return tuple(np.where(is_constant(X_train), 0, Z) for Z in standardize(X_train, X_other))


@mistake("standardize", hint="You leave a constant column as it was. It must still be centred.", slip=True)
def constant_column_not_centred(X_train, X_other):
    kept = np.where(is_constant(X_train), X_train[0], 0)
    return tuple(Z + kept for Z in standardize(X_train, X_other))


@mistake("standardize", hint="You divide by the standard deviation, but do not subtract the mean first.")
def only_scaled(X_train, X_other):
    scale = np.where(is_constant(X_train), 1, X_train.std(axis=0))
    return X_train / scale, X_other / scale


@mistake("standardize", hint="You divide by the range of each column. Divide by its standard deviation.")
def scaled_by_the_range(X_train, X_other):
    return scaled(X_train, X_other, np.ptp(X_train, axis=0))


@mistake("standardize", hint="You divide X_other by its own standard deviation. Use that of X_train.")
def other_scaled_by_itself(X_train, X_other):
    scale = np.where(is_constant(X_other), 1, X_other.std(axis=0))
    return standardize(X_train, X_other)[0], (X_other - X_train.mean(axis=0)) / scale


def just_above(threshold):
    return np.nextafter(threshold, 2)


@mistake("confusion", hint=STRICT, slip=True)
def strict_counts(y, p, threshold=0.5):
    return confusion(y, p, just_above(threshold))


@mistake(
    "confusion",
    hint="Your fp and fn are swapped. A false positive is predicted positive but labelled 0.",
    slip=True,
)
def errors_swapped(y, p, threshold=0.5):
    tp, fp, fn, tn = confusion(y, p, threshold)
    return tp, fn, fp, tn


@mistake("confusion", hint="You return (tn, fp, fn, tp). The order here is (tp, fp, fn, tn).", slip=True)
def negatives_first(y, p, threshold=0.5):
    tp, fp, fn, tn = confusion(y, p, threshold)
    return tn, fp, fn, tp


@mistake(
    "confusion",
    hint="Your last two counts are swapped. A false negative is predicted negative but labelled 1.",
    slip=True,
)
def negatives_swapped(y, p, threshold=0.5):
    tp, fp, fn, tn = confusion(y, p, threshold)
    return tp, fp, tn, fn


@mistake("confusion", hint="You return fractions of the rows. Return counts.")
def shares_for_counts(y, p, threshold=0.5):
    return tuple(count / len(y) for count in confusion(y, p, threshold))


@mistake(
    "confusion",
    hint="A threshold of 0 is replaced by 0.5, as `threshold or 0.5` does. Use it as given.",
    slip=True,
)
def zero_threshold_replaced(y, p, threshold=0.5):
    return confusion(y, p, threshold or 0.5)


@mistake(
    "confusion",
    hint="A row whose p equals the threshold is counted nowhere. It is predicted positive.",
    slip=True,
)
def ties_left_out(y, p, threshold=0.5):
    return confusion(y[p != threshold], p[p != threshold], threshold)


@mistake(
    "confusion",
    hint="A row whose p equals the threshold is counted twice. It is only predicted positive.",
    slip=True,
)
def ties_counted_twice(y, p, threshold=0.5):
    return *confusion(y, p, threshold)[:2], *confusion(y, p, just_above(threshold))[2:]


@mistake(
    "confusion", hint="Counts of 0 are missing from the end of your result. Always return four.", slip=True
)
def empty_cells_left_out(y, p, threshold=0.5):
    return np.trim_zeros(confusion(y, p, threshold), "b")


@mistake(
    "confusion",
    hint="Your code fails on labels such as 1.0, as `y & called` does. Compare first: `y == 1`.",
    slip=True,
)
def needs_integer_labels(y, p, threshold=0.5):
    return confusion(y & 1, p, threshold)


@mistake(
    "confusion",
    hint="You predict positive when p is above 0.5, whatever the threshold is. Compare p with `threshold`, "
    "by >=.",
)
def rounds_the_probability(y, p, threshold=0.5):
    return confusion(y, p, just_above(0.5))


@mistake("confusion", hint="You predict positive when p is below the threshold. Reverse the comparison.")
def predicts_below_the_threshold(y, p, threshold=0.5):
    tp, fp, fn, tn = confusion(y, p, threshold)
    return fn, tn, tp, fp


@mistake(
    "confusion",
    hint="Your function fails when there is no true positive, as when `np.bincount` returns fewer than "
    "four counts. Give it `minlength`.",
)
def unpacks_too_few_counts(y, p, threshold=0.5):
    tn, fp, fn, tp = np.bincount(2 * y.astype(int) + (p >= threshold))
    return tp, fp, fn, tn


def share(part, whole):
    return part / whole if whole else np.nan


@mistake(
    "precision_recall", hint="Your two values are swapped. Precision divides by the rows predicted positive."
)
def ratios_swapped(y, p, threshold=0.5):
    return precision_recall(y, p, threshold)[::-1]


@mistake("precision_recall", hint=STRICT, slip=True)
def strict_ratios(y, p, threshold=0.5):
    return precision_recall(y, p, just_above(threshold))


@mistake(
    "precision_recall",
    hint="You return 0 where a denominator is 0. Return NaN there, and add no small number to the "
    "denominator.",
    slip=True,
)
def zero_for_nan(y, p, threshold=0.5):
    return np.nan_to_num(precision_recall(y, p, threshold))


@mistake("precision_recall", hint="You return 1 where a denominator is 0. Return NaN.", slip=True)
def one_for_nan(y, p, threshold=0.5):
    return np.nan_to_num(precision_recall(y, p, threshold), nan=1)


@mistake(
    "precision_recall",
    hint="When one denominator is 0 you return NaN for both. Treat each on its own.",
    slip=True,
)
def both_nan(y, p, threshold=0.5):
    ratios = precision_recall(y, p, threshold)
    return (np.nan, np.nan) if np.isnan(ratios).any() else ratios


@mistake(
    "precision_recall",
    hint="You return NaN whenever TP is 0. Test the denominator: 0 out of 3 is 0.",
    slip=True,
)
def nan_without_true_positives(y, p, threshold=0.5):
    return precision_recall(y, p, threshold) if confusion(y, p, threshold)[0] else (np.nan, np.nan)


@mistake(
    "precision_recall",
    hint="Your precision is NaN whenever TP is 0. Test its denominator: 0 out of 3 is 0.",
    slip=True,
)
def precision_nan_without_true_positives(y, p, threshold=0.5):
    precision, recall = precision_recall(y, p, threshold)
    return precision or np.nan, recall


@mistake(
    "precision_recall",
    hint="Your recall is NaN whenever TP is 0. Test its denominator: 0 out of 3 is 0.",
    slip=True,
)
def recall_nan_without_true_positives(y, p, threshold=0.5):
    precision, recall = precision_recall(y, p, threshold)
    return precision, recall or np.nan


@mistake(
    "precision_recall",
    hint="You divide by a count of 0. Test each denominator first, and return NaN.",
    slip=True,
)
def unguarded_division(y, p, threshold=0.5):
    tp, fp, fn, _ = confusion(y, p, threshold)
    return tp / (tp + fp), tp / (tp + fn)


@mistake("precision_recall", hint="Your recall divides by TP + TN. Divide by all the positive rows, TP + FN.")
def recall_over_right_answers(y, p, threshold=0.5):
    tp, fp, _, tn = confusion(y, p, threshold)
    return share(tp, tp + fp), share(tp, tp + tn)


@mistake("precision_recall", hint="You return None where a denominator is 0. Return `np.nan`.", slip=True)
def none_for_nan(y, p, threshold=0.5):
    return tuple(None if np.isnan(ratio) else ratio for ratio in precision_recall(y, p, threshold))


@mistake(
    "precision_recall",
    hint="When no row is positive and none is predicted positive, your recall is 0. It is NaN too.",
    slip=True,
)
def recall_zero_without_calls(y, p, threshold=0.5):
    return precision_recall(y, p, threshold) if (p >= threshold).any() else (np.nan, 0)


@mistake(
    "precision_recall",
    hint="Your precision is divided by the number of rows. Divide by the number predicted positive.",
)
def precision_over_all_rows(y, p, threshold=0.5):
    return confusion(y, p, threshold)[0] / len(y), precision_recall(y, p, threshold)[1]


@mistake(
    "precision_recall",
    hint="Your recall is the share of the negative rows that are found. It is about the positive ones.",
)
def specificity_for_recall(y, p, threshold=0.5):
    _, fp, _, tn = confusion(y, p, threshold)
    return precision_recall(y, p, threshold)[0], share(tn, tn + fp)


@mistake(
    "cost_threshold",
    hint="The two costs are swapped. A higher cost of false negatives must lower the threshold.",
)
def costs_swapped(cost_fp, cost_fn):
    return cost_threshold(cost_fn, cost_fp)


@mistake("cost_threshold", hint="You return the odds p / (1 - p) at the threshold. Solve for p itself.")
def odds_for_the_threshold(cost_fp, cost_fn):
    return cost_fp / cost_fn


@mistake("cost_threshold", hint="You return a plain ratio of the costs. Solve the inequality for p.")
def inverse_odds(cost_fp, cost_fn):
    return cost_fn / cost_fp


@mistake(
    "cost_threshold", hint="You return a threshold for the score, the log odds. Turn it into a probability."
)
def log_odds(cost_fp, cost_fn):
    return np.log(cost_fp / cost_fn)


@mistake("cost_threshold", hint="Your threshold never exceeds 0.5. It should when false positives cost more.")
def smaller_cost_on_top(cost_fp, cost_fn):
    return min(cost_fp, cost_fn) / (cost_fp + cost_fn)


@mistake("cost_threshold", hint="You return 1 + cost_fn. Put parentheses around the whole denominator.")
def brackets_missing(cost_fp, cost_fn):
    return cost_fp / cost_fp + cost_fn


@mistake("cost_threshold", hint="Your threshold is right only when a false positive costs 1. Use both costs.")
def false_positive_cost_ignored(cost_fp, cost_fn):
    return 1 / (1 + cost_fn)


@mistake(
    "cost_threshold",
    hint="Your threshold is too low for tiny costs, as when a small number is added to the denominator. Both "
    "costs are positive, so none is needed.",
    slip=True,
)
def padded_costs(cost_fp, cost_fn):
    return cost_fp / (cost_fp + cost_fn + 1e-12)


def passing(y, p, min_precision, candidates=None):
    candidates = np.unique(p) if candidates is None else candidates
    return [t for t in candidates if precision_recall(y, p, t)[0] >= min_precision]


@mistake(
    "threshold_for_precision",
    hint="You return the highest threshold that is precise enough. Return the lowest.",
)
def highest_that_passes(y, p, min_precision):
    return max(passing(y, p, min_precision), default=None)


@mistake(
    "threshold_for_precision",
    hint="You start from the highest p, and stop at the first that is not precise enough. The precision can "
    "rise again, so try every value.",
)
def stops_at_the_first_dip(y, p, min_precision):
    best = None
    for threshold in np.unique(p)[::-1]:
        if precision_recall(y, p, threshold)[0] < min_precision:
            break
        best = threshold
    return best


@mistake(
    "threshold_for_precision",
    hint="Bisection needs a monotone precision, which this is not. Try every value.",
)
def bisects(y, p, min_precision):
    values = np.unique(p)
    low, high, best = 0, len(values) - 1, None
    while low <= high:
        middle = (low + high) // 2
        if precision_recall(y, p, values[middle])[0] >= min_precision:
            best, high = values[middle], middle - 1
        else:
            low = middle + 1
    return best


@mistake(
    "threshold_for_precision",
    hint="A precision equal to min_precision is enough. Compare with >=.",
    slip=True,
)
def needs_more_than_the_minimum(y, p, min_precision):
    return threshold_for_precision(y, p, just_above(min_precision))


@mistake("threshold_for_precision", hint=STRICT)
def leaves_out_the_candidate(y, p, min_precision):
    return next((t for t in np.unique(p) if precision_recall(y, p, just_above(t))[0] >= min_precision), None)


@mistake(
    "threshold_for_precision",
    hint="You measure the precision in the middle of a group of rows with equal p. Those rows all get the "
    "same prediction.",
    slip=True,
)
def splits_ties(y, p, min_precision):
    order = np.argsort(-p, kind="stable")
    good = np.cumsum(y[order]) / np.arange(1, len(y) + 1) >= min_precision
    return p[order][good][-1] if good.any() else None


@mistake(
    "threshold_for_precision",
    hint="You return the p of the first row that is precise enough. Find the lowest such p.",
)
def candidates_in_row_order(y, p, min_precision):
    return next(iter(passing(y, p, min_precision, p)), None)


@mistake("threshold_for_precision", hint="You search a fixed grid. The candidates are the values of p.")
def searches_a_grid(y, p, min_precision):
    return min(passing(y, p, min_precision, np.linspace(0, 1, 101)), default=None)


@mistake(
    "threshold_for_precision", hint="You try only the positive rows' p. Every value of p is a candidate."
)
def only_positive_rows(y, p, min_precision):
    return min(passing(y, p, min_precision, p[y == 1]), default=None)


@mistake(
    "threshold_for_precision",
    hint="Of thresholds with the same recall you keep the highest. Keep the lowest.",
)
def first_with_the_best_recall(y, p, min_precision):
    return max(passing(y, p, min_precision)[::-1], key=lambda t: y[p >= t].sum(), default=None)


@mistake(
    "threshold_for_precision",
    hint="You return the most precise threshold. Return the lowest that is precise enough.",
)
def most_precise(y, p, min_precision):
    return max(passing(y, p, min_precision), key=lambda t: precision_recall(y, p, t)[0], default=None)


@mistake(
    "threshold_for_precision",
    hint="You never try the lowest p, which predicts every row positive. It is a candidate too.",
    slip=True,
)
def lowest_value_skipped(y, p, min_precision):
    return min(passing(y, p, min_precision, np.unique(p)[1:]), default=None)


@mistake("threshold_for_precision", hint="You never try the highest p. It is a candidate too.", slip=True)
def highest_value_skipped(y, p, min_precision):
    return min(passing(y, p, min_precision, np.unique(p)[:-1]), default=None)


@mistake(
    "threshold_for_precision",
    hint="For a min_precision of 0 you return 0. The threshold must be a value of p.",
    slip=True,
)
def zero_for_no_requirement(y, p, min_precision):
    return threshold_for_precision(y, p, min_precision) if min_precision else 0


@mistake(
    "threshold_for_precision",
    hint="With no positive row you always return None. A precision of 0 still meets a min_precision of 0.",
    slip=True,
)
def none_without_positives(y, p, min_precision):
    return threshold_for_precision(y, p, min_precision) if y.any() else None


def or_else(y, p, min_precision, fallback):
    threshold = threshold_for_precision(y, p, min_precision)
    return fallback if threshold is None else threshold


@mistake(
    "threshold_for_precision",
    hint="When no threshold is precise enough, you return 1. Return None.",
    slip=True,
)
def one_for_none(y, p, min_precision):
    return or_else(y, p, min_precision, 1.0)


@mistake(
    "threshold_for_precision",
    hint="When no threshold is precise enough, you return the largest p. Return None.",
    slip=True,
)
def largest_for_none(y, p, min_precision):
    return or_else(y, p, min_precision, p.max())


@mistake(
    "threshold_for_precision",
    hint="When no threshold is precise enough, you return NaN or infinity. Return None.",
    slip=True,
)
def nan_for_none(y, p, min_precision):
    return or_else(y, p, min_precision, np.nan)


@mistake(
    "threshold_for_precision",
    hint="A threshold of 0 is lost, as 0 counts as false. Test with `is None`.",
    slip=True,
)
def zero_taken_for_none(y, p, min_precision):
    return threshold_for_precision(y, p, min_precision) or None


@mistake(
    "threshold_for_precision",
    hint="You compare the recall with min_precision. The precision is the first of the two results.",
)
def tests_the_recall(y, p, min_precision):
    return next((t for t in np.unique(p) if precision_recall(y, p, t)[1] >= min_precision), None)


@mistake(
    "threshold_for_precision",
    hint="You return the precision that is reached. Return the threshold that reaches it.",
)
def returns_the_precision(y, p, min_precision):
    threshold = threshold_for_precision(y, p, min_precision)
    return None if threshold is None else precision_recall(y, p, threshold)[0]


def gaps(y, p):
    return p[y == 1, None] - p[y == 0]


@mistake("roc_auc", hint="You count a pair with equal p as 0. It counts half.", slip=True)
def ties_lose(y, p):
    return np.mean(gaps(y, p) > 0)


@mistake("roc_auc", hint="You count a pair with equal p as 1. It counts half.", slip=True)
def ties_win(y, p):
    return np.mean(gaps(y, p) >= 0)


@mistake("roc_auc", hint="You leave tied pairs out. They count half, and stay in the denominator.", slip=True)
def ties_dropped(y, p):
    return share(np.sum(gaps(y, p) > 0), np.sum(gaps(y, p) != 0))


@mistake(
    "roc_auc",
    hint="Rows of one class that have the same p count only once. Every row forms its own pairs.",
    slip=True,
)
def repeated_scores_dropped(y, p):
    return (1 + np.sign(np.unique(p[y == 1])[:, None] - np.unique(p[y == 0])).mean()) / 2


def from_order(y, order, first=1):
    ones = y.sum()
    return (np.arange(first, len(y) + first) @ y[order] - ones * (ones + 1) / 2) / (ones * (len(y) - ones))


@mistake(
    "roc_auc",
    hint="Tied rows are ranked by their place in the array. Give equal values of p the same rank.",
    slip=True,
)
def ties_ranked_by_position(y, p):
    return from_order(y, np.argsort(p, kind="stable"))


@mistake(
    "roc_auc",
    hint="You add rows with equal p to the curve one at a time. Add them all in one step.",
    slip=True,
)
def ties_passed_one_by_one(y, p):
    return from_order(y, np.argsort(-p, kind="stable")[::-1])


@mistake(
    "roc_auc", hint="You get 1 minus the area. Count the pairs in which the positive row has the higher p."
)
def classes_reversed(y, p):
    return 1 - roc_auc(y, p)


@mistake(
    "roc_auc",
    hint="You flip an area below 0.5. A ranking that is worse than random has an area below 0.5.",
    slip=True,
)
def never_below_a_half(y, p):
    return max(roc_auc(y, p), 1 - roc_auc(y, p))


@mistake("roc_auc", hint="You turn p into 0 or 1 at 0.5 first. The area compares the values of p themselves.")
def area_of_the_decisions(y, p):
    return roc_auc(y, 1 * (p >= 0.5))


@mistake(
    "roc_auc",
    hint="You treat values of p that are close as a tie. Only equal values are a tie.",
    slip=True,
)
def close_scores_tied(y, p):
    return roc_auc(y, np.round(p, 9))


@mistake(
    "roc_auc",
    hint="Values of p very near 0 or 1 become ties, as when p is clipped. Compare them as they are.",
    slip=True,
)
def clipped_scores_tied(y, p):
    return roc_auc(y, np.clip(p, 1e-15, 1 - 1e-15))


@mistake(
    "roc_auc", hint="Your area is 1 / (number of negatives) too low, as when ranks start at 0 instead of 1."
)
def ranks_from_zero(y, p):
    return roc_auc(y, p) - 1 / np.sum(y == 0)


ALL_PAIRS = "You divide by N². Divide by the number of (positive, negative) pairs."


@mistake("roc_auc", hint=ALL_PAIRS)
def divides_by_all_pairs(y, p):
    return roc_auc(y, p) * gaps(y, p).size / len(y) ** 2


@mistake("roc_auc", hint=ALL_PAIRS)
def divides_by_unordered_pairs(y, p):
    return roc_auc(y, p) * gaps(y, p).size / (len(y) * (len(y) - 1) / 2)


@mistake(
    "roc_auc",
    hint="Your curve does not start at (0, 0), so a tie at the highest p loses its area.",
    slip=True,
)
def curve_without_its_origin(y, p):
    return roc_auc(y, p) - np.mean(p[y == 1] == p.max()) * np.mean(p[y == 0] == p.max()) / 2


@mistake(
    "roc_auc",
    hint="You return the number of pairs in the right order. Divide by the number of (positive, negative) "
    "pairs.",
)
def pairs_not_divided(y, p):
    return roc_auc(y, p) * gaps(y, p).size


def summarise(y, p, members):
    means = ([v[rows].mean() if rows.any() else np.nan for rows in members] for v in (p, y))
    return *means, np.sum(members, axis=1)


def by_index(y, p, index, bins):
    return summarise(y, p, [index == k for k in range(bins)])


@mistake(
    "calibration_bins",
    hint="A probability of exactly 1 falls in no bin. The last bin includes it.",
    slip=True,
)
def one_is_dropped(y, p, bins=10):
    return by_index(y, p, np.floor(p * bins), bins)


@mistake(
    "calibration_bins",
    hint="A probability of exactly 1 opens an extra bin. It belongs in the last one.",
    slip=True,
)
def one_opens_a_bin(y, p, bins=10):
    return by_index(y, p, np.floor(p * bins), bins + (p.max() == 1))


@mistake(
    "calibration_bins",
    hint="A probability of exactly 1 lands in the first bin, as with `% bins`. It belongs in the last.",
    slip=True,
)
def one_wraps_round(y, p, bins=10):
    return by_index(y, p, np.floor(p * bins) % bins, bins)


@mistake(
    "calibration_bins",
    hint="A probability on an edge goes to the bin below. It belongs in the one above.",
    slip=True,
)
def closed_on_the_right(y, p, bins=10):
    return by_index(y, p, np.maximum(np.ceil(p * bins) - 1, 0), bins)


@mistake(
    "calibration_bins",
    hint="Your bins are closed on the right, and 0 falls in none. Close them on the left.",
    slip=True,
)
def zero_is_dropped(y, p, bins=10):
    return by_index(y, p, np.ceil(p * bins) - 1, bins)


@mistake(
    "calibration_bins",
    hint="A probability on an edge is counted in two bins. Leave out the right edge.",
    slip=True,
)
def edges_counted_twice(y, p, bins=10):
    return summarise(y, p, [(k <= p * bins) & (p * bins <= k + 1) for k in range(bins)])


@mistake("calibration_bins", hint="You round p × bins to the nearest whole number. Round down.")
def rounds_to_a_bin(y, p, bins=10):
    return by_index(y, p, np.minimum(np.rint(p * bins), bins - 1), bins)


@mistake("calibration_bins", hint="An empty bin has means of 0 in your result. They must be NaN.", slip=True)
def empty_bins_are_zero(y, p, bins=10):
    return np.nan_to_num(calibration_bins(y, p, bins))


@mistake(
    "calibration_bins",
    hint="You leave empty bins out. Keep them, with NaN means and a count of 0.",
    slip=True,
)
def empty_bins_left_out(y, p, bins=10):
    parts = calibration_bins(y, p, bins)
    return tuple(part[parts[2] > 0] for part in parts)


@mistake("calibration_bins", hint="Your mean_p is the middle of each bin. Average the p of its rows.")
def bin_centres(y, p, bins=10):
    return (np.arange(bins) + 0.5) / bins, *calibration_bins(y, p, bins)[1:]


@mistake("calibration_bins", hint="Your mean_p is the middle of each bin that has rows. Average their p.")
def centres_of_filled_bins(y, p, bins=10):
    _, mean_y, counts = calibration_bins(y, p, bins)
    return np.where(counts > 0, (np.arange(bins) + 0.5) / bins, np.nan), mean_y, counts


@mistake("calibration_bins", hint="Your bins run from the least p to the largest. They must cover [0, 1].")
def bins_span_the_data(y, p, bins=10):
    return by_index(y, p, np.digitize(p, np.linspace(p.min(), p.max(), bins + 1)[1:-1]), bins)


@mistake("calibration_bins", hint="Your bins hold equal numbers of rows. They must have equal widths.")
def quantile_bins(y, p, bins=10):
    return by_index(y, p, np.digitize(p, np.quantile(p, np.linspace(0, 1, bins + 1))[1:-1]), bins)


@mistake(
    "calibration_bins",
    hint="An empty bin has a count of NaN in your result. Only its means are NaN.",
    slip=True,
)
def empty_bins_count_nan(y, p, bins=10):
    mean_p, mean_y, counts = calibration_bins(y, p, bins)
    return mean_p, mean_y, np.where(counts > 0, counts, np.nan)


@mistake(
    "calibration_bins",
    hint="A bin whose labels are all 0 gets a mean_y of NaN. Test its count, not its sum.",
    slip=True,
)
def no_positives_taken_for_empty(y, p, bins=10):
    mean_p, mean_y, counts = calibration_bins(y, p, bins)
    return mean_p, np.where(mean_y > 0, mean_y, np.nan), counts


@mistake(
    "calibration_bins",
    hint="A bin whose p are all 0 gets means of NaN. Test its count, not its sum.",
    slip=True,
)
def zero_probabilities_taken_for_empty(y, p, bins=10):
    mean_p, mean_y, counts = calibration_bins(y, p, bins)
    return *np.where(mean_p > 0, [mean_p, mean_y], np.nan), counts


@mistake(
    "calibration_bins",
    hint="Your arrays end at the last bin that has rows. Each must have `bins` entries.",
    slip=True,
)
def top_bins_left_out(y, p, bins=10):
    parts = calibration_bins(y, p, bins)
    return tuple(part[: np.flatnonzero(parts[2])[-1] + 1] for part in parts)


@mistake("calibration_bins", hint="Your two means are swapped. Return (mean_p, mean_y, counts).")
def means_swapped(y, p, bins=10):
    mean_p, mean_y, counts = calibration_bins(y, p, bins)
    return mean_y, mean_p, counts


@mistake(
    "calibration_bins", hint="Your counts are fractions of the rows. Return the number of rows in each bin."
)
def shares_of_the_rows(y, p, bins=10):
    mean_p, mean_y, counts = calibration_bins(y, p, bins)
    return mean_p, mean_y, counts / len(y)


@mistake("calibration_bins", hint="Your mean_y averages the predicted labels. Average the true ones, y.")
def decisions_for_labels(y, p, bins=10):
    return calibration_bins(1 * (p >= 0.5), p, bins)
