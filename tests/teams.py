"""A class of four that works in pairs, and its downloads."""

import zipfile

from samples import WRITTEN, read_rows, save, work, worksheet

NAMES = {"ana": "Ana Luz", "bia": "Bia Melo", "caio": "Caio Reis", "davi": "Davi Sato"}
NUMBERS = {"ana": 8, "bia": 9, "caio": 7, "davi": 10}
CANVAS_IDS = {"ana": "611", "bia": "612", "caio": "613", "davi": "614"}
ROSTER = "id,name,email\n" + "".join(f"{s},{name},{s}@example.edu\n" for s, name in NAMES.items())
GRADEBOOK = (
    "Student,ID,SIS User ID,SIS Login ID,Section,perceptron (880)\n    Points Possible,,,,,24\n"
    + "".join(f'"{", ".join(name.split()[::-1])}",{CANVAS_IDS[s]},{s},{s},A,\n' for s, name in NAMES.items())
)
PAIRS = {"ana": "Team A", "bia": "Team A", "caio": "Team B", "davi": "Team B"}
TEAM_A, TEAM_B = "Team A_7_assignsubmission_file/a.ipynb", "Team B_8_assignsubmission_file/a.ipynb"
HANDED_IN = "Last modified (submission)"


def right(signed="", words=""):
    """It earns 20 automatic points."""
    return work(student_id=signed, **({WRITTEN: words} if words else {}))


def wrong(signed="", words=""):
    """It earns 15 automatic points."""
    return work(student_id=signed, pocket="", **({WRITTEN: words} if words else {}))


def sheet_of(groups, first=0, **cells):
    """Moodle's worksheet, out of 24 as the lesson is. `cells` are by student."""
    rows = [
        (NUMBERS[s] + first, NAMES[s], ({"Group": group} if group else {}) | cells.get(s, {}))
        for s, group in groups.items()
    ]
    return worksheet(*rows, **{"Maximum grade": "24.00"})


def folder_of(student, first=0):
    return f"{NAMES[student]}_{NUMBERS[student] + first}_assignsubmission_file/a.ipynb"


def groups(course, teams):
    return "--groups", save(
        course, "groups.csv", "id,group\n" + "".join(f"{s},{t}\n" for s, t in teams.items())
    )


def scores(term):
    return {student: row["score"] for student, row in term.rows().items() if row["status"] != "missing"}


def held(term):
    return {student: row["held"] for student, row in term.rows().items() if row["held"]}


def canvas_upload(course):
    return {
        row["ID"]: row["perceptron (880)"] for row in read_rows(course.outbox / "perceptron-canvas.csv")[1:]
    }


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def numbers_in(path):
    """The participants in a zip of feedback for Moodle, with their pages."""
    return {int(name.split("_")[1]): page for name, page in unzipped(path).items()}
