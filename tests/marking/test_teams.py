"""A team is one on the marking page, in the spreadsheet and in the search for copied work."""

import pytest
from marking.markers import FIRST, QUESTION, Marker, marks

from autograder.gradebook.database import connect
from autograder.gradebook.standing import standings
from autograder.gradebook.team_marks import follow_the_work
from autograder.gradebook.teams import Team, Teams, save_teams
from autograder.marking import held
from autograder.marking.copying import same_words, write_sources
from autograder.marking.desk import MarkingDesk
from autograder.marking.sheet import write_sheet

pytestmark = pytest.mark.slow


def test_a_team_is_marked_once(course, tmp_path):
    ana = Marker(course)
    ana.give("bia", FIRST)
    save_teams(
        course, "perceptron", Teams(teams=[Team(members=("bia", "zed")), Team(members=("gil", "yan"))])
    )
    with connect(course) as db:
        follow_the_work(course, db, "perceptron")
    assert ana.ask(MarkingDesk.pulse, "Ana", "Ana", QUESTION, None)["progress"][QUESTION] == {
        "total": 8,
        "waiting": 6,
    }
    assert write_sheet(ana.desk, tmp_path / "marks.csv") == 7
    assert ana.ask(held.held)["count"] == 1
    assert [students for _, students in same_words(course, "perceptron")] == [["007", "caio", "eva"]]
    assert not {"zed", "yan"} & {path.stem for path in write_sources(course, "perceptron", None)[0].iterdir()}

    changes, answer = [], None
    while answer := ana.next(answer):
        changes.append(ana.give(answer, FIRST))
    ana.reprice(0.5, 1)
    with connect(course) as db:
        for member in standings(course, db, "perceptron", ["bia", "zed", "gil", "yan"]):
            assert (member.marks[QUESTION].points, member.marks[QUESTION].ticked) == (0.5, (ana.rubric[0],))
    assert len(changes) == 6
    for change in changes:
        ana.ask(MarkingDesk.undo, change)
    assert marks(course) == {"bia": 0.5, "zed": 0.5}
