"""What real nbgrader courses do in their cells works in the sandbox, or is named and held."""

import io
import json
import sqlite3
import sys
import wave
from contextlib import closing, contextmanager

import openpyxl
import pytest
from batch.classes import grade_now
from plain_cells import HIDDEN, book, cell, check, lost
from support import as_bytes, linlab

from autograder.authoring.build import build
from autograder.authoring.init import create_course
from autograder.batch.plan import make_plan
from autograder.core.errors import LinlabError
from autograder.core.files import write_file
from autograder.inbox.recognise import examine
from autograder.intake.handin import HandIn
from autograder.kinds.open import open_assignment

pytestmark = pytest.mark.slow

RIGHT = "def double(x):\n    return 2 * x"
WRONG = "def double(x):\n    return 3 * x"
ANSWER = cell(
    "def double(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION", "double", solution=True
)
HABITS = {
    "sklearn": "import sklearn.svm, numpy as np\nX = np.arange(40.).reshape(20, 2)\ny = X[:, 0] > 19",
    "kmeans": "from sklearn.cluster import KMeans\nassert len(set(KMeans(2).fit_predict(X))) == 2",
    "neighbours": "from sklearn.neighbors import KNeighborsClassifier as K\n"
    "assert K(1, algorithm='brute').fit(X, y).score(X, y) == 1",
    "jobs": "from sklearn import ensemble, model_selection\n"
    "model_selection.cross_val_score(ensemble.RandomForestClassifier(3, n_jobs=-1), X, y, cv=2, n_jobs=2);",
    "joblib": "import joblib\njoblib.dump(X, 'x.gz')\nassert joblib.load('x.gz').shape == (20, 2)\n"
    "assert joblib.Memory('cache', verbose=0).cache(np.sum)([1, 2]) == 3",
    "statsmodels": "import statsmodels.api as sm, scipy.stats\nsm.OLS(X[:, 0] ** 2, X).fit().params;",
    "excel": "import pandas as pd\nframe = pd.read_excel('table.xlsx')\nassert frame.n[0] == 7\n"
    "frame.to_excel('out.xlsx')\nframe.plot();",
    "audio": "from IPython.display import Audio\nassert Audio('beep.wav').mimetype.startswith('audio/')",
    "sqlite": "import sqlite3\ndb = sqlite3.connect('shop.db')\n"
    "assert db.execute('select n from t').fetchall() == [(7,)]\n"
    "db.execute('pragma journal_mode=wal')\nframe.to_sql('u', db)\ndb.commit()\ndb.close()",
    "shutil": "import shutil, os\nshutil.copy('beep.wav', 'b')\nshutil.copy2('b', 'c')\nos.mkdir('d')\n"
    "shutil.move('c', 'd')\nshutil.copytree('d', 'e')\n"
    "for kind in ('zip', 'gztar'): shutil.unpack_archive(shutil.make_archive('a', kind, 'e'), kind)\n"
    "assert os.listdir('zip') == os.listdir('gztar') == ['c']\nshutil.rmtree('e')",
    "pathlib": "import pathlib, tempfile\nwith tempfile.TemporaryDirectory() as d:\n"
    "    (new := pathlib.Path(d, 'new')).touch()\n    assert new.exists()",
    "stores": "import logging, pickle, shelve\nlogging.basicConfig(filename='log')\nlogging.error('x')\n"
    "assert pickle.loads(pickle.dumps(double))(1) == 2\nwith shelve.open('s') as s: s['a'] = 1",
    "unittest": "import doctest, inspect, sys, unittest\nassert 'def double' in inspect.getsource(double)\n"
    "class T(unittest.TestCase):\n    def test(self): self.assertEqual(double(1), 2)\n"
    "runner = unittest.TextTestRunner(sys.stdout)\n"
    "assert unittest.main(argv=[''], exit=False, testRunner=runner).result.testsRun == 1\n"
    "assert not doctest.testmod().failed",
    "asyncio": "import asyncio\nawait asyncio.sleep(0.01)\n"
    "assert await asyncio.gather(asyncio.to_thread(double, 1), asyncio.sleep(0, 4)) == [2, 4]",
    "autoreload": "%load_ext autoreload\n%autoreload 2\nimport tools\n%timeit -n1 -r1 tools.ONE",
    "progress": "from tqdm.auto import tqdm\nassert sum(tqdm(range(3))) == 3",
    "user": "import getpass, platform\nassert getpass.getuser() and platform.platform() and os.cpu_count()",
    "large": "open('big/new.txt', 'w').close()\nassert os.path.getsize('big/data.bin') == 17 << 20",
}


