"""Data loading and drawing for the perceptron notebook. Nothing here is graded."""

import io
import itertools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import Image
from matplotlib.axes import Axes
from PIL import Image as Picture

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
PETAL = ("petal_length", "petal_width")
ALL = ("sepal_length", "sepal_width", *PETAL)
Updates = list[tuple[int, np.ndarray]]  # the row that caused each update, and the weights after it


def load_iris(positive: str, negative: str, columns: Sequence[str] = ALL) -> tuple[np.ndarray, np.ndarray]:
    """The flowers of two species, in file order: X in centimetres, and labels +1 and -1."""
    file = Path(__file__).parent / "data" / "iris.csv"
    table = np.genfromtxt(file, delimiter=",", names=True, dtype=None, encoding="utf-8")
    table = table[np.isin(table["species"], [positive, negative])]
    return np.column_stack([table[name] for name in columns]), np.where(table["species"] == positive, 1, -1)


def follow(update: Callable[..., np.ndarray], Xh: np.ndarray, y: np.ndarray, most: int) -> Updates:
    """The first `most` changes that `update` makes while it is shown the rows over and over."""
    rows = itertools.islice(itertools.cycle(range(len(y))), most * len(y))
    states = itertools.accumulate(
        rows, lambda s, i: (i, np.array(update(s[1].copy(), Xh[i], y[i]))), initial=(0, np.zeros(Xh.shape[1]))
    )
    changes = (new for old, new in itertools.pairwise(states) if not np.array_equal(old[1], new[1]))
    return list(itertools.islice(changes, most))


def all_species() -> None:
    _, ax = plt.subplots(figsize=(6.4, 3.8), layout="constrained")
    for name, colour, marker in (
        ("setosa", BLUE, "o"),
        ("versicolor", ORANGE, "s"),
        ("virginica", "#009e73", "^"),
    ):
        length, width = load_iris(name, name, PETAL)[0].T
        ax.scatter(length, width, s=22, color=colour, marker=marker, alpha=0.7, label=name)
    ax.set(xlabel="petal length (cm)", ylabel="petal width (cm)")
    ax.legend()
    plt.show()


def boundaries(
    X: np.ndarray,
    y: np.ndarray,
    results: Mapping[str, np.ndarray],
    predict: Callable[..., np.ndarray],
    names: tuple[str, str],
) -> None:
    """One panel for each title and its weights."""
    _, axes = plt.subplots(1, len(results), figsize=(9, 3.6), layout="constrained")
    for ax, (title, w) in zip(axes, results.items(), strict=True):
        _regions(ax, X, y, w, predict, names, lowest=(0, -0.2))
        ax.set_title(title)
    plt.show()


def animate(
    X: np.ndarray, y: np.ndarray, path: Updates, predict: Callable[..., np.ndarray], names: tuple[str, str]
) -> Image:
    frames = []
    for step, (row, w) in enumerate(path, 1):
        figure, ax = plt.subplots(figsize=(6.4, 3.8), dpi=90, layout="constrained")
        _regions(ax, X, y, w, predict, names, lowest=(-2, -1.2))  # the first boundaries pass near the origin
        ax.scatter(X[row, 0], X[row, 1], s=240, facecolors="none", edgecolors="black", linewidths=1.5)
        ax.set_title(f"After update {step} of {len(path)}:  w = ({', '.join(f'{v:.1f}' for v in w)})")
        figure.savefig(png := io.BytesIO(), format="png")
        plt.close(figure)
        frames.append(Picture.open(png).convert("RGB"))
    pauses = [1200] * (len(frames) - 1) + [3000]
    frames[0].save(
        gif := io.BytesIO(), "gif", save_all=True, append_images=frames[1:], duration=pauses, loop=0
    )
    return Image(gif.getvalue(), format="gif")  # type: ignore[no-untyped-call]


def _regions(
    ax: Axes,
    X: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    predict: Callable[..., np.ndarray],
    names: tuple[str, str],
    lowest: tuple[float, float],
) -> None:
    a, b = np.meshgrid(
        *(np.linspace(low, high, 200) for low, high in zip(lowest, X.max(0) + 0.4, strict=True))
    )
    grid = np.column_stack([np.ones(a.size), a.ravel(), b.ravel()])
    labels = np.reshape(predict(grid, np.asarray(w)), a.shape)
    ax.contourf(a, b, labels, levels=[-2, 0, 2], colors=[ORANGE, BLUE], alpha=0.13)
    if np.ptp(labels):
        ax.contour(a, b, (grid @ w).reshape(a.shape), levels=[0], colors="black", linewidths=1.2)
    for label, name, colour, marker in ((1, names[0], BLUE, "o"), (-1, names[1], ORANGE, "s")):
        length, width = X[y == label].T
        ax.scatter(length, width, s=22, color=colour, marker=marker, alpha=0.8, label=f"{name} ({label:+d})")
    ax.set(xlabel="petal length (cm)", ylabel="petal width (cm)")
    ax.legend(loc="lower right")


def error_curves(latest: Sequence[float], pocket: Sequence[float]) -> None:
    _, ax = plt.subplots(figsize=(6.8, 3.8), layout="constrained")
    ax.plot(
        np.arange(1, len(latest) + 1), latest, color=GREY, linewidth=0.6, label="perceptron: current weights"
    )
    ax.step(
        np.arange(len(pocket)), pocket, where="post", color=BLUE, linewidth=2.2, label="Pocket: best so far"
    )
    ax.set(xlabel="updates", ylabel="error rate on the 100 flowers", ylim=(0, 0.6))
    ax.legend(loc="upper right", ncols=2)
    plt.show()
