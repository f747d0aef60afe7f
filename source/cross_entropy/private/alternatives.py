"""Right answers, written as different students would. Each must earn full marks."""

import itertools
import math

import numpy as np

from autograder.testing import alternative

from .notebook import cross_entropy, loss_and_gradient, margin_loss, safe_step, sigmoid


def dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def each(function, values):
    return [each(function, value) for value in values] if np.ndim(values) else function(values)


def logistic(z):
    return 1 / (1 + math.exp(-z)) if z >= 0 else math.exp(z) / (1 + math.exp(z))


def softplus(z):
    return max(z, 0) + math.log(1 + math.exp(-abs(z)))


def evaluate(rows, y, w, l2):
    loss, gradient = l2 * dot(w[1:], w[1:]) / 2, [0, *(l2 * value for value in w[1:])]
    for row, label in zip(rows, y, strict=True):
        z = dot(row, w)
        loss += (softplus(z) - label * z) / len(y)
        gradient = [g + (logistic(z) - label) * x / len(y) for g, x in zip(gradient, row, strict=True)]
    return loss, gradient


def moved(w, size, direction):
    return [a - size * b for a, b in zip(w, direction, strict=True)]


@alternative("sigmoid")
def nested_lists(z):
    return each(logistic, z)


@alternative("sigmoid")
def by_tanh(z):
    return 0.5 * (1 + np.tanh(z / 2))


@alternative("sigmoid")
def two_masks(z):
    z = np.asarray(z, dtype=float)
    p = np.empty_like(z)
    p[z >= 0] = 1 / (1 + np.exp(-z[z >= 0]))
    p[z < 0] = np.exp(z[z < 0]) / (1 + np.exp(z[z < 0]))
    return p


@alternative("sigmoid")
def harmless_clip(z):
    return 1 / (1 + np.exp(-np.clip(z, -30, 30)))


@alternative("logit")
def logit_in_lists(p):
    return each(lambda q: math.log(q / (1 - q)), p)


@alternative("logit")
def by_arctanh(p):
    return 2 * np.arctanh(2 * p - 1)


@alternative("logit")
def solving_the_sigmoid(p):
    return -np.log(1 / p - 1)


@alternative("cross_entropy")
def row_by_row(z, y):
    return math.fsum(softplus(-a) if label else softplus(a) for a, label in zip(z, y, strict=True)) / len(y)


@alternative("cross_entropy")
def larger_term_out(z, y):
    return (np.maximum(z, 0) - z * y + np.log(1 + np.exp(-np.abs(z)))).mean()


@alternative("cross_entropy")
def two_logarithms(z, y):
    return (y @ np.logaddexp(0, -z) + (1 - y) @ np.logaddexp(0, z)) / z.size


@alternative("margin_loss")
def margins_in_a_loop(z, t):
    return sum(softplus(-t[i] * z[i]) for i in range(len(t))) / len(t)


