"""Filling in the templates, which hold every word of the pages."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.core.prose import paragraphs, words


def number(value: float) -> str:
    return f"{round(value, 2) + 0:g}"  # adding 0 drops the sign of -0.0


def points(value: float) -> str:
    """With the digits of the exports, so that a page's rows add up to the same total."""
    return f"{round(value, 4) + 0:.4f}".rstrip("0").removesuffix(".")


def percent(share: float) -> str:
    """0% and 100% are kept for nobody and everybody."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("autograder.feedback"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "number": number,
        "points": points,
        "percent": percent,
        "paragraphs": paragraphs,
        "words": words,
    }
    return environment


def render(template: str, **values: object) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")
