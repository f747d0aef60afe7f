"""Two catalogued mistakes in one function: an entry that calls the model solution calls the other instead."""

import sys
from typing import Any

from autograder.checks.calls import Callee
from autograder.kinds.lesson.catalogue import Catalogue
from autograder.sandbox.replies import Local

MAX_STEPS = 100_000  # calls and returns; each entry ends by itself, but no author has tried them together


def nested(
    catalogue: Catalogue, exercise: str, outer: str, inner: str, most_steps: int = MAX_STEPS
) -> Callee | None:
    """None if the outer entry is not built on the model solution."""
    functions = {variant.name: variant for variant in catalogue.of(exercise)}
    if f"plain_{exercise}" not in functions[outer].source:
        return None
    namespace = functions[outer].function.__globals__
    model = namespace[exercise]

    def run(entry: str, callee: Any, *args: Any, **kwargs: Any) -> Any:
        before, namespace[exercise] = namespace[exercise], callee
        try:
            return functions[entry].function(*args, **kwargs)
        finally:
            namespace[exercise] = before

    def both(*args: Any, **kwargs: Any) -> Any:
        steps, profiler = iter(range(most_steps)), sys.getprofile()

        def count(*_: Any) -> None:
            if next(steps, None) is None:
                raise TimeoutError

        def count_lines(*_: Any) -> Any:  # a loop of operators alone makes no call
            if next(lines, None) is None:
                raise TimeoutError
            return count_lines

        lines, tracer = iter(range(2 * most_steps)), sys.gettrace()
        sys.setprofile(count)
        sys.settrace(count_lines)
        try:
            return run(outer, lambda *a, **k: run(inner, model, *a, **k), *args, **kwargs)
        finally:
            sys.settrace(tracer)
            sys.setprofile(profiler)
            namespace[exercise] = model

    return Local({exercise: both})
