"""Right answers, written as different students would. Each must earn full marks."""

import math

import numpy as np

from autograder.testing import alternative

from .notebook import lambda_max, lasso, soft_threshold


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


@alternative("ridge")
def ridge_by_elimination(Xh, y, lam):
    columns = Xh.T.tolist()
    rows = [[dot(a, b) for b in [*columns, y.tolist()]] for a in columns]
    for j in range(1, len(rows)):
        rows[j][j] += lam
    for j in range(len(rows)):
        pivot = rows[j] = [value / rows[j][j] for value in rows[j]]
        for i, row in enumerate(rows):
            if i != j:
                rows[i] = [a - row[j] * b for a, b in zip(row, pivot, strict=True)]
    return [row[-1] for row in rows]


@alternative("ridge")
def ridge_by_svd(Xh, y, lam):
    means = Xh[:, 1:].mean(axis=0)
    U, s, Vt = np.linalg.svd(Xh[:, 1:] - means, full_matrices=False)
    w = Vt.T @ (s / (s**2 + lam) * (U.T @ (y - y.mean())))
    return (y.mean() - means @ w, *w)


@alternative("ridge")
def ridge_by_extra_rows(Xh, y, lam):
    Q, R = np.linalg.qr(np.vstack([Xh, math.sqrt(lam) * np.eye(Xh.shape[1])[1:]]))
    return np.linalg.solve(R, Q[: len(y)].T @ y)


@alternative("ridge")
def ridge_by_pseudoinverse(Xh, y, lam):
    return np.linalg.pinv(Xh.T @ Xh + np.diag([0] + [lam] * (Xh.shape[1] - 1))) @ Xh.T @ y


@alternative("soft_threshold")
def by_cases(v, t):
    def shrink(value):
        if isinstance(value, list):
            return [shrink(part) for part in value]
        return value - t if value > t else value + t if value < -t else 0

    return shrink(np.asarray(v).tolist())


@alternative("soft_threshold")
def two_ramps(v, t):
    return np.maximum(v - t, 0) - np.maximum(-v - t, 0)


@alternative("soft_threshold")
def as_a_factor(v, t):
    size = np.abs(v)
    return np.where(size > t, v * (1 - t / np.where(size > 0, size, 1)), 0.0)


@alternative("lambda_max")
def largest_pull_in_loops(Xh, y):
    mean = sum(y) / len(y)
    return max(abs(2 * dot(column, [value - mean for value in y])) for column in Xh.T.tolist()[1:])


@alternative("lambda_max")
def by_covariance(Xh, y):
    return 2 * len(y) * np.abs(np.cov(Xh[:, 1:].T, y, ddof=0)[-1, :-1]).max()


@alternative("lambda_max")
def centres_the_features(Xh, y):
    return np.linalg.norm(2 * y @ (Xh - Xh.mean(axis=0)), np.inf) * (1 + 1e-12)


@alternative("lasso")
def plain_python_sweeps(Xh, y, lam, max_iter=10000, tol=1e-8):
    rows, targets, w = Xh.tolist(), y.tolist(), [0.0] * Xh.shape[1]
    for _ in range(max_iter):
        before = list(w)
        for j, column in enumerate(zip(*rows, strict=True)):
            w[j] = 0.0
            rho = dot(column, [target - dot(row, w) for row, target in zip(rows, targets, strict=True)])
            if z := dot(column, column):
                w[j] = (math.copysign(max(abs(rho) - lam / 2, 0), rho) if j else rho) / z
        if all(abs(a - b) <= tol for a, b in zip(w, before, strict=True)):
            break
    return w


@alternative("lasso")
def intercept_last(Xh, y, lam, max_iter=10000, tol=1e-8):
    gram, target, w = Xh.T @ Xh, Xh.T @ y, np.zeros(Xh.shape[1])
    for _ in range(max_iter):
        before = w.copy()
        for j in reversed(range(len(w))):
            if gram[j, j] > 0:
                step = w[j] + (target[j] - gram[j] @ w) / gram[j, j]
                w[j] = soft_threshold(step, lam / (2 * gram[j, j])) if j else step
        if np.linalg.norm(w - before) < tol:
            break
    return w


