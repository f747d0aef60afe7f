"""Data loading and drawing for the evaluation notebook. Nothing here is graded."""

from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
COLOURS = (ORANGE, BLUE, GREEN)
THRESHOLDS = np.linspace(0, 1, 101)
Z = 1.96  # a 95% interval
Models = dict[str, np.ndarray]  # each model's probabilities, by its name
Measure = Callable[..., Sequence[float]]


def load_adult() -> np.ndarray:
    """The whole table. Take a column by its name, as in table["age"]."""
    file = Path(__file__).parent / "data" / "adult.csv"
    return np.genfromtxt(file, delimiter=",", names=True, dtype=None, encoding="utf-8")


def columns(table: np.ndarray, *names: str) -> np.ndarray:
    return np.column_stack([table[name] for name in names])


def probabilities(y: np.ndarray, p: np.ndarray) -> None:
    _, ax = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    for label, name, colour in ((0, "up to $50,000", GREY), (1, "above $50,000", BLUE)):
        ax.hist(p[y == label], np.linspace(0, 1, 41).tolist(), color=colour, alpha=0.6, label=name)
    ax.axvline(0.5, color="black", linewidth=1)
    ax.set(xlabel="predicted probability of a high income", ylabel="people", xlim=(0, 1))
    ax.legend(title="actual income")
    plt.show()


def trade_off(y: np.ndarray, models: Models, precision_recall: Measure) -> None:
    _, axes = plt.subplots(1, len(models), figsize=(8, 3.5), sharey=True, layout="constrained")
    for ax, (name, p) in zip(axes, models.items(), strict=True):
        precision, recall = np.array([precision_recall(y, p, t) for t in THRESHOLDS]).T
        ax.plot(THRESHOLDS, precision, color=GREEN, linewidth=2, label="precision")
        ax.plot(THRESHOLDS, recall, "--", color="black", label="recall")
        ax.axhline(y.mean(), color=GREY, linewidth=0.8, linestyle=":", label="base rate")
        ax.set(xlabel="threshold", title=name, xlim=(0, 1))
    axes[0].set_ylabel("precision and recall")
    axes[0].legend(loc="upper center")
    plt.show()


def costs(y: np.ndarray, models: Models, cost: Callable[..., float], chosen: float) -> None:
    _, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    for (name, p), colour in zip(models.items(), COLOURS, strict=False):
        ax.plot(THRESHOLDS, [cost(y, p, t) for t in THRESHOLDS], color=colour, linewidth=2, label=name)
    ax.axhline(cost(y, np.zeros(len(y)), 1), color=GREY, linestyle=":", label="always 0")
    ax.axvline(chosen, color="black", linewidth=1, label="your threshold")
    ax.set(xlabel="threshold", ylabel="cost per person", xlim=(0, 1), ylim=(0, None))
    ax.legend(loc="lower right")
    plt.show()


def roc(y: np.ndarray, models: Models, confusion: Measure, roc_auc: Callable[..., float]) -> None:
    _, ax = plt.subplots(figsize=(5, 4.4), layout="constrained")
    ax.plot([0, 1], [0, 1], ":", color=GREY, label="guessing: area 0.5")
    for (name, p), colour in zip(models.items(), COLOURS, strict=False):
        tp, fp, fn, tn = np.array([confusion(y, p, t) for t in THRESHOLDS]).T
        across, up, half = fp / (fp + tn), tp / (tp + fn), len(THRESHOLDS) // 2
        ax.plot(across, up, color=colour, linewidth=2, label=f"{name}: area {roc_auc(y, p):.2f}")
        ax.plot(across[half], up[half], "o", color=colour, markeredgecolor="black")
    ax.set(xlabel="false positive rate", ylabel="recall (true positive rate)", aspect="equal")
    ax.legend(loc="lower right")
    plt.show()


def calibration(y: np.ndarray, models: Models, calibration_bins: Measure) -> None:
    _, ax = plt.subplots(figsize=(5, 4.4), layout="constrained")
    ax.plot([0, 1], [0, 1], ":", color=GREY)
    for (name, p), colour in zip(models.items(), COLOURS, strict=False):
        mean_p, mean_y, counts = np.array(calibration_bins(y, p), dtype=float)
        ax.plot(mean_p, mean_y, color=colour, label=name)
        ax.scatter(mean_p, mean_y, s=6 + 2.5 * np.sqrt(counts), color=colour, alpha=0.8)
    ax.set(xlabel="mean predicted probability", ylabel="share with a high income", aspect="equal")
    ax.legend(loc="upper left")
    plt.show()


def wilson_interval(hits: float, rows: float) -> tuple[float, float]:
    """A 95% interval for a rate, which stays within [0, 1] even for a handful of rows."""
    if rows == 0:
        return 0.0, 1.0
    centre = (hits + Z**2 / 2) / (rows + Z**2)
    reach = Z * np.sqrt(hits * (rows - hits) / rows + Z**2 / 4) / (rows + Z**2)
    return centre - reach, centre + reach


def subgroups(table: np.ndarray, p: np.ndarray, threshold: float, confusion: Measure) -> None:
    groups = {"everyone": np.ones(len(table), dtype=bool)}
    groups |= {
        f"{key}: {name}": table[key] == name for key in ("sex", "race") for name in np.unique(table[key])
    }
    y = table["high_income"]
    tp, fp, fn, tn = np.array([confusion(y[rows], p[rows], threshold) for rows in groups.values()]).T
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 4), sharey=True, layout="constrained")
    _rates(left, fn, fn + tp, ORANGE, "false negative rate\n(high earners who are missed)")
    _rates(right, fp, fp + tn, BLUE, "false positive rate\n(other people who are called)")
    left.set_yticks(range(len(groups)), list(groups))
    left.set_ylabel("group, as recorded in the data")
    left.invert_yaxis()
    plt.show()


def _rates(ax: Axes, errors: np.ndarray, totals: np.ndarray, colour: str, label: str) -> None:
    ax.axvline(errors[0] / totals[0], color=GREY, linestyle=":", linewidth=1)
    for row, (wrong, total) in enumerate(zip(errors, totals, strict=True)):
        ax.plot(wilson_interval(wrong, total), [row, row], color=colour, linewidth=2)
        ax.plot(wrong / total if total else np.nan, row, "o", color=colour, markersize=5)
        ax.text(1.02, row, f"{wrong:,.0f} of {total:,.0f}", va="center", fontsize=9)
    ax.set(xlabel=label, xlim=(0, 1))
