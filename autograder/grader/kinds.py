"""Choosing the grader that fits an assignment. Each is imported on demand, as pytest is slow to load."""

from autograder.course.master import has_master
from autograder.grader.plan import Grader, Plan
from autograder.sandbox.client import ForkServer


def open_grader(plan: Plan, server: ForkServer) -> Grader:
    if not has_master(plan.course, plan.assignment):
        from autograder.grader.plain.grade import PlainGrader

        return PlainGrader(plan, server)
    from autograder.grader.lesson import LessonGrader

    return LessonGrader(plan, server)
