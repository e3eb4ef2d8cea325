// The enrolled objects: browse, rename, remove, undo.

import { get, send } from "./api.js";
import { $, action, ask, copyOf, counted, showList, toast, whenVisible } from "./page.js";

let shownVersion = null;

const viewPath = (name, capture, view) => `objects/view.jpg?${new URLSearchParams({ name, capture, view })}`;

export async function showGallery({ gallery_version: version }) {
  if (version === shownVersion) return;
  const objects = await get("objects");
  shownVersion = version;
  $("#object-count").textContent = objects.length || "";
  $("#names").replaceChildren(...objects.map(({ name }) => new Option("", name)));
  showList($("#objects"), objects, (object) => object, createObject);
}

function createObject(object) {
  const { name, views, captures } = object;
  const item = copyOf("#object-template");
  Object.assign($("h3", item), { textContent: name, title: name });
  $("small", item).textContent = counted(views, "view");
  whenVisible(viewPath(name, captures[0].id, 0), $("img", item));
  Object.assign($(".cover", item), { ariaLabel: `Views of ${name}`, onclick: () => showDetails(object) });
  $(".rename", item).onclick = action(() => rename(object));
  $(".remove", item).onclick = action(() => remove(object));
  return item;
}

function showDetails(object) {
  $("#details-name").textContent = object.name;
  $("#captures").replaceChildren(...object.captures.map((capture) => createCapture(object, capture)));
  $("#details").showModal();
}

function createCapture(object, { id, views, created }) {
  const item = copyOf("#capture-template");
  const when = new Date(created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  $("small", item).textContent = `${counted(views, "view")}, ${when}`;
  $(".views", item).append(...Array.from({ length: views }, (_, view) => whenVisible(viewPath(object.name, id, view))));
  $(".remove", item).onclick = action(() => {
    $("#details").close();
    return remove(object, id);
  });
  return item;
}

async function rename({ id, name }) {
  const newName = await ask(`A new name for “${name}”:`, name);
  if (newName && newName.trim() !== name) await send("POST", "objects/rename", { id, name, new_name: newName });
}

async function remove({ id, name }, capture = null) {
  const { removal } = await send("POST", "objects/remove", { id, name, capture });
  const undo = action(async () => {
    const restored = await send("POST", "objects/restore", { removal });
    toast(`“${restored.name}” is back.`);
  });
  toast(capture === null ? `Removed “${name}”.` : `Removed those views of “${name}”.`, { undo });
}

$("#close-details").onclick = () => $("#details").close();
