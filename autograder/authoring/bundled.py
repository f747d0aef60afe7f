"""The assignments that come with Linlab, and a course's record of which version of each it was given."""

import json
import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from autograder.core.errors import LinlabError
from autograder.core.files import digest_files, read_tree, write_file
from autograder.course.layout import BUNDLED_ROOT, Course
from autograder.course.settings import PUBLIC_SEED, Settings

PACKAGE = Path(__file__).resolve().parents[1]
BUNDLED = Course(BUNDLED_ROOT, Settings(seed=PUBLIC_SEED))
PARTS = ("source", "assignments", "solutions")
_QUESTIONS = "private/questions.toml"
_QUESTION = re.compile(r"^(?=\[\[question\]\])", re.MULTILINE)
# Linlab 0.1.0 kept no record. These are the versions that it gave every course.
_OF_0_1_0 = {
    "perceptron": "cabc01f4aa8c2c8432eb5b00b927849f",
    "least_squares": "a31cf51c0f49bbb96496ab09af317608",
    "cross_entropy": "526b384531138c3998c8e24ecd58c7d9",
    "irls": "33b144dc338c54e4e6bd5e16c7e4093b",
    "glm": "e0f6916e4560dacb8ab90ebc2ed053e4",
    "evaluation": "4910e8cb068b31e38c27dfc3a4f462cb",
    "stepwise": "0f00b61e6c26fd076b5d53c0ac2afb16",
    "regularization": "3ac54bf14c52ba30704d34df1c7d556e",
    "quiz": "72edc0814e2896d0f96cf22c35c1b755",
}


def topics_of(source: Path) -> set[str]:
    """Of a quiz's questions. A lesson has none, and neither has a quiz that cannot be read."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        questions = tomllib.loads((source / _QUESTIONS).read_text(encoding="utf-8-sig"))["question"]
        return {question["topic"] for question in questions}
    return set()


def bundled_source(name: str, topics: Collection[str]) -> dict[str, bytes]:
    """A quiz keeps only its questions on `topics`, or all of them if it has none on those."""
    files = read_tree(BUNDLED.source(name))
    if _QUESTIONS in files:
        opening, *questions = _QUESTION.split(files[_QUESTIONS].decode())
        kept = [text for text in questions if tomllib.loads(text)["question"][0]["topic"] in topics]
        files[_QUESTIONS] = "".join([opening, *(kept or questions)]).encode()
    return files


def copy_assignment(course: Course, name: str, source: dict[str, bytes]) -> None:
    for part in PARTS:
        for file, content in (source if part == "source" else read_tree(BUNDLED.root / part / name)).items():
            write_file(course.root / part / name / file, content)


def version_of(name: str, source: dict[str, bytes]) -> str:
    """Of what a person writes, whatever its line endings: no built notebook, and no editor's own file."""
    return digest_files(
        {
            file: content.replace(b"\r\n", b"\n")
            for file, content in source.items()
            if file != f"{name}.ipynb"
            and not re.search(r"(?i)(^|/)(\.|thumbs\.db$|desktop\.ini$)|~$|\.mo$", file)
        }
    )


def versions_given(course: Course) -> dict[str, str]:
    try:
        return _OF_0_1_0 | dict(json.loads(course.versions.read_bytes()))
    except FileNotFoundError:
        return dict(_OF_0_1_0)
    except (ValueError, TypeError):
        raise LinlabError(
            "source/versions.json is damaged. Restore it, or delete it: an assignment whose version is "
            "unknown counts as edited, and is kept."
        ) from None


def record_version(course: Course, name: str, version: str) -> None:
    versions = dict(versions_given(course).items() - _OF_0_1_0.items()) | {name: version}
    write_file(course.versions, json.dumps(versions, indent=1, sort_keys=True) + "\n")
