"""Filling in the templates, which hold every word of the pages."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.feedback.prose import paragraphs, words


def number(value: float) -> str:
    return f"{round(value, 2) + 0:g}"  # adding 0 drops the sign of -0.0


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
    environment.filters |= {"number": number, "percent": percent, "paragraphs": paragraphs, "words": words}
    return environment


def render(template: str, **values: object) -> bytes:
    return _environment().get_template(template).render(values).encode(errors="replace")
