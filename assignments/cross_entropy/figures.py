"""Data loading and drawing for the cross-entropy notebook. Nothing here is graded."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
FITTED = np.array([-4.913, 0.0431, 0.0478])  # the notebook's final weights, for figures that come before them
POINTER = {"arrowstyle": "-", "color": GREY}
Function = Callable[..., Any]


def load_adult() -> tuple[np.ndarray, np.ndarray]:
    """The design matrix (1, age, weekly hours), and labels that are 1 for an income above 50000 dollars."""
    table = np.loadtxt(Path(__file__).parent / "data" / "adult.csv", delimiter=",", skiprows=1, dtype=int)
    return np.column_stack([np.ones(len(table)), table[:, :2]]), table[:, 2]


@contextmanager
def no_overflow() -> Iterator[None]:
    """Fail a check whose code gives an overflow warning."""
    with warnings.catch_warnings(record=True) as caught, np.errstate(over="warn"):
        warnings.simplefilter("always")
        yield
    for warning in caught:
        assert "overflow" not in str(warning.message), f"large logits cause a warning: {warning.message}."


def line_and_sigmoid(sigmoid: Function, Xh: np.ndarray, y: np.ndarray) -> None:
    _, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.6), sharey=True, layout="constrained")
    line = Xh @ np.linalg.lstsq(Xh, y, rcond=None)[0]
    for ax, scores, link in ((left, line, np.asarray), (right, Xh @ FITTED, sigmoid)):
        grid = np.linspace(scores.min(), scores.max(), 200)
        groups = np.array_split(np.argsort(scores, kind="stable"), 30)
        ax.axhspan(0, 1, color=GREY, alpha=0.1, linewidth=0, label="possible probabilities")
        ax.plot(grid, link(grid), color=BLUE, linewidth=2, label="model")
        dots = np.array([(scores[rows].mean(), y[rows].mean()) for rows in groups])
        ax.scatter(*dots.T, s=14, color=ORANGE, zorder=3, label="observed fraction")
        ax.annotate("high age\nand hours", dots[-1], (8, -34), textcoords="offset points", arrowprops=POINTER)
    left.set(xlabel="least-squares score", ylabel="probability of a high income")
    left.set_title(f"A line: {np.sum(line < 0)} people below 0")
    right.set(xlabel="logistic score", title="A sigmoid")
    right.legend(loc="upper left")
    plt.show()


def naive_and_stable(sigmoid: Function, cross_entropy: Function) -> None:
    _, ax = plt.subplots(figsize=(6.8, 3.8), layout="constrained")
    z = np.linspace(-10, 60, 561)
    rest = 1 - np.asarray(sigmoid(z))
    naive = -np.log(rest[rest > 0])
    stable = [cross_entropy(np.array([value]), np.array([0])) for value in z]
    ax.plot(z, stable, color=BLUE, linewidth=5, alpha=0.45, label="your cross_entropy, from the logit")
    ax.plot(z[rest > 0], naive, color=ORANGE, label="−ln(1 − p)")
    if len(naive) < len(z):
        ax.annotate(
            "", (z[len(naive)], 60), (z[len(naive)], naive[-1]), arrowprops={"color": ORANGE, "width": 0.5}
        )
        ax.text(z[len(naive)] - 1.5, 54, "infinite", color=ORANGE, ha="right")
    ax.plot(z, -np.log(np.maximum(rest, 1e-15)), "--", color="black", label="the same, with p ≤ 1 − 1e-15")
    ax.set(xlabel="logit z", ylabel="loss of a row labelled 0")
    ax.legend(loc="upper left")
    plt.show()


def gradient_check(loss_and_gradient: Function, numerical: Function, Xh: np.ndarray, y: np.ndarray) -> None:
    _, ax = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    w, sizes = FITTED / 2, np.geomspace(1e-13, 1e-2, 34)
    exact = np.asarray(loss_and_gradient(Xh, y, w, 0.1)[1])
    estimates = [numerical(lambda v: loss_and_gradient(Xh, y, np.array(v), 0.1)[0], w, eps) for eps in sizes]
    gaps = np.linalg.norm(np.array(estimates) - exact, axis=1) / np.linalg.norm(exact)
    ax.loglog(sizes, gaps, color=BLUE, marker="o", markersize=4)
    ax.set(xlabel="eps", ylabel="relative difference of the gradients")
    plt.show()


def step_sizes(
    loss_and_gradient: Function, armijo_step: Function, safe_step: Function, Xh: np.ndarray, y: np.ndarray
) -> None:
    def f(w: np.ndarray) -> float:
        return float(loss_and_gradient(Xh, y, np.asarray(w))[0])

    _, ax = plt.subplots(figsize=(6.8, 3.8), layout="constrained")
    zero, sizes = np.zeros(Xh.shape[1]), np.geomspace(1e-4, 1, 33)
    gradient = np.asarray(loss_and_gradient(Xh, y, zero)[1])
    found, safe = armijo_step(f, zero, gradient), safe_step(Xh)
    ax.loglog(sizes, [f(-size * gradient) for size in sizes], color=GREY)
    ax.axhline(f(zero), color="black", linestyle=":", label="loss before the step")
    for name, marked, colour, marker in (
        ("rejected", [0.5**k for k in range(14) if 0.5**k > found], ORANGE, "x"),
        (f"armijo_step: {found:.4f}", [found], BLUE, "o"),
        (f"safe_step: {safe:.4f}", [safe], GREEN, "s"),
    ):
        ax.plot(marked, [f(-size * gradient) for size in marked], marker, color=colour, label=name)
    ax.set(xlabel="learning rate", ylabel="mean loss after the step")
    ax.legend(loc="upper left")
    plt.show()


def descents(histories: dict[str, Sequence[float]]) -> None:
    _, ax = plt.subplots(figsize=(6.8, 3.6), layout="constrained")
    for (name, losses), colour in zip(histories.items(), (ORANGE, BLUE), strict=True):
        ax.plot(losses, color=colour, linewidth=2, marker="o", markevery=[-1], label=name)
    ax.set(xlabel="steps", ylabel="mean loss")
    ax.legend()
    plt.show()


def minibatches(
    epoch: Function, loss_and_gradient: Function, Xh: np.ndarray, y: np.ndarray, full: Sequence[float]
) -> None:
    _, ax = plt.subplots(figsize=(6.8, 3.8), layout="constrained")
    rng, piece = np.random.default_rng(0), 64 * 50
    order = np.concatenate([rng.permutation(len(y)) for _ in range(6)])
    starts = np.arange(0, len(order) - piece, piece)
    for rate, colour, style in ((1.0, ORANGE, "-"), (0.1, "black", "--")):
        w, losses = np.zeros(Xh.shape[1]), [full[0]]
        for start in starts:
            w = np.array(epoch(Xh, y, w, order[start : start + piece], 64, rate))
            losses.append(loss_and_gradient(Xh, y, w)[0])
        passes = np.arange(len(losses)) * piece / len(y)
        label = f"batches of 64, learning rate {rate:g}"
        ax.semilogy(passes, np.array(losses) - full[-1], style, color=colour, linewidth=1.2, label=label)
    ax.semilogy(np.array(full[:10]) - full[-1], color=BLUE, marker="o", label="all rows in each step")
    ax.set(xlabel="epochs", ylabel="loss above the minimum")
    ax.legend(loc="upper right")
    plt.show()
