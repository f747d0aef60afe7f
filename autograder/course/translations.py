"""The gettext catalogues of a course. An English text is its own key, so a changed one has no translation."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

import polib

from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.core.messages import ENGLISH, Language
from autograder.course.layout import BUNDLED_ROOT, Course

FORMULA = re.compile(r"\$\$.+?\$\$|\$[^$]+\$", re.DOTALL)
CODE = re.compile(r"```.+?```|`[^`\n]+`", re.DOTALL)
FIELD = re.compile(r"\{[^{}]*\}")
_MARKUP = re.compile(rf"{FIELD.pattern}|[{{}}]|%(?:\(\w+\)s)?|</?(?:i|code)>|@title|(?<=\]\()[^)]+")
_WORDS_IN_FIELD = re.compile(r"(?<!\[)'[^'\[\]]*'")  # as in {'columns':>9}, but not in {result['rank']}
_WORDS_IN_FORMULA = re.compile(r"(?<=\\text)\{[^{}]*\}|\\[ ,;]|\s")


def catalogue(course: Course, code: str, assignment: str | None = None) -> Path:
    """That of an assignment, or else that of Linlab's own messages."""
    folder = course.private(assignment) if assignment else course.root / "source"
    return folder / f"{code.replace('-', '_')}.po"


def _layers(course: Course, code: str, assignment: str | None) -> list[Path]:
    """A later one overrides an earlier one."""
    own = catalogue(course, code)
    paths = [BUNDLED_ROOT / "source" / own.name, own, catalogue(course, code, assignment)]
    return [path for path in dict.fromkeys(paths) if path.is_file()]


def languages_of(course: Course, assignment: str | None = None) -> list[str]:
    """All but English."""
    folders = [
        BUNDLED_ROOT / "source",
        catalogue(course, "", None).parent,
        catalogue(course, "", assignment).parent,
    ]
    return sorted({path.stem.replace("_", "-") for folder in folders for path in folder.glob("[!.]*.po")})


def load_language(course: Course, assignment: str | None = None, code: str | None = None) -> Language:
    """The course's own, unless `code` names another. A doubtful translation is left out."""
    code = code or course.settings.language
    if code == ENGLISH.code:
        return ENGLISH
    if not (paths := _layers(course, code, assignment)):
        known = ", ".join([ENGLISH.code, *languages_of(course)])
        raise LinlabError(
            f"There is no translation into {code!r}. Choose from: {known}. "
            f"To start one, run `linlab translate {code}` in a course."
        )
    return Language(code, {key: text for path in paths for key, text in _usable(path).items()})


def _read(path: Path) -> polib.POFile:
    try:
        return polib.pofile(str(path), wrapwidth=110)
    except (OSError, ValueError) as error:
        raise LinlabError(f"{path} is not a gettext catalogue: {error}. Mend it in Poedit.") from None


def _usable(path: Path) -> dict[str, str]:
    entries = _read(path).translated_entries()
    return {e.msgid: e.msgstr for e in entries if fixed_parts(e.msgid) == fixed_parts(e.msgstr)}


def fixed_parts(text: str) -> set[str]:
    """Its code, formulas and placeholders, which a translation keeps. A formula may take a decimal comma."""
    parts, text = set(CODE.findall(text)), CODE.sub("", text)
    for formula in FORMULA.findall(text):
        parts.add(_WORDS_IN_FORMULA.sub("", formula).replace("{,}", ".").replace(";", ","))
    return parts | {_WORDS_IN_FIELD.sub("", part) for part in _MARKUP.findall(FORMULA.sub("", text))}


def update_catalogue(path: Path, language: Language, texts: Iterable[tuple[str, str]]) -> None:
    """Make it list exactly `texts`, each with a note of where it stands, and lose no translation.

    One whose English has changed is offered to the text that is most like it, and is marked as needing work.
    """
    notes = dict(reversed(texts := list(texts)))
    old = _read(path) if path.exists() else polib.POFile()
    known = {entry.msgid: entry for entry in reversed(old) if entry.msgstr}
    left = {key: entry for key, entry in known.items() if key not in notes}
    new = polib.POFile(wrapwidth=110)
    new.header = old.header
    new.metadata = old.metadata | {
        "Language": path.stem,
        "MIME-Version": "1.0",
        "Content-Type": "text/plain; charset=UTF-8",
        "Content-Transfer-Encoding": "8bit",
    }
    for key in dict(texts):
        entry = known.get(key) or polib.POEntry(msgid=key, msgstr=language.texts.get(key, ""))
        if not entry.msgstr and (close := get_close_matches(key, left, 1, 0.75)):
            entry = left.pop(close[0])
            entry.previous_msgid, entry.msgid = entry.msgid, key
        is_doubtful = key not in known and key not in language.texts
        if (
            entry.msgstr
            and not entry.fuzzy
            and (is_doubtful or fixed_parts(key) != fixed_parts(entry.msgstr))
        ):
            entry.flags.append("fuzzy")
        entry.obsolete, entry.comment = False, notes[key]
        new.append(entry)
    for entry in left.values():
        entry.obsolete = True
        new.append(entry)
    write_file(path, str(new))
