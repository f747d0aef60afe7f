"""Right answers, written as different students would. Each must earn full marks."""

import bisect
import math
import random
import statistics
from collections import Counter

import numpy as np

from autograder.testing import alternative

from .notebook import confusion, precision_recall


@alternative("stratified_split")
def shuffling_lists(y, test_fraction, seed=0):
    dealer, train, test = random.Random(seed), [], []
    for label in sorted(set(y)):
        rows = [i for i in range(len(y)) if y[i] == label]
        dealer.shuffle(rows)
        count = math.ceil(len(rows) * test_fraction)
        train, test = train + rows[count:], test + rows[:count]
    return [train, test]


@alternative("stratified_split")
def global_generator_rounding_down(y, test_fraction, seed=0):
    np.random.seed(seed)
    groups = [np.where(y == label)[0] for label in np.unique(y)]
    test = np.concatenate([np.random.choice(g, int(len(g) * test_fraction), replace=False) for g in groups])
    return np.setdiff1d(np.arange(len(y)), test), test


@alternative("stratified_split")
def systematic_sample(y, test_fraction, seed=0):
    order = np.lexsort((np.random.RandomState(seed).rand(len(y)), y))
    taken = np.diff(np.floor(np.arange(len(y) + 1) * test_fraction)) > 0
    return tuple(order[~taken]), tuple(order[taken])


@alternative("standardize")
def with_the_statistics_module(X_train, X_other):
    columns = X_train.T.tolist()
    means = [statistics.fmean(column) for column in columns]
    scales = [statistics.pstdev(column) if len(set(column)) > 1 else 1 for column in columns]
    return [
        [[(row[j] - means[j]) / scales[j] for j in range(len(row))] for row in X] for X in (X_train, X_other)
    ]


@alternative("standardize")
def in_place_on_a_copy(X_train, X_other):
    both = np.vstack([X_train, X_other]).astype(float)
    both -= np.mean(X_train, axis=0)
    varying = np.ptp(X_train, axis=0) > 0
    both[:, varying] /= np.sqrt(np.mean(both[: len(X_train), varying] ** 2, axis=0))
    return np.split(both, [len(X_train)])


@alternative("standardize")
def from_raw_moments(X_train, X_other):
    mean = X_train.sum(axis=0) / len(X_train)
    variance = np.mean(X_train**2, axis=0) - mean**2
    variance[X_train.min(axis=0) == X_train.max(axis=0)] = 1
    return tuple(X * variance**-0.5 - mean * variance**-0.5 for X in (X_train, X_other))


@alternative("confusion")
def tallying(y, p, threshold=0.5):
    tally = Counter((bool(score >= threshold), int(label)) for label, score in zip(y, p, strict=True))
    return [tally[True, 1], tally[True, 0], tally[False, 1], tally[False, 0]]


@alternative("confusion")
def by_bincount(y, p, threshold=0.5):
    return np.bincount((2 * (p >= threshold) + y).astype(int), minlength=4)[::-1]


@alternative("confusion")
def from_the_totals(y, p, threshold=0.5):
    called = 1.0 - (p < threshold)
    tp = called @ y
    return tp, called.sum() - tp, y.sum() - tp, len(y) - called.sum() - y.sum() + tp


@alternative("precision_recall")
def averaging_lists(y, p, threshold=0.5):
    labels = [y[i] for i in range(len(y)) if p[i] >= threshold]
    calls = [int(p[i] >= threshold) for i in range(len(y)) if y[i] == 1]
    return [sum(part) / len(part) if part else float("nan") for part in (labels, calls)]


@alternative("precision_recall")
def letting_numpy_divide_by_zero(y, p, threshold=0.5):
    tp, fp, fn, _ = confusion(y, p, threshold)
    return tp / np.array([tp + fp, tp + fn])


@alternative("precision_recall")
def one_minus_the_error_shares(y, p, threshold=0.5):
    return 1 - np.mean(y[p >= threshold] == 0), 1 - np.mean(p[y == 1] < threshold)


@alternative("cost_threshold")
def by_complement(cost_fp, cost_fn):
    return 1 - cost_fn / (cost_fp + cost_fn)


@alternative("cost_threshold")
def from_log_odds(cost_fp, cost_fn):
    return 1 / (1 + np.exp(np.log(cost_fn) - np.log(cost_fp)))


@alternative("cost_threshold")
def by_bisection(cost_fp, cost_fn):
    low, high = 0, 1
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (low, middle) if (1 - middle) * cost_fp <= middle * cost_fn else (middle, high)
    return high


@alternative("threshold_for_precision")
def trying_every_row(y, p, min_precision):
    best = None
    for threshold in p:
        called = [label for label, score in zip(y, p, strict=True) if score >= threshold]
        if sum(called) >= min_precision * len(called) and (best is None or threshold < best):
            best = threshold
    return best


@alternative("threshold_for_precision")
def running_totals(y, p, min_precision):
    order = np.argsort(-p)
    precision = np.cumsum(y[order]) / np.arange(1, len(y) + 1)
    good = (precision >= min_precision) & np.append(np.diff(p[order]) != 0, True)
    return p[order][good][-1] if good.any() else None


@alternative("threshold_for_precision")
def least_of_those_that_pass(y, p, min_precision):
    return min((t for t in set(p) if precision_recall(y, p, t)[0] >= min_precision - 1e-12), default=None)


@alternative("roc_auc")
def every_pair(y, p):
    pairs = [(p[i], p[j]) for i in range(len(y)) for j in range(len(y)) if y[i] > y[j]]
    return sum(1 if a > b else 0.5 if a == b else 0 for a, b in pairs) / len(pairs)


@alternative("roc_auc")
def from_mean_ranks(y, p):
    _, group, sizes = np.unique(p, return_inverse=True, return_counts=True)
    ranks, ones = (np.cumsum(sizes) - (sizes - 1) / 2)[group], y.sum()
    return (ranks @ y - ones * (ones + 1) / 2) / (ones * (len(y) - ones))


@alternative("roc_auc")
def trapezoids(y, p):
    tp, fp, fn, tn = np.array([confusion(y, p, t) for t in [np.inf, *np.unique(p)[::-1]]]).T
    return np.trapezoid(tp / (tp + fn), fp / (fp + tn))


@alternative("calibration_bins")
def filling_buckets(y, p, bins=10):
    edges, buckets = [k / bins for k in range(1, bins)], [[] for _ in range(bins)]
    for i, score in enumerate(p):
        buckets[bisect.bisect_right(edges, score)].append(i)
    means = [[sum(v[i] for i in rows) / len(rows) if rows else math.nan for rows in buckets] for v in (p, y)]
    return *means, [len(rows) for rows in buckets]


@alternative("calibration_bins")
def three_histograms(y, p, bins=10):
    sum_p, sum_y, counts = (np.histogram(p, bins, (0, 1), weights=w)[0] for w in (p, y, None))
    return sum_p / counts, sum_y / counts, counts


@alternative("calibration_bins")
def digitizing(y, p, bins=10):
    index = np.digitize(p, np.linspace(0, 1, bins + 1)[1:-1])
    return np.array([[p[index == k].mean(), y[index == k].mean(), np.sum(index == k)] for k in range(bins)]).T


@alternative("calibration_bins")
def edges_from_the_width(y, p, bins=10):
    width, summaries = 1 / bins, []
    for k in range(bins):
        top = (k + 1) * width
        rows = (p >= k * width) & (p <= top if k == bins - 1 else p < top)
        summaries.append((p[rows].mean(), y[rows].mean(), rows.sum()) if rows.any() else (np.nan, np.nan, 0))
    return tuple(np.transpose(summaries))
