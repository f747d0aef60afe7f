"""Right answers, written as different students would. Each must earn full marks."""

import math
import random

import numpy as np

from autograder.testing import alternative

from .notebook import error_rate, margin_update, margins, predict


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


@alternative("add_intercept")
def nested_lists(X):
    return [[1, *row] for row in X]


@alternative("add_intercept")
def filling_ones(X):
    Xh = np.ones((X.shape[0], X.shape[1] + 1))
    Xh[:, 1:] = X
    return Xh


@alternative("add_intercept")
def padding(X):
    return np.pad(X, ((0, 0), (1, 0)), constant_values=1)


@alternative("predict")
def row_by_row(Xh, w):
    return [1 if dot(row, w) >= 0 else -1 for row in Xh]


@alternative("predict")
def mending_the_sign(Xh, w):
    labels = np.sign(Xh.dot(w))
    labels[labels == 0] = 1
    return labels


@alternative("predict")
def boolean_arithmetic(Xh, w):
    return 1 - 2 * (w[0] + Xh[:, 1:] @ w[1:] < 0).astype(np.int8)


@alternative("margins")
def margins_in_a_tuple(Xh, y, w):
    return tuple(label * dot(row, w) for row, label in zip(Xh, y, strict=True))


@alternative("margins")
def signed_rows(Xh, y, w):
    return (y[:, None] * Xh) @ w


@alternative("margins")
def by_einsum(Xh, y, w):
    return np.einsum("i,ij,j->i", y, Xh, w)


@alternative("error_rate")
def counting_in_a_loop(Xh, y, w):
    wrong = 0
    for i in range(len(y)):
        print("row", i)
        wrong += (dot(Xh[i], w) >= 0) != (y[i] > 0)
    return wrong / len(y)


@alternative("error_rate")
def one_minus_accuracy(Xh, y, w):
    return 1 - np.mean(predict(Xh, w) == y)


@alternative("error_rate")
def from_margins(Xh, y, w):
    m = margins(Xh, y, w)
    return np.count_nonzero((m < 0) | ((m == 0) & (y < 0))) / y.size


@alternative("margin_update")
def update_as_a_list(w, x, y, rate=1.0):
    if y * dot(w, x) > 0:
        return list(w)
    return [weight + rate * y * value for weight, value in zip(w, x, strict=True)]


@alternative("margin_update")
def in_place_on_a_copy(w, x, y, rate=1.0):
    w = np.array(w, dtype=float)
    if margins(x[None], np.array([y]), w)[0] <= 0:
        w += x * (y * rate)
    return w


@alternative("margin_update")
def without_a_branch(w, x, y, rate=1.0):
    return w + (np.dot(y * x, w) <= 0) * rate * y * x


@alternative("perceptron")
def plain_python(Xh, y, max_epochs=1000):
    w, updates, epoch, clean = [0] * len(Xh[0]), 0, 0, False
    while epoch < max_epochs and not clean:
        epoch, clean = epoch + 1, True
        for i in range(len(Xh)):
            if y[i] * dot(w, Xh[i]) <= 0:
                w = [w[j] + y[i] * Xh[i][j] for j in range(len(w))]
                updates, clean = updates + 1, False
    return [w, updates, clean]


@alternative("perceptron")
def dual_form(Xh, y, max_epochs=1000):
    gram, counts, converged = Xh @ Xh.T, np.zeros(len(y), dtype=int), np.False_
    for _ in range(max_epochs):
        total = counts.sum()
        for i in range(len(y)):
            counts[i] += y[i] * (counts * y) @ gram[i] <= 0
        if converged := counts.sum() == total:
            break
    return (counts * y) @ Xh, counts.sum(), converged


@alternative("perceptron")
def watching_for_change(Xh, y, max_epochs=1000):
    w, per_epoch = np.zeros(Xh.shape[1]), []
    while len(per_epoch) < max_epochs and 0 not in per_epoch:
        per_epoch.append(0)
        for x, label in zip(Xh, y, strict=True):
            old, w = w, margin_update(w, x, label)
            per_epoch[-1] += not np.array_equal(old, w)
    return w, sum(per_epoch), 0 in per_epoch


@alternative("update_bound")
def with_the_math_module(Xh, y, u):
    radius = max(math.hypot(*row) for row in Xh)
    gamma = min(label * dot(row, u) for row, label in zip(Xh, y, strict=True)) / math.hypot(*u)
    return (radius / gamma) ** 2


@alternative("update_bound")
def normalising_first(Xh, y, u):
    return np.max(np.sum(Xh * Xh, axis=1)) / np.min(margins(Xh, y, u / np.sqrt(u @ u))) ** 2


@alternative("update_bound")
def from_absolute_scores(Xh, y, u):
    return np.diag(Xh @ Xh.T).max() * np.dot(u, u) / np.square(Xh @ u).min()


@alternative("pocket")
def standard_library_only(Xh, y, max_updates=1000, seed=0):
    def error(w):
        return sum((dot(row, w) >= 0) != (label > 0) for row, label in zip(Xh, y, strict=True)) / len(y)

    chooser, w = random.Random(seed), [0] * len(Xh[0])
    best, errors = list(w), [error(w)]
    while len(errors) <= max_updates:
        rows = [i for i in range(len(y)) if y[i] * dot(Xh[i], w) <= 0]
        if not rows:
            break
        i = chooser.choice(rows)
        for j in range(len(w)):
            w[j] += y[i] * Xh[i][j]
        if error(w) < errors[-1]:
            best = list(w)
        errors.append(error(best))
    return best, errors


@alternative("pocket")
def global_generator_and_newest_tie(Xh, y, max_updates=1000, seed=0):
    np.random.seed(seed)
    w = best = np.zeros(Xh.shape[1])
    errors = [error_rate(Xh, y, w)]
    for _ in range(max_updates):
        if (margins(Xh, y, w) > 0).all():
            break
        i = np.random.choice(np.where(margins(Xh, y, w) <= 0)[0])
        w = margin_update(w, Xh[i], y[i])
        if error_rate(Xh, y, w) <= errors[-1]:
            best = w
        errors.append(error_rate(Xh, y, best))
    return best, np.array(errors)


@alternative("pocket")
def choosing_at_the_end(Xh, y, max_updates=1000, seed=0):
    rng, walk = np.random.RandomState(seed), [np.zeros(Xh.shape[1])]
    for _ in range(max_updates):
        i = next((i for i in rng.permutation(len(y)) if y[i] * Xh[i] @ walk[-1] <= 0), None)
        if i is not None:
            walk.append(walk[-1] + y[i] * Xh[i])
    rates = [1 - np.mean(predict(Xh, w) == y) for w in walk]
    return walk[np.argmin(rates)], np.minimum.accumulate(rates)


@alternative("pocket")
def with_a_congruential_generator(Xh, y, max_updates=1000, seed=0):
    def error(w):
        return np.mean(np.where(Xh @ w >= 0, 1, -1) != y)

    best = w = np.zeros(Xh.shape[1])
    errors, state = [error(w)], seed
    while len(errors) <= max_updates and len(rows := np.flatnonzero(y * (Xh @ w) <= 0)):
        state = (1664525 * state + 1013904223) % 2**32
        row = rows[state * len(rows) // 2**32]
        w = w + y[row] * Xh[row]
        best = min(best, w, key=error)
        errors.append(error(best))
    return best, errors
