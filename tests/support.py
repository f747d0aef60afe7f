"""What the tests share: running commands, and making hand-ins."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from autograder.core.files import write_file
from autograder.course.layout import Course
from autograder.course.master import load_master, model_answers
from autograder.demo.notebooks import fill_in
from autograder.intake.handin import HandIn
from autograder.kinds.lesson.catalogue import model_namespace, read_catalogue

ROOT = Path(__file__).parents[1]
CHECKOUT = Course.open(ROOT)
BIN = Path(sys.executable).parent


def run(program, *args, cwd, ok=True, env=None):
    """Run one of this environment's commands. `ok` says that it must succeed, or fail; None is either."""
    done = subprocess.run(
        [BIN / program, *map(str, args)],
        cwd=cwd.root if isinstance(cwd, Course) else cwd,
        env=os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | (env or {}),
        capture_output=True,
        text=True,
        check=False,
    )
    assert ok is None or (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def linlab(course, *args, ok=True):
    done = run("linlab", *args, cwd=course, ok=ok)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def copy_course(course, folder):
    return Course.open(shutil.copytree(course.root, folder))


@cache
def master(assignment="perceptron"):
    return load_master(CHECKOUT, assignment)


@cache
def model(assignment="perceptron"):
    """The model solution's functions, by name."""
    return model_namespace(master(assignment))


@cache
def variant(name, assignment="perceptron"):
    """The source of an entry of mistakes.py or alternatives.py."""
    files = (CHECKOUT.private(assignment) / file for file in ("mistakes.py", "alternatives.py"))
    catalogues = (read_catalogue(file, master(assignment), model(assignment)) for file in files)
    return next(v.source for catalogue in catalogues for v in catalogue.variants if v.name == name)


def notebook(assignment="perceptron", /, **answers):
    """A fully right notebook, as JSON, but for the answers that are given."""
    return json.loads(fill_in(master(assignment), model_answers(master(assignment)) | answers))


def blank(assignment="perceptron", /, **answers):
    """The released notebook, as JSON, but for the answers that are given."""
    return json.loads(fill_in(master(assignment), answers))


def as_bytes(content):
    content = json.dumps(content) if isinstance(content, dict) else content
    return content.encode() if isinstance(content, str) else content


def hand_in(content, name="perceptron.ipynb"):
    return HandIn({name: as_bytes(content)}, {})


def submit(course, student, content, assignment="perceptron"):
    """Put a notebook where `linlab collect` would."""
    path = course.submitted(student, assignment) / f"{assignment}.ipynb"
    write_file(path, as_bytes(content))
    return path


def page_text(page):
    body = re.sub(r"(?s)<style>.*</style>|</?(code|b|i|em|bdi|span|m[a-z]+)\b[^>]*>", "", page)
    lines = (" ".join(html.unescape(part).split()) for part in re.split(r"<[^>]+>", body))
    return "\n".join(filter(None, lines)) + "\n"
