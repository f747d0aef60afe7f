// The keys and buttons of the marking page, and its views of the whole class.

import * as marks from "./marks.js";
import { $, drawMark, nextQuestion, plural, readNumber, remember, say, showSaved, showView } from "./page.js";
import { state, tabs, takeStatus, toast } from "./page.js";
import { editRubric } from "./rubric.js";
import { Failure, call, newId, outbox, tab } from "./server.js";

const PULSE_MS = 3000;
const STALE_KEY_MS = 5000;
const KEYS = {
  Enter: "next", ArrowLeft: "back", ArrowRight: "forward", Escape: "desk", "?": "help", 0: "zero", f: "full",
  s: "same", k: "keep", i: "identical", a: "adjust", c: "comment", z: "undo", e: "edit", n: "add", l: "list",
  w: "whole", q: "question", h: "held", m: "summary",
};

const here = () => state.answer?.id ?? null;
const reopen = () => marks.open(state.question, here(), "stay");
const onAnswer = (action) => (data) => state.view === "desk" && state.answer && action(data);
const onDesk = (action) => (data) => state.view === "desk" && action(data);
// Nothing leaves an answer until its mark is saved.
const leaving = (action) => async (data) => {
  if (state.view === "desk" && !marks.saveAdjustment()) return;
  await marks.settle();
  await action(data);
};

async function show(view, name, values, options) {
  const reply = await call(name, values, options);
  $("view").innerHTML = reply.html;
  showView(view);
  return reply;
}

const countHeld = ({ count }) => say($("held-count"), count || "");
const showHeld = async (whole_class) => countHeld(await show("held", "held", { names: state.names, whole_class }, { signal: null }));

async function showList({ question = state.question, filter = "" }) {
  if (!question) return;
  if (question !== state.question) await marks.open(question, null, "unmarked");
  await show("list", "answers", { question, names: state.names });
  $("filter").value = filter;
  filterList();
}

function filterList() {
  const [words, filter] = [$("search").value.toLowerCase(), $("filter").value];
  const lines = [...document.querySelectorAll(".line")];
  for (const line of lines) {
    const filters = [...JSON.parse(line.dataset.filters), ...line.dataset.items.split(" ").map((id) => `item ${id}`)];
    line.hidden = !filters.includes(filter) || !line.textContent.toLowerCase().includes(words);
  }
  $("shown").textContent = plural(lines.filter((line) => !line.hidden).length, "answer");
}

async function next() {
  const wasDone = !state.answer;
  await marks.open(state.question, here(), "unmarked");
  if (!wasDone || state.answer) return;
  await (nextQuestion() ? marks.open(nextQuestion(), null, "unmarked") : show("summary", "summary"));
}

async function undo() {
  const action = state.undo.pop();
  if (!action) return;
  try {
    await call(action.name, action.values);
  } catch (error) {
    if (!error.isFinal) state.undo.push(action);
    throw error;
  } finally {
    $("undo").disabled = !state.undo.length;
  }
  await (action.question ? marks.open(action.question, action.answer ?? null, "stay") : showHeld(true));
  toast("Undone.");
}

async function decided(action, message) {
  remember(action);
  showSaved("✓ Saved", "full");
  toast(message);
  await showHeld(false);
}

async function givePoints(form) {
  const { answer, seen } = form.closest(".case").dataset;
  const [adjustment, change] = [readNumber(form.elements.points.value), newId()];
  if (Number.isNaN(adjustment)) return toast(`“${form.elements.points.value}” is not a number.`);
  const comment = form.elements.comment.value;
  await call("save", { tab, marker: state.marker, change, answer, seen, items: [], adjustment, comment });
  await decided({ name: "undo", values: { change } }, `Gave ${plural(adjustment, "point")}.`);
}

const actions = {
  tick: onAnswer(({ index }) => marks.tick(index)),
  ...Object.fromEntries(["full", "zero", "same", "keep", "identical"].map((name) => [name, onAnswer(marks[name])])),
  adjust: onAnswer(() => $("adjustment").select()),
  comment: onAnswer(() => $("comment").focus()),
  whole: onAnswer(async () => {
    const isShown = $("whole").ariaPressed === "true";
    $("answer").innerHTML = (isShown ? state.answer : await call("whole_work", { answer: here() })).html;
    $("whole").ariaPressed = !isShown;
  }),
  next: onDesk(leaving(next)),
  back: onDesk(leaving(marks.back)),
  forward: onDesk(leaving(() => marks.open(state.question, here(), "forward"))),
  edit: onDesk(leaving(() => editRubric(false, () => act(pulse)))),
  add: onDesk(leaving(() => editRubric(true, () => act(pulse)))),
  desk: () => state.view !== "desk" && state.question && reopen(),
  answer: ({ answer }) => marks.open(state.question, answer, "stay"),
  question: leaving(({ question }) => {
    const names = tabs.map((tab) => tab.dataset.question);
    question ??= names[(names.indexOf(state.question) + 1) % names.length];
    return question && marks.open(question, question === state.question ? here() : null, "stay");
  }),
  list: leaving(showList),
  held: leaving(() => showHeld(true)),
  summary: leaving(() => show("summary", "summary")),
  undo: leaving(undo),
  names: leaving(() => {
    $("names").ariaPressed = state.names = !state.names;
    return { desk: reopen, list: () => showList({ filter: $("filter").value }), held: () => showHeld(false) }[state.view]?.();
  }),
  accept: async ({ element }) => {
    const { student, key } = element.closest(".case").dataset;
    const { count } = await call("accept", { student, key }, { signal: null });
    if (count) return decided({ name: "take_back", values: { student, key } }, "Accepted.");
    toast("This hold had already ended or changed.");
    await showHeld(true);
  },
  keepTheirs: () => marks.resolveClash(false),
  useMine: () => marks.resolveClash(true),
  zoom: ({ element }) => element.classList.toggle("zoomed"),
  rename: askName,
  help: () => $("help").showModal(),
};

