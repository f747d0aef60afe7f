"""Data loading and drawing for the notebook on generalised linear models. Nothing here is graded."""

from collections.abc import Callable
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
HEALTH = ("physlm", "disea", "hlthg", "hlthf", "hlthp")
FEATURES = ("lncoins", "idp", "lpi", "fmde", *HEALTH)
MOST_VISITS = 15
Elementwise = Callable[..., np.ndarray]


def load_rand() -> np.ndarray:
    """The whole table. Take a column by its name, as in table["mdvis"]."""
    return np.genfromtxt(Path(__file__).parent / "data" / "randhie.csv", delimiter=",", names=True)


def columns(table: np.ndarray, names: tuple[str, ...]) -> np.ndarray:
    return np.column_stack([table[name] for name in names])


def visit_counts(visits: np.ndarray, means: np.ndarray | None = None) -> None:
    """How often each count occurs; with `means`, also how often Poisson counts of those means would."""
    _, ax = plt.subplots(figsize=(6.4, 3.6), layout="constrained")
    counts = np.arange(MOST_VISITS + 1)
    seen = np.bincount(np.minimum(visits, MOST_VISITS).astype(int)) / len(visits)
    ax.bar(counts, seen, color=GREY, alpha=0.55, label="observed")
    if means is not None:
        probabilities = np.cumprod([np.exp(-means), *(means / k for k in counts[1:-1])], axis=0).mean(axis=1)
        ax.plot(
            counts,
            [*probabilities, 1 - probabilities.sum()],
            "o-",
            color=BLUE,
            label="if the model were true",
        )
        ax.legend()
    ax.set_xticks(counts, [*map(str, counts[:-1]), f"{MOST_VISITS}+"])
    ax.set(xlabel="visits to a doctor in one year", ylabel="fraction of the rows")
    plt.show()


def links(mean: Elementwise, variance: Elementwise) -> None:
    _, axes = plt.subplots(1, 3, figsize=(8.4, 3.2), layout="constrained")
    panels = (
        ("gaussian", "Gaussian: identity link", 3),
        ("bernoulli", "Bernoulli: logit link", 6),
        ("poisson", "Poisson: log link", 3),
    )
    for ax, (family, title, reach) in zip(axes, panels, strict=True):
        eta = np.linspace(-reach, reach, 121)
        ax.axhline(0, color=GREY, linewidth=0.6)
        ax.plot(eta, mean(eta, family), color=BLUE, linewidth=2.6, label="mean")
        ax.plot(eta, variance(eta, family), "--", color=ORANGE, linewidth=1.8, label="variance")
        ax.set(xlabel="score η", title=title)
    axes[0].set_ylabel("mean and variance of y")
    axes[2].legend()
    plt.show()


def overshoot(loss: Callable[..., float], gradient: Elementwise, y: np.ndarray) -> None:
    """A Poisson model with only an intercept: its loss, and the parabola that Newton's method sees at 0."""
    ones, grid = np.ones((len(y), 1)), np.linspace(-0.3, 2.2, 51)

    def at(w: float) -> float:
        return loss(ones, y, np.array([w]), "poisson")

    slope = gradient(ones, y, np.zeros(1), "poisson")[0]
    _, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    ax.plot(grid, [at(w) for w in grid], color=BLUE, linewidth=2.2, label="the loss")
    ax.plot(grid, at(0) + slope * grid + grid**2 / 2, "--", color=GREY, label="Newton's parabola at 0")
    ax.axhline(at(0), color=GREY, linewidth=0.6)
    for w, name, colour in (
        (0, "start", "black"),
        (-slope, "full step", ORANGE),
        (-slope / 2, "half", GREEN),
    ):
        ax.plot(w, at(w), "o", color=colour)
        ax.annotate(name, (w, at(w)), (0, 9), textcoords="offset points", ha="right" if w else "left")
    ax.set(xlabel="intercept $w_0$", ylabel="mean Poisson loss")
    ax.legend(loc="upper center")
    plt.show()


def disease_curves(disease: np.ndarray, y: np.ndarray, curves: dict[str, Elementwise], quantity: str) -> None:
    """Fitted means against the disease index, over the observed means."""
    _, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    _observed_means(ax, disease, y)
    grid = np.linspace(0, disease.max(), 100)
    rows = np.column_stack([np.ones(len(grid)), grid])
    for (name, curve), colour, style in zip(curves.items(), (BLUE, ORANGE), ("-", "--"), strict=True):
        ax.plot(grid, curve(rows), style, color=colour, linewidth=2, label=name)
    ax.set(xlabel="index of chronic diseases", ylabel=quantity)
    ax.legend()
    plt.show()


def _observed_means(ax: Axes, x: np.ndarray, y: np.ndarray) -> None:
    bands = [x // 5 == band for band in np.unique(x // 5)]
    ax.scatter(
        [x[band].mean() for band in bands],
        [y[band].mean() for band in bands],
        s=[6 + 2 * np.sqrt(band.sum()) for band in bands],
        color=GREY,
        alpha=0.6,
        label="observed (larger dot: more rows)",
    )
