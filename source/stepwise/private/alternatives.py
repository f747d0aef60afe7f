"""Right answers, written as different students would. Each must earn full marks."""

import functools
import itertools
import math
from fractions import Fraction

import numpy as np

from autograder.testing import alternative

from .notebook import add_intercept, forward_stepwise


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def without(v, basis):
    """What is left of v after projecting it off each of these orthogonal vectors."""
    for q in basis:
        share = dot(q, v) / dot(q, q)
        v = [a - share * b for a, b in zip(v, q, strict=True)]
    return v


@alternative("subset_rss")
def exact_gram_schmidt(X, y, subset):
    basis = [[Fraction(1)] * len(y)]
    for j in subset:
        v = without([Fraction(value) for value in X[:, j].tolist()], basis)
        if any(v):
            basis.append(v)
    residual = without([Fraction(value) for value in y.tolist()], basis)
    return float(dot(residual, residual))


@alternative("subset_rss")
def centring_for_the_intercept(X, y, subset):
    centred = y - y.mean()
    if len(subset) == 0:
        return centred @ centred
    Z = (X - X.mean(axis=0))[:, list(subset)]
    return np.linalg.norm(centred - Z @ np.linalg.lstsq(Z, centred, rcond=None)[0]) ** 2


@alternative("subset_rss")
def hat_matrix_with_ones_last(X, y, subset):
    A = np.column_stack([*(X[:, j] for j in subset), np.ones(len(y))])
    return y @ (np.eye(len(y)) - A @ np.linalg.pinv(A)) @ y


@alternative("subset_rss")
def pseudoinverse_of_the_gram_matrix(X, y, subset):
    A = add_intercept(X[:, np.isin(range(X.shape[1]), list(subset))])
    return ((y - A @ np.linalg.pinv(A.T @ A) @ A.T @ y) ** 2).sum()


@alternative("information_criterion")
def with_the_math_module(rss, n, k, kind):
    if kind == "aic":
        return n * math.log(rss / n) + 2 * k
    if kind == "bic":
        return n * math.log(rss / n) + k * math.log(n)
    raise ValueError(kind)


@alternative("information_criterion")
def difference_of_logarithms(rss, n, k, kind):
    return n * (np.log(rss) - np.log(n)) + k * np.where(kind.lower() == "bic", np.log(n), 2)


@alternative("information_criterion")
def from_the_likelihood(rss, n, k, kind):
    log_likelihood = -n / 2 * (math.log(2 * math.pi * rss / n) + 1)
    return (
        -2 * log_likelihood - n * math.log(2 * math.pi * math.e) + k * (2 if kind == "aic" else math.log(n))
    )


@alternative("cv_risk")
def row_by_row_in_lists(X, y, subset, folds):
    rows, total = [[1.0, *(X[i][j] for j in subset), y[i]] for i in range(len(y))], 0
    for row, fold in zip(rows, folds, strict=True):
        columns = list(zip(*(r for r, f in zip(rows, folds, strict=True) if f != fold), strict=True))
        system = [[dot(a, b) for b in columns] for a in columns[:-1]]
        for i, pivot in enumerate(system):
            pivot[:] = [value / pivot[i] for value in pivot]
            for other in system[:i] + system[i + 1 :]:
                other[:] = [a - other[i] * b for a, b in zip(other, pivot, strict=True)]
        total += (row[-1] - dot(row[:-1], [equation[-1] for equation in system])) ** 2
    return total / len(y)


@alternative("cv_risk")
def weighted_fold_means(X, y, subset, folds):
    A, means, sizes = add_intercept(X[:, list(subset)]), [], []
    for fold in set(folds):
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        w = np.linalg.inv(A[train].T @ A[train]) @ A[train].T @ y[train]
        means.append(np.mean((A[test] @ w - y[test]) ** 2))
        sizes.append(len(test))
    return np.average(means, weights=sizes)


@alternative("cv_risk")
def from_one_fit(X, y, subset, folds):
    Q = np.linalg.qr(add_intercept(X[:, sorted(subset)]))[0]
    M = np.eye(len(y)) - Q @ Q.T
    return np.mean(np.linalg.solve(M * (folds[:, None] == folds), M @ y) ** 2)


