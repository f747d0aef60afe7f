"""A date set in formgrader is used or refused, and course.toml's shows there."""

import re

import pytest
from samples import configure, read_rows, work
from support import copy_course, linlab, submit

pytestmark = pytest.mark.slow

NAME = "perceptron"
NO_DATE = 'seed = "tests"\ntime_zone = "America/Sao_Paulo"\n[late]\npercent_per_day = 10\n'


@pytest.fixture(scope="module")
def handed_in(pristine, tmp_path_factory):
    course = copy_course(pristine, tmp_path_factory.mktemp("graded") / "course")
    (course.root / "course.toml").write_text(NO_DATE)
    submit(course, "Eva", work()).with_name("timestamp.txt").write_text("2020-03-12 15:00:00 UTC")
    linlab(course, "grade", NAME)
    return course


@pytest.fixture
def course(handed_in, tmp_path):
    return copy_course(handed_in, tmp_path / "course")


def set_in_formgrader(api, date):
    with api().gradebook as book:
        book.update_or_create_assignment(NAME, duedate=date and f"{date}T23:59 -0300")


def extend(api, days):
    with api().gradebook as book:
        book.grant_extension(NAME, "Eva", days=days)


def shown(api):
    return api().get_assignment(NAME)["display_duedate"]


def refusal(course, command):
    return linlab(course, command, NAME, ok=False).stderr


def percent_lost(course):
    linlab(course, "export", NAME)
    (row,) = read_rows(course.outbox / f"{NAME}-grades.csv")
    return round(100 * float(row["penalty"]) / float(row["earned"]))


def test_formgrader_follows_course_toml(course, api):
    for day in (10, 11):
        configure(course, due=f"2020-03-{day}")
        assert percent_lost(course) == 10 * (12 - day)  # though formgrader has not been opened since
        assert shown(api) == f"2020-03-{day + 1} 02:59:00 UTC"
    (course.root / "course.toml").write_text(NO_DATE)
    assert (percent_lost(course), shown(api)) == (0, None)


def test_a_date_set_only_in_formgrader_counts(course, api):
    set_in_formgrader(api, "2020-03-10")
    assert (shown(api), percent_lost(course)) == ("2020-03-11 02:59:00 UTC", 20)
    set_in_formgrader(api, "2999-01-01")
    linlab(course, "grade", NAME)
    assert shown(api) == "2999-01-02 02:59:00 UTC"
    assert "2999-01-01 23:59" in refusal(course, "feedback")


def test_two_dates_are_refused_by_name_until_one_goes(course, api):
    set_in_formgrader(api, "2020-03-11")
    course = configure(course, due="2020-03-10")
    both = r"2020-03-10 23:59 .* in course.toml, and 2020-03-11 23:59 .* in formgrader"
    for command in ("export", "feedback"):
        assert re.search(both, refusal(course, command))
    status = linlab(course, "status", NAME)
    assert "Eva" in status.stdout and "2020-03-11 23:59" in status.stderr
    set_in_formgrader(api, None)
    assert (shown(api), percent_lost(course)) == ("2020-03-11 02:59:00 UTC", 20)


def test_an_extension_granted_in_nbgrader_counts_or_is_refused(course, api):
    configure(course, due="2020-03-10")
    extend(api, 1)
    assert percent_lost(course) == 10
    extend(api, 400_000)
    assert "last deadline" in refusal(course, "feedback")
    extend(api, 1)
    configure(course, due="2020-03-10", extensions='Eva = "2020-03-11"')
    assert percent_lost(course) == 10
    configure(course, due="2020-03-10", extensions='Eva = "2020-03-13"')
    assert re.search(r"2020-03-13 23:59 .* course.toml, and to 2020-03-11 23:59", refusal(course, "export"))
