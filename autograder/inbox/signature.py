"""What a notebook's identity cell says. It is only the student's word."""

import re
from contextlib import suppress

from autograder.core.errors import Unreadable
from autograder.inbox.download import READ_ERRORS, Entry
from autograder.intake.cells import read_cells
from autograder.intake.handin import MAX_NOTEBOOK_MB
from autograder.roster.directory import Directory, the_one
from autograder.roster.names import is_student_id

MAX_SIGNATURE = 500  # characters
_VALUE = r""""([^"\n]*)"|'([^'\n]*)'|(\d+)"""
_ONE = r"""(?:"[^"\n]*"|'[^'\n]*'|\d+)"""
_JOINT = r"(?:[ \t]*[,;&+/][ \t]*|[ \t]+(?:and[ \t]+)?)"
_LIST = rf"[\[({{][^\])}}]{{0,{MAX_SIGNATURE}}}"
_IDENTITY = re.compile(rf"(?m)^(NAME|STUDENT_ID)[ \t]*=[ \t]*({_LIST}|{_ONE}(?:{_JOINT}{_ONE}){{0,30}})")
_BETWEEN_IDS = r"\s*[,;&|]\s*|\s+(?:and|e|y|[+/-])\s+"


def read_identity(entry: Entry) -> dict[str, str] | None:
    """NAME and STUDENT_ID, as far as they are filled in; None if the file is no notebook."""
    if not entry.refused and entry.size <= MAX_NOTEBOOK_MB << 20:
        with suppress(*READ_ERRORS):
            return _identity(entry.read())
    return None


def signature_of(files: dict[str, bytes], assignment: str) -> str:
    """The STUDENT_ID of a hand-in whose files have their proper names."""
    names = [f"{assignment}.ipynb"] if f"{assignment}.ipynb" in files else sorted(files)
    said = (_identity(files[name]) or {} for name in names if name.lower().endswith(".ipynb"))
    return next(filter(None, (identity.get("STUDENT_ID") for identity in said)), "")


def _identity(content: bytes) -> dict[str, str] | None:
    try:
        code = "\n".join(cell.text for cell in read_cells("", content) if cell.is_code)
    except Unreadable:
        return None
    said: dict[str, list[str]] = {}
    for name, value in _IDENTITY.findall(code):  # partners may each write a line of their own
        texts = ("".join(parts).strip() for parts in re.findall(_VALUE, re.sub(r"#[^\"'\n]*$", "", value)))
        said.setdefault(name, []).extend(filter(None, texts))
    return {name: ", ".join(dict.fromkeys(texts))[:MAX_SIGNATURE] for name, texts in said.items() if texts}


def read_ids(signature: str, directory: Directory) -> tuple[list[set[str]], list[str]]:
    """Whom each id in a STUDENT_ID could mean, in order, and what stands there for nobody."""

    def look_up(text: str) -> set[str]:
        return directory.by_id(text) or directory.by_email(text)

    if not signature or look_up(signature):
        return [look_up(signature)] * bool(signature), []
    found, unknown = [], []
    for part in filter(None, re.split(_BETWEEN_IDS, signature)):
        # With a roster to check them against, a space, a slash or a hyphen may part two ids too.
        pieces = [p for p in re.findall(r"[^\s/+():]+", part) if look_up(p) or re.search(r"[\d@]", p)]
        readings = ([look_up(text) for text in texts] for texts in ([part], pieces, part.split("-")))
        if known := next((reading for reading in readings if reading and all(reading)), None):
            found += known
        elif directory.is_empty and is_student_id(part):
            found.append({part})
        else:
            unknown.append(part)
    return found, unknown


def signers(signature: str, directory: Directory) -> list[str]:
    return [*dict.fromkeys(filter(None, (the_one([ids]) for ids in read_ids(signature, directory)[0])))]


def clues_in(identity: dict[str, str], directory: Directory) -> list[set[str]]:
    """Who can have sent the notebook, by its ids and by its name."""
    ids = read_ids(identity.get("STUDENT_ID", ""), directory)[0]
    return [set().union(*ids), directory.by_name(identity.get("NAME", ""))]
