"""course.toml: all that an instructor sets."""

import re
import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from autograder.errors import LinlabError

PUBLIC_SEED = "public"


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class Limits(Section):
    cpu_seconds: PositiveFloat = 10
    wall_seconds: PositiveFloat = 30
    memory_mb: PositiveInt = 2048
    output_mb: PositiveInt = 16
    scratch_mb: PositiveInt = 64


class Settings(Section):
    version: Literal[1] = 1
    course_id: str = Field("linlab", pattern=r"^[A-Za-z0-9][\w.-]*$")
    seed: str = Field(min_length=1)
    follow_through: bool = True
    limits: Limits = Limits()


def read_settings(path: Path) -> Settings:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return Settings.model_validate(tomllib.loads(text))
    except UnicodeDecodeError:
        raise LinlabError(f"{path.name} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise LinlabError(f"{path.name} is not valid TOML: {error}. Mend that line.") from None
    except ValidationError as error:
        problem = error.errors()[0]
        keys = [str(key) for key in problem["loc"]]
        cause = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise LinlabError(f"{path.name}{_line_of(keys, text)}: {'.'.join(keys)}: {cause}.") from None


def _line_of(keys: list[str], text: str) -> str:
    """Where a nested key is set, as ':12'. tomllib keeps no positions."""
    position = None
    for key in keys:
        pattern = re.compile(rf"^[^#\n]*?\b{re.escape(key)}\b", re.MULTILINE)
        if found := pattern.search(text, position or 0):
            position = found.start()
    return "" if position is None else f":{text.count(chr(10), 0, position) + 1}"
