"""The parts of the marking page that the server draws, with the templates' escaping."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader

from autograder.core.messages import ENGLISH
from autograder.feedback.templating import environment


@cache
def templates() -> Environment:
    """The feedback pages' filters, macros and colours, with the marking page's own templates."""
    folders = [PackageLoader("autograder.marking"), PackageLoader("autograder.feedback")]
    return environment(ENGLISH).overlay(loader=ChoiceLoader(folders))


def fragment(macro: str, *values: object) -> str:
    return str(getattr(templates().get_template("fragments.html").module, macro)(*values))
