"""Filling in the templates, and wording the messages in them."""

from functools import lru_cache
from typing import Any, cast

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.core.messages import ENGLISH, Language, Message
from autograder.core.prose import paragraphs, words


def number(value: float) -> str:
    return f"{round(value, 2) + 0:g}"  # adding 0 drops the sign of -0.0


def points(value: float) -> str:
    """With the digits of the exports, so that a page's rows add up to the same total."""
    return f"{round(value, 4) + 0:.4f}".rstrip("0").removesuffix(".")


def percent(share: float) -> str:
    """0% and 100% are kept for nobody and everybody."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


@lru_cache(maxsize=4)
def environment(language: Language) -> Environment:
    def worded(value: Any) -> Any:
        return value.worded(language) if isinstance(value, Message) else value

    made: Any = Environment(
        loader=PackageLoader("autograder.feedback"),
        extensions=["jinja2.ext.i18n"],
        finalize=worded,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.policies["ext.i18n.trimmed"] = True
    made.install_gettext_translations(language, newstyle=True)
    made.globals["language"] = language.code
    made.filters |= {"number": number, "percent": percent, "translated": language.gettext}
    made.filters |= {
        "decimal": language.number,
        "points": lambda value: language.number(points(value)),
        "paragraphs": lambda m: paragraphs(worded(m)),
        "words": lambda m: words(worded(m)),
    }
    return cast(Environment, made)


def render(template: str, language: Language = ENGLISH, /, **values: object) -> bytes:
    return environment(language).get_template(template).render(values).encode(errors="replace")
