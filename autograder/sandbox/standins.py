"""What a lesson can import: the offered libraries, and stand-ins for some that students have on Colab."""

import functools
import importlib.abc
import numbers
import sys
import types
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, NoReturn, Self

import numpy as np

# They only draw or compile, so a function's result is the same without them.
COSMETIC = ("seaborn", "plotly", "ipywidgets", "marimo", "numba")
# Imported out of habit. The import is free, but nothing can be computed with them.
HABITUAL = ("polars", "sympy", "torch", "tensorflow", "jax")
_NUMBA_TYPES = "float32 float64 double int8 int16 int32 int64 intp uint8 uint16 uint32 uint64 bool_"
_NUMBA_CODES = "f4 f8 i4 i8 b1"


def offer_only(modules: list[str]) -> None:
    sys.meta_path[sys.meta_path.index(PathFinder)] = _OfferedOnly(modules)
    # tqdm's bars for notebooks need a browser. Its plain ones count in the same way.
    use_bars("tqdm.notebook", source="tqdm.std")
    # Last, so that a course that offers the real library gets it.
    sys.meta_path.append(Substitutes([*COSMETIC, *HABITUAL], _stand_in))


def import_pandas_early(modules: list[str]) -> None:
    """Before a sandbox exists, but blind as one is to the optional packages that pandas looks for."""
    finders = sys.meta_path[:]
    sys.meta_path[finders.index(PathFinder)] = _OfferedOnly(modules)
    try:
        importlib.import_module("pandas")
    finally:
        sys.meta_path[:] = finders


class _OfferedOnly(importlib.abc.MetaPathFinder):
    def __init__(self, modules: list[str]) -> None:
        self._modules = modules
        self.invalidate_caches = PathFinder.invalidate_caches  # type: ignore[method-assign]
        self.find_distributions = PathFinder.find_distributions

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is None and fullname not in self._modules:
            path = [folder for folder in sys.path if not folder.endswith("-packages")]
        return PathFinder.find_spec(fullname, path, target)


class Substitutes(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Answers every import from `libraries` with what `make` returns for the module's name."""

    def __init__(self, libraries: Sequence[str], make: Callable[[str], types.ModuleType]) -> None:
        self._prefixes, self._make = tuple(f"{name}." for name in libraries), make

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: types.ModuleType | None = None
    ) -> ModuleSpec | None:
        is_ours = f"{fullname}.".startswith(self._prefixes)
        return ModuleSpec(fullname, self, is_package=True) if is_ours else None

    def create_module(self, spec: ModuleSpec) -> types.ModuleType:
        return self._make(spec.name)

    def exec_module(self, module: types.ModuleType) -> None:
        """A substitute has no code to run."""


class NeedsTheLibrary(Exception):
    """A stand-in was asked for a value that only the real library knows."""

    def __init__(self, library: str) -> None:
        super().__init__(f"the grader has only a stand-in for {library}")
        self.library = library


class StandIn(types.ModuleType):
    """Accepts any use that needs no value from it, and hands on a function that it decorates."""

    def __getattr__(self, name: str) -> "StandIn":
        if name.startswith("__"):
            raise AttributeError(name)
        return StandIn(f"{self.__name__}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if library_of(self) in (*HABITUAL, "numba"):
            self._refuse()
        return args[0] if args and isinstance(args[0], types.FunctionType) else self

    def __getitem__(self, _: object) -> Self:
        return self

    def __instancecheck__(self, _: object) -> bool:
        return False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        return None

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise NeedsTheLibrary(library_of(self))

    __iter__ = __len__ = __bool__ = __float__ = __index__ = __array__ = _refuse


def library_of(stand_in: StandIn) -> str:
    return stand_in.__name__.partition(".")[0]


def _stand_in(name: str) -> StandIn:
    module = StandIn(name)
    if library_of(module) == "numba":
        kinds = {kind: _NumbaType(kind) for kind in f"{_NUMBA_TYPES} {_NUMBA_CODES}".split()}
        vars(module).update(kinds, boolean=kinds["bool_"], void=_NumbaType("void"), prange=range)
        vars(module).update(jit=_jit, njit=_jit, vectorize=_vectorize, List=_List, Dict=_Dict)
        vars(module).update(typed=module, types=module)
    return module


class _NumbaType:
    """Serves as a dtype, as a cast, and in a signature such as `float64(float64[:])`."""

    def __init__(self, name: str) -> None:
        self.dtype = np.dtype(name)

    def __getitem__(self, _: object) -> Self:
        return self

    def __call__(self, *args: Any) -> Any:
        return self.dtype.type(args[0]) if args and isinstance(args[0], numbers.Number | np.bool_) else self


class _List(list[Any]):
    @classmethod
    def empty_list(cls, *_: Any, **__: Any) -> Self:
        return cls()


class _Dict(dict[Any, Any]):
    @classmethod
    def empty(cls, *_: Any, **__: Any) -> Self:
        return cls()


def _jit(function: Any = None, *_: Any, **__: Any) -> Any:
    return function if isinstance(function, types.FunctionType) else _jit


def _vectorize(function: Any = None, *_: Any, **__: Any) -> Any:
    if not isinstance(function, types.FunctionType):
        return _vectorize
    # np.vectorize would cut every result to the type of the first.
    each = np.frompyfunc(function, function.__code__.co_argcount, 1)
    return functools.wraps(function)(lambda *args: np.array(np.asarray(each(*args)).tolist())[()])


def use_bars(instead_of: str, source: str) -> None:
    """Make one of tqdm's modules offer the progress bars of another."""

    def make(name: str) -> types.ModuleType:
        bars, module = importlib.import_module(source), types.ModuleType(name)
        vars(module).update(tqdm=bars.tqdm, tqdm_notebook=bars.tqdm, trange=bars.trange, tnrange=bars.trange)
        return module

    sys.meta_path.insert(0, Substitutes([instead_of], make))
