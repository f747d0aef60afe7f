"""Taking the steps of a call on a class, where the class is. An object leaves only as its number."""

import inspect
from typing import Any

from autograder.checks.calls import BUILD, Instance


def methods_of(cls: type) -> dict[str, inspect.Signature]:
    """With their signatures as they are called on an object. Any other member is read as a value."""
    methods = {}
    for name, function in inspect.getmembers(cls, inspect.isfunction) + inspect.getmembers(
        cls, inspect.ismethod
    ):
        signature = inspect.signature(function)
        takes_self = inspect.isfunction(inspect.getattr_static(cls, name))
        methods[name] = signature.replace(parameters=[*signature.parameters.values()][takes_self:])
    return methods


class Objects:
    """Those of one class, each under the number of the step that first gave it."""

    def __init__(self, cls: Any) -> None:
        self._class = cls
        self._made: dict[int, Any] = {}
        self._kinds: set[type] = set()

    def take(self, number: int, on: int, member: str, args: Any, kwargs: dict[str, Any]) -> Any:
        """Build an object, read its member if `args` is None, or else call that."""
        value = self._class if on == BUILD else getattr(self._object(Instance(on)), member)
        if args is not None:
            value = value(*map(self._object, args), **{k: self._object(v) for k, v in kwargs.items()})
        if on == BUILD:
            self._kinds.add(type(value))
        if type(value) not in self._kinds:
            return value
        first = next((made_at for made_at, made in self._made.items() if made is value), number)
        self._made[first] = value
        return Instance(first)

    def _object(self, value: Any) -> Any:
        if not isinstance(value, Instance):
            return value
        if value.number not in self._made:
            raise TypeError("an earlier step returned no object of the class")
        return self._made[value.number]
