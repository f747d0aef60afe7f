"""Nobody watches a graded run, so code that only shows or asks something must cost no marks."""

import builtins
import sys
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure


def silence_displays() -> None:
    sys.breakpointhook = do_nothing
    # As in a notebook, showing a figure is the end of it. Drawing one costs more than a whole exercise.
    vars(plt).update(pause=do_nothing, savefig=do_nothing, draw=do_nothing)
    vars(plt)["show"] = lambda *_, **__: plt.close("all")
    for method in ("savefig", "tight_layout", "show"):
        setattr(Figure, method, do_nothing)
    plt.rcParams["figure.max_open_warning"] = 0


def press_enter() -> None:
    """For graded calls. While the cells load, `input` fails instead, which ends a loop that asks again."""
    vars(builtins)["input"] = lambda *_: ""


def do_nothing(*_: Any, **__: Any) -> None:
    return None
