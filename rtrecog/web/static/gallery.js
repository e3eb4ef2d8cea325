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
  $(".rename", item).onclick = action(() => rename(name));
  $(".remove", item).onclick = action(() => remove(name));
  return item;
}

function showDetails({ name, captures }) {
  $("#details-name").textContent = name;
  $("#captures").replaceChildren(...captures.map((capture) => createCapture(name, capture)));
  $("#details").showModal();
}

function createCapture(name, { id, views, created }) {
  const item = copyOf("#capture-template");
  const when = new Date(created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  $("small", item).textContent = `${counted(views, "view")}, ${when}`;
  $(".views", item).append(...Array.from({ length: views }, (_, view) => whenVisible(viewPath(name, id, view))));
  $(".remove", item).onclick = action(() => {
    $("#details").close();
    return remove(name, id);
  });
  return item;
}

async function rename(name) {
  const newName = await ask(`A new name for “${name}”:`, name);
  if (newName && newName.trim() !== name) await send("POST", "objects/rename", { name, new_name: newName });
}

async function remove(name, capture = null) {
  await send("POST", "objects/remove", { name, capture });
  const undo = action(async () => {
    await send("POST", "objects/restore", { name });
    toast(`“${name}” is back.`);
  });
  toast(capture === null ? `Removed “${name}”.` : `Removed those views of “${name}”.`, { undo });
}

$("#close-details").onclick = () => $("#details").close();
