"""Right answers, written as different students would. Each must earn full marks."""

import math

import numpy as np

from autograder.testing import alternative

from .notebook import hessian, irls_step, loss_and_gradient, sigmoid


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def logistic(z):
    return 0.5 + 0.5 * math.tanh(z / 2)


def gram(rows, s):
    columns = range(len(rows[0]))
    return [[dot(s, [row[j] * row[k] for row in rows]) for k in columns] for j in columns]


def eliminate(A, b):
    """Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix."""
    rows = [[*map(float, row), float(value)] for row, value in zip(A, b, strict=True)]
    for j in range(len(rows)):
        pivot = [value / rows[j][j] for value in rows[j]]
        rows = [[a - row[j] * p for a, p in zip(row, pivot, strict=True)] for row in rows]
        rows[j] = pivot
    return [row[-1] for row in rows]


@alternative("hessian")
def entry_by_entry(Xh, w, l2=0.0):
    n, size = Xh.shape
    H = [[0.0] * size for _ in range(size)]
    for i in range(n):
        p = logistic(sum(Xh[i, j] * w[j] for j in range(size)))
        for j in range(size):
            for k in range(size):
                H[j][k] += p * (1 - p) * Xh[i, j] * Xh[i, k] / n
    for j in range(1, size):
        H[j][j] += l2
    return H


@alternative("hessian")
def outer_products(Xh, w, l2=0.0):
    H = np.zeros((len(w), len(w)))
    for x in Xh:
        p = sigmoid(x @ w)
        H += p * (1 - p) * np.outer(x, x)
    return H / len(Xh) + np.diag([0] + [l2] * (len(w) - 1))


@alternative("hessian")
def square_root_factor(Xh, w, l2=0.0):
    A = Xh / (2 * np.cosh(Xh @ w / 2))[:, None]
    H = np.einsum("ij,ik->jk", A, A) / len(A)
    H[1:, 1:] += l2 * np.eye(len(w) - 1)
    return H


@alternative("working_response")
def response_in_lists(Xh, y, w):
    r, s = [], []
    for row, label in zip(Xh, y, strict=True):
        p = logistic(z := dot(row, w))
        s.append(p - p * p)
        r.append(z + (label - p) / s[-1])
    return [r, s]


@alternative("working_response")
def by_cases(Xh, y, w):
    z = Xh @ w
    return np.where(y == 1, z + 1 + np.exp(-z), z - 1 - np.exp(z)), sigmoid(z) * sigmoid(-z)


@alternative("working_response")
def stacked(Xh, y, w):
    p = 1 / (1 + np.exp(-Xh.dot(w)))
    return np.array([np.log(p / (1 - p)) + (y - p) / p / (1 - p), p * (1 - p)])


@alternative("weighted_least_squares")
def by_elimination(Xh, r, s):
    return eliminate(gram(Xh.tolist(), s), [dot(column, s * r) for column in Xh.T])


@alternative("weighted_least_squares")
def normal_equations(Xh, r, s):
    return np.linalg.solve(Xh.T @ np.diag(s) @ Xh, Xh.T @ np.diag(s) @ r)


@alternative("weighted_least_squares")
def by_qr(Xh, r, s):
    Q, R = np.linalg.qr(s[:, None] ** 0.5 * Xh)
    return np.linalg.solve(R, Q.T @ (s**0.5 * r))


@alternative("weighted_least_squares")
def by_pseudoinverse(Xh, r, s):
    return np.linalg.pinv(Xh.T * s @ Xh) @ (Xh.T @ (s * r))


@alternative("irls_step")
def newton_form(Xh, y, w):
    return w - np.linalg.solve(hessian(Xh, w), loss_and_gradient(Xh, y, w)[1])


@alternative("irls_step")
def step_in_lists(Xh, y, w):
    p = [logistic(dot(row, w)) for row in Xh]
    change = eliminate(gram(Xh, [q * (1 - q) for q in p]), [dot(column, y - p) for column in Xh.T])
    return [a + b for a, b in zip(w, change, strict=True)]


