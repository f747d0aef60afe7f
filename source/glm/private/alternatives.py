"""Right answers, written as different students would. Each must earn full marks."""

import math
from statistics import NormalDist

import numpy as np

from autograder.testing import alternative

from .notebook import glm_gradient, glm_loss, glm_mean, glm_variance, normal_cdf


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def each(function, value):
    return [each(function, part) for part in value] if np.ndim(value) else function(float(value))


def one_mean(eta, family):
    if family == "bernoulli":
        return 1 / (1 + math.exp(-eta)) if eta >= 0 else math.exp(eta) / (1 + math.exp(eta))
    return math.exp(eta) if family == "poisson" else eta


def one_cumulant(eta, family):
    if family == "bernoulli":
        return max(eta, 0) + math.log1p(math.exp(-abs(eta)))
    return math.exp(eta) if family == "poisson" else eta * eta / 2


@alternative("glm_mean")
def means_in_lists(eta, family):
    if family not in ("gaussian", "bernoulli", "poisson"):
        raise ValueError(family)
    return each(lambda e: one_mean(e, family), eta)


@alternative("glm_mean")
def with_tanh(eta, family):
    means = {"gaussian": np.array, "bernoulli": lambda e: (1 + np.tanh(e / 2)) / 2, "poisson": np.exp}
    try:
        return means[family.lower()](eta)
    except KeyError:
        raise ValueError("no such family") from None


@alternative("glm_mean")
def textbook_quotient(eta, family):
    match family:
        case "gaussian":
            return 1.0 * eta
        case "bernoulli":
            return np.e**eta / (1 + np.e**eta)
        case "poisson":
            return np.e**eta
    raise ValueError


@alternative("glm_variance")
def variances_in_lists(eta, family):
    def one(e):
        if family == "bernoulli":
            return one_mean(e, family) * one_mean(-e, family)
        return math.exp(e) if family == "poisson" else 1

    return each(one, eta)


@alternative("glm_variance")
def from_tanh(eta, family):
    if family == "bernoulli":
        return (1 - np.tanh(eta / 2) ** 2) / 4
    return np.ones_like(eta) if family == "gaussian" else glm_mean(eta, family)


@alternative("glm_variance")
def in_logarithms(eta, family):
    return np.exp({"gaussian": 0 * eta, "bernoulli": eta - 2 * np.logaddexp(0, eta), "poisson": eta}[family])


@alternative("glm_loss")
def loss_in_a_loop(Xh, y, w, family):
    total = 0
    for row, outcome in zip(Xh, y, strict=True):
        total += one_cumulant(dot(row, w), family) - outcome * dot(row, w)
    return total / len(y)


@alternative("glm_loss")
def familiar_losses(Xh, y, w, family):
    eta = Xh.dot(w)
    if family == "gaussian":
        return (np.mean((y - eta) ** 2) - np.mean(y**2)) / 2
    if family == "bernoulli":
        return np.logaddexp(0, (1 - 2 * y) * eta).mean()
    return np.mean(glm_mean(eta, family) - y * eta)


@alternative("glm_loss")
def plain_logarithm(Xh, y, w, family):
    b = {"gaussian": lambda e: 0.5 * e * e, "bernoulli": lambda e: np.log(1 + np.exp(e)), "poisson": np.exp}
    return (b[family](Xh @ w).sum() - y @ Xh @ w) / len(Xh)


@alternative("glm_gradient")
def gradient_in_a_loop(Xh, y, w, family):
    residuals = [one_mean(dot(row, w), family) - outcome for row, outcome in zip(Xh, y, strict=True)]
    return [dot(residuals, column) / len(y) for column in zip(*Xh, strict=True)]


@alternative("glm_gradient")
def mean_of_rows(Xh, y, w, family):
    return np.mean((glm_mean(Xh @ w, family) - y)[:, None] * Xh, axis=0)


@alternative("glm_gradient")
def expected_minus_observed(Xh, y, w, family):
    return tuple(glm_mean(Xh @ w, family) @ Xh / len(y) - y @ Xh / len(y))


