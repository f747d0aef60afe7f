"""Data loading and drawing for the IRLS notebook. Nothing here is graded."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import MaxNLocator

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#777777"
PILOT = slice(450, 460)  # ten consecutive rows that happen to be separable
Function = Callable[..., Any]


def load_adult() -> tuple[np.ndarray, np.ndarray]:
    """The design matrix (1, age, weekly hours), and labels that are 1 for an income above 50000 dollars."""
    table = np.loadtxt(Path(__file__).parent / "data" / "adult.csv", delimiter=",", skiprows=1, dtype=int)
    return np.column_stack([np.ones(len(table)), table[:, :2]]), table[:, 2]


def parabolas(
    loss_and_gradient: Function, hessian: Function, Xh: np.ndarray, y: np.ndarray, starts: Sequence[float]
) -> None:
    _, axes = plt.subplots(1, len(starts), figsize=(8.4, 3.6), sharey=True, layout="constrained")
    grid, along = np.linspace(-14, 4, 91), np.eye(Xh.shape[1])[0]
    curve = [loss_and_gradient(Xh, y, b * along)[0] for b in grid]
    for ax, start in zip(axes, starts, strict=True):
        loss, gradient = loss_and_gradient(Xh, y, start * along)
        curvature = np.asarray(hessian(Xh, start * along))[0, 0]
        parabola = loss + gradient[0] * (grid - start) + curvature / 2 * (grid - start) ** 2
        end = start - gradient[0] / curvature
        landed = loss_and_gradient(Xh, y, end * along)[0]
        ax.plot(grid, curve, color=BLUE, linewidth=2, label="loss")
        ax.plot(grid, parabola, color=ORANGE, linestyle="--", label="parabola at the start")
        ax.plot(start, loss, "o", color="black", label="start")
        ax.vlines(end, loss - gradient[0] ** 2 / (2 * curvature), landed, color=GREY, linestyle=":")
        ax.plot(end, landed, "*", color="black", markersize=11, label="after the full step")
        ax.set(xlabel="intercept", title=f"From {start:g}: loss {loss:.2f} → {landed:.2f}")
    axes[0].set(ylabel="mean loss", ylim=(-3.6, 4))
    axes[0].legend(loc="lower left")
    plt.show()


def print_steps(
    step: Function, loss_and_gradient: Function, Xh: np.ndarray, y: np.ndarray, start: list[float], steps: int
) -> None:
    path = [np.array(start, dtype=float)]
    for _ in range(steps):
        path.append(np.array(step(Xh, y, path[-1])))
    print("step   intercept        age      hours        loss   |gradient|   largest |logit|")
    for k, w in enumerate(path):
        loss, gradient = loss_and_gradient(Xh, y, w)
        weights = "".join(f"{value:11.6f}" for value in w)
        print(f"{k:4} {weights}{loss:12.7f}{np.linalg.norm(gradient):13.1e}{np.abs(Xh @ w).max():18.1f}")


def race(fit_newton: Function, loss_and_gradient: Function, Xh: np.ndarray, y: np.ndarray) -> None:
    _, ax = plt.subplots(figsize=(7.2, 4), layout="constrained")
    standardised = np.column_stack([Xh[:, 0], (Xh[:, 1:] - Xh[:, 1:].mean(0)) / Xh[:, 1:].std(0)])
    for name, design, style in (("raw", Xh, "-"), ("standardised", standardised, "--")):
        path = _newton_path(fit_newton, design, y, l2=0.0)
        newton = [np.linalg.norm(loss_and_gradient(design, y, w)[1]) for w in path]
        w, rate, descent = path[0], 4 * len(y) / np.linalg.norm(design, 2) ** 2, []
        for _ in range(41):
            gradient = loss_and_gradient(design, y, w)[1]
            descent.append(np.linalg.norm(gradient))
            w = w - rate * gradient
        ax.semilogy(newton, style, color=BLUE, marker="o", markersize=4, label=f"Newton, {name}")
        ax.semilogy(descent, style, color=ORANGE, label=f"gradient descent, {name}")
    ax.set(xlabel="steps", ylabel="norm of the gradient")
    ax.legend(loc="lower right", ncols=2, fontsize=9)
    plt.show()


def _newton_path(fit_newton: Function, Xh: np.ndarray, y: np.ndarray, l2: float) -> list[np.ndarray]:
    """The weights at zero and after each step, from one call for each step."""
    path, converged = [np.zeros(Xh.shape[1])], False
    while not converged and len(path) <= 40:
        w, _, converged = fit_newton(Xh, y, l2=l2, max_iter=1, w0=path[-1].copy())
        path.append(np.array(w))
    return path


def separation(fit_newton: Function, Xh: np.ndarray, y: np.ndarray) -> None:
    _, (left, right) = plt.subplots(1, 2, figsize=(8.4, 3.6), layout="constrained")
    paths = {l2: _newton_path(fit_newton, Xh, y, l2) for l2 in (0, 1)}
    for label, name, colour, marker in ((1, "high income", BLUE, "o"), (0, "lower income", ORANGE, "s")):
        left.scatter(*Xh[y == label, 1:].T, color=colour, marker=marker, label=name)
    age, hours = np.meshgrid(left.get_xlim(), left.get_ylim())
    w = paths[0][-1]
    left.contour(age, hours, w[0] + w[1] * age + w[2] * hours, levels=[0], colors="black", linewidths=1.2)
    left.set(xlabel="age (years)", ylabel="hours worked per week")
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    for (l2, path), colour in zip(paths.items(), ("black", "#009e73"), strict=True):
        right.plot(np.linalg.norm(path, axis=1), color=colour, marker="o", markersize=4, label=f"l2 = {l2}")
    right.set(xlabel="Newton steps", ylabel="norm of the weights")
    right.xaxis.set_major_locator(MaxNLocator(integer=True))
    right.legend()
    plt.show()


def by_age(age: np.ndarray, y: np.ndarray, fits: dict[str, np.ndarray]) -> None:
    _, ax = plt.subplots(figsize=(7.2, 4), layout="constrained")
    ages, group, counts = np.unique(age, return_inverse=True, return_counts=True)
    shares = np.bincount(group, y) / counts
    ax.scatter(ages, shares, s=3 + counts / 15, color=GREY, alpha=0.6, label="observed (larger: more people)")
    for (name, p), colour, style in zip(fits.items(), (ORANGE, BLUE), ("--", "-"), strict=True):
        ax.plot(ages, np.bincount(group, p) / counts, style, color=colour, linewidth=2, label=name)
    ax.set(xlabel="age (years)", ylabel="fraction with a high income")
    ax.legend(loc="upper left")
    plt.show()
