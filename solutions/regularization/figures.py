"""Data loading and drawing for the regularization notebook. Nothing here is graded."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
NAMES = ["age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6"]
PRICE = "price λ"


class Study(NamedTuple):
    Xh: np.ndarray
    y: np.ndarray
    Xh_test: np.ndarray
    y_test: np.ndarray
    names: list[str]


def load_diabetes() -> tuple[np.ndarray, np.ndarray]:
    """All 442 patients: the ten measurements in their own units, and the progression."""
    table = np.loadtxt(Path(__file__).parent / "data" / "diabetes.csv", delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1]


def design(X: np.ndarray, rows: int | None = None) -> np.ndarray:
    """A column of ones, then X standardised as its first `rows` rows, or all of them, dictate."""
    return np.column_stack([np.ones(len(X)), (X - X[:rows].mean(axis=0)) / X[:rows].std(axis=0)])


def small_study(rows: int = 100) -> Study:
    """The first patients to fit and the rest to test, on the measurements, their squares and products."""
    X, y = load_diabetes()
    Z = design(X, rows)[:, 1:]
    pairs = list(itertools.combinations_with_replacement(range(len(NAMES)), 2))
    pairs.remove((1, 1))  # sex has two values, so its square adds nothing
    Xh = design(np.column_stack([Z, *(Z[:, i] * Z[:, j] for i, j in pairs)]), rows)
    names = NAMES + [f"{NAMES[i]}²" if i == j else f"{NAMES[i]}×{NAMES[j]}" for i, j in pairs]
    return Study(Xh[:rows], y[:rows], Xh[rows:], y[rows:], names)


def predictions(panels: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> None:
    """For each title, the predictions against the targets."""
    _, axes = plt.subplots(1, len(panels), figsize=(8.4, 3.8), layout="constrained", sharex=True)
    for ax, (title, (predicted, y)) in zip(axes, panels.items(), strict=True):
        ax.axline((0, 0), slope=1, color=GREY, linewidth=1)
        ax.scatter(y, predicted, s=12, color=BLUE, alpha=0.6)
        rmse = np.sqrt(np.mean((predicted - y) ** 2))
        ax.set(title=f"{title}: RMSE {rmse:.0f}", xlabel="observed progression")
    axes[0].set_ylabel("predicted progression")
    plt.show()


def path(lams: np.ndarray, weights: ArrayLike, title: str) -> None:
    """One curve for each of the ten measurements. `weights` has a row for each of `lams`."""
    _, ax = plt.subplots(figsize=(7.6, 4.2), layout="constrained")
    ax.axhline(0, color="black", linewidth=0.6)
    for name, curve in zip(NAMES, np.asarray(weights)[:, 1:].T, strict=True):
        ax.plot(lams, curve, label=name)
    ax.set(xscale="log", xlabel=PRICE, ylabel="weight per standard deviation", title=title)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    plt.show()


def shrinkage(
    soft_threshold: Callable[..., np.ndarray], ridge: Callable[..., np.ndarray], lam: float
) -> None:
    """What each penalty makes of the weight of one centred feature of norm 1."""
    x, v = np.array([-1, 1]) / np.sqrt(2), np.linspace(-3, 3, 121)
    Xh = np.column_stack([np.ones(2), x])
    _, ax = plt.subplots(figsize=(5.6, 3.8), layout="constrained")
    ax.plot(v, v, color=GREY, linestyle=":", label="no penalty")
    ax.plot(v, [ridge(Xh, slope * x, lam)[1] for slope in v], color=ORANGE, linestyle="--", label="ridge")
    ax.plot(v, soft_threshold(v, lam / 2), color=BLUE, label="lasso")
    ax.set(xlabel="least-squares weight", ylabel=f"weight at λ = {lam:g}")
    ax.legend()
    plt.show()


def entry_order(lams: np.ndarray, weights: ArrayLike) -> list[str]:
    """The measurements by the highest price at which they have a weight."""
    highest = np.where(np.asarray(weights)[:, 1:] != 0, lams[:, None], 0).max(axis=0)
    return [NAMES[j] for j in np.argsort(-highest) if highest[j]]


def validation_curves(
    curves: Mapping[str, tuple[np.ndarray, Sequence[float], Sequence[float], float]],
) -> None:
    """For each title: the prices, their training and cross-validated mean squared errors, and the choice."""
    _, axes = plt.subplots(1, len(curves), figsize=(8.4, 3.8), layout="constrained", sharex=True, sharey=True)
    for ax, (title, (lams, training, risks, best)) in zip(axes, curves.items(), strict=True):
        ax.plot(lams, risks, "o-", color=BLUE, markersize=4, label="held-out folds")
        ax.plot(lams, training, "s--", color=ORANGE, markersize=4, label="training rows")
        ax.axvline(best, color=GREY, linewidth=1, label="chosen")
        ax.set(xscale="log", xlabel=PRICE, title=title)
    axes[0].set(ylabel="mean squared error", ylim=(0, None))
    axes[-1].legend(loc="upper left")
    plt.show()
