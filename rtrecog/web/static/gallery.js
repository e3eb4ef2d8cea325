// The enrolled objects: browse, rename, remove and restore.

import { get } from "./api.js";
import { $, NOT_THIS, copyOf, counted, setText, whenVisible } from "./dom.js";
import { restore, startJob } from "./jobs.js";
import { showList } from "./lists.js";
import { action, notify } from "./notices.js";
import { askName, showDialog } from "./questions.js";

let version = null;
let objects = [];
let removals = [];

function viewPath({ id, name }, capture, number, mask = false) {
  return `objects/view.jpg?${new URLSearchParams({ id, name, capture: capture.id, number, mask })}`;
}

export async function showGallery({ gallery_version: latest }) {
  if (latest !== version) {
    [objects, removals] = await Promise.all([get("objects"), get("removals")]);
    version = latest;
    const names = objects.map(({ name }) => name).filter((name) => name !== NOT_THIS);
    setText($("#object-count"), `${names.length || ""}`);
    $("#names").replaceChildren(...names.map((name) => new Option("", name)));
    $("#gallery .empty").hidden = false;
    $("#show-removed").hidden = !removals.length;
  }
  showList($("#objects"), objects, { keyOf: ({ id }) => id, create: createObject, update: showObject });
  if ($("#details")) showDetails($("#details"));
  if ($("#removals")) showRemovals();
}

// The item takes no more clicks until its job has ended, by when it has gone or the job has failed.
function changing(item, start) {
  return action(async () => {
    item.ariaBusy = true;
    try {
      await (
        await start(item.item)
      ).ended;
    } finally {
      item.ariaBusy = null;
    }
  });
}

const remove = ({ id, name }, part) => startJob("objects/remove", { id, name, ...part });

function createObject() {
  const item = copyOf("#object-template");
  $(".cover", item).onclick = action(() => openDetails(item.item));
  $(".rename", item).onclick = action(() => rename(item.item));
  $(".remove", item).onclick = changing(item, remove);
  return item;
}

function showObject(item, object) {
  if (item.shown === object) return;
  item.shown = object;
  const { name, views, captures } = object;
  Object.assign($("h3", item), { textContent: name, title: name });
  $("small", item).textContent = counted(views, "view") + (captures.some(({ damaged }) => damaged) ? ", damaged" : "");
  $(".cover", item).ariaLabel = `Views of ${name}`;
  $(".rename", item).style.visibility = name === NOT_THIS ? "hidden" : "";
  whenVisible(viewPath(object, captures[0], captures[0].numbers[0]), $("img", item));
}

function rename({ id, name }) {
  const submit = async (chosen) => {
    if (chosen === name) return;
    const revise = notify(null);
    const { ended } = await startJob("objects/rename", { id, name, new_name: chosen }, { revise });
    const { error } = await ended;
    if (!error) return;
    revise(null); // The dialog says it.
    throw new Error(error);
  };
  return askName(`A new name for “${name}”:`, submit, { value: name, suggest: false });
}

function openDetails(object) {
  const dialog = Object.assign(copyOf("#details-template"), { object });
  showDetails(dialog);
  showDialog(dialog);
}

// It follows the gallery while it is open, so it never offers to remove what is no longer there.
function showDetails(dialog) {
  const object = (dialog.object = objects.find(({ id }) => id === dialog.object.id) ?? {
    ...dialog.object,
    captures: [],
  });
  setText($("h3", dialog), object.name);
  showList($("#captures", dialog), object.captures, {
    keyOf: ({ id, key }) => [id, key],
    create: () => {
      const item = copyOf("#capture-template");
      $(".remove", item).onclick = changing(item, ({ id, key }) => remove(dialog.object, { capture: id, key }));
      return item;
    },
    update: (item, capture) => {
      setText($("small", item), `${counted(capture.views, "view")}, ${originOf(capture)}`);
      showList($(".views", item), capture.numbers, {
        keyOf: Number,
        create: (number) => createView(dialog, capture, number),
      });
    },
  });
}

function originOf({ created, damaged }) {
  if (damaged) return "without their angles, since capture.json is missing or damaged";
  return new Date(created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

function createView(dialog, capture, number) {
  const item = copyOf("#view-template");
  whenVisible(viewPath(dialog.object, capture, number, true), $("img", item));
  $("button", item).ariaLabel = `Remove view ${number}`;
  $("button", item).onclick = changing(item, () =>
    remove(dialog.object, { capture: capture.id, key: capture.key, number }),
  );
  return item;
}

function showRemovals() {
  showList($("#removals"), removals, { keyOf: ({ removal }) => removal, create: createRemoval });
}

function createRemoval({ removal, name, views }) {
  const item = copyOf("#removal-template");
  whenVisible(`removals/${removal}/picture.jpg`, $("img", item));
  $("h3", item).textContent = name;
  $("small", item).textContent = counted(views, "view");
  $("button", item).onclick = changing(item, () => restore(removal, name));
  return item;
}

$("#show-removed").onclick = () => {
  showDialog(copyOf("#removed-template"));
  showRemovals();
};
