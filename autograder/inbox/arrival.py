"""One student's files, on their way from the exchange or a download into the course."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.gradebook.receipts import Origin
from autograder.inbox.download import MAX_FILES_IN_HAND_IN, READ_ERRORS, Entry
from autograder.intake.handin import MAX_HAND_IN_MB, SECRET, TIMESTAMP, is_notebook, size_refusal
from autograder.roster.names import safe_paths


@dataclass
class Bundle:
    """The files of one account, before it is known whose that is."""

    name: str
    origin: Origin
    entries: list[tuple[str, Entry]] = field(default_factory=list)
    login: str = ""  # in Blackboard
    attempts: list["Bundle"] = field(default_factory=list)  # oldest first, where the download has several
    team: str = ""  # the group in Moodle's worksheet whose folder this is
    group_id: str = ""  # Moodle's number for that group
    doubt: str = ""  # why only a person can place it

    @property
    def paths(self) -> list[str]:
        """Each name by which --assign can mean it."""
        labels = (bundle.origin.path for bundle in [self, *self.attempts])
        return [*labels, *(entry.path for _, entry in self.entries)]


@dataclass
class Arrival:
    student: str
    origin: Origin
    entries: list[tuple[str, Entry]] = field(default_factory=list)  # each with the student's name for it

    def load(self) -> tuple[dict[str, bytes], list[str]]:
        """The files under safe names, and a note on each one that had to be left out."""
        # The course keeps these two files itself; a student's own could claim any time.
        entries = [pair for pair in self.entries if PurePosixPath(pair[0]).name not in (TIMESTAMP, SECRET)]
        entries.sort(key=lambda pair: not is_notebook(pair[0]))  # so that data cannot crowd them out
        files: list[tuple[str, bytes]] = []
        notes, room = [], MAX_HAND_IN_MB << 20
        for name, entry in entries[:MAX_FILES_IN_HAND_IN]:
            content, cause = _read(entry, room)
            room -= len(content)
            if not cause:
                files.append((name, content))
                continue
            notes.append(f"{name} was left out: {cause}")
            if is_notebook(name):
                # An empty stand-in makes the hand-in unreadable, where a blank beside it would score 0.
                files.append((f"{name[:-6]} (left out).ipynb", b""))
        if len(entries) > MAX_FILES_IN_HAND_IN:
            notes.append(f"only the first {MAX_FILES_IN_HAND_IN:,} files were kept")
        names = safe_paths(name for name, _ in files)
        return {name: content for name, (_, content) in zip(names, files, strict=True)}, notes[:10]


def _read(entry: Entry, room: int) -> tuple[bytes, str]:
    if cause := entry.refused or size_refusal(entry.size, room):
        return b"", str(cause)
    try:
        return entry.read(), ""
    except READ_ERRORS as error:
        cause = "it needs a password" if "password" in str(error) else f"it cannot be read ({error})"
        return b"", cause
