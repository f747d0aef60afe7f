// Moving between answers, and marking them.

import { $, drawAdjustment, drawAnswer, drawMark, most, plural, readNumber, remember, say } from "./page.js";
import { showSaved, showView, state, takeStatus, ticked, toast, total } from "./page.js";
import { call, discard, flush, newId, outbox, post, tab } from "./server.js";

const guides = {};
let trail = []; // the answers that this marker has come through
let last = null; // the mark of the last of them
let commentTimer;

// Thrown to end an action whose cause is on the page already.
export class Stop extends Error {}

export async function open(question, answer, step, isReturn = false) {
  const { marker, names } = state;
  guides[question] ??= await call("guide", { question });
  const reply = await call("open", { tab, marker, question, answer, step, names });
  if (question !== state.question) {
    $("guide").innerHTML = guides[question].html;
    $("model").lastChild.innerHTML = guides[question].model;
    $("model").hidden = !guides[question].model;
    [trail, last] = [[], null];
  } else if (state.answer && state.answer.id !== reply.answer?.id) {
    if (!isReturn) trail.push(state.answer.id);
    if (total(state.answer.mark) !== null) last = state.answer.mark;
  }
  Object.assign(state, { question, answer: reply.answer });
  takeStatus(reply);
  showView("desk");
  drawAnswer();
  history.replaceState(null, "", `#${new URLSearchParams({ question, answer: reply.answer?.id ?? "" })}`);
}

export async function back() {
  await open(state.question, trail.at(-1) ?? state.answer?.id ?? null, trail.length ? "stay" : "back", true);
  trail.pop();
}

function onSaved({ question, values }, reply) {
  const { answer, change } = values;
  remember({ name: "undo", values: { change }, question, answer });
  takeStatus(reply);
  // Not if someone has changed it again: this marker has not seen that, so their next change must clash.
  if (state.answer?.mark.change === change && reply.answer.mark.change === change) {
    Object.assign(state.answer, reply.answer);
    drawMark();
  }
}

// Wait until every change is saved. If one is not, say so and stop.
export async function settle() {
  if (state.clash) throw new Stop();
  saveComment();
  if (!outbox.length) return;
  try {
    await flush(onSaved);
  } catch (error) {
    showSaved("Not saved", "none");
    if (error.isFinal) await showClash(error.message);
    else say($("failure"), `Not saved. ${error.message} This browser keeps your ${plural(outbox.length, "change")}, and tries again.`);
    throw new Stop();
  }
  say($("failure"), "");
  if (!commentTimer) showSaved("✓ Saved", "full");
}

async function showClash(why) {
  if (state.clash || !outbox.length) return;
  const { question, values } = outbox[0];
  const mine = outbox.filter((change) => change.values.answer === values.answer);
  state.clash = { why, values: mine.at(-1).values, changes: mine };
  try {
    await open(question, values.answer, "stay");
  } catch (error) {
    state.clash = null;
    throw error;
  }
  say($("failure"), "");
  if (state.answer?.id === values.answer) return;
  await resolveClash(false);
  toast("A mark was not saved, as its answer is no longer in the gradebook.");
}

export async function resolveClash(useMine) {
  const { values, changes } = state.clash;
  const { adjustment, comment } = values;
  const onlyComment = changes.every((change) => change.values.comment_only);
  // A comment that this marker did not write is the other's, and stays.
  const mine = { comment: comment || state.answer?.mark.comment || "" };
  if (useMine && !give(onlyComment ? mine : { ...mine, items: ticked(values).map((item) => item.id), adjustment })) return;
  changes.forEach(discard);
  state.clash = null;
  showSaved(useMine ? "Saving…" : "", "waiting");
  drawAnswer();
  await settle();
}

// Show a change at once, and put it in the outbox. A mark out of range is refused.
export function give(changes) {
  const { answer, marker, question } = state;
  const onlyComment = !("items" in changes);
  const mark = { ...answer.mark, ...changes };
  const points = total(mark);
  if (!onlyComment && (points < 0 || points > most())) {
    say($("refusal"), `That makes ${points}, and a mark must be from 0 to ${most()}. Nothing was changed.`);
    return false;
  }
  const { items, adjustment, comment } = mark;
  const values = { marker, answer: answer.id, seen: answer.mark.change, items, adjustment, comment, comment_only: onlyComment };
  answer.mark = { ...mark, change: post(question, values) };
  if (!onlyComment) {
    Object.assign(answer.mark, { marker, time: "", pending: points === null });
    drawAdjustment();
  }
  showSaved("Saving…", "waiting");
  drawMark();
  if (!state.clash) queueMicrotask(() => settle().catch(() => {}));
  return true;
}

const tickedIds = (mark = state.answer.mark) => ticked(mark).map((item) => item.id);

export function tick(index) {
  const id = state.rubric[index]?.id;
  const items = tickedIds();
  if (!id) return;
  const { adjustment } = state.answer.mark;
  // Points that were given with no item make way for the rubric, if both do not fit.
  const isReplaced = !items.length && adjustment + state.rubric[index].points > most();
  give({ items: items.includes(id) ? items.filter((other) => other !== id) : [...items, id], adjustment: (!isReplaced && adjustment) || null });
}

export function full() {
  const gains = state.rubric.filter((item) => item.points > 0).map((item) => item.id);
  const choices = [...gains.map((_, end) => gains.slice(0, end + 1)), ...gains.map((id) => [id])];
  const items = choices.find((items) => total({ items, adjustment: null }) === most());
  give({ items: items ?? [], adjustment: items ? null : most() });
}

export const zero = () => give({ items: [], adjustment: 0 });
const copy = (mark) => give({ items: tickedIds(mark), adjustment: tickedIds(mark).length ? mark.adjustment : total(mark) });
export const keep = () => !$("changed").hidden && copy(state.answer.mark);
export const same = () => (last ? copy(last) : toast("Mark one answer first."));

export async function identical() {
  if (!state.answer.identical) return;
  await settle();
  const { question, marker, answer } = state;
  const change = newId();
  const { count } = await call("mark_identical", { tab, marker, change, answer: answer.id, seen: answer.mark.change });
  remember({ name: "undo", values: { change }, question, answer: answer.id });
  await open(question, answer.id, "stay");
  toast(`${plural(count, "identical answer")} got this mark.`);
}

// Whether the box holds a number that could be given.
export function saveAdjustment() {
  if (!state.answer || state.clash) return true;
  const text = $("adjustment").value.trim();
  if (text === String(state.answer.mark.adjustment || "")) return true;
  const adjustment = text ? readNumber(text) : null;
  if (Number.isNaN(adjustment)) say($("refusal"), `“${text}” is not a number. Nothing was changed.`);
  else if (give({ items: tickedIds(), adjustment })) return true;
  $("adjustment").ariaInvalid = true;
  return false;
}

export function saveComment() {
  if (!commentTimer) return;
  commentTimer = clearTimeout(commentTimer);
  if (state.answer && !state.clash) give({ comment: $("comment").value });
}

$("comment").addEventListener("input", () => {
  showSaved("Saving…", "waiting");
  clearTimeout(commentTimer);
  commentTimer = setTimeout(saveComment, 700);
});
$("comment").addEventListener("blur", saveComment);
$("adjustment").addEventListener("change", saveAdjustment);
