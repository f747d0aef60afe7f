"""`[assignments.NAME]` in course.toml: what an instructor changes about an assignment without editing it."""

import json
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, NonNegativeFloat, field_validator, model_validator

from autograder.core.toml import Section

Practice = Literal["hints", "examples"]


def _as_list(names: object) -> object:
    return names.replace(",", " ").split() if isinstance(names, str) else names


SPLIT_TEXT = BeforeValidator(_as_list)


class Choices(Section):
    """Names are in lower case, as every key of course.toml is."""

    given: Annotated[tuple[str, ...], SPLIT_TEXT] = ()
    points: dict[str, NonNegativeFloat] = {}  # noqa: RUF012
    practice: Practice | None = None  # the course's, unless it is set

    @field_validator("given")
    @classmethod
    def _lowered(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted({name.strip().lower() for name in names}))

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        for name, points in self.points.items():
            if points and name in self.given:
                raise ValueError(f"{name} is given, so it earns no points; take it out of given or points")
        return self

    def gives(self, name: str) -> bool:
        return name.lower() in self.given

    def worth(self, name: str, usual: float) -> float:
        return self.points.get(name.lower(), usual)

    @property
    def digest_parts(self) -> list[str]:
        """What a build and a grade depend on. With no choice there is none, so earlier builds stay valid."""
        return [json.dumps([self.given, self.points], sort_keys=True)] if self.given or self.points else []
