// The pieces that every panel uses. Names only ever go into textContent, so they stay text.

import { loadPicture, send } from "./api.js";

export const $ = (selector, within = document) => within.querySelector(selector);
export const copyOf = (template) => $(template).content.firstElementChild.cloneNode(true);
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// Text that is set again unchanged would be read out again by a screen reader.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Show `items` in `list`. A child stays as long as its key does, so a click or a picture is not lost.
export function showList(list, items, keyOf, create, update = () => {}) {
  const keys = items.map((item, index) => JSON.stringify(keyOf(item, index)));
  for (const child of [...list.children]) if (!keys.includes(child.dataset.key)) child.remove();
  const kept = new Map([...list.children].map((child) => [child.dataset.key, child]));
  items.forEach((item, index) => {
    const child = kept.get(keys[index]) ?? create(item);
    child.dataset.key = keys[index];
    if (list.children[index] !== child) list.insertBefore(child, list.children[index] ?? null);
    update(child, item);
  });
}

const waiting = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    waiting.unobserve(target);
    loadPicture(target, target.dataset.path);
  }
});

// A large gallery would otherwise fetch every thumbnail at once, ahead of the live picture.
export function whenVisible(path, image = element("img", { alt: "" })) {
  image.dataset.path = path;
  waiting.observe(image);
  return image;
}

let toastTimer;

export function toast(text, { error = false, undo = null } = {}) {
  const box = $("#toast");
  box.hidden = false;
  box.classList.toggle("error", error);
  $("span", box).textContent = text;
  Object.assign($("button", box), { hidden: !undo, onclick: undo });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.hidden = true), (undo ? 20_000 : 4_000) + 60 * text.length);
}

// An event handler that reports its failure, and ignores a second click while it is at work.
export function action(work) {
  let busy = false;
  return async (event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await work(event);
    } catch (error) {
      toast(error.message, { error: true });
    } finally {
      busy = false;
    }
  };
}

// Resolves to the answer, or to null if the user cancels.
export function ask(question, value = "") {
  const dialog = $("#question");
  const input = $("input", dialog);
  $("span", dialog).textContent = question;
  input.value = value;
  dialog.showModal();
  input.select();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(null);
    $("[type=button]", dialog).onclick = () => dialog.close();
    dialog.onsubmit = (event) => {
      event.preventDefault();
      resolve(input.value);
      dialog.close();
    };
  });
}

// What the server says after it has taken new views.
export function reportLearnt({ id, name, views, captures, notes }) {
  const undo = action(async () => {
    for (const capture of captures) await send("POST", "objects/remove", { id, name, capture });
    toast(`Removed those views of “${name}”.`);
  });
  const text = [`Learnt “${name}” from ${counted(views, "view")}.`, ...notes].join(" ");
  toast(text, { error: notes.length > 0, undo });
}
