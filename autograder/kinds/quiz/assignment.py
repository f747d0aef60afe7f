"""A quiz as an `Assignment`."""

from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from autograder.core.messages import ENGLISH, Language
from autograder.course.questions import Question, load_questions, questions_file
from autograder.course.translations import load_language
from autograder.kinds.protocol import Answers, Outline, Trial, require_exercise
from autograder.kinds.quiz.cells import quiz_cells
from autograder.kinds.quiz.edition import retell_question
from autograder.kinds.quiz.judge import judge_quiz
from autograder.kinds.quiz.trials import quiz_trials, typed_answers
from autograder.kinds.shared.grader import MasterGrader
from autograder.kinds.shared.mastered import MasteredAssignment
from autograder.kinds.shared.retell import Listener
from autograder.sandbox.client import ForkServer


class Quiz(MasteredAssignment):
    checks = "autograder.kinds.quiz.visible"

    def is_of_this_kind(self) -> bool:
        needed = self.course.master_script(self.name), questions_file(self.course, self.name)
        return all(path.is_file() for path in needed)

    @cached_property
    def questions(self) -> list[Question]:
        """Those that are asked, at their worth in this course."""
        choices = self.course.settings.choices(self.name)
        return [
            question.model_copy(update={"points": choices.worth(question.id, question.points)})
            for question in load_questions(self.course, self.name)
            if not choices.gives(question.id)
        ]

    def build(self) -> list[Path]:
        cells = quiz_cells(load_questions(self.course, self.name), self.course.settings.choices(self.name))
        return self._build(list(cells))

    def grader(self, server: ForkServer) -> MasterGrader:
        return MasterGrader(self, partial(judge_quiz, self.master, self.questions, server))

    def outline(self, language: Language = ENGLISH) -> Outline:
        questions = {question.id: retell_question(question, language) for question in self.questions}
        return replace(super().outline(language), questions=questions)

    def texts(self) -> list[tuple[str, str]]:
        listener = Listener()
        for question in self.questions:
            listener.place = question.id
            retell_question(question, listener)
        return listener.heard + super().texts()

    def audit(self, seed: int, only: str | None, confined: bool) -> list[Trial]:
        require_exercise(only, self.master.exercises)
        if seed:
            return []  # no seed changes a quiz
        asked = [question for question in self.questions if only in (None, question.id)]
        with self.sandboxes(confined) as server:
            return list(quiz_trials(self.master, asked, self.grader(server)))

    def sample_answers(self) -> dict[str, Answers]:
        return {question.id: typed_answers(question) for question in self.questions}

    def moodle_xml(self) -> str:
        from autograder.kinds.quiz.moodle_xml import as_moodle_xml

        return as_moodle_xml(self.name, self.questions, load_language(self.course, self.name))
