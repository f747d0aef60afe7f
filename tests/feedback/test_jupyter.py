"""A real JupyterLab in Chromium: the student's Assignment List, and the marker's formgrader."""

import csv
import getpass
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass

import pytest
from playwright.sync_api import expect
from support import BIN, copy_course

from autograder.course.layout import Course
from autograder.exports.export import export
from autograder.exports.release import release
from autograder.feedback.pages import write_pages
from autograder.feedback.templating import number
from autograder.gradebook.database import connect
from autograder.gradebook.results import load_result

pytestmark = pytest.mark.slow

expect.set_options(timeout=180_000)
# The student's kernel can import nothing that only Linlab installs.
KERNEL = """
import sys
sys.modules.update(dict.fromkeys("autograder nbgrader hypothesis pytest pydantic scipy sklearn".split()))
from ipykernel.kernelapp import launch_new_instance
launch_new_instance()
"""


@dataclass
class Lab:
    course: Course
    url: str
    token: str

    def open(self, page, path):
        page.request.get(f"{self.url}api/me?token={self.token}")  # logs in
        page.goto(self.url + path)

    def press(self, page, button):
        """Ask for what one of formgrader's buttons does."""
        headers = {"Authorization": f"token {self.token}"}
        reply = page.request.post(f"{self.url}formgrader/api/{button}", headers=headers, timeout=300_000)
        assert reply.json()["success"], reply.text()


def set_up_student(course, jupyter):
    """A folder with only the settings that docs/students.md gives."""
    (course.root / "home").mkdir()
    settings = f"c.CourseDirectory.course_id = 'linlab'\nc.Exchange.root = {str(course.exchange)!r}\n"
    (course.root / "home/nbgrader_config.py").write_text(settings)
    (jupyter / "kernels/python3").mkdir(parents=True)
    argv = [sys.executable, "-c", KERNEL, "-f", "{connection_file}"]
    spec = {"argv": argv, "display_name": "Python 3", "language": "python"}
    (jupyter / "kernels/python3/kernel.json").write_text(json.dumps(spec))
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write("c.Exchange.assignment_dir = 'home'\n")


@pytest.fixture(scope="module")
def lab(browser, graded, tmp_path_factory):
    jupyter, token = tmp_path_factory.mktemp("jupyter"), secrets.token_hex(16)
    course = copy_course(graded, tmp_path_factory.mktemp("lab") / "course")
    set_up_student(course, jupyter)
    folders = "JUPYTER_PATH JUPYTER_DATA_DIR JUPYTER_CONFIG_DIR JUPYTER_RUNTIME_DIR IPYTHONDIR"
    env = os.environ | dict.fromkeys(folders.split(), str(jupyter)) | {"JUPYTER_TOKEN": token}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--LabApp.news_url=None"]
    options += ["--LabApp.extension_manager=readonly", "--LanguageServerManager.autodetect=False"]
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--expose-app-in-browser"]
    log = jupyter / "log"
    with log.open("w") as out:
        server = subprocess.Popen([BIN / "jupyter-lab", *options], cwd=course.root, env=env, stderr=out)
    try:
        while "is running at" not in log.read_text():
            assert server.poll() is None, log.read_text()
            time.sleep(0.2)
        about = json.loads((jupyter / f"jpserver-{server.pid}.json").read_text())
        yield Lab(course, about["url"], token)
    finally:
        server.terminate()
        server.wait()


def open_in_formgrader(lab, page, student):
    rows = page.request.get(
        f"{lab.url}formgrader/api/submitted_notebooks/perceptron/perceptron?token={lab.token}"
    ).json()
    lab.open(page, f"formgrader/submissions/{next(r['id'] for r in rows if r['student'] == student)}/")
    expect(page.locator("input#margins")).to_have_attribute("placeholder", "1" if student == "slip" else "0")


