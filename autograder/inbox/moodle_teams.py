"""Moodle's download of a group assignment. A folder bears the group's number, which a student may share."""

import re
from collections import defaultdict

from autograder.gradebook.teams import TeamLists, label
from autograder.inbox.arrival import Bundle
from autograder.inbox.download import Entry
from autograder.inbox.worksheet import Worksheet
from autograder.roster.names import fold
from autograder.roster.tables import Row

_NO_GROUP = {"defaultgroup", "grupopadrao", "grupopredefinido", "grupopordefecto", "grupopredeterminado"}
_NO_NUMBER = re.compile(r"(?:.*?/)??([^/]+?)_assignsubmission_[a-z]+[_/].+", re.DOTALL)


class MoodleGroups:
    def __init__(self, sheet: Worksheet) -> None:
        self._sheet = sheet
        self._numbers: dict[str, list[str]] = defaultdict(list)  # of the members, by group
        self._by_label = defaultdict(set)
        for number, row in sheet.participants.items():
            if name := row["group"]:
                self._numbers[name].append(number)
                self._by_label[label(name)].add(name)
        self._no_teams = {name for name in self._numbers if fold(name) in _NO_GROUP}
        self.with_files: set[str] = set()  # the participants for whose group the download has something

    def mark_folders(self, bundles: list[Bundle]) -> list[Bundle]:
        """Say which bundles are teams', and leave out the copies that Moodle 4.0 makes for each member."""
        kept, copied = [], set()
        for bundle in bundles:
            names, row = self._fitting(bundle.name), self._sheet.participants.get(bundle.origin.participant)
            if bundle.origin.participant and names:
                bundle.group_id = bundle.origin.participant
            elif row and self._is_copy(bundle, row):
                if row["group"] in copied:
                    continue
                copied.add(row["group"])
                names = [row["group"]]
            else:
                names = []
            kept.append(bundle)
            if names:
                bundle.team, bundle.origin.participant = names[0], ""
                bundle.doubt = f"it could be from {' or '.join(names)}" if names[1:] else ""
                self._sheet.stamp_from(
                    bundle.origin, [self._sheet.participants[n] for n in self._numbers[names[0]]]
                )
                self.with_files.update(number for name in names for number in self._numbers[name])
        return kept

    def shared_files(self, loose: list[Entry]) -> dict[Entry, list[str]]:
        """Those who are in no group share a folder with no number. For each file in it, their numbers."""
        shared = {}
        for entry in loose:
            if (found := _NO_NUMBER.fullmatch(entry.path)) and (names := self._fitting(found[1])):
                shared[entry] = [number for name in names for number in self._numbers[name]]
                self._no_teams.update(names)
                self.with_files.update(shared[entry])
        return shared

    def list_members(self, lists: TeamLists, participants: dict[str, str]) -> tuple[list[str], list[str]]:
        """Return the stand-ins of unnamed members, and warnings. A student who has left keeps their team."""
        listed = lists.worksheets.setdefault(self._sheet.key, {}) if self._numbers else {}
        stand_ins, warnings = [], []
        for name, numbers in self._numbers.items():
            for number in numbers:
                stand_in, full_name = f"participant-{number}", self._sheet.participants[number]["full name"]
                listed.pop(stand_in, None)
                if name in self._no_teams:
                    listed.pop(participants.get(number, ""), None)
                elif student := participants.get(number):
                    listed[student] = name
                elif full_name:
                    warnings.append(f"{full_name}, of {name}, is not on the roster, and so gets no grade.")
                else:
                    listed[stand_in] = name
                    stand_ins.append(stand_in)
        return stand_ins, warnings

    def _fitting(self, folder: str) -> list[str]:
        names = sorted(self._by_label.get(label(folder), ()))
        return [name for name in names if _as_moodle_writes(name) == _as_moodle_writes(folder)] or names

    def _is_copy(self, bundle: Bundle, row: Row) -> bool:
        if not row["group"] or row["group"] in self._no_teams:
            return False
        return _as_moodle_writes(bundle.name).startswith(f"{_as_moodle_writes(row['group'])}-")


def _as_moodle_writes(name: str) -> str:
    return " ".join(re.sub(r"""[&<>"`|':\\/*?]""", "", name).replace("_", " ").split())
