"""Hidden tests. Where a fraction, a precision or a bin's edge is met exactly, it is a dyadic number."""

import math
from collections import Counter
from fractions import Fraction

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import as_array, as_number, as_parts, assert_close, exercise, generators

SEEDS = st.integers(0, 999)
INNER_EIGHTHS = [0.5, 0.25, 0.75, 0.125, 0.375, 0.625, 0.875]
EIGHTHS = st.sampled_from([*INNER_EIGHTHS, 0, 1])
# No count in these tests, times one of these, is a whole number.
ODD_SHARES = st.sampled_from([0.19, 0.31, 0.47, 0.61, 0.73, 0.93])
HAIR = 2.0**-24  # too small for np.isclose to see, yet far above rounding
SLIVER = 2.0**-40  # for values that are only compared, so that no rounding needs absorbing
few = settings(max_examples=12)


def labels(rng, zeros, ones):
    return rng.permutation(np.repeat([0, 1], [zeros, ones])).astype(rng.choice(["int64", "float64"]))


def rows_of(y, p):
    return np.array(y), np.array(p)


@st.composite
def classes(draw, zeros=(1, 14), ones=(1, 7)):
    """Labels of unequal classes; one time in four, sorted."""
    rng = draw(generators())
    y = labels(rng, draw(st.integers(*zeros)), draw(st.integers(*ones)))
    y = y if rng.random() < 0.7 else 1 - y
    return np.sort(y) if rng.random() < 0.25 else y


@st.composite
def scored(draw):
    """Both classes, and distinct probabilities in no order that miss every round number and bin edge."""
    rng, y = draw(generators()), draw(classes((1, 7), (1, 5)))
    p = np.sort(rng.choice(np.arange(11, 9999, 20), len(y), replace=False)) / 10_000
    return y, p[np.argsort(np.argsort(y + rng.normal(0, 1, len(y))))]


@st.composite
def tied(draw):
    """Both classes, and probabilities from a few multiples of 1/8; now and then the ints 0 and 1."""
    rng, y = draw(generators()), draw(classes((2, 7), (1, 5)))
    values = np.array([0, 1]) if rng.random() < 0.15 else rng.choice(9, 4, replace=False) / 8
    return y, rng.choice(values, len(y))


@st.composite
def tables(draw):
    """Uncentred columns of mixed scale, none constant, and other rows from elsewhere; sometimes ints."""
    rng, d = draw(generators()), draw(st.integers(1, 3))
    n, m = draw(st.integers(2, 6)), draw(st.integers(1, 4))
    X = np.vstack([rng.integers(-5, 15, (n, d)), rng.integers(-10, 40, (m, d))])
    X[0] += (X[:n] == X[0]).all(axis=0)
    X = X if rng.random() < 0.3 else X / rng.choice([100, 10, 0.125], d)
    return X[:n], X[n:]


@st.composite
def tables_with_a_constant(draw):
    rng, (train, other) = draw(generators()), draw(tables())
    value, at = draw(st.sampled_from([0.1, 0.7, 5, 0, -2.3, 1234.56])), rng.integers(train.shape[1] + 1)
    if isinstance(value, float):
        train, other = 1.0 * train, 1.0 * other
    return np.insert(train, at, value, axis=1), np.insert(other, at, rng.integers(6, 9, len(other)), axis=1)


def split(student, y, *args, **options):
    """The two parts, which must hold each row once."""
    parts = as_parts(student.stratified_split(y, *args, **options), "train", "test")
    train, test = as_array(parts[0], (None,), "train"), as_array(parts[1], (None,), "test")
    for name, part in zip(("train", "test"), parts, strict=True):
        assert len(part) == 0 or np.asarray(part).dtype.kind in "iu", f"{name} does not hold integer indices"
    both = np.append(train, test)
    counts = Counter(both.tolist())
    for row in range(len(y)):
        assert counts[row] == 1, f"row {row} appears {counts[row]} times in train and test"
    assert len(both) == len(y), "an index is not that of a row"
    return train.astype(int), test.astype(int)


