"""Matching Canvas's anonymous downloads with its named ones, by the id that each file has in both."""

import sqlite3
from collections import defaultdict

from autograder.course.layout import Course
from autograder.gradebook.receipts import load_histories, load_history, save_history
from autograder.inbox.arrival import Arrival
from autograder.inbox.reassign import move_hand_ins
from autograder.kinds.protocol import Assignment


def match_anonymous(
    course: Course, db: sqlite3.Connection, assignment: Assignment, arrivals: list[Arrival]
) -> list[str]:
    """Give arrivals and earlier work to their students, whichever download came first. Return notes."""
    histories = load_histories(course, assignment.name)
    sent = [(s, receipt.origin) for s, history in histories.items() for receipt in history.receipts]
    sent += [(arrival.student, arrival.origin) for arrival in arrivals]
    senders: dict[int, set[str]] = defaultdict(set)
    owners: dict[str, set[str]] = defaultdict(set)
    for student, origin in sent:
        if origin.serial and not origin.anonymous:
            senders[origin.serial].add(student)
    for student, origin in sent:
        if origin.anonymous:
            owners[origin.anonymous] |= senders[origin.serial or 0] | ({student} - {origin.anonymous})
    for student, history in histories.items():
        if history.anonymous and not owners[history.anonymous]:
            owners[history.anonymous] = {student}
    notes = []
    matched = {stand_in: min(students) for stand_in, students in owners.items() if len(students) == 1}
    for stand_in, student in sorted(matched.items()):
        if stand_in in histories and histories[stand_in].receipts:
            move_hand_ins(course, db, assignment, stand_in, student)
        history = load_history(course, assignment.name, student)
        save_history(course, assignment.name, student, history.model_copy(update={"anonymous": stand_in}))
    for arrival in arrivals:
        arrival.student = matched.get(arrival.student, arrival.student)
    if left := sorted({student for student, origin in sent if student == origin.anonymous} - matched.keys()):
        notes.append(
            f"Anonymous work is graded under ids such as {left[0]} ({len(left)} in all). When Canvas "
            "shows the names, download the submissions again and collect them."
        )
    return notes
