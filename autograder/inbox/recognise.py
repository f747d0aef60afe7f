"""What a hand-in's files should be called in submitted/, and which answers they hold."""

from typing import NamedTuple

from autograder.core.errors import Unreadable
from autograder.core.files import digest_files
from autograder.intake.handin import HandIn
from autograder.kinds.protocol import Assignment
from autograder.roster.names import claim_name


class Contents(NamedTuple):
    answers: str
    renamed: dict[str, str]
    unreadable: str = ""


def examine(assignment: Assignment, files: dict[str, bytes]) -> Contents:
    try:
        work = assignment.recognise(HandIn(files, {}))
    except Unreadable as cause:
        # nbgrader passes over a notebook of any other name, where it should report the damage.
        lone = [name for name in files if name.lower().endswith(".ipynb")]
        proper = [path.name for path in assignment.course.released(assignment.name).glob("*.ipynb")]
        misnamed = len(lone) == len(proper) == 1 and files[lone[0]] and lone != proper
        return Contents(digest_files(files), {lone[0]: proper[0]} if misnamed else {}, str(cause))
    moves = {old: new for old, new in work.proper_names().items() if old != new}
    taken = {name.casefold() for name in [*files, *moves.values()]}
    wanted = {name.casefold() for name in moves.values()}
    displaced = [name for name in files if name.casefold() in wanted and name not in moves]
    return Contents(work.answers_digest(), moves | {name: claim_name(name, taken) for name in displaced})