def add(course, name, files):
    for file, content in files.items():
        write_file(course.source(name) / file, as_bytes(content))
    build(course, name)


def released(course, name, file="p1.ipynb", answer=RIGHT):
    notebook = json.loads((course.released(name) / file).read_text())
    for each in notebook["cells"]:
        if each["metadata"].get("nbgrader", {}).get("grade_id") == "double":
            each["source"] = answer
    return notebook


@contextmanager
def grading(course, name):
    with open_assignment(course, name).sandboxes(confined=True) as server:
        grader = make_plan(course, name, confined=True).assignment.grader(server)
        yield lambda files: grader.grade(HandIn({n: as_bytes(c) for n, c in files.items()}, {})).result


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("plain"), only=[], seed="tests")
    cells = [cell("LIMIT = 5", "given", locked=True), ANSWER, check("empty", HIDDEN.format("double(2)  ;"))]
    test = check("test", "assert double(LIMIT) == 10")
    add(course, "01_intro", {"p1.ipynb": book(*cells, test), "tools.py": "ONE = 1\n"})
    return course


@pytest.fixture(scope="module")
def grade(course):
    with grading(course, "01_intro") as grade:
        yield grade


@pytest.fixture(scope="module")
def habits(course):
    sheet, table, sound = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in (["n"], [7]):
        sheet.active.append(row)
    sheet.save(table)
    with wave.open(sound, "wb") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("create table t as select 7 as n")
        files = {"shop.db": db.serialize(), "table.xlsx": table.getvalue(), "beep.wav": sound.getvalue()}
    files |= {"tools.py": "ONE = 1", "big/data.bin": bytes(17 << 20)}
    add(course, "habits", files | {"p1.ipynb": book(ANSWER, *(check(*habit) for habit in HABITS.items()))})
    with grading(course, "habits") as grade:
        return {e.name: e for e in grade({"p1.ipynb": released(course, "habits")}).exercises}


@pytest.mark.parametrize("habit", HABITS)
def test_an_ordinary_library_works(habits, habit):
    assert (habits[habit].points, habits[habit].message) == (1, "")


def test_notebooks_find_the_students_others_and_what_earlier_ones_wrote(course):
    first = book(ANSWER, cell("open('made.txt', 'w').write(str(double(4)));"))
    second = book(
        check("made", "assert open('made.txt').read() == '8'"),
        check("sibling", "%run lib.ipynb\nassert double(1) == 2"),
        check("itself", "assert 'my ' + 'note' in open('use.ipynb').read()"),
        check("broken", "%%capture\n%run broken.py"),
    )
    add(course, "Problem Set 1.2", {"lib.ipynb": first, "use.ipynb": second, "broken.py": "1 / 0"})
    files = {file: released(course, "Problem Set 1.2", file) for file in ("lib.ipynb", "use.ipynb")}
    files["use.ipynb"]["cells"].append(cell("my note", kind="markdown"))
    for file, notebook in files.items():
        write_file(course.submitted("ana", "Problem Set 1.2") / f"Copy of {file}", as_bytes(notebook))
    (change,) = grade_now(course, "Problem Set 1.2").changes
    assert change.after == 3


@pytest.mark.parametrize("kind", ["plain", "lesson"])
def test_a_link_in_the_source_is_refused_by_name(tmp_path, kind):
    course = create_course(tmp_path / "course", only=["perceptron"] * (kind == "lesson"), seed="tests")
    name = "perceptron" if kind == "lesson" else "ps"
    if kind == "plain":
        write_file(course.source(name) / "p1.ipynb", as_bytes(book(ANSWER)))
    write_file(tmp_path / "shared.csv", "1,2")
    (course.source(name) / "shared.csv").symlink_to(tmp_path / "shared.csv")
    with pytest.raises(LinlabError, match=f"link .* source/{name}/shared.csv"):
        build(course, name)


