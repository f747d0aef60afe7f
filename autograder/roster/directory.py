"""Looking students up by whatever a file says of them. Each clue gives everyone whom it could mean."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from autograder.gradebook.standing import Student
from autograder.roster.names import fold, is_stand_in, words

_LONGEST_NAME = 10  # in words
_SHORTEST_ID = 4  # a shorter one, such as the 1 of "copy (1)", counts only as a whole file or folder name


class Directory:
    def __init__(self, students: Iterable[Student]) -> None:
        self.students = {student.id: student for student in students}
        self.is_empty = not any(s.first_name or s.last_name or s.email for s in self.students.values())
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)
        for s in self.students.values():
            first, last = fold(s.first_name or ""), fold(s.last_name or "")
            keys = [
                ("id", s.id.casefold()),
                ("bare id", s.id.lstrip("0")),
                ("email", (s.email or "").casefold()),
                ("mailbox", (s.email or "").casefold().partition("@")[0]),
                ("canvas", "" if is_stand_in(s.id) else s.lms_user_id or ""),
                ("name", first + last),
                ("name", last + first),
                ("words", " ".join(words(s.id))),
                ("words", " ".join(words(s.email or ""))),
            ]
            for kind, key in keys:
                if key:
                    self._index[kind, key].add(s.id)

    def _find(self, kind: str, key: str) -> set[str]:
        return self._index.get((kind, key), set())

    def by_id(self, text: str) -> set[str]:
        """Spreadsheets and Python both drop leading zeros."""
        return self._find("id", text.casefold()) or self._find("bare id", text.lstrip("0"))

    def by_email(self, text: str) -> set[str]:
        return self._find("email", text.casefold())

    def by_login(self, text: str) -> set[str]:
        return self.by_id(text) or self.by_email(text) or self._find("mailbox", text.casefold())

    def by_canvas_id(self, text: str) -> set[str]:
        return self._find("canvas", text)

    def by_name(self, text: str) -> set[str]:
        return self._find("name", fold(text))

    def in_path(self, path: str) -> list[set[str]]:
        return [clue for part in path.split("/") for clue in self._in_name(part)]

    def _in_name(self, name: str) -> list[set[str]]:
        stem = PurePosixPath(name).stem
        if whole := self._find("id", name.casefold()) or self._find("id", stem.casefold()):
            return [whole]
        parts, clues, covered = words(name), [], 0
        for start in range(len(parts)):
            # The longest match wins, so that Ana Luz is not also found in Ana Luz Prado.
            for end in range(min(len(parts), start + _LONGEST_NAME), max(start, covered), -1):
                phrase = " ".join(parts[start:end])
                found = self._find("name", phrase.replace(" ", ""))
                if len(phrase) >= _SHORTEST_ID:
                    found = found | self._find("words", phrase)
                if found:
                    clues.append(found)
                    covered = end
                    break
        return clues


def the_one(clues: Iterable[set[str]]) -> str | None:
    """The only student who fits every clue that fits anyone."""
    telling = [clue for clue in clues if clue]
    fits = set.intersection(*telling) if telling else set()
    return fits.pop() if len(fits) == 1 else None
