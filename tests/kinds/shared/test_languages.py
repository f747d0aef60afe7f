"""One course in two languages: what students read changes, and no grade does."""

import json
import re
import zipfile
from xml.etree import ElementTree

import polib
import pytest
from support import copy_course, hand_in, linlab, master, page_text, run, submit, variant

from autograder.authoring.bundled import record_version, version_of
from autograder.authoring.init import create_course
from autograder.core.files import read_tree
from autograder.course.layout import Course
from autograder.course.master import model_answers, text_of
from autograder.course.translations import catalogue, load_language
from autograder.demo.notebooks import fill_in
from autograder.gradebook.database import connect
from autograder.kinds.lesson.rehearsal import Rehearsal
from autograder.kinds.open import open_assignment
from autograder.kinds.shared.bundle import helper_cell_in, unpacked
from autograder.kinds.shared.edition import edition_of
from autograder.marking.questions import open_questions

pytestmark = pytest.mark.slow
NAME = "perceptron"


@pytest.fixture(scope="module")
def brazilian(tmp_path_factory):
    return create_course(tmp_path_factory.mktemp("pt"), [NAME, "quiz"], "tests", "pt-BR")


@pytest.fixture
def curso(brazilian, tmp_path):
    return copy_course(brazilian, tmp_path / "curso")


def edition(course, name=NAME):
    return edition_of(open_assignment(course, name).master, load_language(course, name, "pt-BR"))


def solved(course, **answers):
    own = edition(course)
    return json.loads(fill_in(own, model_answers(own) | answers))


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def retranslate(course, start, change):
    texts = polib.pofile(str(catalogue(course, "pt-BR", NAME)))
    entry = next(entry for entry in texts if entry.msgid.startswith(start))
    entry.msgstr = change(entry.msgstr)
    texts.save()


def question(course):
    return edition(course).having("written")[0].name


def test_students_get_portuguese_with_the_same_cells(brazilian):
    released = json.loads((brazilian.released(NAME) / f"{NAME}.ipynb").read_text())
    assert [cell["id"] for cell in released["cells"]] == [cell.released["id"] for cell in master().cells]
    text = "\n".join(map(text_of, released["cells"]))
    assert re.search(r"\*\*Questão 1 \(\d pontos\)", text)
    assert not re.search(r"\b(the|YOUR|SOLUTION)\b|\{\{points", text)
    assert not re.search(r"\bthe\b", (brazilian.released(NAME) / "figures.py").read_text())
    assert not list(brazilian.root.glob("assignments/**/*.po"))


@pytest.mark.parametrize("name", [NAME, "quiz"])
def test_the_checks_carry_no_model_answer_and_no_explanation(brazilian, name):
    shipped = json.loads(unpacked(helper_cell_in(brazilian.released(name) / f"{name}.ipynb"))["texts.json"])
    assignment = open_assignment(brazilian, name)
    secrets = [" ".join(cell.solution.split()) for cell in assignment.master.having("written")]
    secrets += [o.explanation for q in assignment.outline().questions.values() for o in q.options]
    assert shipped and secrets
    assert not [key for key in shipped if len(key) > 30 and any(key in secret for secret in secrets)]


def test_a_check_names_a_mistake_in_portuguese(brazilian):
    folder = brazilian.released(NAME)
    rehearsal = Rehearsal(edition(brazilian), helper_cell_in(folder / f"{NAME}.ipynb"), folder)
    failure = rehearsal.check("pocket", [variant("returns_last")])
    assert "Dica:" in str(failure)
    assert failure.mistakes == ("returns_last",)
    assert not re.search(r"\b(the|should|Your?)\b", str(failure))


def test_either_language_grades_the_same_in_either_course(brazilian, grade):
    answers = {"pocket": variant("returns_last"), question(brazilian): "Porque sim."}
    english = fill_in(master(), model_answers(master()) | answers)
    portuguese = solved(brazilian, **answers)
    bare = portuguese | {"cells": [cell | {"metadata": {}, "id": ""} for cell in portuguese["cells"]]}
    script = "\n\n".join(
        cell["source"] if cell["cell_type"] == "code" else re.sub(r"(?m)^", "# ", cell["source"])
        for cell in ({**one, "source": text_of(one)} for one in portuguese["cells"])
    )
    wanted, lesson = grade(english), open_assignment(brazilian, NAME)
    assert 0 < wanted.points < wanted.max_points
    with lesson.sandboxes(confined=True) as server:
        grader = lesson.grader(server)
        for content, file in ((english, "ipynb"), (portuguese, "ipynb"), (bare, "ipynb"), (script, "py")):
            name = f"{NAME}.{file}"
            for result in (grade(content, name), grader.grade(hand_in(content, name)).result):
                assert [(e.points, e.mistakes) for e in result.exercises] == [
                    (e.points, e.mistakes) for e in wanted.exercises
                ]
                assert result.written == wanted.written
                assert content is bare or content is script or not result.repairs


def test_a_blank_notebook_stays_blank_after_its_translation_changes(curso):
    fetched = (curso.released(NAME) / f"{NAME}.ipynb").read_bytes()
    retranslate(curso, "**Question 1", lambda text: text + " Justifique.")
    work = open_assignment(curso, NAME).recognise(hand_in(fetched))
    assert (work.touched, work.repairs, set(work.written.values())) == (False, [], {""})


