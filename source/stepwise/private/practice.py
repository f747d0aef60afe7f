"""Public rules for the searches' budget, which no result shows. Students get this file."""

from autograder.testing.visible import rule


def assert_within_budget(search):
    asked = set()

    def risk(subset):
        asked.add(columns := frozenset(map(int, subset)))
        return float(sum(2**j for j in columns) * 37 % 67)

    search(risk, 5)
    assert len(asked) <= 16, (
        "for d = 5 it asks about more than 16 distinct subsets, which is over its budget. Ask only about the "
        "start, and about subsets that are one step on from the current one"
    )


@rule("forward_stepwise")
def forward_budget(student):
    """risk is called on at most 1 + d(d + 1)/2 distinct subsets."""
    assert_within_budget(student.forward_stepwise)


@rule("backward_stepwise")
def backward_budget(student):
    """risk is called on at most 1 + d(d + 1)/2 distinct subsets."""
    assert_within_budget(student.backward_stepwise)
