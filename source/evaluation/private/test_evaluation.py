"""Hidden tests. Where a fraction, a precision or a bin's edge is met exactly, it is a dyadic number."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from autograder.testing import (
    as_array,
    as_number,
    as_parts,
    assert_close,
    assert_same_for_ints,
    edge,
    exercise,
    generators,
    says,
)

SEEDS = st.integers(0, 999)
INNER_EIGHTHS = [0.5, 0.25, 0.75, 0.125, 0.375, 0.625, 0.875]
# No count in these tests, times one of these, is a whole number.
ODD_SHARES = st.sampled_from([0.19, 0.31, 0.47, 0.61, 0.73, 0.93])
HAIR = 2.0**-24  # too small for np.isclose to see, yet far above rounding
SLIVER = 2.0**-40  # for values that are only compared, so that no rounding needs absorbing
some = settings(max_examples=16)
few = settings(max_examples=8)
very_few = settings(max_examples=4)


def rows_of(y, p):
    return np.array(y), np.array(p, dtype=float)


def classes_from(rng, zeros, ones):
    """Labels of unequal classes; one time in four, sorted."""
    y = rng.permutation(np.repeat([0, 1], [zeros, ones]))
    y = y if rng.random() < 0.7 else 1 - y
    return np.sort(y) if rng.random() < 0.25 else y


@st.composite
def classes(draw, zeros, ones):
    return classes_from(draw(generators()), draw(st.integers(*zeros)), draw(st.integers(*ones)))


def distinct_scores(rng):
    """Both classes, and distinct probabilities in no order that miss every round number and bin edge."""
    y = classes_from(rng, rng.integers(1, 8), rng.integers(1, 6))
    p = np.sort(rng.choice(np.arange(5, 1000, 10), len(y), replace=False)) / 1000
    return y, p[np.argsort(np.argsort(y + rng.normal(0, 1, len(y))))]


def tied_scores(rng):
    """Both classes, and probabilities from a few multiples of 1/8."""
    y = classes_from(rng, rng.integers(2, 8), rng.integers(1, 6))
    return y, rng.choice(rng.choice(9, 4, replace=False) / 8, len(y))


@st.composite
def scored(draw, where=lambda y, p: True, scores=distinct_scores, levels=None):
    """(y, p) for which `where` holds. With `levels`, one of them is a third entry."""
    rng, level = draw(generators()), [] if levels is None else [draw(levels)]
    while not where(*(rows := scores(rng)), *level):
        pass
    return *rows, *level


@st.composite
def tables(draw):
    """Uncentred columns of mixed scale, none constant, and other rows from elsewhere."""
    rng, d = draw(generators()), draw(st.integers(1, 3))
    n, m = draw(st.integers(2, 6)), draw(st.integers(1, 4))
    X = np.vstack([rng.integers(-5, 15, (n, d)), rng.integers(-10, 40, (m, d))])
    X[0] += (X[:n] == X[0]).all(axis=0)
    X = X / rng.choice([10, 1, 0.125], d)
    return X[:n], X[n:]


@st.composite
def tables_with_a_constant(draw):
    rng, (train, other) = draw(generators()), draw(tables())
    value, at = draw(st.sampled_from([0.1, 0.7, 5, 0, -2.3, 1234.56])), rng.integers(train.shape[1] + 1)
    return np.insert(train, at, value, axis=1), np.insert(other, at, rng.integers(6, 9, len(other)), axis=1)


def split(student, y, *args, **options):
    train, test = as_parts(student.stratified_split(y, *args, **options), "train", "test")
    parts = as_array(train, (None,), "train"), as_array(test, (None,), "test")
    assert np.isin(np.append(*parts), np.arange(len(y))).all(), "an index is not that of a row"
    return [part.astype(int) for part in parts]


def assert_partition(y, train, test):
    for row, times in enumerate(np.bincount(np.append(train, test), minlength=len(y))):
        assert times == 1, says("row {row} appears {times} times in train and test", row=row, times=times)


def assert_stratified(y, test, fraction):
    assert len(set(test)) == len(test), "a row appears more than once in test"
    for label in (0, 1):
        size, count = np.sum(y == label), np.sum(y[test] == label)
        assert abs(count - size * fraction) < 1, says(
            "test has {count} of the {size} rows of class {label}, but should have about {found}",
            count=count,
            size=size,
            label=label,
            found=f"{size * fraction:g}",
        )


SPLITS = classes((16, 30), (6, 12)), st.sampled_from([0.19, 0.31, 0.61]), SEEDS


@exercise("stratified_split")
@few
@given(*SPLITS)
def test_each_row_is_in_one_set(student, y, fraction, seed):
    """Each row is in train or in test, and only once."""
    train, test = split(student, y, fraction, seed)
    assert_partition(y, train, test)
    assert len(train) and len(test), "train or test is empty"


@exercise("stratified_split", weight=2)
@settings(max_examples=10)
@given(*SPLITS)
@example(np.tile([0, 1, 0], 160), 0.31, 3)
def test_each_class_gives_its_share(student, y, fraction, seed):
    """For each class, the count in test is less than 1 away from its size times test_fraction."""
    assert_stratified(y, split(student, y, fraction, seed)[1], fraction)


@edge("stratified_split", "corner")
@few
@given(classes((1, 8), (1, 3)), st.sampled_from(INNER_EIGHTHS) | ODD_SHARES)
@example(np.tile([0, 1, 0], 8), 0.25)
@example(np.array([0, 0, 1, 0, 0, 0, 0, 0, 0]), 0.125)
@example(np.array([0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0]), 0.125)
@example(np.array([0, 0, 1, 0, 1, 0, 0, 1, 0, 0, 0]), 0.875)
def test_small_classes_and_extreme_fractions(student, y, fraction):
    """It also works when size times test_fraction is a whole number, less than 1, or nearly the size."""
    train, test = split(student, y, fraction)
    assert_stratified(y, test, fraction)
    assert_partition(y, train, test)


@edge("stratified_split", "type")
def test_indices_are_ints(student):
    """The indices are ints, also for labels that are floats."""
    for y, fraction in (np.tile([0.0, 1, 0], 8), 0.31), (np.array([0, 0, 1, 0, 0, 0, 0, 0, 0]), 0.125):
        parts = as_parts(student.stratified_split(y, fraction), "train", "test")
        for name, part in zip(("train", "test"), parts, strict=True):
            assert len(part) == 0 or np.asarray(part).dtype.kind in "iu", says(
                "{name} does not hold ints", name=name
            )
    assert_same_for_ints(student.stratified_split, np.tile([0, 1, 0], 8), 0.31)


@edge("stratified_split", "option")
def test_seed_decides_the_split(student):
    """One seed always gives the same split, and over many seeds every row appears in train and in test."""
    y = np.tile([0, 1, 0, 0, 1], 4)
    tests = [split(student, y, 0.5, seed=seed)[1] for seed in range(28)]
    assert set(split(student, y, 0.5, 1)[1]) == set(tests[1]), "a second call with seed 1 gave another split"
    assert set(split(student, y, 0.5)[1]) == set(tests[0]), (
        "the default seed and seed 0 gave different splits"
    )
    assert len({frozenset(test) for test in tests}) > 1, "28 different seeds gave the same split"
    # A fair draw fails this about once in seven million.
    for row, times in enumerate(np.bincount(np.concatenate(tests), minlength=len(y))):
        assert 0 < times < len(tests), says("row {row} is in the same set for all of 28 seeds", row=row)
    cuts = max(np.count_nonzero(np.diff(np.isin(np.flatnonzero(y == 0), test))) for test in tests)
    assert cuts > 2, "for all of 28 seeds, class 0 is cut into blocks of neighbouring rows, not shuffled"


def assert_standardized(student, train, other):
    """The divisor may be N - 1, which the test of the training columns pins."""
    Z_train, Z_other = as_parts(student.standardize(train, other), "Z_train", "Z_other")
    Z_train, mean, varies = (
        as_array(Z_train, train.shape, "Z_train"),
        train.mean(axis=0),
        np.ptp(train, axis=0) > 0,
    )
    ddof = int(varies.any() and np.allclose(Z_train[:, varies].std(axis=0, ddof=1), 1, rtol=1e-3))
    scale = np.where(varies, train.std(axis=0, ddof=ddof), 1)
    assert_close(Z_train, (train - mean) / scale, "Z_train", rtol=1e-7, atol=1e-7)
    assert_close(Z_other, (other - mean) / scale, "Z_other", rtol=1e-7, atol=1e-7)


@exercise("standardize")
@few
@given(tables())
def test_training_columns_are_standard(student, problem):
    """Each training column is shifted and scaled to mean 0 and standard deviation 1 (ddof 0)."""
    train, _ = problem
    Z, _ = as_parts(student.standardize(*problem), "Z_train", "Z_other")
    assert_close(Z, (train - train.mean(axis=0)) / train.std(axis=0), "Z_train", rtol=1e-7, atol=1e-7)


@exercise("standardize", weight=4)
@settings(max_examples=12)
@given(tables())
@example((np.array([[1.0, 30], [2, 10], [6, 15]]), np.array([[4.0, 50], [9, 20], [0, 0]])))
def test_nothing_leaks_from_the_other_rows(student, problem):
    """The other rows are scaled by the training mean and standard deviation, and do not affect them."""
    assert_standardized(student, *problem)


@edge("standardize", "corner")
@settings(max_examples=12)
@given(tables_with_a_constant())
@example((np.array([[0.1, 1], [0.1, 2], [0.1, 6]]), np.array([[2.1, 4]])))
@example((np.array([[5.0, 1], [5, 3]]), np.array([[7.0, 4], [5, 0]])))
@example((np.array([[2.5, -1]]), np.array([[4, 0.5]])))
def test_constant_columns_are_only_centred(student, problem):
    """A column whose training values are all equal is centred in both arrays, and not scaled."""
    assert_standardized(student, *problem)


@edge("standardize", "extreme")
def test_small_differences_are_real(student):
    """A column whose values differ is scaled, even when the differences are tiny."""
    train, other = np.array([[1.0], [2], [4], [9]]), np.array([[6.0]])
    for unit, offset in ((2.0**-30, 0), (2.0**-70, 0), (1, 2**20)):
        assert_standardized(student, offset + unit * train, offset + unit * other)


@edge("standardize", "type")
def test_standardizing_ints(student):
    """Ints give the same result as floats."""
    assert_same_for_ints(student.standardize, np.array([[5, 1], [5, 2], [5, 7]]), np.array([[7, 4]]))


CELLS = "tp", "fp", "fn", "tn"
FILLED = rows_of([1, 0, 0, 1, 1, 1, 0, 0, 0, 0], [0.9, 0.8, 0.6, 0.4, 0.3, 0.1, 0.2, 0.2, 0.1, 0.4])
AT_ONE_HALF = rows_of([1, 0, 1, 0, 1, 0, 0], [0.5, 0.5, 0.25, 0.25, 0.75, 0.75, 0.5])
NEAR_ONE_HALF = rows_of([1, 0, 1, 0], [0.5 + SLIVER, 0.75, 0.5 - SLIVER, 0.25])


def counts_of(y, p, threshold=0.5):
    outcomes = list(zip(p >= threshold, y, strict=True))
    return [outcomes.count(cell) for cell in ((True, 1), (True, 0), (False, 1), (False, 0))]


def fills_every_cell(y, p, threshold=0.5):
    return all(counts_of(y, p, threshold))


def assert_counts(student, *args, cells=CELLS, **options):
    found = as_parts(student.confusion(*args, **options), *CELLS)
    for name, count, right in zip(CELLS, found, counts_of(*args, **options), strict=True):
        if name in cells:
            assert_close(count, right, name)


@exercise("confusion")
@pytest.mark.parametrize("cell", CELLS)
@settings(max_examples=10)
@given(rows=scored(fills_every_cell))
@example(rows=FILLED)
def test_each_row_is_counted_in_its_cell(student, cell, rows):
    """Each count is the number of rows with that prediction and that label."""
    assert_counts(student, *rows, 0.5, cells=[cell])


@edge("confusion", "option")
@few
@given(scored(fills_every_cell, levels=ODD_SHARES))
def test_counts_follow_the_threshold(student, problem):
    """The given threshold decides which rows are predicted positive."""
    y, p, threshold = problem
    assert_counts(student, y, p, threshold=threshold)


@edge("confusion", "option")
def test_default_threshold_of_the_counts(student):
    """The threshold is 0.5 unless another is given, and it may be 0 or 1."""
    assert_counts(student, *rows_of([1, 0, 1, 0], [0.501, 0.7, 0.499, 0.1]))
    for threshold in 0, 1:
        assert_counts(student, *FILLED, threshold)


@edge("confusion", "tie")
def test_the_threshold_itself_is_positive(student):
    """A row whose p equals the threshold is predicted positive."""
    assert_counts(student, *AT_ONE_HALF, 0.5)
    assert_counts(student, *rows_of([1, 0, 0, 1], [0, 1, 0.25, 1]), 1)


@edge("confusion", "corner")
def test_a_class_may_be_absent(student):
    """There are four counts even when some of them are 0."""
    assert_counts(student, *rows_of([1, 1, 1], [0.2, 0.9, 0.7]), 0.5)
    assert_counts(student, *rows_of([0, 0, 0], [0.2, 0.1, 0.3]), 0.5)


@edge("confusion", "extreme")
def test_counts_use_no_tolerance(student):
    """A p just below the threshold is predicted negative."""
    assert_counts(student, *NEAR_ONE_HALF, 0.5)


@edge("confusion", "type")
def test_counts_of_ints_and_floats(student):
    """Ints and floats give the same result, for labels and for probabilities."""
    assert_same_for_ints(student.confusion, np.array([1, 0, 1, 0, 1]), np.array([1, 1, 0, 0, 1]))


RATIOS = "precision", "recall"


def assert_ratios(student, *args, ratios=RATIOS, **options):
    tp, fp, fn, _ = counts_of(*args, **options)
    found = as_parts(student.precision_recall(*args, **options), *RATIOS)
    for name, ratio, whole in zip(RATIOS, found, (tp + fp, tp + fn), strict=True):
        if name in ratios:
            assert_close(ratio, tp / whole if whole else np.nan, name)


@exercise("precision_recall")
@pytest.mark.parametrize("ratio", RATIOS)
@settings(max_examples=12)
@given(rows=scored(fills_every_cell))
@example(rows=FILLED)
def test_precision_and_recall_are_their_ratios(student, ratio, rows):
    """Precision is TP / (TP + FP), and recall is TP / (TP + FN)."""
    assert_ratios(student, *rows, 0.5, ratios=[ratio])


@edge("precision_recall", "option")
def test_ratios_follow_the_threshold(student):
    """The given threshold decides which rows are predicted positive. It is 0.5 by default, and may be 0."""
    assert_ratios(student, *rows_of([1, 0, 1, 0], [0.501, 0.7, 0.499, 0.1]))
    for threshold in 0, 0.25, 0.7:
        assert_ratios(student, *FILLED, threshold=threshold)


@edge("precision_recall", "tie")
def test_ratios_count_the_threshold_itself(student):
    """A row whose p equals the threshold is predicted positive."""
    assert_ratios(student, *AT_ONE_HALF, 0.5)
    assert_ratios(student, *rows_of([1, 0, 0, 1], [0, 1, 0.25, 1]), 1)


@edge("precision_recall", "corner")
def test_an_empty_denominator_gives_nan(student):
    """Each ratio is NaN when its own denominator is 0, and only then."""
    for y in ([1, 0, 1], [0, 0, 0], [1, 1, 1]):
        assert_ratios(student, *rows_of(y, [0.2, 0.3, 0.4]), 0.5)
        assert_ratios(student, *rows_of(y, [0.2, 0.6, 0.7]), 0.5)
    assert_ratios(student, *rows_of([1, 0, 0], [0.2, 0.8, 0.1]), 0.5)


@edge("precision_recall", "extreme")
def test_ratios_use_no_tolerance(student):
    """A p just below the threshold is predicted negative."""
    assert_ratios(student, *NEAR_ONE_HALF, 0.5)


@edge("precision_recall", "type")
def test_ratios_of_ints_and_floats(student):
    """Ints and floats give the same result, for labels and for probabilities."""
    assert_same_for_ints(student.precision_recall, np.array([1, 0, 1, 0, 1]), np.array([1, 1, 0, 0, 1]))


COSTS = st.integers(1, 250) | st.integers(1, 99).map(lambda tenths: tenths / 10)


@exercise("cost_threshold")
@settings(max_examples=12)
@given(COSTS, COSTS)
@example(1, 4)
@example(5, 2)
@example(3, 3)
def test_both_answers_cost_the_same_at_the_threshold(student, cost_fp, cost_fn):
    """At the threshold, predicting positive and predicting negative have the same expected cost."""
    assert_close(student.cost_threshold(cost_fp, cost_fn), 1 / (1 + cost_fn / cost_fp), atol=1e-14)


@edge("cost_threshold", "extreme")
def test_costs_may_be_tiny_or_far_apart(student):
    """It is right for tiny costs, and for costs of very different sizes."""
    for cost_fp, cost_fn in (0.001, 5000), (2e-9, 1e-9):
        assert_close(student.cost_threshold(cost_fp, cost_fn), 1 / (1 + cost_fn / cost_fp), atol=1e-14)


def precise_enough(y, p, wanted):
    return [t for t in np.unique(p) if Fraction(int(y[p >= t].sum()), int((p >= t).sum())) >= wanted]


def is_inside(y, p, wanted):
    """There is an answer, and it is neither the least nor the largest p."""
    return p.min() < min(precise_enough(y, p, wanted), default=0) < p.max()


def has_no_dip(y, p, wanted):
    """Every p above the answer is precise enough too."""
    enough = precise_enough(y, p, wanted)
    return is_inside(y, p, wanted) and len(enough) == np.sum(p >= enough[0])


def assert_lowest(student, y, p, wanted):
    enough, found = precise_enough(y, p, wanted), student.threshold_for_precision(y, p, wanted)
    if enough:
        assert_close(found, enough[0], rtol=0, atol=1e-14)
    else:
        assert found is None, says(
            "the result is {found}, but no threshold is precise enough", found=f"{as_number(found):g}"
        )


@exercise("threshold_for_precision")
@few
@given(scored(has_no_dip, levels=st.sampled_from([0.73, 0.61, 0.93])))
@example((*rows_of([1, 1, 0, 0, 1], [0.7, 0.9, 0.2, 0.1, 0.5]), 0.93))
def test_threshold_has_the_highest_recall(student, problem):
    """It is a value of p that is precise enough, and no other such value has a higher recall."""
    y, p, _ = problem
    found, enough = as_number(student.threshold_for_precision(*problem)), precise_enough(*problem)
    best = [t for t in enough if y[p >= t].sum() == y[p >= enough[0]].sum()]
    assert_close(found, found if found in best else enough[0])


@exercise("threshold_for_precision")
@some
@given(scored(is_inside, levels=ODD_SHARES))
@example((*rows_of([1, 1, 0, 0, 1, 1, 0], [0.4, 0.9, 0.8, 0.1, 0.6, 0.5, 0.2]), 0.73))
@example((*rows_of([0, 0, 0, 1, 1, 0, 1, 1, 0], [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1]), 0.47))
@example((*rows_of([1, 0, 1, 0], [0.9, 0.2, 0.7, 0.1]), 0.61))
def test_lowest_threshold_that_is_precise_enough(student, problem):
    """It is the lowest value of p that is precise enough, even if some higher values are not."""
    assert_lowest(student, *problem)


@edge("threshold_for_precision", "tie")
@some
@given(scored(is_inside, tied_scores, levels=st.sampled_from([0.5, 0.375, 0.625, 0.75, 1])))
@example((*rows_of([1, 1, 1, 0, 0, 0, 0], [0.875, 0.75, 0.5, 0.5, 0.5, 0.5, 0.25]), 0.625))
@example((*rows_of([1, 0, 1, 1, 0], [0.875, 0.75, 0.5, 0.25, 0.125]), 0.75))
def test_ties_and_exact_precisions(student, problem):
    """Rows with equal p get the same prediction, and a precision equal to min_precision is enough."""
    assert_lowest(student, *problem)


@edge("threshold_for_precision", "corner")
def test_none_only_when_out_of_reach(student):
    """It can be the least p or the largest, and it is None only when no value of p is precise enough."""
    p = [0.3, 0.8, 0.6]
    for y, wanted in ([1, 0, 1], 0.75), ([1, 0, 1], 0), ([0, 0, 0], 0.25), ([0, 0, 0], 0), ([1, 1, 1], 1):
        assert_lowest(student, *rows_of(y, p), wanted)
    assert_lowest(student, *rows_of([0, 1, 0], p), 0.75)
    assert_lowest(student, *rows_of([1, 0, 1], [0.5, 0, 1]), 0.6)


@edge("threshold_for_precision", "extreme")
def test_threshold_uses_no_tolerance(student):
    """A tiny difference counts, in a precision and in p."""
    assert_lowest(student, *rows_of([1, 0, 1, 0], [0.5, 0.25, 0.75, 0.125]), 2 / 3 + HAIR)
    assert_lowest(student, *rows_of([1, 0, 1], [0.5, 0.5 - HAIR, 0.75]), 0.9)


@edge("threshold_for_precision", "type")
def test_threshold_of_ints_and_floats(student):
    """Ints and floats give the same result, for labels and for probabilities."""
    for p in np.array([0.9, 0.2, 0.7, 0.1]), np.array([1, 0, 1, 0]):
        assert_same_for_ints(student.threshold_for_precision, np.array([1, 0, 1, 0]), p, 0.61)


def area_of(y, p):
    return (1 + np.sign(p[y == 1, None] - p[y == 0]).mean()) / 2


def beats_chance(y, p):
    return area_of(y, p) > 0.5


@exercise("roc_auc")
@settings(max_examples=20)
@given(scored(beats_chance))
@example(rows_of([1, 0, 0, 1, 0], [0.3, 0.1, 0.2, 0.4, 0.35]))
def test_area_is_the_share_of_pairs_in_order(student, rows):
    """It is the fraction of (positive, negative) pairs in which the positive row has the higher p."""
    assert_close(student.roc_auc(*rows), area_of(*rows))


@edge("roc_auc", "tie")
@settings(max_examples=20)
@given(scored(beats_chance, tied_scores))
@example(rows_of([1, 0, 0], [0.25, 0.25, 0.25]))
@example(rows_of([0, 1, 1, 0, 1], [1, 1, 1, 0, 0]))
def test_ties_count_half(student, rows):
    """A pair with equal p counts half."""
    assert_close(student.roc_auc(*rows), area_of(*rows))


@edge("roc_auc", "corner")
def test_area_may_be_below_one_half(student):
    """The area is below 0.5 for a ranking that is worse than random."""
    for rows in rows_of([1, 0, 0, 1, 0], [0.2, 0.9, 0.4, 0.6, 0.7]), rows_of([1, 0], [0.2, 0.9]):
        assert_close(student.roc_auc(*rows), area_of(*rows))


@edge("roc_auc", "extreme")
def test_close_values_are_no_tie(student):
    """Values of p that are very close, but not equal, are not a tie."""
    for p in [1e-13, 3e-13, 2e-13], [0.5, 0.5 + SLIVER, 0.25], [1e-20, 1e-18, 1e-19]:
        assert_close(student.roc_auc(*rows_of([0, 1, 0], p)), 1)


@edge("roc_auc", "type")
def test_area_of_ints_and_floats(student):
    """Ints and floats give the same result, for labels and for probabilities."""
    assert_same_for_ints(student.roc_auc, np.array([0, 1, 1, 0, 1]), np.array([1, 1, 1, 0, 0]))


BINNED = "mean_p", "mean_y", "counts"


def filled(y, p, bins):
    """With one more positive row in each bin, so that none is empty."""
    return np.append(y, [1] * bins), np.append(p, np.round((np.arange(bins) + 0.3) / bins, 2))


def assert_bins(student, y, p, *args, parts=BINNED, **options):
    bins = args[0] if args else options.get("bins", 10)
    index = np.array([min(math.floor(Fraction(value) * bins), bins - 1) for value in p.tolist()])
    members = [index == k for k in range(bins)]
    wanted = [[values[rows].mean() if rows.any() else np.nan for rows in members] for values in (p, y)]
    found = as_parts(student.calibration_bins(y, p, *args, **options), *BINNED)
    for name, part, right in reversed([*zip(BINNED, found, [*wanted, np.sum(members, axis=1)], strict=True)]):
        if name in parts:
            assert_close(part, right, name)


@exercise("calibration_bins")
@pytest.mark.parametrize("part", BINNED)
@few
@given(rows=scored())
def test_each_bin_has_its_means_and_count(student, part, rows):
    """Each of the equal bins of [0, 1] gives its mean p, its mean label and its number of rows."""
    assert_bins(student, *filled(*rows, 10), 10, parts=[part])


@edge("calibration_bins", "option")
@settings(max_examples=6)
@given(scored(), st.sampled_from([3, 2, 5, 1, 4]).map(lambda bins: {"bins": bins}))
@example(rows_of([0, 1], [0.32, 0.65]), {})
@example(rows_of([0, 1], [0.32, 0.65]), {"bins": 1})
def test_number_of_bins(student, rows, options):
    """bins is the number of bins, and it is 10 by default."""
    assert_bins(student, *filled(*rows, options.get("bins", 10)), **options)


@edge("calibration_bins", "tie")
@few
@given(scored(scores=tied_scores), st.sampled_from([4, 2, 8, 1]))
@example(rows_of([0, 1, 1, 1, 0], [0, 0.25, 0.5, 0.75, 1]), 4)
def test_edges_belong_to_the_bin_above(student, rows, bins):
    """A probability on an edge is in the bin to its right, and 1 is in the last bin."""
    assert_bins(student, *filled(*rows, bins), bins)


@edge("calibration_bins", "corner")
@very_few
@given(scored())
@example(rows_of([0, 1, 1], [0.32, 0.38, 0.65]))
@example(rows_of([0, 1, 0], [0, 0, 0.65]))
def test_empty_bins_have_nan_means(student, rows):
    """An empty bin has a count of 0 and means of NaN, and no other bin has."""
    assert_bins(student, *rows, 10)


@edge("calibration_bins", "extreme")
def test_bins_use_no_tolerance(student):
    """A probability just below an edge is in the bin to its left."""
    assert_bins(student, *filled([0], [0.5 - HAIR], 2), 2)
    assert_bins(student, *filled([0, 1, 1], [1 / 3 - HAIR, 1 / 3 + HAIR, 2 / 3 + HAIR], 3), 3)


@edge("calibration_bins", "type")
def test_bins_of_ints_and_floats(student):
    """Ints and floats give the same result, for labels and for probabilities."""
    for p in np.array([0.2, 0.3, 0.9]), np.array([0, 0, 1]):
        assert_same_for_ints(student.calibration_bins, np.array([0, 1, 1]), p, 2)