def eliminate(rows):
    """Solve a positive definite system, given as its augmented rows."""
    for i in range(len(rows)):
        pivot = [value / rows[i][i] for value in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[i] = pivot
    return [row[-1] for row in rows]


@alternative("fit_glm")
def plain_python(Xh, y, family, max_iter=100, tol=1e-8):
    def loss(w):
        try:
            return sum(one_cumulant(dot(x, w), family) - v * dot(x, w) for x, v in data) / len(y)
        except OverflowError:
            return math.inf

    data, w, steps = list(zip(Xh.tolist(), y.tolist(), strict=True)), [0.0] * Xh.shape[1], 0
    columns = range(len(w))
    while True:
        means = [one_mean(dot(x, w), family) for x, _ in data]
        g = [sum((m - v) * x[j] for m, (x, v) in zip(means, data, strict=True)) / len(y) for j in columns]
        if math.hypot(*g) <= tol or steps == max_iter:
            return [w, math.hypot(*g) <= tol]
        s = [{"gaussian": 1, "bernoulli": m * (1 - m), "poisson": m}[family] / len(y) for m in means]
        d = eliminate([[dot(s, [x[i] * x[j] for x, _ in data]) for j in columns] + [g[i]] for i in columns])
        t, before = 1, loss(w)
        while not loss(trial := [w[j] - t * d[j] for j in columns]) <= before + 1e-12 * (1 + abs(before)):
            t /= 2
        w, steps = trial, steps + 1


@alternative("fit_glm")
def reweighting_with_armijo(Xh, y, family, max_iter=100, tol=1e-8):
    w = np.zeros(Xh.shape[1])
    for _ in range(max_iter):
        g, eta, loss = glm_gradient(Xh, y, w, family), Xh @ w, glm_loss(Xh, y, w, family)
        if np.sqrt(g @ g) <= tol:
            break
        s = glm_variance(eta, family)
        d = np.linalg.solve(Xh.T @ np.diag(s) @ Xh, Xh.T @ (s * eta + y - glm_mean(eta, family))) - w
        for t in 0.3 ** np.arange(30):
            if glm_loss(Xh, y, w + t * d, family) <= loss + 1e-4 * t * g @ d + 1e-12 * (1 + abs(loss)):
                break
        w += t * d
    return w, np.linalg.norm(glm_gradient(Xh, y, w, family)) <= tol


@alternative("fit_glm")
def scores_move_by_at_most_one(Xh, y, family, max_iter=100, tol=1e-8):
    w = np.zeros(Xh.shape[1])
    while (far := np.linalg.norm(g := glm_gradient(Xh, y, w, family)) > tol) and max_iter:
        d = np.linalg.pinv(np.einsum("i,ij,ik->jk", glm_variance(Xh @ w, family), Xh, Xh) / len(y)) @ g
        w, max_iter = w - d / max(1, np.abs(Xh @ d).max()), max_iter - 1
    return tuple(w), not far


@alternative("fit_glm")
def levenberg_marquardt(Xh, y, family, max_iter=100, tol=1e-8):
    w, damping = np.zeros(Xh.shape[1]), 1e-3
    for _ in range(max_iter):
        g, loss = glm_gradient(Xh, y, w, family), glm_loss(Xh, y, w, family)
        if np.linalg.norm(g) <= tol:
            break
        H = Xh.T @ (Xh * glm_variance(Xh @ w, family)[:, None]) / len(y)
        while True:
            trial = w - np.linalg.solve(H + damping * np.diag(np.diag(H)), g)
            if glm_loss(Xh, y, trial, family) <= loss + 1e-12 * (1 + abs(loss)):
                break
            damping *= 10
        w, damping = trial, damping / 10
    return w, int(np.linalg.norm(glm_gradient(Xh, y, w, family)) <= tol)


@alternative("probit_gradient")
def with_the_statistics_module(Xh, y, w):
    normal, gradient = NormalDist(), [0.0] * len(w)
    for row, label in zip(Xh, y, strict=True):
        eta = dot(row, w)
        slope = -normal.pdf(eta) / normal.cdf(eta) if label else normal.pdf(eta) / (1 - normal.cdf(eta))
        for j, value in enumerate(row):
            gradient[j] += slope * value / len(y)
    return gradient


@alternative("probit_gradient")
def from_margins(Xh, y, w):
    t = 2 * y - 1
    m = t * (Xh @ w)
    return -(t * np.exp(-m * m / 2) / normal_cdf(m)) @ Xh / len(y) / np.sqrt(2 * np.pi)


@alternative("probit_gradient")
def with_erf_and_an_idle_guard(Xh, y, w):
    eta = Xh @ w
    p = np.clip([0.5 * (1 + math.erf(e / 2**0.5)) for e in eta], 1e-12, 1 - 1e-12)
    slopes = ((1 - y) / (1 - p) - y / p) * np.exp(-0.5 * eta**2) / (2 * np.pi) ** 0.5
    return np.mean(slopes[:, None] * Xh, axis=0)
