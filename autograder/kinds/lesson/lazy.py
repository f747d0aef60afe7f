"""Answers that take no thought, written for any exercise. None of them may earn a point."""

import inspect
from typing import Any

from autograder.checks.compare import NOISE, distance, normalise
from autograder.course.master import Exercise

# These wrap the model solution, to borrow the form of its result.
_FILL = """
def _filled(value, number):
    import numpy as np
    if isinstance(value, dict):
        return {{key: _filled(part, number) for key, part in value.items()}}
    if isinstance(value, (tuple, list, set, frozenset)):
        return type(value)(_filled(part, number) for part in value)
    if hasattr(value, "iloc"):
        return value.map(lambda _: number)
    return np.full_like(value, number)[()] if value is not None else number
"""
_FILLED = (
    _FILL
    + """
def {name}(*args, _model={name}, **kwargs):
    return _filled(_model(*args, **kwargs), {number})
"""
)
_CONSTANT = """
def {name}(*args, _model={name}, _first=[], **kwargs):
    if not _first:
        _first.append(_model(*args, **kwargs))
    return _first[0]
"""
# It chains and raises as the model solution does. Every other result and attribute is `lazy`.
_CLASS = (
    _FILL
    + """
class {name}:
    _model, _first = {name}, {{}}

    def __init__(self, *args, **kwargs):
        vars(self)["_inner"] = self._model(*args, **kwargs)

    def __setattr__(self, member, value):
        setattr(self._inner, member, value)

    def __call__(self, *args, **kwargs):
        return self.__getattr__("__call__")(*args, **kwargs)

    def __getattr__(self, member):
        def lazy(value, *args):
            if value is self._inner:
                return self
            if isinstance(value, self._model):
                vars(other := object.__new__(type(self)))["_inner"] = value
                return other
            return {lazy}

        found = getattr(self._inner, member)
        if not callable(found):
            return lazy(found)
        return lambda *args, **kwargs: lazy(found(*args, **kwargs), *args)
"""
)


def _lazy_classes(name: str) -> dict[str, str]:
    results = {f"returns {value}": value for value in ("None", "0", "0.5")}
    results |= {f"returns all {n}s": f"_filled(value, {n})" for n in (0, 1)}
    results["returns its argument"] = "args[0] if args else None"
    results["always returns its first result"] = "self._first.setdefault(member, value)"
    return {label: _CLASS.format(name=name, lazy=lazy) for label, lazy in results.items()}


def _lazy_variables(exercise: Exercise, model: dict[str, Any]) -> dict[str, str]:
    name = exercise.name
    values = {f"is {value}": value for value in ("None", "0", "0.5", *exercise.helpers)}
    values |= {f"is all {n}s": f"_filled({name}, {n})" for n in (0, 1)}
    namespace = dict(model)
    exec(fill := _FILL.format(), namespace)
    # The right answer may happen to be 0.
    return {
        label: f"{fill}\n{name} = {value}"
        for label, value in values.items()
        if distance(normalise(eval(value, namespace)), normalise(model[name])) > NOISE
    }


def lazy_answers(exercise: Exercise, model: dict[str, Any]) -> dict[str, str]:
    """Source by description, each to be run after the model solution."""
    name = exercise.name
    if exercise.form != "function":
        return _lazy_classes(name) if exercise.form == "class" else _lazy_variables(exercise, model)
    parameters = inspect.signature(model[name]).parameters
    header = ", ".join(
        p.name if p.default is p.empty else f"{p.name}={p.default!r}" for p in parameters.values()
    )

    def returning(expression: str) -> str:
        return f"def {name}({header}):\n    return {expression}"

    answers = {f"returns {value}": returning(value) for value in ("None", "0", "0.5", *parameters)}
    answers |= {f"returns all {n}s": _FILLED.format(name=name, number=n) for n in (0, 1)}
    answers["always returns its first result"] = _CONSTANT.format(name=name)
    for helper in exercise.helpers:
        if not callable(model[helper]):
            answers[f"returns {helper}"] = returning(helper)
            continue
        wanted = inspect.signature(model[helper]).parameters
        spare = iter([p for p in parameters if p not in wanted])
        arguments = [
            f"{p.name}={p.name if p.name in parameters else next(spare, None)}"
            for p in wanted.values()
            if p.name in parameters or p.default is p.empty
        ]
        answers[f"returns the result of {helper}"] = returning(f"{helper}({', '.join(arguments)})")
    return answers