@alternative("irls_step")
def fitting_the_change(Xh, y, w):
    p = sigmoid(Xh @ w)
    root = np.sqrt(p * (1 - p))
    return w + np.linalg.pinv(Xh * root[:, None]) @ ((y - p) / root)


@alternative("fit_newton")
def newton_in_lists(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    rows, n = Xh.tolist(), len(y)

    def f(w):
        logits = [dot(row, w) for row in rows]
        total = sum(max(z, 0) - y[i] * z + math.log(1 + math.exp(-abs(z))) for i, z in enumerate(logits))
        return total / n + l2 * dot(w[1:], w[1:]) / 2

    w = [0.0] * len(rows[0]) if w0 is None else list(w0)
    losses = [f(w)]
    while True:
        p = [logistic(dot(row, w)) for row in rows]
        g = [dot(column, p - y) / n + (l2 * w[j] if j else 0) for j, column in enumerate(Xh.T)]
        if math.hypot(*g) <= tol or len(losses) > max_iter:
            return w, tuple(losses), math.hypot(*g) <= tol
        H = gram(rows, [q * (1 - q) / n for q in p])
        for j in range(1, len(w)):
            H[j][j] += l2
        d = eliminate(H, g)
        while (
            f(new := [a - b for a, b in zip(w, d, strict=True)]) > losses[-1] * (1 + 1e-14) - dot(g, d) / 1e4
        ):
            d = [value / 2 for value in d]
        w = new
        losses.append(f(w))


def damped(Xh, y, l2, max_iter, tol, w0, direction):
    w = np.zeros(Xh.shape[1]) if w0 is None else w0
    losses = []
    for step in range(max_iter + 1):
        loss, g = loss_and_gradient(Xh, y, w, l2)
        losses.append(loss)
        if g @ g <= tol**2 or step == max_iter:
            break
        d = direction(w, g)
        for eta in 0.5 ** np.arange(50):
            if loss_and_gradient(Xh, y, w - eta * d, l2)[0] - loss <= 1e-14 * loss - 1e-4 * eta * g.dot(d):
                break
        w = w - eta * d
    return w, np.array(losses), g @ g <= tol**2


@alternative("fit_newton")
def by_least_squares(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    return damped(Xh, y, l2, max_iter, tol, w0, lambda w, g: np.linalg.lstsq(hessian(Xh, w, l2), g)[0])


@alternative("fit_newton")
def by_irls_or_cholesky(Xh, y, l2=0.0, max_iter=100, tol=1e-8, w0=None):
    def direction(w, g):
        if l2 == 0:
            return w - irls_step(Xh, y, w)
        lower = np.linalg.cholesky(hessian(Xh, w, l2))
        return np.linalg.solve(lower.T, np.linalg.solve(lower, g))

    return damped(Xh, y, l2, max_iter, tol, w0, direction)


@alternative("odds_ratios")
def ratios_in_a_list(w, delta=1.0):
    return [math.exp(weight * delta) for weight in w[1:]]


@alternative("odds_ratios")
def as_a_power(w, delta=1.0):
    return (np.exp(w) ** delta)[1:]


@alternative("odds_ratios")
def new_odds_over_old(w, delta=1.0):
    return tuple(np.exp(w[0] + delta * w[1:]) / np.exp(w[0]))


@alternative("separates")
def first_offender(Xh, y, w):
    for row, label in zip(Xh, y, strict=True):
        if (label == 1 and dot(row, w) <= 0) or (label == 0 and dot(row, w) >= 0):
            return False
    return True


@alternative("separates")
def class_by_class(Xh, y, w):
    return (Xh[y == 1] @ w > 0).all() and (Xh[y == 0] @ w < 0).all()


@alternative("separates")
def equal_signs(Xh, y, w):
    return np.array_equal(np.sign(Xh @ w), np.where(y, 1, -1))
