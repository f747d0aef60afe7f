// The dialog in which a marker edits the shared rubric.

import { $, most, plural, readNumber, remember, say, state, toast } from "./page.js";
import { call, newId } from "./server.js";

const form = $("editor").querySelector("form");
const refusal = form.querySelector("[role=alert]");
let before, onSaved;

function addRow({ id, points, text }, uses = 0) {
  const row = $("row").content.firstElementChild.cloneNode(true);
  const [pointsBox, textBox, count, remove] = row.children;
  [row.dataset.id, pointsBox.value, textBox.value] = [id, points, text];
  count.textContent = uses ? plural(uses, "mark") : "unused";
  remove.onclick = () => row.remove();
  $("rows").append(row);
  return pointsBox;
}

const addItem = () => addRow({ id: newId(), points: "", text: "" }).focus();

export async function editRubric(withNewItem, afterSaving) {
  const uses = await call("uses", { question: state.question });
  before = state.rubric.map(({ id, points, text }) => ({ id, points, text }));
  onSaved = afterSaving;
  $("rows").replaceChildren();
  before.forEach((item) => addRow(item, uses[item.id]));
  say(refusal, "");
  $("editor").showModal();
  if (withNewItem) addItem();
  else form.querySelector("input")?.select();
}

form.elements.add.onclick = addItem;
form.elements.cancel.onclick = () => $("editor").close();
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("textarea")) return;
  event.preventDefault();
  form.requestSubmit();
});
form.addEventListener("submit", async () => {
  const { question, answer } = state;
  const after = [...$("rows").children].map(({ dataset, children }) => ({
    id: dataset.id,
    points: readNumber(children[0].value),
    text: children[1].value.trim(),
  }));
  if (after.some((item) => !item.text || Number.isNaN(item.points))) {
    return say(refusal, `Each item needs a sentence, and a number from −${most()} to ${most()}.`);
  }
  try {
    const { count } = await call("edit_rubric", { question, before, after });
    remember({ name: "edit_rubric", values: { question, before: after, after: before }, question, answer: answer?.id });
    toast(`The rubric is saved${count ? `, and ${plural(count, "mark")} changed` : ""}.`);
  } catch (error) {
    return say(refusal, `Not saved. ${error.message}`);
  }
  $("editor").close();
  onSaved();
});
