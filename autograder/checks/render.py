"""Calls and values as Python text, for a student to read and to paste into the notebook."""

import math
import textwrap
from typing import Any

import numpy as np

from autograder.checks.calls import BUILD, SET, Call, Instance, Lambda, Step
from autograder.checks.tables import is_table, table_literal, table_view

MAX_PASTED = 1500  # entries of an argument
MAX_SHOWN = 24  # entries of a result
DIGITS = 8  # the same in arrays, lists and scalars, so that equal numbers look equal


def render_call(call: Call, last: str = "{}") -> str:
    """For a class, the lines that lead up to the last step. That one is put into `last`."""
    steps = call.all_steps
    used = {step.on for step in steps} | {v.number for v in call.values if isinstance(v, Instance)}
    lines = []
    for number, step in enumerate(steps):
        line = call.name if call.form == "variable" else _step(call.name, step)
        if step.raises:
            lines.append(f"try:\n{textwrap.indent(line, '    ')}\nexcept Exception:\n    pass")
        elif number in used:
            lines.append(f"{Instance(number)} = {line}")
        elif step.args is not None or number == len(call.steps):
            lines.append(last.format(line) if number == len(call.steps) else line)
    return "\n".join(lines)


def _step(name: str, step: Step) -> str:
    if step.member == SET and step.args:
        return f"{Instance(step.on)}.{step.args[0]} = {_literal(step.args[1])}"
    name = name if step.on == BUILD else f"{Instance(step.on)}.{step.member}"
    if step.args is None:
        return name
    arguments = [*map(_literal, step.args), *(f"{key}={_literal(v)}" for key, v in step.kwargs.items())]
    line = f"{name}({', '.join(arguments)})"
    return line if len(line) <= 72 else "\n    ".join([f"{name}(", *(f"{a}," for a in arguments)]) + "\n)"


def render_change(call: Call, position: int, name: str) -> str:
    """Lines that end by showing the argument as the call has left it."""
    before, using = f"{name} = {_literal(call.values[position])}", _with_text(call, position, name)
    return f"{before}\n{render_call(using)}\n{name}"


def render_count(call: Call, position: int, name: str) -> str:
    """Lines that end by showing how often the function that is passed in was called."""
    counting = _with_text(call, position, f"lambda *args: calls.append(args) or {name}(*args)")
    return f"{name} = {_literal(call.values[position])}\ncalls = []\n{render_call(counting)}\nlen(calls)"


class _Text(str):
    def __repr__(self) -> str:
        return str(self)


def _with_text(call: Call, position: int, text: str) -> Call:
    values = (_Text(text) if at == position else value for at, value in enumerate(call.values))
    first, *steps = (
        step._replace(
            args=step.args and tuple(next(values) for _ in step.args),
            kwargs={key: next(values) for key in step.kwargs},
        )
        for step in call.all_steps
    )
    return call._replace(args=first.args or (), kwargs=first.kwargs, steps=tuple(steps))


def render_difference(call: Call, found: Any, wanted: Any) -> tuple[str, str, str]:
    """The call and the two results. Where these would look the same, it is the entry that differs most."""
    text, shown = render_call(call), (render_value(found), render_value(wanted))
    if shown[0] != shown[1] or not (place := _widest_gap(found, wanted)):
        return text, *shown
    _, path, a, b = place
    return render_call(call, "float({}" + path.replace("{", "{{").replace("}", "}}") + ")"), repr(a), repr(b)


def _widest_gap(found: Any, wanted: Any) -> tuple[float, str, float, float] | None:
    """Its size, the subscripts that lead to it, and the two numbers."""
    if isinstance(found, np.ndarray) and isinstance(wanted, np.ndarray) and found.shape == wanted.shape:
        if not (found.size and found.dtype.kind in "biuf" and wanted.dtype.kind in "biuf"):
            return None
        gaps = np.nan_to_num(np.abs(1.0 * found - wanted)) + (np.isnan(1.0 * found) != np.isnan(1.0 * wanted))
        at = tuple(map(int, np.unravel_index(gaps.argmax(), gaps.shape)))
        path = "".join(f"[{index}]" for index in at)
        return (float(gaps[at]), path, float(found[at]), float(wanted[at])) if gaps[at] else None
    keys: Any = ()
    if isinstance(found, dict) and isinstance(wanted, dict):
        keys = [key for key in wanted if key in found]
    elif isinstance(found, list | tuple) and isinstance(wanted, list | tuple):
        keys = range(min(len(found), len(wanted)))
    elif isinstance(found, float | np.floating) and isinstance(wanted, float | np.floating):
        return _widest_gap(np.asarray(found), np.asarray(wanted))
    places = ((key, _widest_gap(found[key], wanted[key])) for key in keys)
    return max(((at[0], f"[{key!r}]{at[1]}", at[2], at[3]) for key, at in places if at), default=None)


def _literal(value: Any) -> str:
    """Every digit is kept, so that the pasted call fails as the hidden one did."""
    if isinstance(value, Lambda):
        values = ", ".join(f"{name}={_literal(v)}" for name, v in value.values.items())
        return f"(lambda {', '.join(value.values)}: {value.source})({values})" if values else value.source
    if isinstance(value, np.ndarray):
        if value.size > MAX_PASTED:
            return f"np.random.default_rng(0).normal(size={value.shape})"
        if value.size == 0:
            return f"np.zeros({value.shape}, dtype={value.dtype.name!r})"
        usual = value.dtype in (np.float64, np.int64, np.bool_)
        return f"np.array({_literal(value.tolist())}{'' if usual else f', dtype={value.dtype.name!r}'})"
    if is_table(value):
        too_large = f"<a {type(value).__name__} of shape {value.shape}>"
        return too_large if value.size > MAX_PASTED else table_literal(value, _literal)
    if isinstance(value, np.generic):
        return _literal(value.item())
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    return f"<{value.__name__}>" if hasattr(value, "__name__") else repr(value)


def is_pasteable(call: Call) -> bool:
    return all(not (isinstance(v, np.ndarray) or is_table(v)) or v.size <= MAX_PASTED for v in call.values)


def render_value(value: Any, depth: int = 0) -> str:
    """A short view of a result, which may be anything that a hostile sandbox can encode."""
    if depth > 3:
        return "..."
    if isinstance(value, np.ndarray):
        if value.ndim > 3:
            return f"<an array of shape {value.shape}>"
        text = np.array2string(
            value, 500, separator=", ", formatter={"all": render_value}, threshold=MAX_SHOWN, edgeitems=3
        )
        return text + (f"  (shape {value.shape})" if value.size > MAX_SHOWN else "")
    if is_table(value):
        return table_view(value)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dict):
        items = [
            f"{render_value(k, 3)}: {render_value(value[k], depth + 1)}" for k in list(value)[:MAX_SHOWN]
        ]
        return "{" + ", ".join(items)[:1500] + "}"
    if isinstance(value, list | tuple | frozenset):
        shown = MAX_SHOWN if depth == 0 else 10
        items = [render_value(item, depth + 1) for item in list(value)[:shown]]
        items = sorted(items) if isinstance(value, frozenset) else items
        items += [f"... {len(value)} in all"] if len(value) > shown else []
        brackets = "[]" if isinstance(value, list) else "()" if isinstance(value, tuple) else "{}"
        return brackets[0] + ", ".join(items)[:1500] + brackets[1]
    return repr(float(f"{value:.{DIGITS}g}")) if isinstance(value, float) else repr(value)[:200]
