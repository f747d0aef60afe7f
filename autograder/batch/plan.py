"""All that a worker needs to grade an assignment, settled once by the parent process."""

from typing import NamedTuple

from autograder.course.layout import Course
from autograder.kinds.open import open_assignment
from autograder.kinds.protocol import Assignment


class Plan(NamedTuple):
    assignment: Assignment
    confined: bool


def make_plan(course: Course, name: str, confined: bool) -> Plan:
    assignment = open_assignment(course, name)
    assignment.prepare()
    return Plan(assignment, confined)
