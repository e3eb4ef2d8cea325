// Dialogs. Questions wait their turn, so that none replaces another.

import { $, copyOf, queue } from "./dom.js";
import { rescueFocus } from "./lists.js";
import { notify, showNotices } from "./notices.js";
import { Stage, boxOf, isClick } from "./stage.js";

const inTurn = queue();

// Whether a question that nobody asked for would interrupt nothing.
export const isIdle = () => !$("dialog[open]") && $("#capture").hidden && !$("#name").value;

// Resolves once it has been closed and taken away.
export function showDialog(dialog) {
  document.body.append(dialog);
  $(".cancel", dialog).onclick = () => dialog.close();
  dialog.showModal();
  showNotices();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      showNotices();
      dialog.remove();
      rescueFocus();
      resolve();
    };
  });
}

// Stays open, with what was typed, until `submit` takes the answer without an error or the user cancels.
// `other` is a [label, work] for a third button.
export function askName(question, submit, { value = "", picture, other, suggest = true } = {}) {
  const dialog = copyOf("#question-template");
  const [form, input] = [$("form", dialog), $("input", dialog)];
  $("label span", dialog).textContent = question;
  input.value = value;
  if (!suggest) input.removeAttribute("list");
  if (picture) form.prepend(picture);
  const [label, work] = other ?? [];
  Object.assign($(".other", dialog), { hidden: !other, textContent: label, onclick: () => (dialog.close(), work()) });
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = true;
    try {
      await submit(input.value.trim());
      dialog.close();
    } catch (error) {
      if (!dialog.open) notify({ text: error.message, error: true });
      $(".problem", dialog).textContent = error.message;
      input.focus();
    }
    form.ariaBusy = null;
  };
  return inTurn(() => {
    const closed = showDialog(dialog);
    input.select();
    return closed;
  });
}

// Resolves to a box, which for a click has no size, or to null if the user cancels.
export async function askWhere(question, preview) {
  const dialog = copyOf("#pointing-template");
  const stage = new Stage($(".stage", dialog));
  let [chosen, answer] = [null, null];
  const show = (line) =>
    stage.mark("drag", line ? [{ kind: isClick(line) ? "spot" : "choice", box: boxOf(line) }] : []);
  $("h3", dialog).textContent = question;
  stage.showPreview(preview);
  stage.onDrag(show, (line) => {
    show((chosen = line ?? chosen));
    $(".primary", dialog).disabled = !chosen;
  });
  $(".primary", dialog).onclick = () => {
    answer = boxOf(chosen);
    dialog.close();
  };
  await inTurn(() => showDialog(dialog));
  return answer;
}
