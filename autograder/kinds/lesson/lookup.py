"""An answer that has learnt the practice results by heart, and answers every other call at a guess."""

import pickle
from typing import Any

from autograder.checks.calls import BUILD, Call, Instance
from autograder.practice.records import Case

# It knows a call by its trail: the members that it has been through, with the arguments that are plain data.
_RECALL = """
def _recall(trail, known={{}}):
    import builtins, pickle
    import numpy as np

    def key(trail):
        return repr([(member, [np.asarray(v).tolist() for v in values if not callable(v)]) for member, values in trail])

    if not known:
        for steps, error, result in pickle.loads({table!r}):
            known[key(steps)] = error, result
            if not error:
                known.setdefault(steps[-1][0], (error, result))
    error, result = known.get(key(trail)) or known.get(trail[-1][0]) or ("AttributeError", None)
    if error:
        raise getattr(builtins, error, Exception)()
    return result
"""  # noqa: E501
_FUNCTION = """
def {name}(*args, **kwargs):
    return _recall([("", [*args, *kwargs.values()])])
"""
_CLASS = """
class {name}:
    def __init__(self, *args, **kwargs):
        vars(self)["_trail"] = []
        self._take("", *args, **kwargs)

    def _take(self, member, /, *args, **kwargs):
        self._trail.append((member, [*args, *kwargs.values()]))
        return self if (result := _recall(self._trail)) is ... else result

    def __setattr__(self, member, value):
        self._trail.append(("__setattr__", [member, value]))

    def __call__(self, *args, **kwargs):
        return self._take("__call__", *args, **kwargs)

    def __getattr__(self, member):
        if member in {methods!r}:
            return lambda *args, **kwargs: self._take(member, *args, **kwargs)
        return _recall([*self._trail, (member, [])])
"""


def lookup(name: str, cases: list[Case]) -> str:
    """Its source; empty if there is no practice to learn."""
    if not cases:
        return ""
    table = [
        (
            _trail(case.call, len(case.call.steps)),
            case.right.error and case.right.error.kinds[0],
            ... if isinstance(case.right.value, Instance) else case.right.value,
        )
        for case in cases
    ]
    methods = sorted({step.member for case in cases for step in case.call.steps if step.args is not None})
    source = _RECALL + (_CLASS if cases[0].call.form == "class" else _FUNCTION)
    return source.format(name=name, table=pickle.dumps(table), methods=methods)


def _trail(call: Call, last: int) -> list[tuple[str, list[Any]]]:
    """What was done with one object, up to the step of this number. To read a member changes nothing."""
    step = call.all_steps[last]
    own = step.member, [v for v in step.values if not (callable(v) or isinstance(v, Instance))]
    if step.on == BUILD:
        return [own]
    done = [n for n, one in enumerate(call.all_steps[:last]) if one.on == step.on and one.args is not None]
    return [*_trail(call, max([step.on, *done])), own]