def test_a_mark_given_in_formgrader_reaches_the_page_and_the_export(lab, page, tmp_path):
    open_in_formgrader(lab, page, "slip")
    answer = page.locator(".code_cell", has=page.locator("#predict-answer-comment"))
    for text in ("np.sign(Xh @ w)", "predict: failed", "✗ A score of exactly 0 gives +1.", "Call:"):
        expect(answer).to_contain_text(text)

    for box, text in (("input#reading_the_bound", "0.5"), ("#reading_the_bound-comment", "Start from R.")):
        with page.expect_response(lambda response: response.request.method == "PUT" and response.ok):
            page.locator(box).fill(text)
            page.locator(box).blur()
    page.goto(write_pages(lab.course, "perceptron")["slip"].as_uri())
    export(lab.course, "perceptron", to=tmp_path / "grades.csv")
    rows = csv.DictReader((tmp_path / "grades.csv").read_text("utf-8-sig").splitlines())
    (exported,) = (float(row["score"]) for row in rows if "slip" in row.values())
    with connect(lab.course) as db:
        assert exported == load_result(db, "perceptron", "slip").points + 0.5
    expect(page.locator("#score")).to_have_text(number(exported))
    expect(page.locator("#reading_the_bound .points")).to_have_text("0.5 / 2")
    expect(page.locator("#reading_the_bound .callout")).to_contain_text("Start from R.")


def test_what_a_student_wrote_stays_text_in_formgrader(lab, page, script):
    open_in_formgrader(lab, page, "hostile")
    for place in ("a.name-shown", ".output_stream", ".nbgrader_cell .rendered_html", ".inner_cell p"):
        assert script in "".join(page.locator(place).all_text_contents())
    assert page.locator("body img, [onerror], [href^=javascript]").count() == 0
    assert page.evaluate("window.ran") is None


def test_a_student_fetches_answers_validates_submits_and_gets_feedback(lab, page):
    release(lab.course, "perceptron")
    lab.open(page, "lab")
    page.get_by_role("menuitem", name="Nbgrader").click()
    page.get_by_role("menuitem", name="Assignment List").click()
    page.locator("#released_assignments_list").get_by_role("button", name="Fetch").click()
    fetched = page.locator("#fetched_assignments_list")
    fetched.get_by_text("perceptron").first.click()
    fetched.locator(".assignment-notebooks a").click()
    folder = lab.course.root / "home/perceptron"
    assert {path.name for path in folder.glob("[!.]*")} == {"perceptron.ipynb", "figures.py", "data"}

    expect(page.get_by_text("Python 3 | Idle")).to_be_visible()
    page.evaluate("""() => {
        const notebook = jupyterapp.shell.currentWidget.content;
        notebook.activeCellIndex = notebook.widgets.findIndex(c => c.model.id == "add_intercept-answer");
        return notebook.scrollToItem(notebook.activeCellIndex);
    }""")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-above')")
    page.locator(".jp-mod-active .cm-line", has_text="raise NotImplementedError()").click()
    page.keyboard.press("End")
    page.keyboard.press("Shift+Home")
    page.keyboard.insert_text("return np.column_stack([np.ones(len(X)), X])")
    page.keyboard.press("Shift+Enter")
    page.keyboard.press("Shift+Enter")
    expect(
        page.get_by_text("✓ add_intercept passes the worked examples and the practice calls.")
    ).to_be_visible()

    page.get_by_role("button", name="Validate").click()  # this saves the notebook first
    verdict = page.locator(".jp-Dialog")
    expect(verdict).to_contain_text("predict is not written yet")
    assert "add_intercept is not written yet" not in verdict.inner_text()
    verdict.get_by_role("button", name="Ok").click()

    page.get_by_role("tab", name="Assignments").click()
    fetched.get_by_role("button", name="Submit").click()
    submitted = page.locator("#submitted_assignments_list")
    expect(submitted).to_contain_text("perceptron")

    student = getpass.getuser()
    lab.press(page, "assignment/perceptron/collect")
    lab.press(page, f"submission/perceptron/{student}/autograde")
    lab.press(page, f"assignment/perceptron/{student}/generate_feedback")
    lab.press(page, f"assignment/perceptron/{student}/release_feedback")
    submitted.get_by_role("button", name="Fetch Feedback").click()
    expect(submitted).to_contain_text("view feedback")
    (feedback,) = folder.glob("feedback/*/perceptron.html")
    assert feedback.read_bytes() == write_pages(lab.course, "perceptron")[student].read_bytes()
    page.goto(feedback.as_uri())
    expect(page.locator("#score")).to_have_text("1")


