"""The marking page in Chromium, served by the real command."""

import csv
import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from batch.classes import query
from marking.markers import ANSWERED, QUESTION, SCRIPT, Marker, answer_of, in_formgrader, marks
from playwright.sync_api import expect
from support import linlab

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)


@pytest.fixture
def visit(browser):
    """Each marker has a browser of their own, in which no script may fail and nothing else be fetched."""
    contexts, faults = [], []

    def start(server, name="Ana", answer="", **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(server.root) or faults.append(sent.url))
        page.goto(f"{server.address}#question={QUESTION}&answer={answer}")
        page.get_by_label("Your name", exact=True).fill(name)
        page.keyboard.press("Enter")
        page.wait_for_selector("body[data-ready]")
        return page

    yield start
    for context in contexts:
        context.close()
    assert not faults


def shown(page):
    return page.get_attribute("#answer", "data-id")


def saved(page):
    expect(page.locator("#saved")).to_have_text("✓ Saved")


def mark_and_go_on(page, key):
    answer = shown(page)
    page.keyboard.press(key)
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).not_to_have_attribute("data-id", answer)
    return answer


def enter(page, key, box, text):
    page.keyboard.press(key)
    expect(page.locator(box)).to_be_focused()
    page.keyboard.insert_text(text)


def scores(course):
    linlab(course, "export", "perceptron")
    with (course.outbox / "perceptron-grades.csv").open(encoding="utf-8-sig") as file:
        return {row["id"]: float(row["score"]) for row in csv.DictReader(file) if row["score"]}


def test_a_class_is_marked_at_two_keys_an_answer_and_new_points_reach_everyone(course, serve, visit):
    before, page = scores(course), visit(serve())
    assert "token" not in page.url
    expect(page.locator("#guide")).to_contain_text("listed twice")
    expect(page.locator("#model")).to_contain_text("upper limit")
    students = {answer_of(course, student): student for student in ANSWERED}
    keys = {students[mark_and_go_on(page, key)]: key for key in "11f2011"}
    expect(page.locator("#done")).to_contain_text("This question is marked")
    expect(page.locator("nav .points").first).to_have_text("8 / 8")
    assert marks(course) == {s: {"1": 1, "2": 1, "f": 2, "0": 0}[key] for s, key in keys.items()}

    enter(page, "e", "#rows input >> nth=0", "0,25")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("5 marks changed")
    gains = {s: {"1": 0.25, "2": 1, "f": 1.25, "0": 0}[key] for s, key in keys.items()}
    after = scores(course)
    assert after == {student: score + gains.get(student, 0) for student, score in before.items()}
    linlab(course, "feedback", "perceptron", "--preview")
    linlab(course, "report", "perceptron")
    sentence, reader = Marker(course).rubric[0].text.partition("$")[0], page.context.browser.new_page()
    for student, key in keys.items():
        reader.goto((course.feedback(student, "perceptron") / "perceptron.html").as_uri())
        assert float(reader.inner_text("#score")) == after[student]
        ticked = reader.locator(f"#{QUESTION} .ticked").all_inner_texts()
        assert any(sentence in text and "+0.25" in text for text in ticked) == (key in "1f")
    reader.goto((course.outbox / "perceptron-report.html").as_uri())
    assert reader.locator("#written li", has_text=sentence).inner_text().split()[-1] == "5"
    reader.close()

    page.keyboard.press("z")
    expect(page.locator("#toast")).to_have_text("Undone.")
    assert sorted(marks(course).values()) == [0, 1, 1, 1, 1, 1, 2]


