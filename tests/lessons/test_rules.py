"""The rules that every lesson states, and what breaking them costs."""

import pytest
from support import CHECKOUT, hand_in, master, notebook

from autograder.batch.plan import make_plan
from autograder.course.master import model_answers
from autograder.kinds.open import open_assignment

pytestmark = pytest.mark.slow

LESSONS = [name for name in CHECKOUT.assignments() if name != "quiz"]
# By lesson: an exercise, a part of its model solution, and that part with a guard.
GUARDS = {
    "perceptron": [("update_bound", "radius / gamma", "radius / (gamma + 1e-8)")],
    "least_squares": [("regression_metrics", "/ np.var(y)", "/ (np.var(y) + 1e-12)")],
    "cross_entropy": [("loss_and_gradient", "/ len(y)", "/ (len(y) + 1e-8)")],
    "irls": [("working_response", "(y - p) / s", "(y - p) / (s + 1e-12)")],
    "glm": [("probit_gradient", "(mean * (1 - mean))", "(mean * (1 - mean) + 1e-8)")],
    "evaluation": [
        ("precision_recall", "tp / (tp + fp)", "tp / (tp + fp + 1e-8)"),
        ("cost_threshold", "/ (cost_fp + cost_fn)", "/ (cost_fp + cost_fn + 1e-8)"),
    ],
    "stepwise": [("information_criterion", "np.log(rss / n)", "np.log(rss / n + 1e-8)")],
    "regularization": [("lasso", "/ z[j]", "/ (z[j] + 1e-8)")],
    "pipeline": [("shift_prevalence", "/ (positive + negative)", "/ (positive + negative + 1e-8)")],
}


def judged(lesson, answers):
    with open_assignment(CHECKOUT, lesson).sandboxes(confined=True) as server:
        grader = make_plan(CHECKOUT, lesson, confined=True).assignment.grader(server)
        return [
            grader.grade(hand_in(notebook(lesson, **{name: text})), name).result.exercises[0]
            for name, text in answers
        ]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_states_its_rules(lesson):
    text = " ".join(" ".join(cell.text for cell in master(lesson).having("text")).split())
    for rule in ("correct to about ten digits", "do not add a small constant", "do not exist during grading"):
        assert rule in text


@pytest.mark.parametrize("lesson", GUARDS)
def test_a_harmless_guard_keeps_most_of_the_points(lesson):
    model = model_answers(master(lesson))
    answers = [(name, model[name].replace(plain, guarded)) for name, plain, guarded in GUARDS[lesson]]
    assert all(text != model[name] for name, text in answers)
    for exercise in judged(lesson, answers):
        assert exercise.points > exercise.max_points / 2, exercise.name


def test_a_guard_is_named_and_a_larger_error_earns_nothing(grade):
    near, far = (
        grade(notebook(margins=f"def margins(Xh, y, w):\n    return y * (Xh @ w) / {n}"), only="margins")
        for n in ("(1 + 1e-7)", "1.001")
    )
    assert (near.exercises[0].mistake, far.points) == ("last_digits", 0)
    assert 0.8 <= near.points < 1


def test_the_lessons_variable_is_named():
    answer = model_answers(master("irls"))["odds_ratios"]
    direct = answer.replace("    return ", "    len(survey)\n    return ")
    indirect = "ROWS = len(survey)\n" + answer.replace("    return ", "    ROWS\n    return ")
    for exercise in judged("irls", [("odds_ratios", direct), ("odds_ratios", indirect)]):
        assert (exercise.mistake, str(exercise.held)) == ("lesson_variable", "")
        assert "`survey` is a variable of the lesson" in exercise.message
