"""Deciding whose each file of a download is. Where two students fit, it is nobody's until a person says."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import PurePosixPath

from autograder.core.errors import LinlabError, Unreadable
from autograder.gradebook.receipts import Origin
from autograder.inbox.arrival import Arrival
from autograder.inbox.bundles import Bundle, sort_by_account
from autograder.inbox.download import READ_ERRORS, Entry
from autograder.intake.cells import read_cells
from autograder.intake.handin import MAX_NOTEBOOK_MB
from autograder.roster.directory import Directory, the_one
from autograder.roster.names import ID_RULE, is_anonymous, is_student_id, words

_IDENTITY = re.compile(r"""^(NAME|STUDENT_ID)[ \t]*=[ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\d+))""", re.MULTILINE)


class Identifier:
    def __init__(
        self,
        directory: Directory,
        participants: dict[str, str],
        names: dict[str, str],
        by_hand: dict[str, str],
    ) -> None:
        """By Moodle's number, its student and its name in the worksheet; by file or folder, its student."""
        self._names = names
        self._directory = directory
        self._participants = participants
        self._by_hand = {path.strip("/"): self._require(student) for path, student in by_hand.items()}
        self._used: set[str] = set()
        self.unplaced: dict[str, str] = {}

    def sort(self, entries: list[Entry]) -> list[Arrival]:
        bundles, loose = sort_by_account(entries, self._directory)
        arrivals = self._sort_bundles(bundles)
        for arrival in self._sort_loose(loose):
            if arrival.student in arrivals:
                cause = f"{arrival.student} has another hand-in in this download; collect this one by itself"
                self.unplaced |= {entry.path: cause for _, entry in arrival.entries}
            else:
                arrivals[arrival.student] = arrival
        if unused := self._by_hand.keys() - self._used:
            raise LinlabError(
                f"--assign: the download has no {min(unused)!r}. Copy the name as collect lists it."
            )
        for arrival in arrivals.values():
            paths = (arrival.origin.path, *(entry.path for _, entry in arrival.entries))
            arrival.origin.assigned = sorted({path for path in paths if self._assigned(path)})
        return [arrivals[student] for student in sorted(arrivals)]

    def _require(self, student: str) -> str:
        if not is_student_id(student):
            raise LinlabError(f"--assign: {student!r} cannot be an id: {ID_RULE}.")
        if student not in self._directory.students and not self._directory.is_empty:
            raise LinlabError(
                f"--assign: nobody has the id {student}. Check it, or add them with `linlab roster`."
            )
        return student

    def _assigned(self, *paths: str) -> str | None:
        for path in paths:
            for place in map(str, [path, *PurePosixPath(path).parents]):
                if place in self._by_hand:
                    self._used.add(place)
                    return self._by_hand[place]
        return None

    def _sort_bundles(self, bundles: list[Bundle]) -> dict[str, Arrival]:
        sure = [self._by_account(bundle) for bundle in bundles]
        clues = [self._in_notebooks(bundle) for bundle in bundles]
        likely = [known or self._by_clues(b, c) for b, known, c in zip(bundles, sure, clues, strict=True)]
        claims, sure_claims = Counter(likely), Counter(sure)
        with_account = set(self._participants.values())
        arrivals = {}
        for bundle, known, student, own in zip(bundles, sure, likely, clues, strict=True):
            if known:
                contested = sure_claims[known] > 1
            else:
                listed = self._directory.students.get(student or "")
                has_other = listed and bundle.origin.canvas_id and listed.lms_user_id
                contested = claims[student] > 1 or student in with_account or bool(has_other)
            placed = student if student and not contested else None if known else self._own_id(bundle)
            if placed is None:
                doubt = _doubt([self._directory.by_name(bundle.name), *own])
                self.unplaced[bundle.origin.path] = (
                    f"another account also fits {student}" if student else doubt
                )
                continue
            if doubt := self._not_a_person(bundle, placed):
                self.unplaced[bundle.origin.path] = doubt
                continue
            if (other := the_one(own)) and other != placed:
                bundle.origin.notes.append(f"the notebook is signed as {other}")
            arrivals[placed] = Arrival(placed, bundle.origin, bundle.entries)
        return arrivals

    def _not_a_person(self, bundle: Bundle, student: str) -> str:
        """Moodle names a team's folder as it does a student's, but that number may be some student's too."""
        number, known = bundle.origin.participant, self._directory.students.get(student)
        is_named = self._assigned(bundle.origin.path, *(entry.path for _, entry in bundle.entries))
        if not number or is_named or is_anonymous(bundle.name):
            return ""
        if listed := self._names.get(number):
            shares_a_word = not set(words(listed)).isdisjoint(words(bundle.name))
            return "" if shares_a_word else f"in the worksheet, the number {number} is {listed}'s"
        vouched = self._participants.get(number) or self._directory.is_empty
        if vouched or (known and student in self._directory.by_name(bundle.name)):
            return ""
        return f"it is signed as {student}, but its folder has another name; add --worksheet CSV"

    def _by_account(self, bundle: Bundle) -> str | None:
        origin = bundle.origin
        return (
            self._assigned(origin.path, *(entry.path for _, entry in bundle.entries))
            or self._participants.get(origin.participant)
            or the_one([self._directory.by_canvas_id(origin.canvas_id)])
        )

    def _by_clues(self, bundle: Bundle, own: list[set[str]]) -> str | None:
        """The site's name for the account outranks what the student typed."""
        named = self._directory.by_name(bundle.name)
        return the_one([named]) or the_one([named, *own])

    def _own_id(self, bundle: Bundle) -> str | None:
        """With no roster, or with anonymous marking, the account is all that a grade needs."""
        return bundle.origin.account if self._directory.is_empty or is_anonymous(bundle.name) else None

    def _in_notebooks(self, bundle: Bundle) -> list[set[str]]:
        return [clue for _, entry in bundle.entries for clue in self._in_notebook(entry) or []]

    def _in_notebook(self, entry: Entry) -> list[set[str]] | None:
        """What its identity cell says, or None if it is no notebook."""
        said = read_identity(entry)
        if said is None:
            return None
        name, typed = said.get("NAME", ""), said.get("STUDENT_ID", "")
        by_id = self._directory.by_id(typed) or self._directory.by_email(typed)
        if not by_id and self._directory.is_empty and is_student_id(typed):
            by_id = {typed}
        return [by_id, self._directory.by_name(name)]

    def _sort_loose(self, entries: list[Entry]) -> list[Arrival]:
        """Files that no account vouches for: the path and the identity cell must agree."""
        owners: dict[Entry, str | None] = {}
        notebook_owners: dict[PurePosixPath, set[str | None]] = defaultdict(set)
        companions = []
        for entry in entries:
            own = self._in_notebook(entry)
            clues = [*self._directory.in_path(entry.path), *(own or [])]
            owners[entry] = self._assigned(entry.path) or the_one(clues)
            if own is not None:
                for folder in PurePosixPath(entry.path).parents:
                    notebook_owners[folder].add(owners[entry])
            if owners[entry] is None:
                self.unplaced[entry.path] = entry.refused or _doubt(clues)
                if own is None and not any(clues) and not entry.path.lower().endswith((".ipynb", ".zip")):
                    companions.append(entry)
        for entry in companions:  # data and modules go with the one student whose notebooks are beside them
            folders = PurePosixPath(entry.path).parents[:-1]
            beside = next((notebook_owners[f] for f in folders if f in notebook_owners), set())
            if len(beside) == 1 and None not in beside:
                (owners[entry],) = beside
                del self.unplaced[entry.path]
        arrivals: dict[str, Arrival] = {}
        for entry, student in owners.items():
            if student:
                arrival = arrivals.setdefault(student, Arrival(student, Origin(path=entry.path)))
                arrival.entries.append((entry.path, entry))
                if entry.path.lower().endswith(".ipynb"):
                    arrival.origin.path = entry.path
        return list(arrivals.values())


def read_identity(entry: Entry) -> dict[str, str] | None:
    """NAME and STUDENT_ID, as far as they are filled in; None if the file is no notebook."""
    if not entry.refused and entry.size <= MAX_NOTEBOOK_MB << 20:
        with suppress(Unreadable, *READ_ERRORS):
            code = "\n".join(cell.text for cell in read_cells("", entry.read()) if cell.is_code)
            said = ((name, "".join(values).strip()) for name, *values in _IDENTITY.findall(code))
            return {name: value for name, value in said if value}
    return None


def _doubt(clues: list[set[str]]) -> str:
    candidates = sorted(set().union(*clues))
    return (
        f"it could be from {' or '.join(candidates[:5])}" if candidates else "it names nobody on the roster"
    )