// Actions run one after another, so a key that is pressed early reaches the answer that it was meant for.
let queue = Promise.resolve();
let failedAt = 0;

function act(action, data = {}) {
  const asked = performance.now();
  queue = queue.then(async () => {
    if (asked < failedAt || performance.now() - asked > STALE_KEY_MS) return;
    if (data.isKey && document.querySelector("dialog[open], :focus:is(input, textarea)")) return; // meant for that box
    try {
      await action(data);
    } catch (error) {
      failedAt = performance.now();
      if (error instanceof Failure) toast(error.isFinal ? error.message : `That did not go through. ${error.message}`);
      else if (!(error instanceof marks.Stop)) reportError(error);
    }
  });
}

function run(name, data) {
  if (!state.clash || ["keepTheirs", "useMine", "zoom", "help"].includes(name)) act(actions[name], data);
  else toast("First choose which mark to keep.");
}

async function pulse() {
  if (state.clash) return;
  if (outbox.length) await marks.settle();
  const { marker, question } = state;
  takeStatus(await call("pulse", { tab, marker, question, answer: here() }));
  if (!outbox.length) say($("failure"), "");
  if (state.question) drawMark();
}

function askName() {
  const box = $("welcome").querySelector("input");
  box.value = state.marker;
  $("welcome").showModal();
  return new Promise((resolve) => {
    $("welcome").onsubmit = () => {
      $("marker").textContent = localStorage["linlab marker"] = state.marker = box.value.trim();
      $("welcome").close();
    };
    $("welcome").onclose = () => (state.marker ? resolve() : $("welcome").showModal());
  });
}

document.addEventListener("click", (event) => {
  const element = event.target.closest("[data-do], summary");
  if (event.detail) element?.blur(); // so that Enter goes on, and does not press it again
  if (element?.dataset.do) run(element.dataset.do, { ...element.dataset, element });
});
document.addEventListener("submit", (event) => {
  if (event.target.method !== "dialog") event.preventDefault();
  if (event.target.closest(".case")) act(givePoints, event.target);
});
$("view").addEventListener("input", () => state.view === "list" && filterList());
for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("close", () => document.activeElement.blur());

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  const withControl = event.ctrlKey || event.metaKey;
  if (target.closest("dialog[open]") || document.querySelector("dialog[open]") || event.altKey || event.isComposing) return;
  if (target.matches("input, textarea, select")) {
    const isDone = key === "Enter" && (target.id === "adjustment" || (target.id === "comment" && withControl));
    if ((key === "Escape" || isDone) && (target.id !== "adjustment" || marks.saveAdjustment() || !isDone)) target.blur();
    return;
  }
  const zoomed = document.querySelector(".zoomed");
  if (zoomed && key === "Escape") return zoomed.classList.remove("zoomed");
  if ((key === "Enter" && target.matches("button, summary")) || (withControl && key !== "z")) return;
  // On a French keyboard the digits need Shift, so a key's place counts too.
  const digit = /^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1];
  const name = digit > 0 ? "tick" : KEYS[digit ?? (key.length === 1 ? key.toLowerCase() : key)];
  if (!name) return;
  event.preventDefault();
  if (!event.repeat || key.startsWith("Arrow")) run(name, { index: digit - 1, isKey: true });
});
addEventListener("beforeunload", (event) => {
  marks.saveComment();
  if (outbox.length) event.preventDefault();
});
addEventListener("pagehide", () => call("leave", { tab }, { keepalive: true }).catch(() => {}));

const place = new URLSearchParams(location.hash.slice(1));
history.replaceState(null, "", location.pathname + location.hash); // without the token
$("marker").textContent = state.marker;
if (!state.marker) await askName();
act(async () => {
  await marks.settle(); // what an earlier visit could not send
  await pulse();
  const names = tabs.map((tab) => tab.dataset.question);
  const question = names.find((name) => name === place.get("question")) ?? nextQuestion() ?? names[0];
  if (!question) return showHeld(true);
  await marks.open(question, place.get("answer") || null, "stay");
  call("held", {}, { signal: null }).then(countHeld, () => {}).finally(() => (document.body.dataset.ready = true));
});
const beat = () => pulse().catch((error) => error instanceof Failure && !outbox.length && say($("failure"), error.message));
(async () => {
  for (;;) await new Promise((resolve) => setTimeout(resolve, PULSE_MS)).then(beat);
})();
