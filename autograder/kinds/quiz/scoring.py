"""What an answer to a question earns."""

from autograder.course.questions import Option, Question
from autograder.kinds.quiz.reader import Answer


def weight(question: Question, option: Option) -> float:
    """The right options share +1. Where several may be ticked the wrong ones share -1, so all make 0."""
    alike = sum(other.right == option.right for other in question.options)
    return 1 / alike if option.right else -1 / alike if question.kind == "several" else 0.0


def credit(question: Question, answer: Answer) -> float:
    """The share of the question's points, from 0 to 1."""
    if isinstance(answer, float):
        return float(question.value is not None and question.is_near(answer, question.value))
    total = sum(weight(question, option) for option in question.options if option.letter in answer)
    return max(0.0, round(total, 9))
