"""Deciding whose each file of a download is. Where two students fit, it is nobody's until a person says."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

from autograder.core.errors import LinlabError
from autograder.inbox.arrival import Arrival, Bundle
from autograder.inbox.download import Entry
from autograder.inbox.groups import TeamFinder
from autograder.inbox.loose import LooseSorter, student_doubt, team_doubt
from autograder.inbox.signature import clues_in, read_identity, signers
from autograder.roster.directory import Directory, the_one
from autograder.roster.names import ID_RULE, is_anonymous, is_student_id, words


@dataclass
class Identifier:
    directory: Directory
    participants: dict[str, str]  # the student of each of Moodle's numbers
    names: dict[str, str]  # and its name in the worksheet
    by_hand: dict[str, str]  # the student of a file or folder
    teams: TeamFinder
    unplaced: dict[str, str]  # which this fills, with the causes

    def __post_init__(self) -> None:
        self.by_hand = {path.strip("/"): self._require(student) for path, student in self.by_hand.items()}
        self._used: set[str] = set()

    def sort(self, bundles: list[Bundle], loose: list[Entry], sorter: LooseSorter) -> list[Arrival]:
        """By student, and each one's attempts oldest first."""
        placed, of_students = self._sort_teams(bundles)
        placed |= self._sort_accounts(of_students)
        for student, bundle in sorter.sort(loose, self._assigned, self.unplaced).items():
            if student in placed:
                cause = f"{student} has another hand-in in this download; collect this one by itself"
                self.unplaced |= {entry.path: cause for _, entry in bundle.entries}
            else:
                placed[student] = bundle
        if unused := self.by_hand.keys() - self._used:
            raise LinlabError(
                f"--assign: the download has no {min(unused)!r}. Copy the name as collect lists it."
            )
        arrivals = []
        for student, bundle in sorted(placed.items()):
            assigned = sorted({path for path in bundle.paths if self._assigned(path)})
            for attempt in bundle.attempts or [bundle]:
                origin = attempt.origin.model_copy(update={"assigned": assigned})
                origin.group = "" if assigned else origin.group
                origin.notes = [*dict.fromkeys([*origin.notes, *bundle.origin.notes])]
                arrivals.append(Arrival(student, origin, attempt.entries))
        return arrivals

    def _require(self, student: str) -> str:
        if not is_student_id(student):
            raise LinlabError(f"--assign: {student!r} cannot be an id: {ID_RULE}.")
        if student not in self.directory.students and not self.directory.is_empty:
            raise LinlabError(
                f"--assign: nobody has the id {student}. Check it, or add them with `linlab roster`."
            )
        return student

    def _assigned(self, *paths: str) -> str | None:
        for path in paths:
            for place in map(str, [path, *PurePosixPath(path).parents]):
                if place in self.by_hand:
                    self._used.add(place)
                    return self.by_hand[place]
        return None

    def _sort_teams(self, bundles: list[Bundle]) -> tuple[dict[str, Bundle], list[Bundle]]:
        """The bundles in a team's name, by the id of the team's folder, and those of students' accounts."""
        by_team, of_students = defaultdict(list), []
        for bundle in bundles:
            teams = self.teams.named(bundle.team or bundle.name)
            number = bundle.origin.participant
            has_account = number in self.names if number else bool(self._by_account(bundle))
            is_students = has_account or self.directory.by_name(bundle.name)
            if self._assigned(*bundle.paths):
                of_students.append(bundle)
            elif bundle.doubt:
                self.unplaced[bundle.origin.path] = bundle.doubt
            elif not bundle.team and (is_students or not teams):
                of_students.append(bundle)
            elif len(teams) == 1:
                by_team[teams[0]].append(bundle)
            else:
                self.unplaced[bundle.origin.path] = team_doubt(teams)
        placed = {}
        for team, (bundle, *others) in by_team.items():
            if others:
                self.unplaced |= {
                    b.origin.path: f"another folder also fits {team.name}" for b in [bundle, *others]
                }
                continue
            number, bundle.origin.participant = bundle.group_id or bundle.origin.participant, ""
            if strangers := self.signers(bundle) - team.members:
                bundle.origin.notes.append(f"the notebook is signed as {', '.join(sorted(strangers))}")
            placed[self.teams.folder(team, number)] = bundle
        return placed, of_students

    def signers(self, bundle: Bundle) -> set[str]:
        said = (read_identity(entry) or {} for _, entry in bundle.entries)
        return {s for identity in said for s in signers(identity.get("STUDENT_ID", ""), self.directory)}

    def _sort_accounts(self, bundles: list[Bundle]) -> dict[str, Bundle]:
        sure = [self._by_account(bundle) for bundle in bundles]
        clues = [self._in_notebooks(bundle) for bundle in bundles]
        likely = [known or self._by_clues(b, c) for b, known, c in zip(bundles, sure, clues, strict=True)]
        claims, sure_claims = Counter(likely), Counter(sure)
        with_account = set(self.participants.values())
        arrivals = {}
        for bundle, known, student, own in zip(bundles, sure, likely, clues, strict=True):
            if known:
                contested = sure_claims[known] > 1
            else:
                listed = self.directory.students.get(student or "")
                has_other = listed and bundle.origin.canvas_id and listed.lms_user_id
                contested = claims[student] > 1 or student in with_account or bool(has_other)
            placed = student if student and not contested else None if known else self._own_id(bundle)
            if placed is None:
                doubt = student_doubt([self.directory.by_name(bundle.name), *own])
                self.unplaced[bundle.origin.path] = (
                    f"another account also fits {student}" if student else doubt
                )
                continue
            if doubt := self._not_a_person(bundle, placed) or self._of_another_team(bundle, placed):
                self.unplaced[bundle.origin.path] = doubt
                continue
            if (
                (other := the_one(own))
                and not any(placed in clue for clue in own)
                and not bundle.origin.anonymous
            ):
                bundle.origin.notes.append(f"the notebook is signed as {other}")
            arrivals[placed] = bundle
        return arrivals

    def _of_another_team(self, bundle: Bundle, student: str) -> str:
        """Canvas names a team's files after the team and one of its members, and the two must agree."""
        teams = self.teams.named(bundle.name) if bundle.origin.canvas_id else []
        is_theirs = student in self.directory.by_name(bundle.name) or any(student in t.members for t in teams)
        if not teams or is_theirs or self._assigned(*bundle.paths):
            return ""
        return f"it bears the name of {teams[0].name} and the Canvas id of {student}, who is not in that team"

    def _not_a_person(self, bundle: Bundle, student: str) -> str:
        """Moodle names a team's folder as it does a student's, but that number may be some student's too."""
        number, known = bundle.origin.participant, self.directory.students.get(student)
        is_named = self._assigned(*bundle.paths)
        if not number or is_named or is_anonymous(bundle.name):
            return ""
        if listed := self.names.get(number):
            shares_a_word = not set(words(listed)).isdisjoint(words(bundle.name))
            return "" if shares_a_word else f"in the worksheet, the number {number} is {listed}'s"
        vouched = self.participants.get(number) or self.directory.is_empty
        if vouched or (known and student in self.directory.by_name(bundle.name)):
            return ""
        return f"it is signed as {student}, but its folder has another name; add --worksheet CSV"

    def _by_account(self, bundle: Bundle) -> str | None:
        origin = bundle.origin
        return (
            self._assigned(*bundle.paths)
            or origin.anonymous
            or self.participants.get(origin.participant)
            or the_one([self.directory.by_canvas_id(origin.canvas_id)])
            or the_one([self.directory.by_login(bundle.login) if bundle.login else set()])
        )

    def _by_clues(self, bundle: Bundle, own: list[set[str]]) -> str | None:
        """The site's name for the account outranks what the student typed."""
        named = self.directory.by_name(bundle.name)
        if self.directory.is_empty and bundle.login:
            return None
        return the_one([named]) or the_one([named, *own])

    def _own_id(self, bundle: Bundle) -> str | None:
        """With no roster, or with anonymous marking, the account is all that a grade needs."""
        if self.directory.is_empty and is_student_id(bundle.login):
            return bundle.login
        return (
            (bundle.origin.account or None) if self.directory.is_empty or is_anonymous(bundle.name) else None
        )

    def _in_notebooks(self, bundle: Bundle) -> list[set[str]]:
        said = (read_identity(entry) or {} for _, entry in bundle.entries)
        return [clue for identity in said for clue in clues_in(identity, self.directory)]