def assert_stratified(y, test, fraction):
    for label in (0, 1):
        size, count = np.sum(y == label), np.sum(y[test] == label)
        assert abs(count - size * fraction) < 1, (
            f"test has {count} of the {size} rows of class {label}, where {size * fraction:g} is its share"
        )


@exercise("stratified_split", weight=3)
@settings(max_examples=16)
@given(classes((16, 30), (4, 12)), st.sampled_from([0.25, 0.125, 0.19, 0.31, 0.75]), SEEDS)
@example(np.tile([0, 1, 0], 8), 0.25, 3)
@example(np.tile([0, 1, 0], 160), 0.125, 3)
def test_each_class_gives_its_share(student, y, fraction, seed):
    """Each row is in exactly one part, and each class's count in test is within 1 of its share."""
    assert_stratified(y, split(student, y, fraction, seed=seed)[1], fraction)


@exercise("stratified_split")
@few
@given(classes((1, 8), (1, 3)), st.sampled_from(INNER_EIGHTHS) | ODD_SHARES)
@example(np.array([0, 0, 1, 0, 0, 0, 0, 0, 0]), 0.125)
@example(np.array([0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0]), 0.125)
@example(np.array([0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0]), 0.875)
def test_small_classes_and_extreme_fractions(student, y, fraction):
    """That holds too when a class's share is less than one row, or nearly all of them."""
    assert_stratified(y, split(student, y, fraction)[1], fraction)


@exercise("stratified_split", weight=2)
def test_seed_decides_the_split(student):
    """One seed always gives the same split, and over many seeds every row lands in both parts."""
    y = np.tile([0, 1, 0, 0, 1], 4)
    tests = [split(student, y, 0.5, seed)[1] for seed in range(28)]
    assert set(split(student, y, 0.5, 1)[1]) == set(tests[1]), "a second call with seed 1 gave another split"
    assert set(split(student, y, 0.5)[1]) == set(tests[0]), (
        "the default seed and seed 0 gave different splits"
    )
    assert len({frozenset(test) for test in tests}) > 1, "28 different seeds gave the same split"
    # A fair draw fails this about once in seven million.
    for row, times in enumerate(np.bincount(np.concatenate(tests), minlength=len(y))):
        assert 0 < times < len(tests), f"row {row} is in the same part for all of 28 seeds"
    cuts = max(np.count_nonzero(np.diff(np.isin(np.flatnonzero(y == 0), test))) for test in tests)
    assert cuts > 2, "for all of 28 seeds, class 0 is cut into runs of neighbouring rows, not shuffled"


def standardized(student, train, other):
    return as_parts(student.standardize(train, other), "Z_train", "Z_other")


def assert_standardized(student, train, other):
    mean = train.mean(axis=0)
    scale = [column.std() if len(set(column)) > 1 else 1 for column in train.T]
    for name, Z, X in zip(
        ("Z_train", "Z_other"), standardized(student, train, other), (train, other), strict=True
    ):
        assert_close(Z, (X - mean) / scale, name, rtol=1e-7, atol=1e-7)


@exercise("standardize")
@few
@given(tables())
def test_training_columns_are_standard(student, problem):
    """Each training column is shifted and scaled to mean 0 and standard deviation 1 (ddof 0)."""
    train, _ = problem
    Z, _ = standardized(student, *problem)
    assert_close(Z, (train - train.mean(axis=0)) / train.std(axis=0), "Z_train", rtol=1e-7, atol=1e-7)


@exercise("standardize", weight=2)
@few
@given(tables())
@example((np.array([[1, 30], [2, 10], [6, 15]]), np.array([[4, 50], [9, 20], [0, 0]])))
def test_nothing_leaks_from_the_other_rows(student, problem):
    """The other rows are scaled by the training mean and deviation, and have no part in them."""
    assert_standardized(student, *problem)


