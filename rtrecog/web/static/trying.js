// Trying photos: what is found in each, and where. Nothing is learnt from them.

import { send } from "./api.js";
import { $, copyOf, queue } from "./dom.js";
import { showDialog } from "./questions.js";
import { Stage } from "./stage.js";

const inTurn = queue();

export function tryPhotos(photos) {
  if (!photos.length) return;
  const dialog = $("dialog.tries") ?? copyOf("#trying-template");
  if (!dialog.open) showDialog(dialog);
  const items = photos.map((photo) => {
    const item = copyOf("#tried-template");
    $("small", item).textContent = photo.name;
    inTurn(() => dialog.open && show(item, photo));
    return item;
  });
  $("ul", dialog).prepend(...items);
}

async function show(item, photo) {
  const form = new FormData();
  form.append("file", photo);
  try {
    const answer = await send("POST", "detect", form);
    const stage = new Stage($(".stage", item));
    stage.showPreview(answer);
    stage.showObjects(answer.objects);
    const found = answer.objects.map(({ label, score }) => `${label} ${Math.round(100 * score)}%`);
    $("p", item).textContent = found.join(", ") || "None of your objects was found.";
  } catch (error) {
    Object.assign($("p", item), { textContent: error.message, className: "problem" });
  }
}