@alternative("best_subset")
def bit_masks(risk, d):
    best, least = None, math.inf
    for mask in range(2**d):
        subset = [j for j in range(d) if mask >> j & 1]
        if (value := risk(subset)) < least:
            best, least = subset, value
    return best


@alternative("best_subset")
def recursion_on_one_list(risk, d):
    chosen = []

    def search(j):
        if j < 0:
            return risk(chosen), frozenset(chosen)
        left_out = search(j - 1)
        chosen.append(j)
        taken = search(j - 1)
        chosen.pop()
        return min(left_out, taken)

    return search(d - 1)[1]


@alternative("best_subset")
def index_arrays(risk, d):
    candidates = [np.flatnonzero(bits) for bits in itertools.product([0, 1], repeat=d)]
    return candidates[np.argmin([risk(subset=candidate) for candidate in candidates])]


@alternative("forward_stepwise")
def growing_one_list(risk, d):
    chosen, path, risks = [], [[]], [risk([])]
    while len(chosen) < d:
        trials = []
        for j in range(d):
            if j not in chosen:
                chosen.append(j)
                trials.append((risk(chosen), chosen.pop()))
        chosen.append(min(trials)[1])
        path.append(chosen[:])
        risks.append(min(trials)[0])
    return [path, path[risks.index(min(risks))]]


@alternative("forward_stepwise")
def appending_to_arrays(risk, d):
    path = [np.array([])]
    for _ in range(d):
        rest = np.setdiff1d(np.arange(d), path[-1])
        path.append(np.append(path[-1], rest[np.argmin([risk(np.append(path[-1], j)) for j in rest])]))
    return tuple(path), path[np.argmin([risk(subset) for subset in path])]


@alternative("forward_stepwise")
def cached_tuples(risk, d):
    score, order = functools.cache(risk), ()
    for _ in range(d):
        order = min(((j, *order) for j in range(d) if j not in order), key=score)
    path = [order[d - size :] for size in range(d + 1)]
    return path, set(sorted(path, key=score)[0])


@alternative("backward_stepwise")
def shrinking_one_list(risk, d):
    kept = list(range(d))
    path, best = [list(kept)], list(kept)
    while kept:
        risks = []
        for position in range(len(kept)):
            j = kept.pop(position)
            risks.append(risk(kept))
            kept.insert(position, j)
        del kept[risks.index(min(risks))]
        path.append(list(kept))
        if min(risks) < risk(best):
            best = list(kept)
    return path, best


@alternative("backward_stepwise")
def forward_on_what_is_dropped(risk, d):
    def rest(dropped):
        return np.setdiff1d(np.arange(d), list(dropped))

    path, best = forward_stepwise(lambda dropped: risk(rest(dropped)), d)
    return [rest(dropped) for dropped in path], rest(best)


@alternative("backward_stepwise")
def by_combinations(risk, d):
    path = [range(d)]
    for size in reversed(range(d)):
        path.append(min(itertools.combinations(path[-1], size), key=risk))
    return path, min(path, key=risk)


@alternative("bidirectional_stepwise")
def additions_and_removals(risk, d):
    current, least = [], risk([])
    while True:
        moves = [[*current, j] for j in range(d) if j not in current]
        moves += [[i for i in current if i != j] for j in current]
        value, moved = min((risk(move), move) for move in moves)
        if not value < least:
            return current
        current, least = moved, value


@alternative("bidirectional_stepwise")
def flipping_a_mask(risk, d):
    mask, flips = np.zeros(d, dtype=bool), np.eye(d + 1, d, dtype=bool)
    while (j := np.argmin([risk(np.flatnonzero(row)) for row in mask ^ flips])) < d:
        mask[j] = not mask[j]
    return np.flatnonzero(mask)


@alternative("bidirectional_stepwise")
def recursive_descent(risk, d):
    def descend(current):
        better = {risk(s): s for j in range(d) if risk(s := current ^ {j}) < risk(current)}
        return descend(better[min(better)]) if better else tuple(current)

    return descend(frozenset())