@exercise("standardize", weight=2)
@few
@given(tables_with_a_constant())
@example((np.array([[0.1, 1], [0.1, 2], [0.1, 6]]), np.array([[2.1, 4]])))
@example((np.array([[5, 1], [5, 3]]), np.array([[7, 4], [5, 0]])))
@example((np.array([[2.5, -1]]), np.array([[4, 0.5]])))
def test_constant_columns_are_only_centred(student, problem):
    """A column whose training values are all equal is centred in both arrays, and not scaled."""
    assert_standardized(student, *problem)


@exercise("standardize")
def test_small_differences_are_real(student):
    """A column whose values differ at all is scaled, however small its units or its spread."""
    train, other = np.array([[1], [2], [4], [9]]), np.array([[6]])
    for unit, offset in ((2.0**-30, 0), (2.0**-70, 0), (1, 2**20)):
        assert_standardized(student, offset + unit * train, offset + unit * other)


def counts_of(y, p, threshold=0.5):
    outcomes = list(zip(p >= threshold, y, strict=True))
    return [outcomes.count(cell) for cell in ((True, 1), (True, 0), (False, 1), (False, 0))]


def assert_counts(student, *args, **options):
    names = "tp", "fp", "fn", "tn"
    found = as_parts(student.confusion(*args, **options), *names)
    for name, count, right in zip(names, found, counts_of(*args, **options), strict=True):
        assert_close(count, right, name)


@exercise("confusion", weight=2)
@few
@given(scored(), ODD_SHARES)
@example(rows_of([1, 1, 1], [0.2, 0.9, 0.7]), 0.4)
@example(rows_of([0, 0, 0], [0.2, 0.1, 0.3]), 0.4)
def test_each_row_is_counted_in_its_cell(student, rows, threshold):
    """It returns the counts of true positives, false positives, false negatives and true negatives."""
    assert_counts(student, *rows, threshold)


@exercise("confusion")
@few
@given(tied(), EIGHTHS)
@example(rows_of([1, 0, 0, 1], [0, 0, 0.25, 1]), 0)
@example(rows_of([1, 0, 0, 1], [0, 1, 0.75, 1]), 1)
@example(rows_of([1, 0, 1], [0, 0, 1]), 0)
def test_the_threshold_itself_is_positive(student, rows, threshold):
    """A row whose p equals the threshold is called positive."""
    assert_counts(student, *rows, threshold=threshold)


@exercise("confusion")
@settings(max_examples=5)
@given(scored())
@example(rows_of([1, 0, 1, 0, 1], [0.5, 0.5, 0.5 - SLIVER, 0.1, 0.9]))
def test_default_threshold_of_the_counts(student, rows):
    """The threshold is exactly 0.5 unless another is given."""
    assert_counts(student, *rows)


def assert_ratios(student, *args, **options):
    tp, fp, fn, _ = counts_of(*args, **options)
    precision, recall = as_parts(student.precision_recall(*args, **options), "precision", "recall")
    assert_close(precision, tp / (tp + fp) if tp + fp else np.nan, "precision")
    assert_close(recall, tp / (tp + fn) if tp + fn else np.nan, "recall")


@exercise("precision_recall", weight=2)
@few
@given(scored(), ODD_SHARES)
@example(rows_of([1, 0, 0, 1], [0.9, 0.8, 0.7, 0.1]), 0.3)
@example(rows_of([1, 0, 0], [0.2, 0.8, 0.1]), 0.3)
def test_precision_and_recall_are_their_ratios(student, rows, threshold):
    """Precision is TP / (TP + FP), and recall is TP / (TP + FN)."""
    y, p = rows
    assert_ratios(student, y, p, threshold if threshold < p.max() else float(p.max()) / 2)