def test_feedback_follows_the_language_and_no_grade_goes_out_of_date(curso):
    submit(curso, "ana", solved(curso, pocket=variant("returns_last")))
    linlab(curso, "grade", NAME)
    before, page = open_assignment(curso, NAME).fingerprint(), curso.feedback("ana", NAME) / f"{NAME}.html"
    linlab(curso, "feedback", NAME, "--force")
    assert '<html lang="pt-BR">' in page.read_text()
    assert not re.search(r"\b(the|The|Your?|should|Question)\b", page_text(page.read_text()))

    retranslate(curso, "What you found", lambda _: "Resumo")
    edit(curso.root / "course.toml", '"pt-BR"\n', '"en"\n')
    assert "linlab build" in linlab(curso, "release", NAME, ok=False).stderr
    linlab(curso, "build", NAME)
    assert open_assignment(Course.open(curso.root), NAME).fingerprint() == before
    linlab(curso, "feedback", NAME, "--force")
    assert "What went wrong" in page.read_text()


def test_the_audit_gives_the_same_trials(brazilian, pristine):
    one, other = (open_assignment(course, NAME).audit(0, "margins", True) for course in (brazilian, pristine))
    assert [t._replace(cpu_seconds=0) for t in one] == [t._replace(cpu_seconds=0) for t in other] != []


def test_markers_get_the_english_rubric_which_the_page_can_translate(curso):
    with connect(curso) as db:
        asked = open_questions(curso, db, NAME)[question(curso)]
    assert asked.prompt.startswith("**Question 1")
    assert any(shown.pictures or shown.printed for shown in asked.figures)


def test_a_changed_text_stays_in_english_and_is_named(curso):
    edit(curso.master_script(NAME), "Before you hand in, restart", "Before you submit, restart")
    assert "Before you submit" in linlab(curso, "build", NAME).stderr
    assert "Before you submit" in (curso.released(NAME) / f"{NAME}.ipynb").read_text()
    assert "1 text to translate" in linlab(curso, "translate", "pt_br", NAME).stdout
    (entry,) = polib.pofile(str(catalogue(curso, "pt-BR", NAME))).fuzzy_entries()
    assert entry.previous_msgid.startswith("Before you hand in")
    assert entry.msgstr


def test_a_translation_with_another_formula_is_not_used(curso):
    retranslate(curso, "**Question 1", lambda text: text + " $x = 1$")
    assert "**Question 1" in "".join(cell.text for cell in edition(curso).cells)


def test_an_own_assignment_works_and_a_third_language_needs_only_catalogues(curso):
    assert linlab(curso, "new", "own").stderr == ""
    assert linlab(curso, "build", "own").stderr == ""
    linlab(curso, "translate", "es", "own")
    texts = polib.pofile(str(catalogue(curso, "es", "own")))
    texts.find("Own").msgstr = "Propia"
    texts.save()
    edit(curso.root / "course.toml", '"pt-BR"\n', '"ES"\n')
    linlab(curso, "build", "own")
    assert '"# Propia' in (curso.released("own") / "own.ipynb").read_text()


def test_release_and_the_question_bank_are_in_portuguese(curso):
    linlab(curso, "release", "quiz")
    with zipfile.ZipFile(curso.outbox / "quiz.zip") as archive:
        assert "Assinale uma alternativa" in archive.read("quiz/quiz.ipynb").decode()
    assert "texts.json" in unpacked(helper_cell_in(curso.outbox / "quiz.ipynb"))
    bank = " ".join(ElementTree.fromstring(open_assignment(curso, "quiz").moodle_xml()).itertext())
    assert "margem" in bank
    assert not re.search(r"\b(the|The|is|Give)\b", bank)


def test_update_keeps_the_language(curso):
    edit(curso.master_script(NAME), "Before you hand in, restart", "Before you submit, restart")
    record_version(curso, NAME, version_of(NAME, read_tree(curso.source(NAME))))
    assert f"{NAME}: updated" in linlab(curso, "update", NAME).stdout
    assert "Questão 1" in (curso.released(NAME) / f"{NAME}.ipynb").read_text()


@pytest.mark.parametrize(
    ("language", "cause"), [("klingon", "not the code"), ("de", "Choose from: en, pt-BR")]
)
def test_an_unknown_language_is_refused_and_leaves_nothing(tmp_path, language, cause):
    assert cause in run("linlab", "init", "new", "--language", language, cwd=tmp_path, ok=False).stderr
    assert not list(tmp_path.iterdir())


def test_a_damaged_catalogue_is_named(curso):
    edit(catalogue(curso, "pt-BR", NAME), 'msgid "What you found"', "oops")
    assert re.search(r"pt_BR\.po.*line \d+", linlab(curso, "build", NAME, ok=False).stderr)


def test_the_demo_runs_a_term(tmp_path):
    run("linlab", "demo", "--language", "pt-BR", "--students", 3, "--dir", "demo", cwd=tmp_path)
    pages = [page.read_text() for page in tmp_path.glob("demo/feedback/*/*/*.html")]
    assert pages
    assert all('lang="pt-BR"' in page for page in pages)