def test_adjustments_comments_identical_answers_and_undo(course, serve, visit):
    page = visit(serve(), answer=answer_of(course, "caio"))
    page.keyboard.press("1")
    for text, cause in (("1,5", "must be from 0 to 2"), ("half", "not a number")):
        enter(page, "a", "#adjustment", text)
        page.keyboard.press("Enter")
        expect(page.locator("#refusal")).to_contain_text(cause)
        page.keyboard.press("Escape")
    enter(page, "a", "#adjustment", "0,5")
    page.keyboard.press("Enter")
    enter(page, "c", "#comment", "Say why.")
    saved(page)
    assert marks(course) == {"caio": 1.5}
    page.keyboard.press("Escape")
    page.keyboard.press("i")
    expect(page.locator("#toast")).to_contain_text("2 identical answers")
    assert marks(course) == {"007": 1.5, "caio": 1.5, "eva": 1.5}
    assert query(course, "SELECT count(*) FROM comment WHERE manual_comment = 'Say why.'") == [(3,)]
    for _ in range(4):
        page.keyboard.press("z")
    expect(page.locator("#total")).to_have_text("–")
    assert not marks(course) and not query(course, "SELECT 1 FROM comment WHERE manual_comment NOT NULL")


@pytest.mark.parametrize("servers", [1, 2])
def test_two_markers_are_never_handed_the_same_answer(course, serve, visit, servers):
    running = [serve() for _ in range(servers)]
    pages = {"1": visit(running[0], "Ana"), "f": visit(running[-1], "Bruno")}
    given = []
    while busy := {key: (page, shown(page)) for key, page in pages.items() if shown(page)}:
        for press in (None, "Enter"):
            for key, (page, _) in busy.items():
                page.keyboard.press(press or key)
        for key, (page, answer) in busy.items():
            expect(page.locator("#answer")).not_to_have_attribute("data-id", answer)
            given.append((answer, "Ana" if key == "1" else "Bruno", 1 if key == "1" else 2))
    assert sorted(answer for answer, _, _ in given) == sorted(answer_of(course, s) for s in ANSWERED)
    log = "SELECT g.id, marker, manual_score FROM linlab_mark JOIN grade g ON g.id = grade_id AND time != ''"
    assert sorted(query(course, log)) == sorted(given)
    pages["1"].keyboard.press("m")
    expect(pages["1"].locator(".measure", has_text="Ana")).to_contain_text("1 below the others")


@pytest.mark.parametrize(("choice", "points"), [("Keep what is saved", 0.5), ("Use mine", 1)])
def test_a_clash_is_shown_and_only_the_marker_ends_it(course, serve, visit, choice, points):
    page = visit(serve(), answer=answer_of(course, "bia"))
    in_formgrader(course, "bia", 0.5)
    page.keyboard.press("1")
    expect(page.locator("#clash")).to_contain_text("Saved: 0.5 points, by formgrader")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("First choose")
    assert marks(course) == {"bia": 0.5}
    page.get_by_text(choice).click()
    mark_and_go_on(page, "Shift")
    assert marks(course) == {"bia": points}


def test_killing_the_server_loses_nothing(course, serve, visit):
    page = visit(server := serve())
    mark_and_go_on(page, "1")
    page.keyboard.press("f")
    expect(page.locator("#total")).to_have_text("2")
    saved(page)
    server.kill()
    assert sorted(marks(course).values()) == [1, 2]
    page.keyboard.press("0")
    enter(page, "c", "#comment", "Typed while it was down.")
    expect(page.locator("#failure")).to_contain_text("keeps your 2 changes")
    expect(page.locator("#saved")).to_have_text("Not saved")
    page.on("dialog", lambda leaving: leaving.accept())
    page.goto(serve(server.port).address)
    saved(page)
    assert sorted(marks(course).values()) == [0, 1]
    assert query(course, "SELECT 1 FROM comment WHERE manual_comment = 'Typed while it was down.'")