@exercise("precision_recall")
def test_ratios_count_the_threshold_itself(student):
    """A row whose p equals the threshold, which is 0.5 by default, is called positive."""
    y, p = rows_of([1, 0, 1, 0, 1, 1, 0], [0.5, 0.5, 0.5 - SLIVER, 0.25, 1, 0, 0.75])
    assert_ratios(student, y, p)
    for threshold in (0, 0.25, 1):
        assert_ratios(student, y, p, threshold=threshold)
    assert_ratios(student, 1.0 * y, np.array([1, 1, 0, 0, 1, 0, 1]), threshold=1)


@exercise("precision_recall")
def test_an_empty_denominator_gives_nan(student):
    """Precision is NaN when no row is called, and recall when no row is positive; the other one stands."""
    p = np.array([0.2, 0.6, 0.7])
    for y in ([1, 0, 1], [0, 0, 0], [1, 1, 1]):
        assert_ratios(student, np.array(y), p, 0.9)
        assert_ratios(student, np.array(y), p, 0.4)


COSTS = st.sampled_from([1, 2, 3, 10, 250, 0.5, 0.02, 7.5])


@exercise("cost_threshold", weight=4)
@few
@given(COSTS, COSTS)
@example(1, 4)
@example(5, 2)
@example(3, 3)
@example(0.001, 5000)
def test_both_answers_cost_the_same_at_the_threshold(student, cost_fp, cost_fn):
    """At the threshold, calling a row positive and calling it negative have the same expected cost."""
    assert_close(student.cost_threshold(cost_fp, cost_fn), 1 / (1 + cost_fn / cost_fp), atol=1e-14)


@exercise("cost_threshold")
def test_only_the_ratio_of_the_costs_matters(student):
    """Tiny costs give the same threshold as large ones in the same ratio."""
    assert_close(student.cost_threshold(2e-9, 1e-9), 2 / 3)


def assert_lowest(student, y, p, wanted):
    enough = [t for t in p if Fraction(int(y[p >= t].sum()), int((p >= t).sum())) >= wanted]
    found = student.threshold_for_precision(y, p, wanted)
    if enough:
        assert_close(found, min(enough), rtol=0, atol=1e-14)
    else:
        assert found is None, f"the result is {as_number(found):g}, but no threshold is precise enough"


@exercise("threshold_for_precision", weight=3)
@given(scored(), ODD_SHARES)
@example(rows_of([1, 1, 0, 0, 1, 1, 0], [0.4, 0.9, 0.8, 0.1, 0.6, 0.5, 0.2]), 0.73)
@example(rows_of([0, 0, 0, 1, 1, 0, 1, 1], [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2]), 0.47)
@example(rows_of([1, 0, 1, 0], [0.9, 0.2, 0.7, 0.1]), 0.61)
def test_lowest_threshold_that_is_precise_enough(student, rows, wanted):
    """It is the lowest value of p whose precision is enough, though precision may dip on the way."""
    assert_lowest(student, *rows, wanted)


@exercise("threshold_for_precision", weight=2)
@given(tied(), EIGHTHS)
@example(rows_of([1, 1, 0, 0, 1], [0.75, 0.5, 0.5, 0.5, 0.5]), 0.625)
@example(rows_of([1, 0, 1, 1, 0], [0.875, 0.75, 0.5, 0.25, 0.125]), 0.75)
@example(rows_of([1, 0, 1], [0.5, 0, 1]), 0.5)
@example(rows_of([1, 0], [0.75, 0.25]), 0.5 + HAIR)
@example(rows_of([1, 0, 1], [0.5, 0.5 - HAIR, 0.75]), 1)
def test_ties_and_exact_precisions(student, rows, wanted):
    """Rows with equal p are called together, and a precision equal to min_precision is enough."""
    assert_lowest(student, *rows, wanted)