def test_build_names_what_the_model_fails_and_the_class_is_held(course, tmp_path):
    write_file(tmp_path / "far.csv", "1,2")
    cells = [
        cell(f"rows = open({str(tmp_path / 'far.csv')!r}).read()", "load", locked=True),
        ANSWER,
        check("far", "assert rows"),
        check("beside", HIDDEN.format("open('../common/table.csv')")),
        check("fine", "assert double(1) == 2"),
    ]
    write_file(course.source("outside") / "p1.ipynb", as_bytes(book(*cells)))
    load, far, beside, verdict = linlab(course, "build", "outside", ok=False).stderr.splitlines()
    assert "The model solution of outside fails" in verdict
    assert "cell 1 (load): It raised PermissionError" in load and "far.csv" in far
    assert "(beside): The test raised FileNotFoundError" in beside
    with grading(course, "outside") as grade:
        result = grade({"p1.ipynb": released(course, "outside", answer=WRONG)})
        assert (lost(result).keys(), result.held.keys()) == ({"far", "beside", "fine"}, {"far", "beside"})
        assert not grade({"p1.ipynb": (course.released("outside") / "p1.ipynb").read_bytes()}).held


def test_a_model_that_passes_gets_no_warning(course):
    assert linlab(course, "build", "01_intro").stderr == ""


def typed(given="", answer=None, empty="", split=None):
    def change(cells):
        cells[0]["source"] = f"LIMIT = 5\n{given}"
        cells[1]["source"] = answer or cells[1]["source"]
        cells[2]["source"] = empty
        cells[2:2] = [cell(split)] if split else []

    return change


REPAIRS = {
    "import in a locked cell": typed("import operator", "def double(x):\n    return operator.mul(2, x)"),
    "answer in an empty test": typed(empty=RIGHT),
    "split function": typed(answer="def double(x):\n    y = 2 * x", split="    return y"),
    "input above": typed(answer=f"n = int(input('n?'))\nprint(n)\n{RIGHT}"),
    "input inside": typed(answer="def double(x):\n    input()\n    return 2 * x"),
    "odd spaces": typed(answer=RIGHT.replace("    ", "\u00a0" * 4)),
    "course's value edited": typed("LIMIT = 6", RIGHT),
    "scratch work in a test": typed(answer=RIGHT, empty="double = double(3)\nLIMIT = 0\nassert False"),
}


@pytest.mark.parametrize("accident", REPAIRS)
def test_a_slip_is_repaired_and_listed(course, grade, accident):
    notebook = json.loads((course.released("01_intro") / "p1.ipynb").read_text())
    REPAIRS[accident](notebook["cells"])
    result = grade({"p1.ipynb": notebook})
    assert (lost(result), bool(result.repairs)) == ({}, True)


def test_an_edited_released_file_is_listed(course, grade):
    work = {"p1.ipynb": released(course, "01_intro")}
    assert grade(work | {"tools.py": "ONE = 1\r\n"}).repairs == ()
    (repair,) = map(str, grade(work | {"tools.py": "ONE = 2\n"}).repairs)
    assert repair.startswith("tools.py differed from the released file")


@pytest.mark.parametrize(
    ("files", "readable"),
    [
        ({"p1.py": RIGHT}, True),
        ({"p1.py": f"assert 1 == 2\nx = (\n{RIGHT}"}, True),
        ({"p1.py": RIGHT, "tools.py": "ONE = 1"}, True),
        ({"p1.py": "x = 1"}, False),
        ({"p1.ipynb": book(cell("x = 1"))}, False),
    ],
)
def test_collecting_and_grading_give_one_verdict(course, grade, files, readable):
    collected = examine(open_assignment(course, "01_intro"), {n: as_bytes(c) for n, c in files.items()})
    result = grade(files)
    assert (collected.unreadable, result.points) == (str(result.reason), 2 * readable)
    assert (result.status == "graded") == readable


def test_collecting_keeps_own_files_beside_the_notebook(course):
    files = {"work/mine.ipynb": as_bytes(released(course, "01_intro")), "work/own.py": b""}
    renamed = examine(open_assignment(course, "01_intro"), files).renamed
    assert renamed == {"work/mine.ipynb": "p1.ipynb", "work/own.py": "own.py"}