def test_what_people_typed_stays_text_and_names_are_hidden(course, serve, visit):
    page = visit(serve(), SCRIPT, answer_of(course, "fay"), bypass_csp=True)
    assert "fay" not in page.content()
    enter(page, "n", "#rows input >> nth=2", "0")
    page.keyboard.press("Tab")
    page.keyboard.insert_text(SCRIPT)
    page.keyboard.press("Enter")
    expect(page.locator(".item").last).to_contain_text(SCRIPT)
    page.keyboard.press("3")
    enter(page, "c", "#comment", SCRIPT)
    page.click("#names")
    for part in ("#answer", "#who", "#by"):
        expect(page.locator(part)).to_contain_text(SCRIPT)
    for key, title in (("l", "All answers"), ("m", "Summary"), ("h", "Held work")):
        page.keyboard.press(key)
        expect(page.locator("#view h2")).to_contain_text(title)
        expect(page.locator("#view")).to_contain_text(SCRIPT)
        assert not page.locator("body script, body img[src=x]").count()
    assert page.evaluate("window.ran") is None
    linlab(course, "feedback", "perceptron", "--preview")
    linlab(course, "report", "perceptron")
    for path in (course.feedback("fay", "perceptron") / "perceptron.html", *course.outbox.glob("*.html")):
        assert "&lt;script&gt;" in path.read_text() and "<script" not in path.read_text()


@pytest.mark.parametrize(("width", "height"), [(1366, 768), (820, 1180)])
def test_all_is_on_one_screen_with_formulas_and_pictures(course, serve, visit, width, height):
    page = visit(serve(), answer=answer_of(course, "davi"), viewport={"width": width, "height": height})
    assert page.locator("#answer img").evaluate("picture => picture.naturalWidth") == 1
    for part in ("#answer math", "#guide .prose", "#model", "#items", "#next", "nav progress >> nth=0"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    page.keyboard.press("q")
    expect(page.locator("#guide img")).to_be_in_viewport(ratio=0.99)


def test_held_work_is_accepted_or_given_points(course, serve, visit):
    in_formgrader(course, "bia", 5)
    page = visit(serve())
    expect(page.locator("#held-count")).to_have_text("2")
    page.keyboard.press("h")
    code, too_high = (page.locator(".case", has_text=text) for text in ("import torch", "above its maximum"))
    code.get_by_text("Accept as it stands").click()
    expect(code).to_have_count(0)
    page.keyboard.press("z")
    for case, points in ((code, "0,75"), (too_high, "3"), (too_high, "2")):
        case.get_by_label("Points").fill(points)
        page.keyboard.press("Enter")
        expect(page.locator("#toast")).to_contain_text("out of range" if points == "3" else "Gave")
        expect(case).to_have_count(1 if points == "3" else 0)
    assert (marks(course, "margins"), marks(course)) == ({"gil": 0.75}, {"bia": 2})
    assert "held" not in linlab(course, "status", "perceptron").stdout


def test_a_request_without_the_token_gets_nothing(course, serve, tmp_path, monkeypatch):
    (tmp_path / "jupyter_server_config.py").write_text(
        "c.IdentityProvider.token = ''\nc.ServerApp.base_url = '/x/'"
    )
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    server, values = serve(), {"question": QUESTION}

    def ask(path, values=None, **headers):
        request = Request(server.root + path, values and json.dumps(values).encode(), headers)
        try:
            with build_opener(ProxyHandler({})).open(request) as reply:
                return reply.status, reply.read().decode(), reply.headers
        except HTTPError as error:
            return error.code, error.read().decode(), error.headers

    for path in ("", "main.js", "api", "login", "static/favicon.ico", "files/gradebook.db", "?token=wrong"):
        assert ask(path)[:2] == (403, "Open the address that `linlab mark` printed, with its token.")
    assert ask("guide", values)[0] == 403
    token = {"Authorization": f"token {server.token}"}
    assert "upper limit" in ask("guide", values, **token)[1]
    assert {ask(path, **token)[0] for path in ("api/contents", "api/kernels", "files/gradebook.db")} == {404}
    # The cookie alone, which a browser would add to another site's request, changes nothing.
    cookies = "; ".join(cookie.partition(";")[0] for cookie in ask("", **token)[2].get_all("Set-Cookie"))
    assert (ask("", Cookie=cookies)[0], ask("guide", values, Cookie=cookies)[0]) == (200, 403)
