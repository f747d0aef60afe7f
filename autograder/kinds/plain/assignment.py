"""A plain nbgrader assignment as an `Assignment`."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path

from autograder.intake.handin import HandIn
from autograder.kinds.plain.built import PlainNotebook, build_plain, load_plain, read_notebooks
from autograder.kinds.plain.grade import PlainGrader
from autograder.kinds.plain.restore import Copies, find_notebooks
from autograder.kinds.protocol import Assignment
from autograder.kinds.shared.chosen import refusal
from autograder.kinds.shared.generated import check_name
from autograder.sandbox.client import ForkServer


class Plain(Assignment):
    def is_of_this_kind(self) -> bool:
        return True

    def build(self) -> list[Path]:
        # It keeps the name that it had in nbgrader, such as "Problem Set 1.2".
        check_name(self.name, r"\w[\w. -]{0,63}(?<![. ])", "letters, digits, spaces, dots")
        self._refuse_choices()
        return build_plain(self.course, self.name)

    def require_built(self) -> None:
        self._refuse_choices()
        load_plain(self.course, self.name)

    def _refuse_choices(self) -> None:
        if (choices := self.course.settings.choices(self.name)).digest_parts:
            cause = "this is a plain nbgrader assignment. Make that change in its notebook, and not here."
            raise refusal(self.name, "given" if choices.given else "points", cause)

    @cached_property
    def _released(self) -> list[PlainNotebook]:
        """Without their hidden tests, so that collecting goes on while a source is being edited."""
        return read_notebooks(sorted(self.course.released(self.name).glob("*.ipynb")), {})

    def recognise(self, hand_in: HandIn) -> Copies:
        return find_notebooks(self._released, hand_in)

    def grader(self, server: ForkServer) -> PlainGrader:
        return PlainGrader(self.course, self.name, server, self.recognise)

    def model_failures(self, can_confine: Callable[[], bool]) -> list[str]:
        with self.sandboxes(can_confine()) as server:
            return self.grader(server).model_failures()
