"""A lesson as an `Assignment`. Its methods import what they need, as pytest is slow to load."""

from functools import cached_property
from pathlib import Path

from autograder.course.master import Master
from autograder.kinds.lesson.examples import Drawn, examples_for
from autograder.kinds.protocol import Answers, Trial
from autograder.kinds.shared.bundle import unpacked
from autograder.kinds.shared.grader import MasterGrader
from autograder.kinds.shared.mastered import MasteredAssignment
from autograder.sandbox.client import ForkServer


class Lesson(MasteredAssignment):
    def is_of_this_kind(self) -> bool:
        return self.course.master_script(self.name).is_file()

    @cached_property
    def drawn(self) -> Drawn:
        return examples_for(self.course, self.name)

    def prepare(self) -> None:
        super().prepare()
        self.drawn  # noqa: B018

    def needs_pandas(self) -> bool:
        return any("import pandas" in cell.text for cell in self.master.having("given"))

    def build(self) -> list[Path]:
        from autograder.kinds.lesson.exercise import load_exercises
        from autograder.kinds.lesson.leaks import refuse_leaks

        def prove(master: Master) -> None:
            suites = load_exercises(self.course, master, self.drawn)
            for tests in suites.values():
                tests.prove_crossing()
                tests.prove_model()
            refuse_leaks(master, suites)

        return self._build(prove=prove)

    def _practice(self, master: Master, earlier: dict[str, bytes]) -> dict[str, bytes]:
        from autograder.kinds.lesson.practice import practice_files

        return practice_files(self.course, master, earlier)

    def _practice_in(self, edition: Master) -> dict[str, bytes]:
        from autograder.kinds.lesson.practice import about_lesson

        return about_lesson(edition)

    def texts(self) -> list[tuple[str, str]]:
        from autograder.kinds.lesson.texts import private_texts

        return [*super().texts(), *private_texts(self.course.private(self.name), self.master)]

    def require_releasable(self) -> None:
        from autograder.kinds.lesson.practice import require_current

        require_current(self.course, self.master, unpacked(self._built_helpers()))
        super().require_releasable()

    def grader(self, server: ForkServer) -> MasterGrader:
        from autograder.kinds.lesson.judge import Judge

        return MasterGrader(self, Judge(self.course, self.master, self.drawn, server).judge)

    def audit(self, seed: int, only: str | None, confined: bool) -> list[Trial]:
        from autograder.kinds.lesson.trials import run_trials

        self.prepare()
        with self.sandboxes(confined) as server:
            return run_trials(self.course, self.master, server, seed, only, self._helpers(self.master))

    def sample_answers(self) -> dict[str, Answers]:
        from autograder.kinds.lesson.trials import catalogued_answers

        return dict(catalogued_answers(self.course, self.master))
