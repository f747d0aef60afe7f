"""Data loading and drawing for the evaluation notebook. Nothing here is graded."""

from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
STYLES = ((ORANGE, "--"), (BLUE, "-"), ("black", "-."))  # one for each model
CLASSES = ((0, "lower income", "#aaaaaa", "o"), (1, "high income", BLUE, "^"))
THRESHOLDS = np.linspace(0, 1, 101)
Z = 1.96  # a 95% interval
Models = dict[str, np.ndarray]  # each model's probabilities, by its name
Measure = Callable[..., Sequence[float]]


def load_adult() -> np.ndarray:
    """The whole table. Take a column by its name, as in table["age"]."""
    file = Path(__file__).parent / "data" / "adult.csv"
    return np.genfromtxt(file, delimiter=",", names=True, dtype=None, encoding="utf-8")


def set_aside(table: np.ndarray, fraction: float) -> tuple[np.ndarray, np.ndarray]:
    """The rows to work with, and a random fraction of the rows for the test. It is the same on every call."""
    order, count = np.random.default_rng(0).permutation(len(table)), round(fraction * len(table))
    return table[order[count:]], table[order[:count]]


def columns(table: np.ndarray, *names: str) -> np.ndarray:
    return np.column_stack([table[name] for name in names])


def probabilities(y: np.ndarray, p: np.ndarray) -> None:
    """A panel for each class, as two histograms in one panel look as if they were stacked."""
    _, axes = plt.subplots(2, figsize=(6.4, 4.4), sharex=True, sharey=True, layout="constrained")
    for ax, (label, name, colour, _) in zip(axes, CLASSES, strict=True):
        ax.hist(p[y == label], np.linspace(0, 1, 41).tolist(), color=colour)
        ax.axvline(0.5, color="black", linewidth=1)
        count = f"{np.sum(p[y == label] >= 0.5)} people at 0.5 or more"
        ax.text(0.52, 0.2, count, transform=ax.transAxes)
        ax.set(ylabel="people", title=f"Label {label}: {name}")
    axes[1].set(xlabel="predicted probability of a high income", xlim=(0, 1))
    plt.show()


def boundaries(X: np.ndarray, y: np.ndarray, w: np.ndarray, thresholds: Sequence[float]) -> None:
    """Where a model of age and hours reaches each threshold, over the first 600 rows."""
    figure, ax = plt.subplots(figsize=(6.8, 4.6), layout="constrained")
    for label, name, colour, marker in CLASSES:
        age, hours = X[:600][y[:600] == label].T
        ax.scatter(age, hours, s=22, color=colour, marker=marker, linewidths=0, label=name)
    ages = np.array([15, 92])
    for threshold in thresholds:
        logit = np.log(threshold / (1 - threshold))
        line = (logit - w[0] - w[1] * ages) / w[2]
        ax.plot(ages, line, color="black", linewidth=1.2)
        ax.annotate(
            f"τ = {threshold:g}\nlogit {logit:.1f}".replace("-", "−"),
            (ages[0], line[0]),
            (-4, 0),
            textcoords="offset points",
            ha="right",
            va="center",
        )
    ax.set(xlabel="age (years)", ylabel="hours worked per week", xlim=(0, 92), ylim=(0, 122))
    figure.legend(loc="outside upper center", ncols=2)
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
    for (name, p), (colour, style) in zip(models.items(), STYLES, strict=False):
        ax.plot(THRESHOLDS, [cost(y, p, t) for t in THRESHOLDS], style, color=colour, linewidth=2, label=name)
    ax.axhline(cost(y, np.zeros(len(y)), 1), color=GREY, linestyle=":", label="always 0")
    ax.axvline(chosen, color="black", linewidth=1, label="your threshold")
    ax.set(xlabel="threshold", ylabel="cost per person", xlim=(0, 1), ylim=(0, None))
    ax.legend(loc="lower right")
    plt.show()


def roc(y: np.ndarray, models: Models, confusion: Measure, roc_auc: Callable[..., float]) -> None:
    _, ax = plt.subplots(figsize=(5, 4.4), layout="constrained")
    ax.plot([0, 1], [0, 1], ":", color=GREY, label="random order: AUC 0.5")
    for (name, p), (colour, style) in zip(models.items(), STYLES, strict=False):
        tp, fp, fn, tn = np.array([confusion(y, p, t) for t in THRESHOLDS]).T
        across, up, half = fp / (fp + tn), tp / (tp + fn), len(THRESHOLDS) // 2
        ax.plot(across, up, style, color=colour, linewidth=2, label=f"{name}: AUC {roc_auc(y, p):.2f}")
        ax.plot(across[half], up[half], "o", color=colour, markeredgecolor="black")
    ax.set(xlabel="false positive rate", ylabel="recall (true positive rate)", aspect="equal")
    ax.legend(loc="lower right")
    plt.show()


def calibration(y: np.ndarray, models: Models, calibration_bins: Measure) -> None:
    _, ax = plt.subplots(figsize=(5, 4.4), layout="constrained")
    ax.plot([0, 1], [0, 1], ":", color=GREY)
    for (name, p), (colour, style) in zip(models.items(), STYLES, strict=False):
        mean_p, mean_y, counts = np.array(calibration_bins(y, p), dtype=float)
        ax.plot(mean_p, mean_y, style, color=colour, label=name)
        ax.scatter(mean_p, mean_y, s=6 + 2.5 * np.sqrt(counts), color=colour, alpha=0.8)
    ax.set(xlabel="mean predicted probability", ylabel="fraction with a high income", aspect="equal")
    ax.legend(loc="upper left")
    plt.show()


def wilson_interval(hits: float, rows: float) -> tuple[float, float]:
    """A 95% interval for a rate, which stays within [0, 1] even for very few rows."""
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
    _rates(left, fn, fn + tp, ORANGE, "false negative rate\n(among people with a high income)")
    _rates(right, fp, fp + tn, BLUE, "false positive rate\n(among the other people)")
    left.set_yticks(range(len(groups)), list(groups))
    left.set_ylabel("group, as recorded in the data")
    left.invert_yaxis()
    plt.show()


def _rates(ax: Axes, errors: np.ndarray, totals: np.ndarray, colour: str, label: str) -> None:
    ax.axvline(errors[0] / totals[0], color=GREY, linestyle=":", linewidth=1)
    for row, (wrong, total) in enumerate(zip(errors, totals, strict=True)):
        ax.plot(wilson_interval(wrong, total), [row, row], color=colour, linewidth=2)
        ax.plot(wrong / total if total else np.nan, row, "o", color=colour, markersize=5)
        ax.text(1.02, row, f"{wrong:.0f} of {total:.0f}", va="center", fontsize=9)
    ax.set(xlabel=label, xlim=(0, 1))
