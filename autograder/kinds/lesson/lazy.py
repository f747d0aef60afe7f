"""Answers that take no thought, written for any exercise. None of them may earn a point."""

import inspect
from typing import Any

from autograder.course.master import Exercise

# These wrap the model solution, to borrow the form of its result.
_FILLED = """
def _filled(value, number):
    import numpy as np
    if isinstance(value, dict):
        return {{key: _filled(part, number) for key, part in value.items()}}
    if isinstance(value, (tuple, list, set, frozenset)):
        return type(value)(_filled(part, number) for part in value)
    return np.full_like(value, number)[()] if value is not None else number

def {name}(*args, _model={name}, **kwargs):
    return _filled(_model(*args, **kwargs), {number})
"""
_CONSTANT = """
def {name}(*args, _model={name}, _first=[], **kwargs):
    if not _first:
        _first.append(_model(*args, **kwargs))
    return _first[0]
"""


def lazy_answers(exercise: Exercise, model: dict[str, Any]) -> dict[str, str]:
    """Source by description, each to be run after the model solution."""
    name = exercise.name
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
        wanted = inspect.signature(model[helper]).parameters
        spare = iter([p for p in parameters if p not in wanted])
        arguments = [
            f"{p.name}={p.name if p.name in parameters else next(spare, None)}"
            for p in wanted.values()
            if p.name in parameters or p.default is p.empty
        ]
        answers[f"returns the result of {helper}"] = returning(f"{helper}({', '.join(arguments)})")
    return answers
