"""Reading a TOML file that a person wrote into a model, and naming the line of each mistake."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from autograder.core.errors import LinlabError
from autograder.core.times import ISO_FORM

Model = TypeVar("Model", bound=BaseModel)
Keys = Sequence[str | int]
# TOML 1.1 lets a time go without its seconds, as people type it; tomllib reads only TOML 1.0.
_NO_SECONDS = re.compile(r"(=[ \t]*\d{4}-\d\d-\d\d[ T]\d\d:\d\d)(?!:)")
_CAUSES = {"extra_forbidden": "there is no such key; check its spelling", "missing": "it is missing"}
_ADVICE = {
    "[“”‘’]": 'Type straight quotes (") in place of the curly ones.',
    "\xa0": "That line holds a no-break space; type it again.",
    r"=\s*\d+[-/.]\w+[-/.]\d": f"If that is a date, {ISO_FORM}.",
    "": "Mend that line.",
}


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class TomlFile:
    def __init__(self, path: Path, root: Path) -> None:
        self.name = path.relative_to(root)
        try:
            self.text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise LinlabError(f"{self.name} is not UTF-8 text. Save it again as UTF-8.") from None

    def read(self, model: type[Model]) -> Model:
        """Every key is put in lower case."""
        try:
            values = tomllib.loads(_NO_SECONDS.sub(r"\1:00", self.text))
            return model.model_validate(self._lowered(values, []))
        except tomllib.TOMLDecodeError as error:
            lines, found = self.text.split("\n"), re.search(r"at line (\d+)", str(error))
            line = int(found[1]) if found else len(lines)
            advice = next(advice for sign, advice in _ADVICE.items() if re.search(sign, lines[line - 1]))
            raise LinlabError(f"{self.name}:{line}: this is not valid TOML: {error}. {advice}") from None
        except ValidationError as error:
            # A misspelt or misplaced key is the cause of whatever else seems to be missing.
            problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
            keys = problem["loc"]
            cause = _CAUSES.get(problem["type"], problem["msg"].removeprefix("Value error, "))
            if keys[1:] and keys[-1] in model.model_fields:
                cause = "this setting belongs at the top of the file, above the first [section]"
            raise self.refusal(keys, cause) from None

    def refusal(self, keys: Keys, cause: str) -> LinlabError:
        """It names the keys inside the innermost entry of a list, or else that list."""
        after = max((at + 1 for at, key in enumerate(keys[:-1]) if isinstance(key, int)), default=0)
        named = ".".join(key for key in keys[after:] if isinstance(key, str))
        return LinlabError(": ".join(filter(None, [f"{self.name}{self._line_of(keys)}", named, f"{cause}."])))

    def _lowered(self, value: Any, above: list[str]) -> Any:
        if not isinstance(value, dict):
            return value
        typed: dict[str, str] = {}
        for key in value:
            if (first := typed.setdefault(key.lower(), key)) != key:
                raise self.refusal([*above, key.lower()], f"it is set twice, as {first} and {key}; keep one")
        return {lower: self._lowered(value[key], [*above, lower]) for lower, key in typed.items()}

    def _line_of(self, keys: Keys) -> str:
        """Where a nested key is set, or the table that lacks it, as ':12'. tomllib keeps no positions."""
        at, end = None, len(self.text)
        for key, index in zip(keys, [*keys[1:], None], strict=False):
            name = re.escape(str(key))
            if isinstance(index, int):
                header = re.compile(rf"(?m)^[ \t]*\[\[[\w. ]*\b{name} *\]\]")
                starts = [*(match.start() for match in header.finditer(self.text, at or 0, end)), end]
                at, end = starts[index : index + 2] if index + 1 < len(starts) else (at, end)
            elif isinstance(key, str):
                setting = re.compile(rf"""(?mi)^[^#=\n]*?\b{name}["']?[ \t]*[=.\]]""")
                at = found.start() if (found := setting.search(self.text, at or 0, end)) else at
        return "" if at is None else f":{self.text.count(chr(10), 0, at) + 1}"