@exercise("threshold_for_precision")
def test_none_only_when_out_of_reach(student):
    """It is None exactly when no value of p is precise enough; a min_precision of 0 is always met."""
    p = np.array([0.3, 0.8, 0.6])
    for y, wanted in (([1, 0, 1], 0.75), ([1, 0, 1], 0), ([0, 0, 0], 0.25), ([0, 0, 0], 0), ([1, 1, 1], 1)):
        assert_lowest(student, np.array(y), p, wanted)


def assert_area(student, y, p):
    assert_close(student.roc_auc(y, p), (1 + np.sign(p[y == 1, None] - p[y == 0]).mean()) / 2)


@exercise("roc_auc", weight=3)
@given(scored())
@example(rows_of([1, 0, 0, 1, 0], [0.2, 0.9, 0.4, 0.6, 0.7]))
@example(rows_of([1, 0, 0, 1, 0], [0.3, 0.1, 0.2, 0.4, 0.35]))
def test_area_is_the_share_of_pairs_in_order(student, rows):
    """It is the share of (positive, negative) pairs in which the positive row scores higher."""
    assert_area(student, *rows)


@exercise("roc_auc", weight=2)
@given(tied())
@example(rows_of([1, 0, 0], [0.25, 0.25, 0.25]))
@example(rows_of([0, 1, 1, 0, 1], [1, 1, 1, 0, 0]))
@example(rows_of([0, 1, 0, 1, 0], [2e-13, 3e-13, 1e-13, 2e-13, 0]))
@example(rows_of([0, 1, 0], [0.5, 0.5 + SLIVER, 0.25]))
@example(rows_of([0, 1, 0], [1e-20, 1e-18, 0.5]))
def test_ties_count_half(student, rows):
    """A pair with equal scores counts half, and only such a pair."""
    assert_area(student, *rows)


def assert_bins(student, y, p, **options):
    bins = options.get("bins", 10)
    index = np.array([min(math.floor(Fraction(value) * bins), bins - 1) for value in p.tolist()])
    members = [index == k for k in range(bins)]
    mean_p, mean_y, counts = as_parts(student.calibration_bins(y, p, **options), "mean_p", "mean_y", "counts")
    assert_close(counts, np.sum(members, axis=1), "counts")
    for name, found, values in (("mean_p", mean_p, p), ("mean_y", mean_y, y)):
        assert_close(found, [values[rows].mean() if rows.any() else np.nan for rows in members], name)


@exercise("calibration_bins", weight=2)
@few
@given(scored(), st.sampled_from([3, 2, 5, 1, 4]))
def test_each_bin_has_its_means_and_count(student, rows, bins):
    """Each of the equal bins of [0, 1] gives its mean p, its mean label and its number of rows."""
    y, p = rows
    filling = np.round((np.arange(bins) + 0.3) / bins, 2)
    assert_bins(student, np.append(y, np.arange(bins) % 2), np.append(p, filling), bins=bins)


@exercise("calibration_bins")
@few
@given(tied(), st.sampled_from([4, 2, 8, 1]))
@example(rows_of([0, 1, 0, 1, 1, 0], [0, 0.25, 0.5 - HAIR, 0.5, 0.75, 1]), 4)
@example(rows_of([0, 1, 1], [0, 0, 1]), 2)
@example(rows_of([0, 1, 1], [1 / 3 - HAIR, 1 / 3 + HAIR, 2 / 3 + HAIR]), 3)
def test_edges_belong_to_the_bin_above(student, rows, bins):
    """A probability on an edge falls in the bin to its right, and 1 falls in the last bin."""
    assert_bins(student, *rows, bins=bins)


@exercise("calibration_bins")
@few
@given(scored())
@example(rows_of([0, 1, 1], [0.32, 0.38, 0.65]))
def test_empty_bins_have_nan_means(student, rows):
    """There are 10 bins by default, and an empty one has a count of 0 and NaN means."""
    assert_bins(student, *rows)
