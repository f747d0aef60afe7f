"""Forming the teams anew from what is stored, so that the order in which it came does not matter.

A table of groups outranks Moodle's worksheet, and both outrank what students typed in their notebooks.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator

from autograder.course.layout import Course
from autograder.gradebook.holds import partner_key
from autograder.gradebook.receipts import History, load_histories
from autograder.gradebook.submission import closed_at
from autograder.gradebook.team_marks import follow_the_work
from autograder.gradebook.teams import Claim, Team, TeamLists, Teams, label, load_lists, save_teams


def regroup(course: Course, db: sqlite3.Connection, assignment: str) -> Teams:
    lists, histories = load_lists(course, assignment), load_histories(course, assignment)
    formed = _from_lists(lists)
    listed = {
        *formed.by_id,
        *formed.in_two,
        *(student for table in lists.tables.values() for student in table),
    }
    closed = closed_at(course, assignment) if course.settings.late.after_feedback == "hold" else None
    zone, named, in_time = course.settings.time_zone, {}, {}
    for student, history in histories.items():
        if history.receipts and student not in lists.folders:
            # Once the answers are out, two students cannot make themselves a team.
            early = History(receipts=[r for r in history.receipts if not closed or r.came(zone) <= closed])
            in_time[student] = set(early.latest(zone).partners if early.receipts else ())
            named[student] = in_time[student].union(history.latest(zone).partners)
    circles = _naming_each_other({s: partners for s, partners in in_time.items() if s not in listed})

    named_by = defaultdict(list)
    for sender, partners in named.items():
        team = formed.by_id.get(sender)
        for partner in partners.difference(team.members if team else circles.get(sender, ())):
            named_by[partner].append(sender)
    joined = {circle: set(circle) for circle in circles.values()}
    claims = {}
    for partner, senders in sorted(named_by.items()):
        free = [] if partner in listed else [sender for sender in senders if sender not in listed]
        accepted = histories.get(partner, History()).accepted
        sides = {circles.get(sender, (sender,)) for sender in free}
        confirmed = [side for side in sides if any(partner_key(sender) in accepted for sender in side)]
        if not free:
            claims[partner] = Claim(senders=tuple(senders), state="overruled")
        elif partner in named or course.submitted(partner, assignment).is_dir():
            claims[partner] = Claim(senders=tuple(free), state="own work")
        elif len(confirmed) == 1:
            joined.setdefault(confirmed[0], set(confirmed[0])).add(partner)
        else:
            claims[partner] = Claim(senders=tuple(free), state="contested" if len(sides) > 1 else "open")
    everyone = [*formed.teams, *(Team(members=tuple(sorted(members))) for members in joined.values())]
    teams = Teams(
        teams=sorted(everyone, key=lambda team: team.members),
        claims=claims,
        in_two=formed.in_two,
        folders=sorted(lists.folders),
    )
    save_teams(course, assignment, teams)
    follow_the_work(course, db, assignment)
    return teams


def _naming_each_other(named: dict[str, set[str]]) -> dict[str, tuple[str, ...]]:
    """Every member must name every other, or one of them could belong to two teams."""
    circles = {
        student: tuple(sorted({student, *(p for p in partners if student in named.get(p, ()))}))
        for student, partners in named.items()
    }
    return {
        s: circle for s, circle in circles.items() if circle[1:] and {circles[p] for p in circle} == {circle}
    }


def _from_lists(lists: TeamLists) -> Teams:
    folders = set(lists.folders)
    # Moodle also names a group for those who are in none, but gives it no folder of its own.
    in_moodle = defaultdict(list)
    for team in _teams_of(lists.worksheets, folders):
        for member in team.members if team.folders else ():
            in_moodle[member].append(team)
    in_tables = {student for table in lists.tables.values() for student in table}
    in_two = {
        s: sorted(t.name for t in own) for s, own in in_moodle.items() if own[1:] and s not in in_tables
    }
    left = {
        team: [member for member in team.members if member not in in_tables and member not in in_two]
        for own in in_moodle.values()
        for team in own
    }
    teams = []
    for team in _teams_of(lists.tables, folders):
        members, sent = [*team.members], [*team.folders]
        for same in (other for member in team.members for other in in_moodle.get(member, ())):
            if same in left and (label(same.name) == label(team.name) or same.members == team.members):
                members, sent = members + left.pop(same), [*sent, *same.folders]
        teams.append(Team(name=team.name, members=tuple(sorted(members)), folders=tuple(sorted(sent))))
    teams += [team.model_copy(update={"members": tuple(members)}) for team, members in left.items()]
    return Teams(teams=[team for team in teams if team.members], in_two=dict(sorted(in_two.items())))


def _teams_of(lists: dict[str, dict[str, str]], folders: set[str]) -> Iterator[Team]:
    for listed in lists.values():
        by_name = defaultdict(list)
        for student, name in sorted(listed.items()):
            by_name[name].append(student)
        for name, ids in by_name.items():
            if name:
                members = tuple(student for student in ids if student not in folders)
                yield Team(name=name, members=members, folders=tuple(s for s in ids if s in folders))
