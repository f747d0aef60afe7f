"""What the pages tell of an assignment itself. It holds none of the solutions' code."""

from dataclasses import dataclass, field
from itertools import pairwise

from autograder.course.layout import Course
from autograder.course.master import has_master, load_master
from autograder.quiz.questions import Question, load_questions


@dataclass(frozen=True)
class Outline:
    course: str
    name: str
    title: str
    sections: dict[str, str] = field(default_factory=dict)  # by exercise, the part of the lesson to revisit
    prompts: dict[str, str] = field(default_factory=dict)  # by written question
    questions: dict[str, Question] = field(default_factory=dict)  # of a quiz


def load_outline(course: Course, assignment: str) -> Outline:
    if not has_master(course, course.require(assignment)):
        return Outline(course.settings.course_id, assignment, assignment)
    master = load_master(course, assignment)
    sections = {name: exercise.section for name, exercise in master.exercises.items()}
    prompts = {
        cell.name: _last_question(before.text)
        for before, cell in pairwise(master.cells)
        if cell.role == "written" and before.role == "text"
    }
    questions = {question.id: question for question in load_questions(course, assignment)}
    return Outline(course.settings.course_id, assignment, master.title, sections, prompts, questions)


def _last_question(text: str) -> str:
    """The cell above an answer may start with a figure's caption."""
    return text[max(text.rfind("**Question"), 0) :]
