"""`linlab feedback --student` changes only those students' files in the zips to upload."""

import pytest
from samples import enrol, mark
from teams import GRADEBOOK, folder_of, right, sheet_of, unzipped

pytestmark = pytest.mark.slow
DOWNLOADS = {
    "moodle": ([folder_of("ana"), folder_of("bia")], sheet_of({"ana": "", "bia": ""})),
    "canvas": (["luzana_611_9001_a.ipynb", "melobia_612_9002_a.ipynb"], None),
}


@pytest.mark.parametrize("site", DOWNLOADS)
def test_the_others_keep_what_was_released_to_them_and_get_nothing_new(course, cli, term, site):
    names, sheet = DOWNLOADS[site]
    enrol(course, GRADEBOOK)
    term.collect({name: right(words="Because.") for name in names}, sheet)
    term.grade()

    def release(*options):
        cli("feedback", "perceptron", *options)
        return [
            page for _, page in sorted(unzipped(course.outbox / f"perceptron-feedback-{site}.zip").items())
        ]

    assert len(release("--student", "ana")) == 1
    before = release("--student", "bia")
    assert before == release() and len(before) == 2
    for student in ("ana", "bia"):
        mark(course, 1, "A later comment", student)
    ana, bia = release("--student", "ana")
    assert "A later comment" in ana and bia == before[1]


def test_another_sections_zip_stays(course, cli, term):
    enrol(course, "id,name,email,section\nana,Ana Luz,ana@example.edu,A\nbia,Bia Melo,bia@example.edu,B\n")
    for student in ("ana", "bia"):
        term.collect({folder_of(student): right()}, sheet_of({student: ""}))
    term.grade()
    cli("feedback", "perceptron")
    cli("feedback", "perceptron", "--student", "ana")
    assert [len(unzipped(course.outbox / f"perceptron-{s}-feedback-moodle.zip")) for s in "AB"] == [1, 1]
