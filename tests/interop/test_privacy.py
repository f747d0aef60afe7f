"""What git would stage, and the modes that do not take other accounts to check."""

import shutil
import subprocess

import pytest
from samples import ROSTER, work
from support import ROOT, linlab, submit

from autograder.core.files import write_file
from autograder.course.layout import Course
from autograder.exports.export import export
from autograder.exports.release import release

DATA = ["received/a/eva/1/a.ipynb", "autograded/eva/a/a.ipynb", "feedback/eva/a/a.html", "backups/old.db"]
DATA += ["outbox/grades.csv", "roster.csv", "submissions.zip"]


def fill(course):
    release(course, "perceptron")
    submit(course, "eva", work())
    for name in DATA:
        write_file(course.root / name, ROSTER)


def staged(course):
    if not shutil.which("git"):
        pytest.skip("git is not installed")
    for words in (["init"], ["add", "."], ["ls-files"]):
        done = subprocess.run(["git", *words], cwd=course.root, capture_output=True, text=True, check=True)
    return {path.split("/")[0] for path in done.stdout.splitlines()}


def mode(path):
    return path.stat().st_mode & 0o777


def test_git_stages_the_lessons_and_nothing_of_the_class(course):
    fill(course)
    write_file(course.root / "mail/Untitled7.ipynb", work())
    assert staged(course) == {".gitignore", "nbgrader_config.py", "source", "assignments", "solutions"}


@pytest.mark.parametrize("own", [None, "solutions/\r\n!/slides/"])
def test_an_older_course_is_kept_out_of_git_too(course, own):
    rules = course.root / ".gitignore"
    rules.write_text(own) if own else rules.unlink()
    fill(course)
    write_file(course.root / "slides/week1.tex", "")
    written = (Course.open(course.root).root / ".gitignore").read_bytes()
    kept = "slides" if own else "solutions"
    assert staged(course) == {".gitignore", "nbgrader_config.py", "source", "assignments", kept}
    Course.open(course.root)
    assert rules.read_bytes() == written


def test_a_checkout_closes_only_what_a_class_adds_to_it(course):
    write_file(course.root / "autograder/__init__.py", "")
    shutil.copy(ROOT / ".gitignore", course.root)
    fill(course)
    for path in (course.root, *course.root.iterdir()):
        path.chmod(0o755)
    Course.open(course.root)
    opened = {path.name for path in course.root.iterdir() if mode(path) & 0o077}
    code = {"autograder", "source", "assignments", "solutions", "nbgrader_config.py", ".gitignore"}
    assert (mode(course.root), opened) == (0o755, code | {"exchange"})
    assert (course.root / ".gitignore").read_bytes() == (ROOT / ".gitignore").read_bytes()
    assert not staged(course) & {name.split("/")[0] for name in [*DATA, "submitted", ".linlab"]}


@pytest.mark.slow
@pytest.mark.parametrize(("is_checkout", "modes"), [(True, {0o644, 0o755}), (False, {0o600, 0o700})])
def test_only_a_checkout_publishes_what_is_built(pristine, tmp_path, is_checkout, modes):
    root = tmp_path / "made"
    for part in ("source", "assignments", "solutions"):
        (root / part).mkdir(0o755, parents=True)
    for name in ("course.toml", "gradebook.db"):
        shutil.copyfile(pristine.root / name, root / name)
    if is_checkout:
        write_file(root / "autograder/__init__.py", "")
    linlab(root, "new", "first")
    built = [path for folder in root.glob("*/first") for path in (folder, *folder.rglob("*"))]
    assert len([path for path in built if path.suffix == ".ipynb"]) == 3
    assert {mode(path) for path in built} == modes
    assert (mode(root / "gradebook.db"), mode(root / ".linlab")) == (0o600, 0o700)


def test_an_export_is_private_wherever_it_is_written(course, tmp_path):
    export(course, "perceptron", to=(path := tmp_path / "grades.csv"))
    assert mode(path) == 0o600
    path.chmod(0o644)
    export(course, "perceptron", to=path)
    assert mode(path) == 0o600


def test_a_link_out_of_the_course_is_not_followed(course, tmp_path):
    write_file(tmp_path / "public.csv", "1,2", 0o644)
    (course.root / "data.csv").symlink_to(tmp_path / "public.csv")
    Course.open(course.root)
    assert mode(tmp_path / "public.csv") == 0o644


@pytest.mark.parametrize(("exchange", "root_mode"), [("shared/nbgrader", 0o711), ("../far/nbgrader", 0o700)])
def test_only_the_way_to_the_exchange_is_open(course, exchange, root_mode):
    (course.root / "course.toml").write_text(f'seed = "tests"\nexchange = "{exchange}"\n')
    release(Course.open(course.root), "perceptron")
    course = Course.open(course.root)
    assert (mode(course.root), mode(course.exchange.parent), mode(course.exchange)) == (
        root_mode,
        0o711,
        0o777,
    )
