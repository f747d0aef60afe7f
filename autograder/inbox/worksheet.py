"""`collect --worksheet`: Moodle's grading worksheet, or any table of students and hand-in times."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.gradebook.receipts import Origin
from autograder.gradebook.standing import Student
from autograder.inbox import moodle
from autograder.inbox.arrival import Arrival
from autograder.roster.directory import Directory, the_one
from autograder.roster.tables import Row, read_table

_ADVICE = (
    f"Name a table with the columns id and handed_in, or Moodle's grading worksheet. {moodle.LANGUAGE_ADVICE}"
)


class Worksheet:
    """Every cell that will be needed is checked here, before anything is stored."""

    def __init__(self, path: Path) -> None:
        self.table = read_table(path, _ADVICE)
        if self.table.column("handed in") is None:
            raise LinlabError(
                f"{path.name} has no column 'Last modified (submission)' or 'handed_in'. {_ADVICE}"
            )
        self.is_moodle = self.table.has("participant")
        self.participants = moodle.participants(self.table) if self.is_moodle else {}
        if self.is_moodle:
            moodle.check_worksheet(self.table)
        self.key = ""  # that of the kept worksheet which this one renews, or a new one
        self._times = moodle.hand_in_times(self.table)

    @property
    def has_local_times(self) -> bool:
        return any(time and time.tzinfo is None for time in self._times.values())

    @property
    def can_enrol(self) -> bool:
        rows = self.participants.values()
        return bool(rows) and all(row["full name"] and (row["email"] or row["number"]) for row in rows)

    def stamp(
        self, arrivals: list[Arrival], directory: Directory, teams: Mapping[str, Iterable[str]]
    ) -> list[str]:
        """Give each arrival its time, and return warnings. `teams` says for whom else an id hands in."""
        if not self.is_moodle:
            return self._stamp_by_student(arrivals, directory, teams)
        for origin in (arrival.origin for arrival in arrivals):
            if row := self.participants.get(origin.participant):
                self.stamp_from(origin, [row])
            elif not origin.sheet:
                origin.notes.append("it is not in the worksheet")
        return []

    def stamp_from(self, origin: Origin, rows: list[Row]) -> None:
        """The rows are a student's own, or those of a team's members."""
        origin.sheet = self.key
        origin.time = self._latest(rows)
        origin.notes += ["in Moodle it is still a draft"] * any(map(moodle.is_draft, rows))

    def check_against(self, numbers: set[str]) -> list[str]:
        """`numbers` are those of the participants in the download."""
        if self.is_moodle and not numbers & self.participants.keys():
            raise LinlabError(
                f"No participant of {self.table.name} is in the download, and Moodle numbers them anew "
                "for each assignment. Download the submissions and the worksheet from the same one."
            )
        return [
            f"The worksheet says that {row['full name'] or row['participant']} handed in, "
            "but the download has no file of theirs."
            for number, row in self.participants.items()
            if number not in numbers and moodle.is_submitted(row)
        ]

    def _stamp_by_student(
        self, arrivals: list[Arrival], directory: Directory, teams: Mapping[str, Iterable[str]]
    ) -> list[str]:
        known = Directory([*(Student(arrival.student) for arrival in arrivals), *directory.students.values()])
        rows: dict[str, Row] = {}
        warnings = []
        for row in self.table.rows:
            ids = [known.by_id(row[role]) for role in ("id", "number", "login")]
            student = the_one([*ids, known.by_email(row["email"])])
            if student is None:
                warnings.append(
                    str(row.error("its id or e-mail address is nobody's, so its time was not used"))
                )
            elif rows.setdefault(student, row) is not row:
                raise row.error(
                    f"{student} is in row {rows[student].number} too. Keep only the latest hand-in"
                )
        last_attempts = {arrival.student: arrival for arrival in arrivals}
        for student, arrival in last_attempts.items():
            senders = [student] if student in rows else teams.get(student, ())
            if own := [rows[sender] for sender in senders if sender in rows]:
                arrival.origin.time = self._latest(own)
        return warnings

    def _latest(self, rows: list[Row]) -> datetime | None:
        return max(filter(None, (self._times[row.number] for row in rows)), default=None)
