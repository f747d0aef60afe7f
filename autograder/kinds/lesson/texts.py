"""The texts in a lesson's tests, rules and catalogue that can reach a student."""

import ast
from collections.abc import Iterator
from pathlib import Path

from autograder.course.master import Master
from autograder.kinds.lesson.catalogue import model_namespace, read_catalogue
from autograder.kinds.lesson.suite import collect
from autograder.kinds.shared.retell import is_phrase, literals, template_of


def private_texts(folder: Path, master: Master) -> Iterator[tuple[str, str]]:
    """Each with a note for its translator."""
    yield from ((test.title, f"what a test of {test.exercise} demands") for test in collect(folder))
    for path in [*sorted(folder.glob("test_*.py")), *folder.glob("practice.py")]:
        tree = ast.parse(path.read_bytes())
        for node, parent in literals(tree):
            if isinstance(node, ast.Constant) and not isinstance(parent, ast.Expr):
                text = template_of(node)
                yield from [(text, "a clause or a subject, in a failed test's message")] * is_phrase(text)
        for rule in tree.body if path.name == "practice.py" else ():
            if isinstance(rule, ast.FunctionDef) and rule.decorator_list:
                yield " ".join((ast.get_docstring(rule) or "").split()), "what a rule demands"
    model = model_namespace(master, folder.parent)
    for mistake in read_catalogue(folder / "mistakes.py", master, model).variants:
        yield mistake.hint, f"a hint for {mistake.exercise}"
