"""Putting the model solution's helpers in place of the student's. They run in a sandbox of their own."""

import builtins
import itertools
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from autograder.checks.calls import BUILD, SET, Form, Instance
from autograder.sandbox import bans

Ask = Callable[[str, bool, Any, dict[str, Any]], Any]  # of a helper, whether tables stay tables, arguments


class Helper(NamedTuple):
    form: Form
    methods: Collection[str]
    meets_tables: Collection[str]  # its members that take a table as it is; "" is the helper itself

    def allows(self, member: str, args: Any) -> bool:
        """Only what the class offers. Python's own members lead to its code."""
        name = args[0] if member == SET else member
        return type(name) is str and (not name.startswith("_") or (name == member and name in self.methods))


def lend(helpers: dict[str, Any], namespace: dict[str, Any], ask: Ask) -> Callable[[], None]:
    """A function that replaces the helpers, and does so again if they have been defined anew."""
    stand_ins = [(name, h[0], _stand_in(name, Helper(*h), ask)) for name, h in helpers.items()]

    def replace() -> None:
        for name, form, outside in stand_ins:
            own = namespace.get(name)
            if form == "variable":
                namespace[name] = outside()
            elif form == "class":
                aliases = [key for key, value in namespace.items() if value is own and isinstance(own, type)]
                namespace.update(dict.fromkeys([name, *aliases], outside))
            # Redirecting the function itself also catches aliases and default arguments.
            elif not bans.redirect(own, outside):
                namespace[name] = outside

    return replace


def _stand_in(name: str, helper: Helper, ask: Ask) -> Any:
    if helper.form == "class":
        return _remote_class(name, helper, ask)
    return lambda *args, **kwargs: ask(name, "" in helper.meets_tables, args, kwargs)


def _remote_class(name: str, helper: Helper, ask: Ask) -> type:
    numbers = itertools.count(1)

    def sent(value: Any) -> Any:
        return Instance(value._number) if isinstance(value, Remote) else value

    def take(this: Any, on: int, member: str, args: Any, kwargs: dict[str, Any]) -> Any:
        step = next(numbers), on, member, args and [*map(sent, args)]
        value, kinds, message = ask(
            name, member in helper.meets_tables, step, {key: sent(v) for key, v in kwargs.items()}
        )
        if kinds:
            raise next(getattr(builtins, kind) for kind in kinds if hasattr(builtins, kind))(message)
        if not isinstance(value, Instance):
            return value
        result = this if on in (BUILD, value.number) else object.__new__(cls)
        vars(result)["_number"] = value.number
        return result

    class Remote:
        _number: int

        def __init__(self, *args: Any, **kwargs: Any) -> None:
            take(self, BUILD, "", args, kwargs)

        def __getattr__(self, member: str) -> Any:
            if member.startswith("_"):
                raise AttributeError(member)
            return take(self, self._number, member, None, {})

        def __setattr__(self, member: str, value: Any) -> None:
            if member.startswith("_") or "_number" not in vars(self):
                vars(self)[member] = value
            else:
                take(self, self._number, SET, (member, value), {})

    def method(member: str) -> Callable[..., Any]:
        return lambda this, /, *args, **kwargs: take(this, this._number, member, args, kwargs)

    cls: type = type(name, (Remote,), {m: method(m) for m in helper.methods if m not in vars(Remote)})
    return cls