def test_the_one_file_notebook_names_a_mistake_and_passes_its_mend(lab, page, tmp_path):
    (lab.course.root / "alone").mkdir()
    shutil.copy(release(lab.course, "perceptron").one_file, lab.course.root / "alone")
    page.set_viewport_size({"width": 1000, "height": 1100})
    lab.open(page, "lab/workspaces/alone/tree/alone/perceptron.ipynb")
    expect(page.get_by_text("Python 3 | Idle")).to_be_visible()

    def answer(name, code):
        page.evaluate(
            """([id, code]) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.activeCellIndex = notebook.widgets.findIndex(c => c.model.id == id);
                const text = notebook.activeCell.model.sharedModel;
                text.setSource(text.getSource().split('\\n').slice(0, -1).concat("    " + code).join('\\n'));
                return notebook.scrollToItem(notebook.activeCellIndex, "start");
            }""",
            [f"{name}-answer", code],
        )

    def run_it_and_its_check():
        for command in "run-cell-and-select-next", "run-cell":
            page.evaluate(f"jupyterapp.commands.execute('notebook:{command}')")

    answer("add_intercept", "return np.column_stack([np.ones(len(X)), X])")
    answer("predict", "return np.where(Xh @ w > 0, 1, -1)")
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-above')")
    run_it_and_its_check()
    answer("predict", "return np.where(Xh @ w > 0, 1, -1)")
    verdict = page.locator(".jp-OutputArea-output", has_text="✗ predict")
    for text in "A score of exactly 0 gives +1.", "Call:", "Should be:", "Hint:":
        expect(verdict).to_contain_text(text)
    page.evaluate("jupyterapp.commands.execute('application:toggle-left-area')")
    page.screenshot(path=tmp_path / "practice.png")

    answer("predict", "return np.where(Xh @ w >= 0, 1, -1)")
    run_it_and_its_check()
    expect(page.get_by_text("✓ predict passes the worked examples and the practice calls.")).to_be_visible()


def click(page, row, button, verdict="Success"):
    """Press a button in a row of formgrader, and return the text of the dialog that answers."""
    page.locator("#main-table tr", has_text=row).locator(f".{button} a").click()
    dialog = page.locator(".modal.in")
    expect(dialog.locator(".modal-title")).to_have_text(verdict)
    text = dialog.inner_text()
    page.reload()
    return text


def test_each_button_of_formgrader_runs_its_command(lab, page):
    release(lab.course, "perceptron")
    lab.open(page, "formgrader/manage_assignments")
    row = page.locator("#main-table tr", has_text="perceptron")
    assert "unreleased" in click(page, "perceptron", "release")
    expect(row.locator(".status")).to_have_text("draft")
    for button, command in {
        "assign": "build perceptron",
        "release": "release perceptron",
        "collect": "collect perceptron",
        "generate-feedback": "feedback perceptron --preview",
    }.items():
        assert f"linlab {command}" in click(page, "perceptron", button)
    expect(row.locator(".preview a")).to_have_attribute("href", re.compile("assignments/perceptron"))

    for date, verdict in (("2999-03-10T23:59", "Error"), ("", "Success")):
        row.locator(".edit a").click()
        page.locator(".modal.in .modal-duedate").fill(date)
        page.get_by_role("button", name="Save").click()
        expect(row.locator(".duedate")).to_contain_text(date[:10] or "None")
        assert date[:10] in click(page, "perceptron", "release-feedback", verdict)

    lab.open(page, "formgrader/manage_submissions/perceptron")
    assert "grade perceptron --student=slip" in click(page, "slip", "autograde")
    for button in ("generate-feedback", "release-feedback"):
        assert "wrote 1 page " in click(page, "slip", button)
    assert "cut is unreadable" in click(page, "cut", "autograde", "Error")
    page.locator("#main-table tr", has_text="cut").locator(".student-name a").click()
    page.locator("#main-table .name a").click()
    expect(page.get_by_role("main")).to_contain_text("This hand-in is unreadable")
