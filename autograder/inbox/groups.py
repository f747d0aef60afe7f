"""The teams that the instructor names, in Moodle's worksheet or with `collect --groups`, and their files."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from autograder.core.errors import LinlabError
from autograder.core.files import digest
from autograder.gradebook.standing import Student
from autograder.gradebook.teams import TeamLists, label
from autograder.roster.directory import Directory, the_one
from autograder.roster.names import ID_RULE, is_student_id, words
from autograder.roster.tables import Row, read_table

_ADVICE = "Name a table with the columns id and group."
_IDS = ("id", "number", "login", "email", "canvas id")


def read_groups(path: Path, directory: Directory) -> dict[str, str]:
    """The name of each student's team, which is empty for one who works alone."""
    table = read_table(path, _ADVICE)
    if table.column("group") is None or not table.has(*_IDS) or not table.rows:
        raise LinlabError(f"{path.name} does not give ids and groups. {_ADVICE}")
    groups: dict[str, str] = {}
    rows: dict[str, Row] = {}
    spellings: dict[str, str] = {}
    for row in table.rows:
        student = _student_of(row, directory)
        name = spellings.setdefault(row["group"].casefold(), row["group"])
        if groups.setdefault(student, name) != name:
            raise row.error(f"{student} is in another group in row {rows[student].number}. Keep one of them")
        rows[student] = row
    return groups


def _student_of(row: Row, directory: Directory) -> str:
    texts = [text for role in _IDS[:-1] for text in row.every(role) if text]
    clues = [directory.by_id(text) or directory.by_email(text) for text in texts]
    clues.append(directory.by_canvas_id(row["canvas id"]))
    if student := the_one(clues if any(clues) else [directory.by_canvas_id(row["id"])]):
        return student
    if not texts:
        raise row.error("it has no id. Add one, or delete the row if it is no student")
    if not directory.is_empty:
        cause = "could be more than one student" if any(clues) else "is nobody on the roster"
        raise row.error(f"{texts[0]!r} {cause}. Mend it, or add the student with `linlab roster`")
    if not is_student_id(texts[0]):
        raise row.error(f"{texts[0]!r} cannot be an id: {ID_RULE}")
    return texts[0]


def add_table(lists: TeamLists, groups: dict[str, str], warnings: list[str]) -> str:
    """It corrects the table that has most of its students, or else is another section's. Return its key."""
    shared = {key: len(table.keys() & groups.keys()) for key, table in lists.tables.items()}
    key = max(shared, key=shared.__getitem__, default="")
    if not key or 2 * shared[key] < min(len(groups), len(lists.tables[key].keys() - set(lists.folders))):
        key = digest([*sorted(groups), *lists.tables.keys() & {digest(sorted(groups))[:6]}])[:6]
    for other in lists.tables:
        lists.tables[other] = {s: name for s, name in lists.tables[other].items() if s not in groups}
    names, folders, old = set(groups.values()) - {""}, set(lists.folders), lists.tables.get(key, {})
    # A team that the file names has only the members that the file gives it.
    kept = {s: name if s in folders or name not in names else "" for s, name in old.items()}
    if left := sorted({name for student, name in kept.items() if name and student not in folders}):
        warnings.append(
            f"These teams are not in the file, and stay as they were: {', '.join(left)}. "
            "To part a team, list its members with an empty group."
        )
    lists.tables[key] = dict(sorted((kept | groups).items()))
    return key


class Listed(NamedTuple):
    key: str  # of its list
    name: str
    members: frozenset[str]


class TeamFinder:
    """Looks teams up by what a file's name says. It notes in `lists` each folder that it gives out."""

    def __init__(self, lists: TeamLists, current: set[str]) -> None:
        """`current` are the keys of the lists that came with this download, which settle a shared name."""
        self._lists, self._current = lists, current
        self._all = lists.worksheets | lists.tables
        self._folders = {
            (key, own[f]): f for key, own in self._all.items() for f in lists.folders if f in own
        }
        self._by_label: dict[str, list[Listed]] = defaultdict(list)
        self.of: dict[str, Listed] = {}
        folders = set(lists.folders)
        for key, listed in self._all.items():
            members = defaultdict(set)
            for student, name in listed.items():
                if name and student not in folders:
                    members[name].add(student)
            for name, ids in members.items():
                self._by_label[label(name)].append(team := Listed(key, name, frozenset(ids)))
                self.of |= dict.fromkeys(ids, team)
        self._names = Directory(Student(team.name) for team in self.of.values())

    def named(self, name: str) -> list[Listed]:
        found = self._by_label.get(label(name), [])
        found = [team for team in found if team.key in self._current] or found
        found = [team for team in found if team.key in self._lists.worksheets] or found
        return [team for team in found if team.name == name] or found

    def in_path(self, path: str) -> list[Listed]:
        names = {name for clue in self._names.in_path(path) for name in clue}
        return sorted({team for name in names for team in self.named(name)}, key=lambda team: team[:2])

    def members_by_sender(self) -> dict[str, frozenset[str]]:
        teams = {team[:2]: team.members for named in self._by_label.values() for team in named}
        folders = {folder: teams.get(key, frozenset()) for key, folder in self._folders.items()}
        return folders | {student: team.members for student, team in self.of.items()}

    def folder(self, team: Listed, number: str = "") -> str:
        """The id under which work in the team's name is kept. `number` is the group's in Moodle."""
        slug = re.sub(r"[^a-z0-9]+", "-", " ".join(words(team.name)))[:40].strip("-")
        made = f"group-{slug}-{digest([team.key, team.name])[:4]}"
        folder = f"moodle-group-{number}" if number else self._folders.get(team[:2], made)
        if self._folders.get(team[:2]) != folder:
            for listed in self._all.values():
                listed.pop(folder, None)
            self._all[team.key][folder] = team.name
            self._folders[team[:2]] = folder
            self._lists.folders += [folder] * (folder not in self._lists.folders)
        return folder