def inside(line):
    return f"import multiprocessing, os, subprocess\ndef double(x):\n    {line}\n    return 2 * x"


HELD = {
    "process": (inside("subprocess.run(['true'], capture_output=True)"), "process"),
    "pool": (inside("multiprocessing.Pool(2)"), "process"),
    "socket": (inside("import socket; socket.socket()"), "network"),
    "value of a command": ("two = !echo 2\ndef double(x):\n    return x * len(two) * 2", "process"),
    "file of a command": ("!echo 2 > two\nn = int(open('two').read())\ndouble = lambda x: n * x", "process"),
    "package": ("import torch\ndouble = lambda x: int(torch.mul(x, 2))", "torch"),
    "all of a package": ("from torch import *\ndouble = lambda x: int(mul(x, 2))", "torch"),
    "removed name": (inside("import pandas; pandas.DataFrame().applymap(abs)"), "applymap"),
    "script": ("get_ipython().run_cell_magic('bash', '', 'touch a')\n" + inside("open('a')"), "process"),
}
NOT_HELD = {
    "wrong": WRONG,
    "wrong, after a command": f"!pip install numpy\nimport subprocess\nsubprocess.run(['true'])\n{WRONG}",
    "lacks its own file": "!pip install numpy\n" + inside("open('mine.csv')"),
    "wrong, beside a missing package": f"import torch\n{WRONG}",
    "import of the solutions": inside("import solutions"),
    "typo": inside("os.pth"),
    "misspelt import": f"import nunpy\n{RIGHT}",
    "unclosed bracket": "def double(x):\n    return (2 * x",
    "solutions": inside("open('ROOT/source/01_intro/p1.ipynb')"),
    "gradebook": inside("open('ROOT/gradebook.db')"),
    "list of the course": inside("os.listdir('ROOT')"),
    "solutions by a process": inside("subprocess.check_output(['cat', 'ROOT/source/01_intro/p1.ipynb'])"),
}


@pytest.mark.parametrize("case", HELD)
def test_a_test_lost_to_the_sandbox_is_held(course, grade, case):
    answer, reason = HELD[case]
    result = grade({"p1.ipynb": released(course, "01_intro", answer=answer)})
    assert reason in str(result.held["test"])


@pytest.mark.parametrize("case", NOT_HELD)
def test_the_students_own_fault_is_not_held(course, grade, case):
    answer = NOT_HELD[case].replace("ROOT", str(course.root))
    result = grade({"p1.ipynb": released(course, "01_intro", answer=answer)})
    assert ("test" in lost(result), result.held) == (True, {})


RUNS_ELSEWHERE = {
    "process that is not needed": f"import subprocess\nsubprocess.run(['true'])\n{RIGHT}",
    "package that is not needed": f"import torch\n{RIGHT}",
    "quotes in an f-string": inside('print(f"{ {"a": 1}["a"] }")'),
    "type parameter": "def double[T](x: T) -> T:\n    return 2 * x",
    "older NumPy": inside("import numpy as np; float(np.array([np.trapz([1, 2])]))"),
}


@pytest.mark.parametrize("case", RUNS_ELSEWHERE)
def test_what_runs_for_the_student_earns_its_marks(course, grade, case):
    answer = RUNS_ELSEWHERE[case]
    result = grade({"p1.ipynb": released(course, "01_intro", answer=answer)})
    assert (lost(result), result.held) == ({}, {})


def test_syntax_with_no_equal_on_this_python_runs_or_is_held(course, grade):
    result = grade({"p1.ipynb": released(course, "01_intro", answer=inside('t"{x}"'))})
    assert lost(result).keys() == result.held.keys()
    assert bool(result.held) == (sys.version_info < (3, 14))


def test_a_package_that_only_a_hidden_test_meets_is_not_named(course, grade):
    answer = inside("if x == 2: __import__(f'leak{x}')")
    result = grade({"p1.ipynb": released(course, "01_intro", answer=answer)})
    assert list(result.held) == ["empty"]
    assert "leak2" not in result.model_dump_json()


def test_a_cell_has_nbgraders_time(course):
    with open_assignment(course, "01_intro").sandboxes(confined=True) as server:
        make_plan(course, "01_intro", confined=True).assignment.grader(server)
        assert server.limits.cpu_seconds == 30
