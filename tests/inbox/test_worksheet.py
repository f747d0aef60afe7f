from datetime import UTC, datetime

import pytest
from samples import BIA, BIA_IN_MOODLE, WORKSHEET, enrol, save, snapshot, work

from autograder.core.errors import LinlabError
from autograder.inbox.collect import collect_download
from autograder.inbox.dates import read_time


@pytest.mark.parametrize(
    "text",
    [
        "sexta-feira, 13 mar. 2026, 21:51",
        "sexta, 13 mar 2026, 21:51",
        "SEXTA-FEIRA, 13 de Março de 2026 às 21h51",
        "Friday, 13 March 2026, 9:51 PM",
        "Friday, March 13th, 2026, 9:51\u202fp.m.",
        "viernes, 13 de marzo de 2026, 21:51",
        "vie, 13 mar 2026, 9:51 p. m.",
        "2026-03-13 21:51",
        "2026/03/13 21:51:00",
        "13/03/2026 21:51",
        "3/13/2026 9:51 PM",
    ],
)
def test_spellings_of_one_time(text):
    assert read_time(text) == datetime(2026, 3, 13, 21, 51)


def test_midnight_noon_and_offsets():
    assert [read_time(f"1 May 2026, 12:05 {half}").hour for half in ("AM", "PM")] == [0, 12]
    assert read_time("2026-03-10 23:59 -03:00") == datetime(2026, 3, 11, 2, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("10/03/2026 21:51", "either way round"),
        ("2026-03-10", "no time of day"),
        ("46091.91", "no time of day"),
        ("13/03/26 21:51", "four digits"),
        ("Dienstag, 10. März 2026, 21:51", "English, Portuguese or Spanish"),
        ("10 March 2026, 21:51 EST", "English, Portuguese or Spanish"),
    ],
)
def test_a_doubtful_time_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        read_time(text)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("terça-feira, 10 mar. 2026, 23:51", "10/03/2026 23:51", "row 2: '10/03/2026 23:51' cannot be used"),
        ("Participante72", "Participante71", "row 3: participant 71 is in row 2"),
        ("Participante7", "Participante9", "from the same one"),
        ("Última modificação (envio)", "Quando", "no column 'Last modified"),
        ("Status,Nota,", "Status,Pontos,", "no column 'Grade'"),
        ("10,00", "1.000", "row 2: the maximum grade '1.000'"),
    ],
)
def test_a_doubtful_worksheet_changes_nothing(course, old, new, cause):
    enrol(course)
    download = save(course, "d.zip", {f"{BIA_IN_MOODLE}/a.ipynb": work()})
    before = snapshot(course)
    with pytest.raises(LinlabError, match=cause):
        collect_download(course, "perceptron", download, save(course, "w.csv", WORKSHEET.replace(old, new)))
    assert snapshot(course) == before
    assert not course.submitted(BIA, "perceptron").exists()
