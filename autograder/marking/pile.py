"""The class's answers to one question, in the order in which they are marked."""

import json
import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from autograder.core.files import digest
from autograder.gradebook.marks import Answer, Refused, load_answer
from autograder.gradebook.shared_marks import sharing_with
from autograder.marking.cells import Notebooks
from autograder.marking.questions import Question

_WORD_SLOTS = 512
_ASKED_AT_ONCE = 20


def likeness_order(texts: list[str]) -> list[int]:
    """Start at the most typical text, and go on each time to the nearest one left. Rare words weigh most."""
    vectors = np.zeros((len(texts), _WORD_SLOTS), np.float32)
    for vector, text in zip(vectors, texts, strict=True):
        vector[[zlib.crc32(word.encode()) % _WORD_SLOTS for word in re.findall(r"\w+", text.casefold())]] = 1
    vectors *= np.log((2 + len(texts)) / (1 + vectors.sum(axis=0)))
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    order, is_left, last = [], np.ones(len(texts), bool), vectors.sum(axis=0)
    for _ in texts:
        order.append(nearest := int(np.argmax(np.where(is_left, vectors @ last, -1))))
        is_left[nearest], last = False, vectors[nearest]
    return order


class Pile:
    """It holds what only grading changes. The marks are always read from the gradebook."""

    def __init__(self, db: sqlite3.Connection, question: Question, notebooks: Notebooks) -> None:
        self.question = question
        self.texts: dict[str, str] = {}
        self._left_out: list[str] = []  # unreadable, not graded by Linlab, or marked through a partner
        groups: dict[str, list[str]] = {}
        query, shared = (
            "SELECT id FROM grade WHERE cell_id = ? ORDER BY extra_credit NOT NULL, id",
            set[str](),
        )
        for (answer_id,) in db.execute(query, (question.cell,)).fetchall():
            if answer_id not in shared and (answer := _markable(db, answer_id)):
                shared.update(sharing_with(db, answer_id))
                text = answer.result.written.get(answer.name)
                # The same code can draw another figure, as it rests on the rest of the notebook.
                shown = notebooks.answer(answer) if text is None or "```" in text else ""
                key = "" if text == "" else digest([answer.mark.answer, repr(shown)])
                groups.setdefault(key, []).append(answer_id)
                self.texts[answer_id] = text or ""
            else:
                self._left_out.append(answer_id)
        self.blank = set(groups.pop("", []))
        distinct = [groups[key] for key in sorted(groups)]
        ordered = [distinct[n] for n in likeness_order([self.texts[group[0]] for group in distinct])]
        self.order = [*chain.from_iterable(ordered), *sorted(self.blank)]
        self.place = {answer_id: place for place, answer_id in enumerate(self.order)}
        self._identical = {answer_id: group for group in distinct for answer_id in group}

    def progress(self, db: sqlite3.Connection) -> dict[str, int]:
        query = "SELECT count(*) FROM grade WHERE cell_id = ? AND needs_manual_grade = 1"
        (count,) = db.execute(query, (self.question.cell,)).fetchone()
        return {"total": len(self.order), "waiting": count - len(list(_waiting(db, self._left_out)))}

    def identical_waiting(self, db: sqlite3.Connection, answer_id: str, taken: Iterable[str]) -> list[str]:
        others = set(self._identical.get(answer_id, ())) - {answer_id, *taken}
        return list(_waiting(db, sorted(others)))

    def next_waiting(self, db: sqlite3.Connection, after: str | None, taken: Iterable[str]) -> str | None:
        """The first that nobody has. The copies of another marker's answer come last, as theirs to mark."""
        start, size, taken = self.place.get(after or "", -1) + 1, len(self.order), set(taken)
        copies = {copy for answer_id in taken for copy in self._identical.get(answer_id, ())}
        for skipped in (taken | copies | {after}, taken):
            ahead = (self.order[place % size] for place in range(start, start + size))
            if found := next(_waiting(db, (one for one in ahead if one not in skipped)), None):
                return found
        return None


def _markable(db: sqlite3.Connection, answer_id: str) -> Answer | None:
    try:
        answer = load_answer(db, answer_id)
    except Refused:
        return None
    return answer if answer.result.status == "graded" and answer.name in answer.result.digests else None


def _waiting(db: sqlite3.Connection, answer_ids: Iterable[str]) -> Iterator[str]:
    """A few at a time, so that finding the next one takes no longer in a large class."""
    query = """SELECT value FROM json_each(?)
               WHERE (SELECT needs_manual_grade FROM grade WHERE grade.id = value) ORDER BY key"""
    left = iter(answer_ids)
    while some := list(islice(left, _ASKED_AT_ONCE)):
        yield from [answer_id for (answer_id,) in db.execute(query, (json.dumps(some),))]
