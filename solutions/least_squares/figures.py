"""Data loading and drawing for the least-squares notebook. Nothing here is graded."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
BMI = "body mass index (kg/m²)"
PROGRESSION = "progression after a year"
CERTIFIED = np.array(
    [
        -3482258.63459582,
        15.0618722713733,
        -0.035819179292591,
        -2.02022980381683,
        -1.03322686717359,
        -0.0511041056535807,
        1829.15146461355,
    ]
)
Solver = Callable[[np.ndarray, np.ndarray], np.ndarray]


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    """The design matrix Xh and the targets y of "diabetes" or "longley"."""
    table = np.loadtxt(Path(__file__).parent / "data" / f"{name}.csv", delimiter=",", skiprows=1)
    return np.column_stack([np.ones(len(table)), table[:, :-1]]), table[:, -1]


def load_bmi() -> tuple[np.ndarray, np.ndarray]:
    """Each patient's body mass index and progression."""
    Xh, y = load("diabetes")
    return Xh[:, 3], y


def correct_digits(solve: Solver, Xh: np.ndarray, y: np.ndarray, truth: np.ndarray) -> float:
    """How many digits of its worst weight a solver gets right: from 0, if it breaks down, to 16."""
    try:
        with np.errstate(all="ignore"):
            error = np.abs(np.asarray(solve(Xh, y)) / truth - 1).max()
    except (ArithmeticError, ValueError):
        return 0.0
    return float(np.log10(1 / max(error, 1e-16))) if error < 1 else 0.0


def _scatter(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    ax.scatter(x, y, s=12, color=BLUE, alpha=0.45, linewidths=0)


def patients() -> None:
    _, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    _scatter(ax, *load_bmi())
    ax.set(xlabel=BMI, ylabel=PROGRESSION)
    plt.show()


def residuals(bmi: np.ndarray, y: np.ndarray, y_hat: np.ndarray) -> None:
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    order = np.argsort(bmi)
    _scatter(left, bmi, y)
    left.plot(bmi[order], y_hat[order], color=ORANGE, linewidth=2)
    left.set(xlabel=BMI, ylabel=PROGRESSION, title="The fit")
    _scatter(right, y_hat, y - y_hat)
    right.axhline(0, color=ORANGE, linewidth=2)
    right.set(xlabel="predicted progression", ylabel="residual", title="Its residuals")
    plt.show()


def digits(designs: Sequence[np.ndarray], solvers: Mapping[str, Solver]) -> None:
    """Each solver's digits on targets that weights of all ones fit exactly."""
    _, ax = plt.subplots(figsize=(6.8, 4), layout="constrained")
    matrices = [np.asarray(Xh) for Xh in designs]
    conditions = np.array([np.linalg.cond(Xh) for Xh in matrices])
    for (name, solve), colour, marker in zip(solvers.items(), (ORANGE, BLUE), "so", strict=True):
        found = [correct_digits(solve, Xh, Xh.sum(axis=1), np.ones(Xh.shape[1])) for Xh in matrices]
        ax.semilogx(conditions, found, color=colour, marker=marker, label=name)
    for power, style, label in (
        (1, "--", r"$16 - \log_{10} \kappa$"),
        (2, ":", r"$16 - 2 \log_{10} \kappa$"),
    ):
        ax.semilogx(conditions, 16 - power * np.log10(conditions), style, color=GREY, label=label)
    ax.set(
        xlabel=r"condition number $\kappa$", ylabel="correct digits in the worst weight", ylim=(-0.5, 16.5)
    )
    ax.legend()
    plt.show()


def leverage(bmi: np.ndarray, P: np.ndarray) -> None:
    _, ax = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    _scatter(ax, bmi, np.diag(P))
    ax.axhline(np.trace(P) / len(P), color=GREY, linestyle="--", label="average leverage")
    ax.set(xlabel=BMI, ylabel="leverage $P_{ii}$", ylim=(0, None))
    ax.legend()
    plt.show()


def outlier(x: np.ndarray, correct: np.ndarray, mistyped: np.ndarray, fits: Mapping[str, np.ndarray]) -> None:
    """The lines fitted before and after one target is changed."""
    _, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    row, ends = np.flatnonzero(correct != mistyped)[0], np.array([x.min(), x.max()])
    ax.scatter(x, correct, s=20, color=BLUE, label="correct targets")
    ax.scatter(x[row], mistyped[row], s=60, color=ORANGE, marker="X", label="the outlier")
    ax.vlines(x[row], correct[row], mistyped[row], color=GREY, linestyle=":")
    for (name, w), colour, style in zip(fits.items(), (BLUE, ORANGE), ("-", "--"), strict=True):
        ax.plot(ends, w[0] + w[1] * ends, style, color=colour, linewidth=2, label=f"fit with {name}")
    ax.set(xlabel=BMI, ylabel=PROGRESSION)
    ax.legend(loc="upper left")
    plt.show()


def descents(y: np.ndarray, runs: Mapping[str, tuple[np.ndarray, np.ndarray, np.ndarray]]) -> None:
    """For each title: a design matrix of two columns, the iterates, and the best weights."""
    _, axes = plt.subplots(2, len(runs), figsize=(9, 6.4), height_ratios=(5, 3), layout="constrained")
    for column, (title, run) in enumerate(runs.items()):
        (top, bottom), (Xh, path, best) = axes[:, column], map(np.asarray, run)
        _contours(top, Xh, y, np.vstack([path, best]), to_scale=column > 0)
        top.plot(*path.T, color=ORANGE, marker="o", markersize=3, linewidth=1, label="your iterates")
        top.plot(*path[0], "s", color=ORANGE, label="start")
        top.plot(*best, "*", color="black", markersize=12, label="least squares")
        top.set(xlabel="intercept $w_0$", ylabel="slope $w_1$", title=title)
        bottom.plot(path[:, 1], color=ORANGE, marker="o", markersize=3, linewidth=1, label="your iterates")
        bottom.axhline(best[1], color="black", linestyle="--", linewidth=1, label="least squares")
        bottom.set(xlabel="steps", ylabel="slope $w_1$")
    axes[0, 0].legend(loc="lower left")
    axes[1, 0].legend(loc="lower right")
    plt.show()


def _contours(ax: Axes, Xh: np.ndarray, y: np.ndarray, points: np.ndarray, to_scale: bool) -> None:
    centre, reach = (points.max(axis=0) + points.min(axis=0)) / 2, 0.75 * np.ptp(points, axis=0)
    if to_scale:
        reach[:] = reach.max()
        ax.set_aspect("equal")
    a, b = np.linspace(centre - reach, centre + reach, 120).T
    lengths = [np.linalg.norm(y - np.outer(a, Xh[:, 0]) - slope * Xh[:, 1], axis=1) for slope in b]
    levels = [63, 66, 75, 100, 140, 200]
    lines = ax.contour(a, b, np.array(lengths) / len(y) ** 0.5, levels=levels, colors=GREY, linewidths=0.7)
    ax.clabel(lines, fontsize=8)


def forecasts(y: np.ndarray, y_hat: np.ndarray) -> None:
    _, ax = plt.subplots(figsize=(5.4, 4), layout="constrained")
    ax.scatter(y_hat, y, s=18, color=BLUE, alpha=0.7, linewidths=0)
    ax.axline((150, 150), slope=1, color=ORANGE, label="a perfect prediction")
    ax.set(xlabel="predicted progression", ylabel="observed progression")
    ax.legend()
    plt.show()
