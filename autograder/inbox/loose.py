"""Files that no account vouches for: the path and the identity cell must agree."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.gradebook.receipts import History, Origin
from autograder.inbox.arrival import Bundle
from autograder.inbox.download import Entry
from autograder.inbox.groups import Listed, TeamFinder
from autograder.inbox.signature import clues_in, read_identity, signers
from autograder.roster.directory import Directory, the_one


class _Finding(NamedTuple):
    owner: str | None
    doubt: str = ""  # none if nothing points at anyone
    authors: frozenset[str] = frozenset()  # where the owner only keeps it for several


@dataclass(frozen=True)
class LooseSorter:
    directory: Directory
    teams: TeamFinder
    histories: dict[str, History]
    shared: dict[Entry, set[str]]  # who can have sent a file in Moodle's folder for those in no group

    def sort(
        self, entries: list[Entry], assigned: Callable[[str], str | None], unplaced: dict[str, str]
    ) -> dict[str, Bundle]:
        said = {entry: read_identity(entry) for entry in entries}
        found = {
            entry: _Finding(owner)
            if (owner := assigned(entry.path))
            else self._find(entry, said[entry] or {})
            for entry in entries
        }
        notebooks = [entry for entry in entries if said[entry] is not None]
        kinds = defaultdict(set)
        for entry in notebooks:
            kinds[found[entry].owner].add(found[entry].authors)
        for entry, (owner, _, authors) in found.items():
            if owner and authors and (kinds[owner] - {authors} or self._has_own_work(owner, authors)):
                doubt = f"it names {', '.join(sorted(authors))}, and would replace other work of {owner}"
                found[entry] = _Finding(None, doubt)
        notebook_owners: dict[PurePosixPath, set[str | None]] = defaultdict(set)
        for entry in notebooks:
            for folder in PurePosixPath(entry.path).parents:
                notebook_owners[folder].add(found[entry].owner)
        bundles: dict[str, Bundle] = {}
        for entry, (owner, doubt, _) in found.items():
            is_work = said[entry] is not None or entry.path.lower().endswith((".ipynb", ".zip"))
            if not (owner or doubt or is_work):
                # Data and modules go with the one student whose notebooks are beside them.
                folders = PurePosixPath(entry.path).parents[:-1]
                beside = next((notebook_owners[f] for f in folders if f in notebook_owners), set())
                owner = next(iter(beside)) if len(beside) == 1 else None
            if owner is None:
                unplaced[entry.path] = entry.refused or doubt or student_doubt([])
                continue
            bundle = bundles.setdefault(owner, Bundle("", Origin(path=entry.path)))
            bundle.entries.append((entry.path, entry))
            if entry.path.lower().endswith(".ipynb"):
                bundle.origin.path = entry.path
        return bundles

    def _find(self, entry: Entry, identity: dict[str, str]) -> _Finding:
        in_path = self.directory.in_path(entry.path)
        clues = [clue for clue in [*in_path, *clues_in(identity, self.directory)] if clue]
        everyone = set().union(*clues)
        if entry in self.shared:
            clues.append(self.shared[entry])
            if not (identity or in_path or the_one(clues) or entry.path.lower().endswith(".ipynb")):
                return _Finding(None)
        elif teams := self.teams.in_path(entry.path):
            fitting = [team for team in teams if all(clue & team.members for clue in clues)]
            if len(fitting) == 1:
                return _Finding(the_one(in_path) or self.teams.folder(fitting[0]))
            doubt = (
                f"it could be from {teams[0].name} or from {', '.join(sorted(everyone - teams[0].members))}"
            )
            return _Finding(None, team_doubt(fitting) if fitting else doubt)
        if owner := the_one(clues):
            return _Finding(owner)
        authors = signers(identity.get("STUDENT_ID", ""), self.directory)
        team = self.teams.of.get(min(everyone, default=""))
        if team and everyone <= team.members:
            return _Finding(min(everyone))
        if authors[1:] and everyone == set(authors):  # the first one stands as its sender
            return _Finding(authors[0], authors=frozenset(authors))
        return _Finding(None, student_doubt(clues) if clues else "")

    def _has_own_work(self, student: str, authors: frozenset[str]) -> bool:
        receipts = self.histories.get(student, History()).receipts
        return bool(receipts) and all(authors.isdisjoint(receipt.partners) for receipt in receipts)


def student_doubt(clues: list[set[str]]) -> str:
    candidates = sorted(set().union(*clues))
    return (
        f"it could be from {' or '.join(candidates[:5])}" if candidates else "it names nobody on the roster"
    )


def team_doubt(teams: list[Listed]) -> str:
    described = [f"{team.name} ({', '.join(sorted(team.members))})" for team in teams[:5]]
    return f"it could be from {' or '.join(described)}" if teams else "no member of its team is on the roster"
