"""Data loading and drawing for the stepwise notebook. Nothing here is graded."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
NAMES = ("age", "sex", "bmi", "bp", "s1", "s2", "s3", "s4", "s5", "s6")
Risk = Callable[[Collection[int]], float]
Search = Callable[[Risk, int], object]
Risks = dict[frozenset[int], float]


def load_diabetes(noise: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """X and the progression y. After the ten features, X has `noise` columns of random numbers."""
    table = np.loadtxt(Path(__file__).parent / "data" / "diabetes.csv", delimiter=",", skiprows=1)
    useless = np.random.default_rng(0).normal(size=(noise, len(table))).T
    return np.hstack([table[:, :-1], useless]), table[:, -1]


def named(subset: Iterable[int]) -> str:
    return ", ".join(NAMES[int(j)] for j in sorted(subset)) or "nothing"


def asked(search: Search, risk: Risk, d: int) -> Risks:
    """Run a search, and keep the risk of each distinct subset that it asks about."""
    seen: Risks = {}

    def noting(subset: Collection[int]) -> float:
        key = frozenset(map(int, subset))
        if key not in seen:
            seen[key] = risk(key)
        return seen[key]

    search(noting, d)
    return seen


def _winners(risks: Risks) -> list[frozenset[int]]:
    """The subset of least risk of each size, from size 0 up."""
    by_size = {len(subset): subset for subset in sorted(risks, key=lambda subset: -risks[subset])}
    return [by_size[size] for size in sorted(by_size)]


def correlations(X: np.ndarray, y: np.ndarray) -> None:
    figure, ax = plt.subplots(figsize=(6.8, 5.2), layout="constrained")
    labels, table = [*NAMES, "progression"], np.corrcoef(X.T, y)
    figure.colorbar(ax.imshow(table, cmap="RdBu", vmin=-1, vmax=1), label="correlation")
    for (i, j), value in np.ndenumerate(table):
        colour = "white" if abs(value) > 0.6 else "black"
        ax.text(j, i, f"{value:.2f}", ha="center", va="center", fontsize=7, color=colour)
    ax.set_xticks(range(len(labels)), labels, rotation=45, ha="right")
    ax.set_yticks(range(len(labels)), labels)
    ax.set(xlabel="feature", ylabel="feature")
    plt.show()


def growing_model(sizes: Sequence[int], training: Sequence[float], validated: Sequence[float]) -> None:
    _, ax = plt.subplots(figsize=(6.8, 3.8), layout="constrained")
    ax.axvspan(len(NAMES), max(sizes), color=GREY, alpha=0.12, label="columns of pure noise")
    ax.plot(sizes, validated, color=ORANGE, marker="s", markersize=3, label="cross-validated")
    ax.plot(sizes, training, color=BLUE, marker="o", markersize=3, label="training (RSS / N)")
    ax.set(xlabel="columns in the model", ylabel="mean squared error")
    ax.legend()
    plt.show()


def risk_against_size(tables: Mapping[str, Risks]) -> None:
    figure, axes = plt.subplots(1, len(tables), figsize=(10, 3.8), layout="constrained")
    for ax, (name, risks) in zip(axes, tables.items(), strict=True):
        least = np.array([risks[subset] for subset in _winners(risks)])
        sizes = [len(s) for s in risks] + np.random.default_rng(0).uniform(-0.2, 0.2, len(risks))
        ax.scatter(sizes, list(risks.values()), s=11, color="#444444", linewidths=0, label="one subset")
        ax.plot(least, color=BLUE, linewidth=2, label="best of each size")
        ax.plot(least.argmin(), least.min(), "*", color=ORANGE, markersize=13, label="best of all")
        span = least[2] - least.min()
        limits = least.min() - 0.15 * span, least.min() + 1.6 * span
        ax.set(xlabel="columns in the subset", ylabel=name, xticks=range(len(least)), ylim=limits)
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    plt.show()


def greedy_against_best(path: Sequence[Collection[int]], risks: Risks) -> None:
    figure, ax = plt.subplots(figsize=(6.8, 4.2), layout="constrained")
    greedy, best = [frozenset(map(int, subset)) for subset in path], _winners(risks)
    order = sorted(range(len(NAMES)), key=lambda j: -sum(j in subset for subset in greedy))
    for size in (size for size, subset in enumerate(best) if subset != greedy[size]):
        ax.axvspan(size - 0.5, size + 0.5, color=ORANGE, alpha=0.13, linewidth=0)
    forward, exhaustive = (
        np.array([(len(subset), order.index(j)) for subset in subsets for j in subset]).T
        for subsets in (greedy, best)
    )
    ax.scatter(forward[0], forward[1], s=45, color=BLUE, label="in your forward path")
    ax.scatter(
        exhaustive[0],
        exhaustive[1],
        s=190,
        facecolors="none",
        edgecolors=ORANGE,
        label="in the best subset of that size",
    )
    ax.set_yticks(range(len(order)), [NAMES[j] for j in order])
    ax.set(xlabel="columns in the subset", ylabel="feature, in order of entry", xticks=range(1, len(best)))
    figure.legend(loc="outside upper center", ncols=2, borderpad=0.7)
    plt.show()


def models_fitted(sizes: Sequence[int], counts: Mapping[str, Sequence[int]]) -> None:
    _, ax = plt.subplots(figsize=(6.8, 3.8), layout="constrained")
    styles = zip((ORANGE, BLUE, GREEN, "black"), ("s-", "o-", "x--", "^:"), strict=True)
    for (name, found), (colour, style) in zip(counts.items(), styles, strict=True):
        ax.semilogy(sizes[: len(found)], found, style, color=colour, fillstyle="none", label=name)
    ax.set(
        xlabel="columns to choose from, d",
        ylabel="distinct models fitted",
        xticks=range(0, max(sizes) + 1, 2),
    )
    ax.legend()
    plt.show()