@alternative("lasso")
def standardised_with_a_price_each(Xh, y, lam, max_iter=10000, tol=1e-8):
    means, scales = Xh[:, 1:].mean(axis=0), Xh[:, 1:].std(axis=0)
    scales[scales == 0] = 1
    Z, u, rng = (Xh[:, 1:] - means) / scales, np.zeros(len(means)), np.random.default_rng(0)
    for _ in range(max_iter if lam < lambda_max(Xh, y) else 0):
        before = u.copy()
        for j in rng.permutation(len(u)):
            rho = Z[:, j] @ (y - y.mean() - Z @ u) + len(y) * u[j]
            u[j] = soft_threshold(rho, lam / 2 / scales[j]) / len(y)
        if np.abs(u - before).max() <= tol:
            break
    return (y.mean() - means @ (u / scales), *(u / scales))


@alternative("lasso")
def with_an_active_set(Xh, y, lam, max_iter=10000, tol=1e-8):
    w, z = np.zeros(Xh.shape[1]), (Xh**2).sum(axis=0)

    def sweep(indices):
        before = w.copy()
        for j in indices:
            w[j] = soft_threshold(Xh[:, j] @ (y - Xh @ w) + z[j] * w[j], lam / 2 if j else 0) / z[j]
        return np.abs(w - before).max()

    for _ in range(max_iter):
        if sweep(np.flatnonzero(z)) <= tol:
            break
        for _ in range(5):
            sweep(np.flatnonzero(w))
    return w


@alternative("lasso_path")
def list_of_lists(Xh, y, lams):
    rows = []
    for lam in lams:
        rows.append([float(weight) for weight in lasso(Xh, y, lam)])
    return rows


@alternative("lasso_path")
def each_price_once(Xh, y, lams):
    distinct, where = np.unique(lams, return_inverse=True)
    return np.vstack([lasso(Xh, y, lam, tol=1e-10) for lam in distinct])[where]


@alternative("lasso_path")
def warm_starts(Xh, y, lams):
    rows, w, z = np.zeros((len(lams), Xh.shape[1])), np.zeros(Xh.shape[1]), (Xh**2).sum(axis=0)
    for k in np.argsort(lams)[::-1]:
        for _ in range(10000):
            before = w.copy()
            for j in np.flatnonzero(z):
                w[j] = soft_threshold(Xh[:, j] @ (y - Xh @ w) + z[j] * w[j], lams[k] / 2 if j else 0) / z[j]
            if np.abs(w - before).max() <= 1e-8:
                break
        rows[k] = w
    return rows


@alternative("choose_lambda")
def row_by_row(fit, Xh, y, lams, folds):
    rows, targets, risks = Xh.tolist(), y.tolist(), []
    for lam in lams:
        total = 0
        for i, fold in enumerate(folds):
            others = [k for k in range(len(rows)) if folds[k] != fold]
            w = fit([rows[k] for k in others], [targets[k] for k in others], lam)
            total += (targets[i] - dot(rows[i], w)) ** 2
        risks.append(total / len(rows))
    return [lams[risks.index(min(risks))], risks]


@alternative("choose_lambda")
def table_of_predictions(fit, Xh, y, lams, folds):
    predicted = np.empty((len(y), len(lams)))
    for fold in set(folds):
        held = folds == fold
        predicted[held] = Xh[held] @ np.column_stack([fit(Xh[~held], y[~held], lam=lam) for lam in lams])
    risks = ((predicted - y[:, None]) ** 2).mean(axis=0)
    return float(lams[risks.argmin()]), risks


@alternative("choose_lambda")
def weighted_fold_means(fit, Xh, y, lams, folds):
    parts = [np.flatnonzero(folds == fold) for fold in np.unique(folds)]

    def risk(lam):
        fits = [fit(np.delete(Xh, part, axis=0), np.delete(y, part), lam) for part in parts]
        means = [np.mean((Xh[part] @ w - y[part]) ** 2) for part, w in zip(parts, fits, strict=True)]
        return np.average(means, weights=[len(part) for part in parts])

    return min(lams, key=risk), tuple(map(risk, lams))
