"""Where a rubric starts, and what a marker is shown of lessons and of plain assignments."""

import json
import re
import shutil

import pytest
from batch.classes import grade_now
from marking.markers import FIRST, Marker, marks
from plain_cells import book, cell, check
from support import CHECKOUT, ROOT, as_bytes, notebook, submit

from autograder.authoring.build import build
from autograder.authoring.init import create_course
from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.course.layout import Course
from autograder.course.rubric import split_rubric
from autograder.kinds.shared.script import read_script
from autograder.marking.desk import MarkingDesk

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("text", "items"),
    [
        (
            "**Rubric**\n\n- 1,5 points: Says\n  why.\n- −1 point: A slip.",
            [(1.5, "Says why."), (-1, "A slip.")],
        ),
        ('*Marking: 1 point for "a; b, $c$"; 1\npoint for a test.*', [(1, "A; b, $c$."), (1, "A test.")]),
        (
            '*Marking: 1 point for x; half a point\neach for "y and z" and "w".*',
            [(1, "X."), (0.5, "Y and z."), (0.5, "W.")],
        ),
        ("Marking: be generous.", []),
    ],
)
def test_items_are_read_from_a_list_or_a_note(text, items):
    model, found = split_rubric(f"The model answer.\n\n{text}")
    assert [(item.points, item.text) for item in found] == items
    assert model.startswith("The model answer.") and "Rubric" not in model


def test_every_lesson_has_rubrics_that_add_up_and_are_not_released(tmp_path):
    course = create_course(tmp_path / "all", seed="tests")
    asked = 0
    for name in course.assignments():
        released = (CHECKOUT.released(name) / f"{name}.ipynb").read_text()
        for question in MarkingDesk(course, name).questions.values():
            rubric = Marker(course, assignment=name, question=question.name).rubric
            assert len(rubric) > 1 and sum(item.points for item in rubric) == question.max_points
            assert all(
                item.id.startswith("master") and json.dumps(item.text)[1:30] not in released
                for item in rubric
            )
            assert question.prompt.startswith("**Question") and question.figures
            assert question.model and "Marking:" not in question.model
            captions = " ".join(figure.text for figure in question.figures if figure.pictures)
            assert all(f"{named}." in captions for named in re.findall(r"Figure \d+", question.prompt))
            asked += 1
    assert asked >= 16


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("# - 1 point: ", "# - one point, ", "not a rubric item"),
        ("# - 1 point: ", "# - 3 points: ", "worth more than"),
        ("# **Rubric**", "# %% [markdown]\n# **Rubric**", "would reach the students"),
    ],
)
def test_a_faulty_or_exposed_rubric_stops_the_build(course, old, new, cause):
    script = course.master_script("perceptron")
    script.write_text(script.read_text().replace(old, new, 1))
    with pytest.raises(LinlabError, match=cause):
        read_script(script)


def test_a_course_of_the_last_release_gets_items_from_its_notes_and_keeps_its_marks(tmp_path):
    shutil.unpack_archive(ROOT / "tests/upgrade/course-0.1.0.tar.xz", tmp_path, filter="tar")
    marker = Marker(course := Course.open(tmp_path))
    assert [item.text for item in marker.rubric] == [
        "An upper limit, one for each $u$.",
        r"Unchanged, as $R$ and $\gamma$ are.",
    ]
    shown = marker.open("ana")
    assert (shown["mark"]["points"], shown["extra"], shown["mark"]["comment"]) == (
        1.5,
        0.25,
        "Good, but say *why*.",
    )
    marker.give(marker.next(), FIRST)
    assert marks(course) == {"ana": 1.5, "bia": 1}


def test_items_keep_their_proportions_when_the_course_changes_the_points(course):
    with (course.root / "course.toml").open("a") as settings:
        settings.write("\n[assignments.perceptron]\npoints = { reading_the_bound = 3 }\n")
    build(course := Course.open(course.root), "perceptron")
    assert [item.points for item in Marker(course).rubric] == [1.5, 1.5]


def test_a_long_answer_is_shown_in_full(course):
    submit(course, "long", notebook(reading_the_bound="word " * 5000 + "The end."))
    grade_now(course, "perceptron", student="long")
    assert "The end." in Marker(course).open("long")["html"]


def test_a_plain_assignment_is_marked_too(tmp_path):
    scheme = "=== BEGIN MARK SCHEME ===\n- 3 points: The axes have names.\n=== END MARK SCHEME ==="

    def first(size="1", why="Because.\n\n- 1 point: Gives the reason.", draw=scheme):
        return book(
            cell(f"size = {size}", "size", solution=True),
            check("given", "assert size"),
            cell("Why is it so?", kind="markdown"),
            cell(why, "why", "markdown", grade=True, solution=True, points=1),
            cell("print('size is', size)", "show", grade=True, solution=True, points=2),
            cell(f"Draw it.\n{draw}", "draw", "markdown", task=True, locked=True, points=3),
        )

    def add(why):
        write_file(course.source("ps") / "one.ipynb", as_bytes(first(why=why)))
        build(course, "ps")

    course = create_course(tmp_path, only=[], seed="tests")
    write_file(
        course.source("ps") / "two.ipynb", as_bytes(book(cell("x = 1", "x", solution=True), check("t", "x")))
    )
    add("Because.\n\n- 1 point: An early draft.")
    assert Marker(course, assignment="ps", question="one/why").rubric[0].text == "An early draft."
    add("Because.\n\n- 1 point: Gives the reason.")
    assert not re.search("reason|axes", (course.released("ps") / "one.ipynb").read_text())
    for student, size in (("ana", "41"), ("bia", "42"), ("caio", "42")):
        write_file(course.submitted(student, "ps") / "one.ipynb", as_bytes(first(size, "It just is.", "")))
    grade_now(course, "ps")
    why, show, draw = (
        Marker(course, assignment="ps", question=f"one/{name}") for name in ("why", "show", "draw")
    )
    assert [[item.points for item in marker.rubric] for marker in (why, show, draw)] == [[1], [2, 1], [3]]
    asked = why.desk.questions["one/why"]
    assert (asked.prompt, asked.model, why.rubric[0].text) == (
        "Why is it so?",
        "Because.",
        "Gives the reason.",
    )
    assert "size is 41" in show.open("ana")["html"] and "size = 41" in draw.open("ana")["html"]
    # The same code is not the same answer when it prints something else.
    assert [show.open(student)["identical"] for student in ("ana", "bia")] == [0, 1]
    why.give("bia", FIRST)
    draw.give("ana", FIRST, comment="Neat.")
    assert (marks(course, "why"), marks(course, "draw")) == ({"bia": 1}, {"ana": 3})
    add("Because.\n\n- 0.5 points: Too late.")
    assert Marker(course, assignment="ps", question="one/why").rubric == why.rubric != []
    assert why.rubric[0].text == "Gives the reason."