@alternative("margin_loss")
def by_converting_labels(z, t):
    return cross_entropy(z, (t + 1) // 2)


@alternative("margin_loss")
def from_the_safe_side(z, t):
    return np.mean(np.maximum(-t * z, 0) - np.log(sigmoid(np.abs(z))))


@alternative("loss_and_gradient")
def accumulating(Xh, y, w, l2=0.0):
    return list(evaluate(Xh.tolist(), y.tolist(), w.tolist(), l2))


@alternative("loss_and_gradient")
def through_margins(Xh, y, w, l2=0.0):
    t, z = 2 * y - 1, Xh.dot(w)
    gradient = -(Xh * (t * sigmoid(-t * z))[:, None]).mean(axis=0)
    gradient[1:] += l2 * w[1:]
    return margin_loss(z, t) + l2 * np.linalg.norm(w[1:]) ** 2 / 2, gradient


@alternative("loss_and_gradient")
def with_a_mask(Xh, y, w, l2=0.0):
    z, strengths = Xh @ w, np.array([0] + [l2] * (len(w) - 1))
    errors = (np.tanh(z / 2) + 1) / 2 - y
    return cross_entropy(z, y) + strengths @ w**2 / 2, tuple(errors @ Xh / len(y) + strengths * w)


@alternative("numerical_gradient")
def on_lists(f, w, eps=1e-6):
    gradient = []
    for j in range(len(w)):
        up, down = list(w), list(w)
        up[j] += eps
        down[j] -= eps
        gradient.append((f(up) - f(down)) / 2 / eps)
    return gradient


@alternative("numerical_gradient")
def one_working_copy(f, w, eps=1e-6):
    w = w.astype(float)
    gradient = np.zeros_like(w)
    for j in range(w.size):
        w[j] += eps
        gradient[j] = f(w)
        w[j] -= 2 * eps
        gradient[j] -= f(w)
        w[j] += eps
    return gradient / (2 * eps)


@alternative("numerical_gradient")
def by_the_true_distance(f, w, eps=1e-6):
    up, down = w + eps * np.eye(len(w)), w - eps * np.eye(len(w))
    return (np.apply_along_axis(f, 1, up) - np.apply_along_axis(f, 1, down)) / np.diag(up - down)


@alternative("armijo_step")
def search_on_lists(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    while step > 1e-12:
        if f(moved(w, step, gradient)) <= f(list(w)) - c * step * dot(gradient, gradient):
            break
        step *= shrink
    return step


@alternative("armijo_step")
def by_powers(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    sizes, start = (step * shrink**k for k in itertools.count()), f(w)
    return next(s for s in sizes if start - f(w - s * gradient) >= c * s * np.linalg.norm(gradient) ** 2)


@alternative("armijo_step")
def recursively(f, w, gradient, step=1.0, shrink=0.5, c=1e-4):
    def search(eta):
        return eta if f(w - eta * gradient) + c * eta * np.sum(gradient**2) <= f(w) else search(eta * shrink)

    return search(step)


@alternative("safe_step")
def by_repeated_squaring(Xh, l2=0.0):
    power = gram = [[float(dot(a, b)) for b in Xh.T] for a in Xh.T]
    for _ in range(30):
        power = [[dot(a, b) for b in power] for a in power]
        trace = sum(row[j] for j, row in enumerate(power))
        power = [[value / trace for value in row] for row in power]
    return 1 / (sum(map(dot, power, gram)) / (4 * len(Xh)) + l2)


@alternative("safe_step")
def by_spectral_norm(Xh, l2=0.0):
    return 4 * len(Xh) / (np.linalg.norm(Xh, 2) ** 2 + 4 * len(Xh) * l2)


@alternative("safe_step")
def by_eigenvalues(Xh, l2=0.0):
    return 1 / np.linalg.eigvalsh(Xh.T @ Xh / (4 * len(Xh)) + l2 * np.eye(Xh.shape[1])).max()


@alternative("fit_gradient_descent")
def descent_in_lists(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    w, losses = [0] * Xh.shape[1], []
    while True:
        loss, gradient = evaluate(Xh, y, w, l2)
        losses.append(loss)
        if math.hypot(*gradient) <= tol:
            return w, losses, True
        if len(losses) > max_iter:
            return w, losses, False
        w = moved(w, safe_step(Xh, l2), gradient)


@alternative("fit_gradient_descent")
def into_an_array(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    w, losses, rate = np.zeros(Xh.shape[1]), np.empty(max_iter + 1), safe_step(Xh, l2)
    for k in range(max_iter + 1):
        losses[k], gradient = loss_and_gradient(Xh, y, w, l2)
        if gradient @ gradient <= tol**2 or k == max_iter:
            break
        w -= rate * gradient
    return w, losses[: k + 1], gradient @ gradient <= tol**2


@alternative("fit_gradient_descent")
def losses_afterwards(Xh, y, l2=0.0, max_iter=1000, tol=1e-6):
    def slope(w):
        return loss_and_gradient(Xh, y, w, l2=l2)[1]

    path = [np.zeros(len(Xh[0]))]
    for _ in range(max_iter):
        if np.linalg.norm(slope(path[-1])) <= tol:
            break
        path.append(path[-1] - safe_step(Xh, l2=l2) * slope(path[-1]))
    losses = tuple(loss_and_gradient(Xh, y, w, l2)[0] for w in path)
    return [path[-1], losses, np.linalg.norm(slope(path[-1])) <= tol]


@alternative("minibatch_epoch")
def from_a_queue(Xh, y, w, order, batch_size, rate, l2=0.0):
    queue, w = list(order), list(w)
    while queue:
        rows, queue = queue[:batch_size], queue[batch_size:]
        w = moved(w, rate, evaluate([Xh[i] for i in rows], [y[i] for i in rows], w, l2)[1])
    return w


@alternative("minibatch_epoch")
def reordering_first(Xh, y, w, order, batch_size, rate, l2=0.0):
    Xh, y, w = Xh[order], y[order], w.astype(float)
    for k in range(math.ceil(len(y) / batch_size)):
        part = slice(k * batch_size, (k + 1) * batch_size)
        w -= rate * loss_and_gradient(Xh[part], y[part], w, l2)[1]
    return w


@alternative("minibatch_epoch")
def as_weight_decay(Xh, y, w, order, batch_size, rate, l2=0.0):
    decay = np.append(1, np.full(len(w) - 1, 1 - rate * l2))
    for rows in np.split(order, np.arange(batch_size, len(order), batch_size)):
        w = decay * w + rate * (y[rows] - sigmoid(Xh[rows] @ w)) @ Xh[rows] / len(rows)
    return w
