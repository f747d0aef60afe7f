// What the page knows, and drawing it. Only HTML that the server has escaped goes into innerHTML.

export const $ = (id) => document.getElementById(id);
export const tabs = [...document.querySelectorAll("nav [data-question]")];
export const state = {
  marker: localStorage["linlab marker"] ?? "",
  names: false,
  view: "", // "desk", "list", "held" or "summary"
  question: null,
  answer: null,
  rubric: [],
  progress: {},
  markers: [],
  clash: null, // the change that the server refused
  undo: [],
};

const round = (value) => Math.round(value * 1e4) / 1e4 + 0;
export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const most = () => Number(tabs.find((tab) => tab.dataset.question === state.question).dataset.most);
export const ticked = (mark) => state.rubric.filter((item) => mark.items.includes(item.id));

// With a decimal point or comma; NaN for anything else.
export function readNumber(text) {
  const plain = text.trim().replace("−", "-").replace(",", ".");
  return /^[+-]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

export function total(mark) {
  if (!mark.items.length && mark.adjustment === null) return null;
  return round(ticked(mark).reduce((sum, item) => sum + item.points, mark.adjustment ?? 0));
}

export function say(element, text) {
  element.textContent = text;
  element.hidden = !text;
}

let toastTimer;
export function toast(text) {
  say($("toast"), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => say($("toast"), ""), 2000 + 50 * text.length);
}

export function showSaved(text, tone) {
  Object.assign($("saved"), { textContent: text, className: tone });
}

export function remember(action) {
  state.undo.push(action);
  $("undo").disabled = false;
}

function author({ marker, time }) {
  const when = time && new Date(time).toLocaleString([], { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" });
  return marker ? `${marker}${when ? `, ${when}` : ""}` : "formgrader";
}

function describe(mark) {
  const numbers = ticked(mark).map((item) => state.rubric.indexOf(item) + 1);
  const points = total(mark) === null ? "no mark" : plural(total(mark), "point");
  return points + (numbers.length ? ` (item ${numbers.join(" and ")})` : "") + (mark.comment ? `, “${mark.comment}”` : "");
}

export function showView(view) {
  state.view = view;
  $("desk").hidden = view !== "desk";
  $("view").hidden = view === "desk";
  for (const tab of document.querySelectorAll("nav button")) {
    const { question, do: name } = tab.dataset;
    tab.ariaCurrent = question ? question === state.question && ["desk", "list"].includes(view) : name === view;
  }
  document.querySelector("nav [aria-current=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

export function takeStatus({ question, rubric, progress, markers }) {
  Object.assign(state, { progress, markers });
  for (const tab of tabs) {
    const { total, waiting } = progress[tab.dataset.question];
    tab.querySelector(".points").textContent = `${total - waiting} / ${total}`;
    Object.assign(tab.querySelector("progress"), { max: total || 1, value: total - waiting, className: waiting ? "" : "full" });
  }
  $("marker").parentElement.title = markers.length ? `Also marking: ${markers.join(", ")}` : "Change your name";
  if (question !== state.question || JSON.stringify(rubric) === JSON.stringify(state.rubric)) return;
  state.rubric = rubric;
  $("items").replaceChildren(...rubric.map(itemButton));
}

function itemButton(item, index) {
  const button = $("item").content.firstElementChild.cloneNode(true);
  const [key, sentence, points] = button.children;
  button.dataset.index = index;
  button.classList.add(item.points > 0 ? "full" : item.points < 0 ? "none" : "waiting");
  key.textContent = index + 1;
  sentence.innerHTML = item.html;
  points.textContent = item.points > 0 ? `+${item.points}` : String(item.points).replace("-", "−");
  return button;
}

export const nextQuestion = () =>
  tabs.find(({ dataset: { question, most } }) => most > 0 && question !== state.question && state.progress[question].waiting)
    ?.dataset.question;

export function drawAnswer() {
  const { answer } = state;
  $("answer").innerHTML = answer?.html ?? "";
  $("answer").dataset.id = answer?.id ?? "";
  $("answer").scrollTop = 0;
  $("whole").ariaPressed = false;
  $("place").textContent = answer ? `${answer.place} of ${state.progress[state.question].total}` : "";
  $("who").textContent = answer?.who ?? "";
  $("comment").value = answer?.mark.comment ?? "";
  say($("open-with"), answer?.open_with ? `${answer.open_with} has this answer open.` : "");
  drawAdjustment();
  drawMark();
}

export function drawAdjustment() {
  $("adjustment").value = state.answer?.mark.adjustment || "";
  $("adjustment").ariaInvalid = false;
  say($("refusal"), "");
}

export function drawMark() {
  const { answer, clash } = state;
  const mark = answer?.mark ?? { items: [], adjustment: null };
  const points = total(mark);
  $("mark").disabled = !answer || !!clash;
  $("whole").disabled = $("answer").hidden = !answer;
  $("done").hidden = !!answer;
  $("total").textContent = points ?? (answer && !mark.pending ? 0 : "–");
  $("most").textContent = most();
  $("by").textContent = !answer ? "" : points !== null ? author(mark) : mark.pending ? "Not marked yet" : "Blank";
  $("zero").ariaPressed = points === 0 && !mark.items.length;
  [...$("items").children].forEach((button, index) => (button.ariaChecked = mark.items.includes(state.rubric[index].id)));
  $("changed").hidden = !(mark.pending && points !== null) || !!clash;
  const notes = (answer?.earlier ?? []).map((entry) => `Earlier: ${entry.points} by ${author(entry)}.`);
  say($("earlier"), [answer?.extra ? `Formgrader adds ${answer.extra} of extra credit.` : "", ...notes].join(" ").trim());
  $("identical").hidden = !answer?.identical || !!clash;
  $("identical").firstChild.textContent = `${plural(answer?.identical, "other unmarked answer")} ${answer?.identical === 1 ? "is" : "are"} identical.`;
  $("next").textContent = answer ? "Next unmarked" : nextQuestion() ? "Next question" : "Summary";
  $("clash").hidden = !clash;
  if (clash) {
    $("clash-why").textContent = clash.why;
    $("clash-theirs").textContent = `Saved: ${describe(mark)}${points === null ? "" : `, by ${author(mark)}`}.`;
    $("clash-mine").textContent = `Yours: ${describe(clash.values)}.`;
  }
  if (!answer) drawDone();
}

function drawDone() {
  const { total, waiting } = state.progress[state.question];
  const [title, text] = $("done").children;
  title.textContent = !total ? "There is nothing to mark yet" : waiting ? "Nothing is left for you here" : "This question is marked";
  if (!total) text.textContent = "Collect the hand-ins, and run “linlab grade”.";
  else if (waiting) text.textContent = `Open with another marker: ${plural(waiting, "answer")}.`;
  else text.textContent = "Every answer has its mark, and every mark is saved.";
}
