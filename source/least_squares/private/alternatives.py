"""Right answers, written as different students would. Each must earn full marks."""

import math
import statistics
import sys

import numpy as np

from autograder.testing import alternative

from .notebook import mse_gradient, qr_solve, regression_metrics


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def back_substitute(rows):
    """Solve an upper triangular system whose right-hand side is its last column."""
    w = []
    for i in reversed(range(len(rows))):
        w.insert(0, (rows[i][-1] - dot(rows[i][i + 1 : -1], w)) / rows[i][i])
    return w


@alternative("polynomial_features")
def python_numbers(x, degree):
    return [[value**k for k in range(degree + 1)] for value in x.tolist()]


@alternative("polynomial_features")
def vandermonde(x, degree):
    return np.vander(x.astype(float), degree + 1, increasing=True)


@alternative("polynomial_features")
def running_product(x, degree):
    Xh = np.ones((len(x), degree + 1))
    for k in range(degree):
        Xh[:, k + 1] = Xh[:, k] * x
    return Xh


@alternative("regression_metrics")
def standard_library(y, y_hat):
    y, y_hat = y.tolist(), y_hat.tolist()
    misses = [a - b for a, b in zip(y, y_hat, strict=True)]
    mse = statistics.fmean(miss * miss for miss in misses)
    r2 = 1 - mse / statistics.pvariance(y) if len(set(y)) > 1 else math.nan
    return {"r2": r2, "mae": statistics.fmean(map(abs, misses)), "mse": mse, "rmse": math.sqrt(mse)}


@alternative("regression_metrics")
def from_norms(y, y_hat):
    length, n = np.linalg.norm(y_hat - y), y.size
    r2 = 1 - (length / np.linalg.norm(y - y.mean())) ** 2 if np.ptp(y) else float("nan")
    return {"mse": length**2 / n, "rmse": length / n**0.5, "mae": np.linalg.norm(y_hat - y, 1) / n, "r2": r2}


@alternative("regression_metrics")
def one_pass_sums(y, y_hat):
    r, n = y - y_hat, len(y)
    with np.errstate(all="ignore"):
        r2 = np.where(y.min() == y.max(), np.nan, 1 - r @ r / (y @ y - y.sum() ** 2 / n))
    return {"mse": r @ r / n, "rmse": np.sqrt(r @ r / n), "mae": abs(r).sum() / n, "r2": r2}


@alternative("normal_equations")
def gaussian_elimination(Xh, y):
    columns = Xh.T.tolist()
    rows = [[dot(a, b) for b in [*columns, y.tolist()]] for a in columns]
    for i, pivot in enumerate(rows):
        for below in rows[i + 1 :]:
            factor = below[i] / pivot[i]
            below[:] = [b - factor * p for b, p in zip(below, pivot, strict=True)]
    return back_substitute(rows)


@alternative("normal_equations")
def cholesky(Xh, y):
    L = np.linalg.cholesky(Xh.T @ Xh)
    return np.linalg.solve(L.T, np.linalg.solve(L, Xh.T @ y))


@alternative("normal_equations")
def centring_first(Xh, y):
    means = Xh[:, 1:].mean(axis=0)
    Z = Xh[:, 1:] - means
    slopes = np.linalg.solve(Z.T @ Z, Z.T @ (y - y.mean()))
    return (y.mean() - means @ slopes, *slopes)


@alternative("normal_equations")
def eigenvectors(Xh, y):
    values, V = np.linalg.eigh(Xh.T @ Xh)
    return V @ (V.T @ (Xh.T @ y) / values)


@alternative("qr_solve")
def givens_rotations(Xh, y):
    rows, width = [[*row, target] for row, target in zip(Xh.tolist(), y.tolist(), strict=True)], Xh.shape[1]
    for j in range(width):
        for i in range(j + 1, len(rows)):
            if rows[i][j]:
                length = math.hypot(rows[j][j], rows[i][j])
                c, s = rows[j][j] / length, rows[i][j] / length
                pairs = list(zip(rows[j], rows[i], strict=True))
                rows[j], rows[i] = [c * a + s * b for a, b in pairs], [c * b - s * a for a, b in pairs]
    return back_substitute(rows[:width])


@alternative("qr_solve")
def householder_reflections(Xh, y):
    A, width = np.column_stack([Xh, y]).astype(float), Xh.shape[1]
    for j in range(width):
        v = A[j:, j].copy()
        v[0] += math.copysign(np.linalg.norm(v), v[0])
        A[j:] -= np.outer(2 * v / (v @ v), v @ A[j:])
    return np.array(back_substitute(A[:width]))


