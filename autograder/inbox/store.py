"""Keeping every hand-in under received/, and the one that counts under submitted/.

The files are written before their receipt, and the receipt before submitted/ changes, so the next
`linlab collect` finishes whatever a killed one began.
"""

import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from autograder.core.files import write_file, write_tree
from autograder.core.times import as_nbgrader_writes
from autograder.gradebook.receipts import Origin, Receipt, history_folder, load_history, save_history
from autograder.inbox.arrival import Arrival
from autograder.inbox.recognise import Contents, examine
from autograder.inbox.signature import signature_of
from autograder.intake.handin import SECRET, TIMESTAMP, HandIn, handed_in_at, read_folder
from autograder.kinds.protocol import Assignment

Effect = Literal["new", "updated", "same answers", "older", "unchanged"]
STALE_WORKSHEET = "the files changed, but the worksheet's time did not: collect again with a fresh worksheet"


@dataclass(frozen=True)
class Placed:
    student: str
    origin: str
    change: Effect
    time: datetime | None
    notes: list[str]


class HandInStore:
    """One student's hand-ins for one assignment."""

    def __init__(self, opened: Assignment, student: str) -> None:
        course, assignment = opened.course, opened.name
        self._place = course, assignment, student
        self._zone = course.settings.time_zone
        self._opened = opened
        self._fresh: dict[str, Contents] = {}  # of the hand-ins that this run added, by folder
        self._archive = history_folder(course, assignment, student)
        self._submitted = course.submitted(student, assignment)
        self._history = load_history(course, assignment, student)
        self._current = read_folder(self._submitted).digest if self._submitted.is_dir() else None
        self._history.notice_time_set_by_hand(self._current, handed_in_at(self._submitted), self._zone)

    def take(self, arrivals: list[Arrival]) -> Placed:
        """Record whichever of these are new, and put the latest hand-in where it is graded."""
        history = self._history
        before = history.latest(self._zone) if history.receipts else None
        receipts = [self._receive(arrival) for arrival in arrivals]
        if self._fresh:
            self._read_earlier_again()
        save_history(*self._place, history)
        latest, had_one = history.latest(self._zone), self._current is not None
        self._put_in_place()
        shown = latest if latest in receipts else receipts[-1]
        change: Effect = "updated" if had_one else "new"
        if shown is not latest:
            change = "older"
        elif latest is before and had_one:
            change = "unchanged"
        elif before and had_one and before.answers == latest.answers:
            change = "same answers"
        notes = shown.remarks
        if shown.folder in self._fresh and self._fresh[shown.folder].unreadable:
            notes.append(f"unreadable: {self._fresh[shown.folder].unreadable}")
        return Placed(self._place[2], shown.origin.path, change, handed_in_at(self._submitted), notes)

    def inherit(self, other: "HandInStore") -> None:
        """Take over all the hand-ins of an id that stood in for this student."""
        self._history.accepted += other._history.accepted
        other.pass_on(other._history.receipts, self)
        self._put_in_place()

    def give_time(self, time: datetime) -> None:
        """Set the time of the latest hand-in, whatever its origin says."""
        write_file(self._submitted / TIMESTAMP, as_nbgrader_writes(time))
        if self._history.receipts and not self._was_changed_by_hand():
            self._history.latest(self._zone).given = self._history.written = time
            save_history(*self._place, self._history)

    def pass_on(self, receipts: list[Receipt], heir: "HandInStore | None") -> bool:
        """Give up hand-ins that are somebody else's, and say whether any of this student's own is left."""
        by_hand = self._was_changed_by_hand()
        for receipt in receipts:
            if heir and all(own.received != receipt.received for own in heir._history.receipts):
                copy = Path(shutil.copytree(self._archive / receipt.folder, heir._next_folder()))
                heir._history.receipts.append(receipt.model_copy(update={"folder": copy.name}))
                heir._history.receipts.sort(key=lambda receipt: receipt.collected)
                save_history(*heir._place, heir._history)
        # submitted/ goes first, as it would pass for the instructor's own once its receipt is gone.
        self._history.receipts = [receipt for receipt in self._history.receipts if receipt not in receipts]
        if not by_hand:
            shutil.rmtree(self._submitted, ignore_errors=True)
            self._current = None
        if self._history.receipts:
            self._put_in_place()
        save_history(*self._place, self._history)
        for receipt in receipts:
            folder = self._archive / receipt.folder
            folder.rename(folder.with_name(f"withdrawn-{datetime.now(UTC):%Y%m%dT%H%M%S}-{folder.name}"))
        return self._submitted.is_dir()

    def _receive(self, arrival: Arrival) -> Receipt:
        receipts, origin = self._history.receipts, arrival.origin
        if not arrival.entries and (seen := [r for r in receipts if r.origin.path == origin.path]):
            return seen[0]
        files, left_out = arrival.load()
        received = HandIn(files, {}).digest
        if self._time_is_of_other_files(origin, received):
            origin = origin.model_copy(
                update={"time": None, "stale": True, "notes": [*origin.notes, STALE_WORKSHEET]}
            )
        for known in reversed(receipts):
            if known.received == received and known.origin.serial == origin.serial:
                says_less = origin.anonymous and known.origin.canvas_id
                if known.origin.time in (None, origin.time) and not says_less:
                    known.origin = origin
                if origin.time in (None, known.origin.time):
                    return known
        if self._was_changed_by_hand():
            self._adopt()
        folder = self._next_folder()
        write_tree(folder, files)
        return self._add(folder, origin, files, left_out)

    def _time_is_of_other_files(self, origin: Origin, received: str) -> bool:
        if not (origin.sheet and origin.time):
            return False
        first_times = {r.received: r.origin.time for r in reversed(self._history.receipts)}
        return first_times.get(received) != origin.time and origin.time in first_times.values()

    def _was_changed_by_hand(self) -> bool:
        return self._current is not None and all(r.placed != self._current for r in self._history.receipts)

    def _adopt(self) -> None:
        """Keep what the instructor or nbgrader put in submitted/, before a new hand-in replaces it."""
        folder = Path(shutil.copytree(self._submitted, self._next_folder(), symlinks=True))
        origin = Origin(path="submitted/", time=handed_in_at(folder), secret=read_secret(folder))
        sent = {r.origin.secret: r.origin.notebooks for r in self._history.receipts}
        origin.notebooks = sent.get(origin.secret) or notebook_ids(folder)
        hand_in = read_folder(folder)
        receipt = self._add(folder, origin, hand_in.files, [])
        receipt.renamed, receipt.placed = {}, hand_in.digest

    def _next_folder(self) -> Path:
        last = max((int(receipt.folder) for receipt in self._history.receipts), default=0)
        folder = self._archive / f"{last + 1:03}"
        if folder.exists():  # left by a run that was killed before it wrote the receipt
            shutil.rmtree(folder)
        return folder

    def _add(self, folder: Path, origin: Origin, files: dict[str, bytes], left_out: list[str]) -> Receipt:
        contents = self._fresh[folder.name] = examine(self._opened, files)
        receipt = Receipt(
            folder=folder.name,
            origin=origin,
            received=HandIn(files, {}).digest,
            placed="",
            renamed=contents.renamed,
            answers=contents.answers,
            is_readable=not contents.unreadable,
            left_out=left_out,
            collected=datetime.now(UTC),
        )
        placed = receipt.under_proper_names(files)
        receipt.placed, receipt.signature = HandIn(placed, {}).digest, signature_of(placed, self._opened.name)
        self._history.receipts.append(receipt)
        return receipt

    def _read_earlier_again(self) -> None:
        """The master may have been mended since, and answers compare only against the same one."""
        for receipt in self._history.receipts:
            if receipt.folder not in self._fresh:
                files = read_folder(self._archive / receipt.folder).files
                receipt.answers = examine(self._opened, files).answers

    def _put_in_place(self) -> None:
        latest, time = self._history.latest(self._zone), self._history.time_that_counts(self._zone)
        texts = {TIMESTAMP: time and as_nbgrader_writes(time), SECRET: latest.origin.secret}
        labels = {name: text.encode() for name, text in texts.items() if text}
        # What the instructor put there stays, with its time, until something new arrives.
        by_hand = self._was_changed_by_hand()
        if by_hand and handed_in_at(self._submitted):
            labels.pop(TIMESTAMP, None)
        if by_hand or latest.placed == self._current:
            write_tree(self._submitted, labels)
        else:
            self._replace_submitted(
                latest.under_proper_names(read_folder(self._archive / latest.folder).files) | labels
            )
        self._history.written = time
        save_history(*self._place, self._history)

    def _replace_submitted(self, files: dict[str, bytes]) -> None:
        draft = self._submitted.with_name(f".{self._submitted.name}.new")
        old = self._submitted.with_name(f".{self._submitted.name}.old")
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)
        write_tree(draft, files)
        if self._submitted.exists():
            self._submitted.rename(old)
        draft.rename(self._submitted)
        shutil.rmtree(old, ignore_errors=True)


def read_secret(folder: Path) -> str:
    path = folder / SECRET
    return path.read_text(errors="replace") if path.is_file() and not path.is_symlink() else ""


def notebook_ids(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.ipynb"))
