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
STRENGTH = "penalty strength λ"
# Round values of the ten features. Products are centred on these, so that they learn nothing from any row.
TYPICAL = np.array([50, 1.5, 25, 95, 190, 115, 50, 4, 4.5, 90])


class Study(NamedTuple):
    Xh: np.ndarray
    y: np.ndarray
    Xh_test: np.ndarray
    y_test: np.ndarray
    names: list[str]


def load_diabetes() -> tuple[np.ndarray, np.ndarray]:
    """All 442 patients: the ten basic features in their own units, and the progression."""
    table = np.loadtxt(Path(__file__).parent / "data" / "diabetes.csv", delimiter=",", skiprows=1)
    return table[:, :-1], table[:, -1]


def design(X: np.ndarray) -> np.ndarray:
    """A column of ones, then X standardised."""
    return np.column_stack([np.ones(len(X)), (X - X.mean(axis=0)) / X.std(axis=0)])


def small_study(rows: int = 100) -> Study:
    """The first patients to fit and the rest to test, with squares and products, not standardised."""
    X, y = load_diabetes()
    Z = X - TYPICAL
    pairs = list(itertools.combinations_with_replacement(range(len(NAMES)), 2))
    pairs.remove((1, 1))  # sex has two values, so its square adds nothing
    Xh = np.column_stack([np.ones(len(Z)), Z, *(Z[:, i] * Z[:, j] for i, j in pairs)])
    names = NAMES + [f"{NAMES[i]}²" if i == j else f"{NAMES[i]}×{NAMES[j]}" for i, j in pairs]
    return Study(Xh[:rows], y[:rows], Xh[rows:], y[rows:], names)


def leave_one_out(Xh: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each row's prediction by the least-squares fit to all the other rows."""
    others = ~np.eye(len(y), dtype=bool)
    return np.array(
        [x @ np.linalg.lstsq(Xh[rows], y[rows], rcond=None)[0] for x, rows in zip(Xh, others, strict=True)]
    )


def predictions(panels: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> None:
    """For each title, the predictions against the targets."""
    _, axes = plt.subplots(1, len(panels), figsize=(8.4, 3.8), layout="constrained", sharex=True, sharey=True)
    lowest = -300  # one extreme prediction must not make all the others look accurate
    for ax, (title, (predicted, y)) in zip(axes, panels.items(), strict=True):
        ax.axline((0, 0), slope=1, color=GREY, linewidth=1)
        ax.scatter(y, predicted, s=12, color=BLUE, alpha=0.6)
        for row in np.flatnonzero(predicted < lowest):
            ax.plot(y[row], lowest + 25, "v", color=ORANGE)
            ax.text(y[row] + 8, lowest + 25, f"{predicted[row]:.0f}", va="center")
        rmse = np.sqrt(np.mean((predicted - y) ** 2))
        ax.set(title=f"{title}: RMSE {rmse:.0f}", xlabel="observed progression")
    axes[0].set(ylabel="predicted progression", ylim=(lowest, 800))
    plt.show()


def path(lams: np.ndarray, weights: ArrayLike, title: str) -> None:
    """One curve for each of the ten basic features, named at its left end. `weights` has a row for each λ."""
    _, ax = plt.subplots(figsize=(7.6, 5), layout="constrained")
    ax.hlines(0, lams.min(), lams.max(), color=GREY, linewidth=0.6)
    curves = np.asarray(weights)[:, 1:]
    starts, left = curves[lams.argmin()], lams.min()
    height, gap = -np.inf, np.ptp(curves) / 24
    styles = list(itertools.product(("-", "--", "-.", ":"), (BLUE, ORANGE, "black")))
    for j in np.argsort(starts):
        dashes, colour = styles[j]
        height = max(starts[j], height + gap)  # a name moves up if it would cover the one below
        ax.plot(lams, curves[:, j], dashes, color=colour)
        ax.plot([left / 1.35, left], [height, starts[j]], color=GREY, linewidth=0.6)
        ax.text(left / 1.4, height, NAMES[j], color=colour, ha="right", va="center")
    ax.set(xscale="log", xlabel=STRENGTH, ylabel="weight per standard deviation", title=title)
    ax.set_xlim(left=left / 1.4 / (lams.max() / left) ** 0.07)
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
    ax.plot(v, soft_threshold(v, lam / 2), color=BLUE, label="lasso (L1)")
    kept = np.where(v**2 > lam, v, 0)  # the feature lowers the RSS by v², and is kept if that exceeds λ
    ax.plot(v[::3], kept[::3], "o", color="black", markersize=3, label="subset selection (L0)")
    ax.set(xlabel="least-squares weight", ylabel=f"weight at λ = {lam:g}")
    ax.legend()
    plt.show()


def entry_order(lams: np.ndarray, weights: ArrayLike) -> list[str]:
    """The features by the highest λ at which they have a weight."""
    highest = np.where(np.asarray(weights)[:, 1:] != 0, lams[:, None], 0).max(axis=0)
    return [NAMES[j] for j in np.argsort(-highest) if highest[j]]


def validation_curves(
    curves: Mapping[str, tuple[np.ndarray, Sequence[float], Sequence[float], float]],
) -> None:
    """For each title: the values of λ, their training and cross-validated errors, and the choice."""
    _, axes = plt.subplots(1, len(curves), figsize=(8.4, 3.8), layout="constrained", sharex=True, sharey=True)
    for ax, (title, (lams, training, risks, best)) in zip(axes, curves.items(), strict=True):
        ax.plot(lams, risks, "o-", color=BLUE, markersize=4, label="held-out folds")
        ax.plot(lams, training, "s--", color=ORANGE, markersize=4, label="training rows")
        ax.axvline(best, color=GREY, linewidth=1, label="chosen")
        ax.set(xscale="log", xlabel=STRENGTH, title=title)
    axes[0].set(ylabel="mean squared error", ylim=(0, None))
    axes[-1].legend(loc="upper left")
    plt.show()
