"""Nobody watches a graded run, so code that only shows or asks something must cost no marks."""

import builtins
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any, Self

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from autograder.sandbox.bans import Substitutes

# Colab has these. They only draw, show progress or compile, so a function's result is the same without them.
COSMETIC = ("tqdm", "seaborn", "plotly", "ipywidgets", "numba")


class Inert(types.ModuleType):
    """Accepts any use, and hands on the function that it decorates or the items that it wraps."""

    _items: Iterable[Any] = ()

    def __getattr__(self, name: str) -> "Inert":
        if name.startswith("__"):
            raise AttributeError(name)
        return Inert(name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        first = args[0] if args else kwargs.get("iterable", ())
        if isinstance(first, types.FunctionType):
            return first
        result = Inert(self.__name__)
        result._items = range(*args) if self.__name__ in ("trange", "prange") else first
        return result

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        return None


def silence_displays() -> None:
    sys.meta_path.insert(0, Substitutes(COSMETIC, Inert))
    sys.breakpointhook = _nothing
    # As in a notebook, showing a figure is the end of it. Drawing one costs more than a whole exercise.
    vars(plt).update(show=lambda *_, **__: plt.close("all"), pause=_nothing, savefig=_nothing, draw=_nothing)
    for method in ("savefig", "tight_layout", "show"):
        setattr(Figure, method, _nothing)
    plt.rcParams["figure.max_open_warning"] = 0


def press_enter() -> None:
    """For graded calls. While the cells load, `input` fails instead, which ends a loop that asks again."""
    vars(builtins)["input"] = lambda *_: ""


def _nothing(*_: Any, **__: Any) -> None:
    return None
