"""What the marking page asks about answers, marks and rubrics. The server gives each request a connection."""

import threading
from dataclasses import replace
from itertools import groupby
from sqlite3 import Connection
from typing import Annotated, Any, Literal

from pydantic import FiniteFloat, StringConstraints

from autograder.core.prose import paragraphs
from autograder.course.layout import Course
from autograder.course.rubric import RubricItem
from autograder.gradebook.claims import claim, claimed_by_others, renew
from autograder.gradebook.database import connect, transaction
from autograder.gradebook.marks import (
    Answer,
    Clash,
    Entry,
    Refused,
    changed_by,
    give_mark,
    history,
    load_answer,
    undo_mark,
)
from autograder.gradebook.rubrics import edit_rubric, load_rubric
from autograder.gradebook.standing import Student
from autograder.gradebook.teams import load_teams
from autograder.kinds.open import open_assignment
from autograder.marking.cells import Notebooks
from autograder.marking.pile import Pile
from autograder.marking.questions import open_questions
from autograder.marking.views import fragment

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
Reply = dict[str, Any]


class MarkingDesk:
    def __init__(self, course: Course, assignment: str) -> None:
        opened = open_assignment(course, assignment)
        opened.require_built()
        self.course, self.assignment = course, assignment
        self.outline, self.notebooks = opened.outline(), Notebooks(course, assignment)
        self._lock, self._graded = threading.Lock(), None
        self._piles: dict[str, Pile] = {}
        self.held_students: list[str] | None = None
        with connect(course) as db:
            self.questions = open_questions(course, db, assignment)
            self.piles(db)

    def piles(self, db: Connection) -> dict[str, Pile]:
        """Sorted again whenever something has been graded, or a team's member gets points of their own."""
        query = """SELECT (SELECT max(rowid) FROM linlab_result), (SELECT count(*) FROM linlab_result),
            (SELECT total(rowid) FROM grade WHERE extra_credit NOT NULL)"""
        graded = db.execute(query).fetchone()
        with self._lock:
            if graded != self._graded:
                self._piles = {name: Pile(db, one, self.notebooks) for name, one in self.questions.items()}
                self._graded = graded
            return self._piles

    def pile(self, db: Connection, question: str) -> Pile:
        if question not in self.questions:
            raise Refused(f"{self.assignment} has no written question {question!r}.")
        return self.piles(db)[question]

    def load(self, db: Connection, answer_id: str) -> Answer:
        answer = load_answer(db, answer_id)
        if answer.result.assignment != self.assignment:
            raise Refused("This answer belongs to another assignment.")
        return answer

    def who(self, db: Connection, student: str) -> str:
        """With their partners."""
        members = load_teams(self.course, self.assignment).of(student).members
        query = "SELECT id, first_name, last_name FROM student WHERE id = ?"
        named = (Student(*db.execute(query, (member,)).fetchone() or [member]) for member in members)
        return ", ".join(s.id if s.name == s.id else f"{s.name} ({s.id})" for s in named)

    def guide(self, db: Connection, question: str) -> Reply:
        asked = self.pile(db, question).question
        return {"html": fragment("guide", asked), "model": paragraphs(asked.model)}

    def open(
        self,
        db: Connection,
        tab: Name,
        marker: Name,
        question: str,
        answer: str | None,
        step: Literal["stay", "unmarked", "forward", "back"],
        names: bool = False,
    ) -> Reply:
        """Hand the page an answer: `answer` itself, or the one that `step` leads to from it."""
        pile = self.pile(db, question)
        with transaction(db):
            taken, place = claimed_by_others(db, tab), pile.place.get(answer or "")
            if step == "unmarked" or not pile.order or (step == "stay" and place is None):
                answer = pile.next_waiting(db, answer, taken)
            elif step != "stay":
                place = (0 if step == "back" else -1) if place is None else place
                answer = pile.order[(place + (-1 if step == "back" else 1)) % len(pile.order)]
            claim(db, tab, marker, answer)
            found = self.load(db, answer) if answer else None
        shown = found and self._marked(db, found, taken) | {
            "html": fragment("work", self.notebooks.answer(found)),
            "place": pile.place[found.id] + 1,
            "who": self.who(db, found.student) if names else "",
            "open_with": taken.get(found.id),
        }
        return self._status(db, question, taken) | {"answer": shown}

    def pulse(
        self, db: Connection, tab: Name, marker: Name, question: str | None, answer: str | None
    ) -> Reply:
        """Keep the page's claim, and tell what the other markers have done."""
        if answer:
            renew(db, tab, marker, answer)
        return self._status(db, question, claimed_by_others(db, tab))

    def leave(self, db: Connection, tab: Name) -> None:
        claim(db, tab, "", None)

    def save(
        self,
        db: Connection,
        tab: Name,
        marker: Name,
        change: Name,
        answer: str,
        seen: str,
        items: tuple[str, ...],
        adjustment: FiniteFloat | None,
        comment: str,
        comment_only: bool = False,
    ) -> Reply:
        """`seen` names the mark that the page showed. A change that is sent twice counts once."""
        with transaction(db):
            found = self.load(db, answer)
            if not changed_by(db, change):
                _require_seen(found, seen)
                wanted = Entry(change, marker, items=items, adjustment=adjustment, comment=comment)
                give_mark(db, found, load_rubric(db, found.cell), wanted, comment_only)
        taken = claimed_by_others(db, tab)
        return self._status(db, found.name, taken) | {
            "answer": self._marked(db, self.load(db, answer), taken)
        }

    def mark_identical(
        self, db: Connection, tab: Name, marker: Name, change: Name, answer: str, seen: str
    ) -> Reply:
        """Give one answer's mark to its copies, but for those that are marked or open elsewhere."""
        pile = self.pile(db, self.load(db, answer).name)
        with transaction(db):
            found = self.load(db, answer)
            _require_seen(found, seen)
            if found.mark.pending or found.mark.points is None:
                raise Refused("Mark this answer first.")
            rubric = load_rubric(db, found.cell)
            items = tuple(item.id for item in rubric if item.id in found.mark.items)
            adjustment = found.mark.adjustment if items else found.mark.points
            wanted = replace(found.mark, change=change, marker=marker, items=items, adjustment=adjustment)
            for other in pile.identical_waiting(db, answer, claimed_by_others(db, tab)):
                if (copy := self.load(db, other)).mark.answer == found.mark.answer:
                    give_mark(db, copy, rubric, replace(wanted, comment=copy.mark.comment or wanted.comment))
        return {"count": sum(one in pile.place for one in changed_by(db, change))}

    def undo(self, db: Connection, change: Name) -> None:
        with transaction(db):
            while left := changed_by(db, change):  # one undo reaches a whole team
                answer = self.load(db, left[0])
                undo_mark(db, answer, load_rubric(db, answer.cell), change)

    def edit_rubric(
        self, db: Connection, question: str, before: list[RubricItem], after: list[RubricItem]
    ) -> Reply:
        asked = self.pile(db, question).question
        with transaction(db):
            return {"count": edit_rubric(db, asked.cell, asked.max_points, before, after)}

    def whole_work(self, db: Connection, answer: str) -> Reply:
        found = self.load(db, answer)
        return {"html": fragment("work", self.notebooks.whole_work(found.student, found.result))}

    def _status(self, db: Connection, question: str | None, taken: dict[str, str]) -> Reply:
        rubric = load_rubric(db, self.questions[question].cell) if question in self.questions else []
        return {
            "question": question,
            "rubric": [item.model_dump() | {"html": paragraphs(item.text)} for item in rubric],
            "progress": {name: pile.progress(db) for name, pile in self.piles(db).items()},
            "markers": sorted(set(taken.values())),
        }

    def _marked(self, db: Connection, answer: Answer, taken: dict[str, str]) -> Reply:
        pile = self.piles(db).get(answer.name)
        entries = [entry for entry in (answer.mark, *history(db, answer.id)) if entry.points is not None]
        turns = [next(turn) for _, turn in groupby(entries, lambda entry: entry.marker)]
        return {
            "id": answer.id,
            "mark": vars(answer.mark),
            "earlier": [vars(entry) for entry in turns[answer.mark.points is not None :]],
            "extra": answer.extra,
            "identical": len(pile.identical_waiting(db, answer.id, taken)) if pile else 0,
        }


def _require_seen(answer: Answer, seen: str) -> None:
    if answer.mark.change != seen:
        raise Clash("The mark or the answer changed after you opened it.")
