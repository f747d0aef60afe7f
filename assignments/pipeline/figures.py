"""Data loading and drawing for the pipeline notebook. Nothing here is graded."""

from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"


def load_adult() -> tuple[pd.DataFrame, np.ndarray]:
    """The table of features, and the labels."""
    table = pd.read_csv(Path(__file__).parent / "data" / "adult.csv")
    return table.drop(columns="high_income"), table["high_income"].to_numpy(copy=True)


def boundaries(
    X: np.ndarray, y: np.ndarray, straight: Callable[..., np.ndarray], curved: Callable[..., np.ndarray]
) -> None:
    """Where two models of age and hours give the probabilities 0.25 and 0.5, over the first 800 rows."""
    figure, axes = plt.subplots(1, 2, figsize=(9, 4.4), sharey=True, layout="constrained")
    ages, hours = np.meshgrid(np.linspace(15, 92, 150), np.linspace(0, 102, 150))
    grid = np.column_stack([ages.ravel(), hours.ravel()])
    titles = "Age and hours only", "With their squares and their product"
    moved = X[:800] + np.random.default_rng(0).uniform(-1, 1, (800, 2)) * [0.5, 2]
    for ax, model, title in zip(axes, (straight, curved), titles, strict=True):
        low, high = (moved[y[:800] == label].T for label in (0, 1))
        ax.scatter(*low, s=14, color="#bbbbbb", linewidths=0, label="lower income")
        ax.scatter(*high, s=14, color=BLUE, marker="^", linewidths=0, label="high income")
        for level, style in (0.25, "--"), (0.5, "-"):
            ax.contour(ages, hours, model(grid).reshape(ages.shape), [level], colors="k", linestyles=style)
            ax.plot([], [], style, color="black", label=f"probability {level}")
        ax.set(xlabel="age (years)", title=title)
    axes[0].set_ylabel("hours worked per week")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    plt.show()


def learning_curves(training: Sequence[float], validation: Sequence[float], kept: int, patience: int) -> None:
    _, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    ax.plot(validation, color=BLUE, linewidth=2, label="validation loss")
    ax.plot(training, "--", color=ORANGE, linewidth=2, label="training loss")
    ax.plot(kept, validation[kept], "o", color="black", label="the epoch that is kept")
    ax.axvline(kept + patience, color=GREY, linestyle=":", label="the epoch at which training stops")
    ax.set(xlabel="epoch", ylabel="log loss", xlim=(0, len(training) - 1))
    ax.legend(loc="upper right")
    plt.show()


def calibration(y: np.ndarray, before: np.ndarray, after: np.ndarray) -> None:
    """The rows in eight groups of equal size, from the lowest probabilities to the highest."""
    _, ax = plt.subplots(figsize=(5, 4.6), layout="constrained")
    ax.plot([0, 1], [0, 1], ":", color=GREY, label="perfect calibration")
    groups = np.array_split(np.argsort(before, kind="stable"), 8)
    curves = (before, "s--", ORANGE, "before the shift"), (after, "o-", BLUE, "after the shift")
    for p, style, colour, label in curves:
        mean_p, mean_y = ([np.mean(values[rows]) for rows in groups] for values in (p, y))
        ax.plot(mean_p, mean_y, style, color=colour, label=label)
    ax.set(xlabel="mean predicted probability", ylabel="fraction with a high income", aspect="equal")
    ax.legend(loc="upper left")
    plt.show()


def error_bars(names: Sequence[str], counts: Sequence[int], weights: np.ndarray, errors: np.ndarray) -> None:
    """Each occupation's weight, with two standard errors on each side."""
    _, ax = plt.subplots(figsize=(6.8, 4.2), layout="constrained")
    order, rows = np.argsort(weights), np.arange(len(weights))
    ax.axvline(0, color=GREY, linestyle=":")
    ax.errorbar(weights[order], rows, xerr=2 * errors[order], fmt="o", color=BLUE, capsize=3)
    ax.set_yticks(rows, [names[at] for at in order])
    ax.set(xlabel="weight: the difference in logit from Adm-clerical", ylabel="occupation, as recorded")
    right = ax.secondary_yaxis("right")
    right.set_yticks(rows, [str(counts[at]) for at in order])
    right.set_ylabel("number of people")
    plt.show()
