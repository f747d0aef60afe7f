"""Working out all that a download says, before anything of it is stored."""

from dataclasses import replace
from pathlib import Path, PurePosixPath

from autograder.core.errors import LinlabError
from autograder.course.layout import Course
from autograder.gradebook.receipts import History, load_histories
from autograder.gradebook.standing import Student
from autograder.gradebook.teams import label, load_lists
from autograder.inbox import kept, moodle
from autograder.inbox.arrival import Arrival, Bundle
from autograder.inbox.bundles import is_named_after, sort_by_account
from autograder.inbox.download import Entry
from autograder.inbox.groups import TeamFinder, add_table, read_groups
from autograder.inbox.identify import Identifier
from autograder.inbox.loose import LooseSorter
from autograder.inbox.moodle_teams import MoodleGroups
from autograder.inbox.worksheet import Worksheet
from autograder.roster.directory import Directory
from autograder.roster.enrol import read_students
from autograder.roster.names import is_stand_in


class Sorter:
    def __init__(
        self, course: Course, assignment: str, known: dict[str, Student], sheet: Worksheet | None
    ) -> None:
        self._course, self._sheet = course, sheet
        self._histories = load_histories(course, assignment)
        self.directory, self.lists = Directory(known.values()), load_lists(course, assignment)
        self.warnings: list[str] = []
        self.unplaced: dict[str, str] = {}
        # Records in which a team's number was taken for a participant's, mended, with a member of that team.
        self.mistaken: dict[str, tuple[History, str]] = {}
        self.is_of_teams = False  # on Canvas, where the account is that of any one member
        self.renewal = kept.compare(course, assignment, sheet.table) if sheet and sheet.is_moodle else None
        if sheet and self.renewal:
            sheet.key = self.renewal.key

    def sort(self, entries: list[Entry], by_hand: dict[str, str], groups: Path | None) -> list[Arrival]:
        sheet = self._sheet
        rows, in_moodle = sheet.participants if sheet else {}, MoodleGroups(sheet) if sheet else None
        current = {sheet.key} if sheet else set()
        table = read_groups(groups, self.directory) if groups and not self._enrols() else {}
        names = [*table.values(), *(n for own in self.lists.tables.values() for n in own.values())]
        bundles, loose = sort_by_account(entries, self.directory, set(map(label, names)) - {""})
        bundles = in_moodle.mark_folders(bundles) if in_moodle else bundles
        shared = in_moodle.shared_files(loose) if in_moodle else {}
        mistaken = self._forget_teams_numbers(bundles)
        participants = self._match_rows()
        if groups:
            current.add(add_table(self.lists, table or read_groups(groups, self.directory), self.warnings))
        if in_moodle and self.renewal and not self.renewal.is_older:
            stand_ins, warnings = in_moodle.list_members(self.lists, participants)
            self.directory = Directory([*map(Student, stand_ins), *self.directory.students.values()])
            self.warnings += warnings
        teams = TeamFinder(self.lists, current)
        full_names = {number: row["full name"] for number, row in rows.items()}
        identifier = Identifier(self.directory, participants, full_names, by_hand, teams, self.unplaced)
        self._refuse_other_section(identifier, bundles, participants)
        sharers = {
            e: {participants[n] for n in numbers if n in participants} for e, numbers in shared.items()
        }
        arrivals = identifier.sort(
            bundles, loose, LooseSorter(self.directory, teams, self._histories, sharers)
        )
        for arrival in arrivals:
            for number in shared.get(arrival.entries[0][1], ()):
                if participants.get(number) == arrival.student:
                    arrival.origin.participant = number
        for student, name in mistaken.items():
            member = min((m for team in teams.named(name) for m in team.members), default="")
            self.mistaken[student] = self._histories[student], member
        self.warnings += moodle.contradictions(rows, self.directory, arrivals)
        numbers = {bundle.origin.participant for bundle in bundles} | (
            in_moodle.with_files if in_moodle else set()
        )
        self._add_times(arrivals, numbers - {""}, teams)
        self.is_of_teams = self._is_of_canvas_teams(bundles, arrivals, teams)
        return arrivals

    def _enrols(self) -> bool:
        """With no roster, the first worksheet is one, and so is each further section's."""
        if not (self._sheet and self._sheet.can_enrol and self.renewal):
            return False
        is_new_section = bool(self.renewal.others) and not self.renewal.replaces
        return self.directory.is_empty or (
            is_new_section and not moodle.match_rows(self._sheet.participants, self.directory, {})
        )

    def _match_rows(self) -> dict[str, str]:
        sheet, others = self._sheet, self.renewal.others if self.renewal else []
        histories = {s: history for s, history in self._histories.items() if not is_stand_in(s)}
        if sheet and self._enrols():
            self.warnings.append(
                "There was no roster for these students, so they were taken from the worksheet."
            )
            typed = moodle.match_rows({}, self.directory, histories, others)  # the ids in their notebooks
            listed = zip(sheet.participants, read_students(sheet.table, self.warnings), strict=True)
            new = [replace(student, id=typed.get(number, student.id)) for number, student in listed]
            named = [
                s for s in self.directory.students.values() if s != Student(s.id) and not is_stand_in(s.id)
            ]
            self.directory = Directory([*self.directory.students.values(), *new, *named])
        matched = moodle.match_rows(sheet.participants if sheet else {}, self.directory, histories, others)
        return {number: student for number, student in matched.items() if not is_stand_in(student)}

    def _forget_teams_numbers(self, bundles: list[Bundle]) -> dict[str, str]:
        """A team's folder may have been collected without the worksheet. Return its name, by who has it."""
        folders = {PurePosixPath(b.origin.path).name: b.team for b in bundles if b.group_id}
        mistaken = {}
        for student, history in self._histories.items():
            for origin in (receipt.origin for receipt in history.receipts):
                if origin.participant and (name := folders.get(PurePosixPath(origin.path).name)):
                    origin.participant, origin.group = "", label(name)
                    mistaken[student] = name
        return mistaken

    def _refuse_other_section(
        self, identifier: Identifier, bundles: list[Bundle], participants: dict[str, str]
    ) -> None:
        """Two sections may both have a Team 1, and only the notebooks show that the files are the other's."""
        listed, signed = set(participants.values()), False
        for signers in (identifier.signers(bundle) for bundle in bundles if bundle.team):
            if signers & listed:
                return
            signed |= bool(signers)
        if signed and listed and self._sheet:
            raise LinlabError(
                f"Nobody who signed the teams' notebooks is in {self._sheet.table.name}. "
                "Download the submissions and the worksheet from the same assignment in Moodle."
            )

    def _add_times(self, arrivals: list[Arrival], numbers: set[str], teams: TeamFinder) -> None:
        if self._sheet:
            self.warnings += self._sheet.check_against(numbers)
            self.warnings += self._sheet.stamp(arrivals, self.directory, teams.members_by_sender())
        elif numbers:
            self.warnings.append(
                "Moodle's zip holds no times, and grades go back in its worksheet: add --worksheet CSV."
            )
        times = [arrival.origin.time for arrival in arrivals]
        if any(time and time.tzinfo is None for time in times) and not self._course.settings.time_zone:
            source = "worksheet" if self._sheet else "download"
            self.warnings.append(
                f"The {source}'s times have no zone. Set time_zone in course.toml, and collect again."
            )

    def _is_of_canvas_teams(self, bundles: list[Bundle], arrivals: list[Arrival], teams: TeamFinder) -> bool:
        """Canvas lists no members, so without a word here they would only be missing."""
        names = {bundle.origin.path: bundle.name for bundle in bundles if bundle.origin.canvas_id}
        senders = [
            (names[a.origin.path], a.student)
            for a in arrivals
            if a.origin.path in names and not a.origin.assigned
        ]
        students = self.directory.students
        strangers = [
            (name, s) for name, s in senders if s in students and not is_named_after(name, students[s])
        ]
        is_of_teams = 2 * len(strangers) > len(senders)
        if is_of_teams and (unlisted := [name for name, student in strangers if student not in teams.of]):
            self.warnings.append(
                f"These look like teams, and only one member of each has the work: {', '.join(unlisted)}. "
                "Name the members with --groups CSV."
            )
        return is_of_teams