@alternative("qr_solve")
def triangle_of_the_augmented_matrix(Xh, y):
    R = np.linalg.qr(np.column_stack([Xh, y]), mode="r")[: Xh.shape[1]]
    return np.linalg.solve(R[:, :-1], R[:, -1])


@alternative("qr_solve")
def by_singular_values(Xh, y):
    U, s, Vt = np.linalg.svd(Xh, full_matrices=False)
    return (Vt.T / s) @ (U.T @ y)


@alternative("min_norm_solve")
def term_by_term(Xh, y):
    U, s, Vt = (part.tolist() for part in np.linalg.svd(Xh))
    w, rank = [0.0] * len(Vt), 0
    for k, sigma in enumerate(s):
        if sigma > sys.float_info.epsilon * max(len(U), len(Vt)) * max(s):
            along = dot([row[k] for row in U], y) / sigma
            w, rank = [a + along * b for a, b in zip(w, Vt[k], strict=True)], rank + 1
    return [w, rank]


@alternative("min_norm_solve")
def own_pseudoinverse(Xh, y):
    U, s, Vt = np.linalg.svd(Xh)
    rank, inverse = np.linalg.matrix_rank(Xh), np.zeros(Xh.T.shape)
    inverse[range(rank), range(rank)] = 1 / s[:rank]
    return Vt.T @ inverse @ U.T @ y, rank


@alternative("min_norm_solve")
def from_the_transpose(Xh, y):
    V, s, Ut = np.linalg.svd(Xh.T, full_matrices=False)
    s[s <= np.spacing(1) * max(Xh.shape) * s.max()] = np.inf
    return V @ (Ut @ y / s), np.isfinite(s).sum()


@alternative("projection_matrix")
def textbook_formula(Xh):
    return Xh @ np.linalg.inv(Xh.T @ Xh) @ Xh.T


@alternative("projection_matrix")
def one_solve(Xh):
    return Xh @ np.linalg.solve(Xh.T @ Xh, Xh.T)


@alternative("projection_matrix")
def fitting_each_unit_vector(Xh):
    return [Xh @ qr_solve(Xh, unit) for unit in np.eye(len(Xh))]


@alternative("projection_matrix")
def gram_schmidt_in_lists(Xh):
    basis = []
    for column in Xh.T.tolist():
        v = column
        for q in basis:
            along = dot(q, column)
            v = [a - along * b for a, b in zip(v, q, strict=True)]
        basis.append([a / math.hypot(*v) for a in v])
    return [[sum(q[i] * q[j] for q in basis) for j in range(len(Xh))] for i in range(len(Xh))]


@alternative("mse_gradient")
def weight_by_weight(Xh, y, w):
    misses = [dot(row, w) - target for row, target in zip(Xh, y, strict=True)]
    return [2 * dot(column, misses) / len(y) for column in Xh.T]


@alternative("mse_gradient")
def expanded_quadratic(Xh, y, w):
    return (2 * Xh.T @ Xh @ w - 2 * Xh.T @ y) / Xh.shape[0]


@alternative("mse_gradient")
def by_differences(Xh, y, w):
    def error(v):
        return regression_metrics(y, Xh @ v)["mse"]

    return tuple((error(w + e) - error(w - e)) / 2e-4 for e in 1e-4 * np.eye(len(w)))


@alternative("gradient_descent")
def nested_lists(Xh, y, rate, steps):
    path = [[0] * len(Xh[0])]
    while len(path) <= steps:
        misses = [dot(row, path[-1]) - target for row, target in zip(Xh, y, strict=True)]
        path.append([v - 2 * rate * dot(Xh[:, j], misses) / len(y) for j, v in enumerate(path[-1])])
    return path


@alternative("gradient_descent")
def in_place_with_copies(Xh, y, rate, steps):
    w = np.zeros(Xh.shape[1])
    path = [w.copy()]
    for _ in range(steps):
        w -= rate * np.asarray(mse_gradient(Xh, y, w))
        path.append(w.copy())
    return path


@alternative("gradient_descent")
def affine_recurrence(Xh, y, rate, steps):
    scale = 2 * rate / len(y)
    A, b = np.eye(Xh.shape[1]) - scale * Xh.T @ Xh, scale * Xh.T @ y
    terms = [np.linalg.matrix_power(A, t) @ b for t in range(steps)]
    return np.cumsum([0 * b, *terms], axis=0)
