// Messages at the foot of the page. None replaces another, and only plain good news leaves by itself.

import { $, copyOf, counted, element, setText, whenVisible } from "./dom.js";
import { isInUse, showList } from "./lists.js";

const GOOD_NEWS_LASTS = 15_000; // ms
const NOTES_UNFOLDED = 2;
const tray = $("#notices");
const notices = new Set();
let serial = 0;

// `content` has `text`, and may have `step` with `progress`, `error`, `notes`, the path of a `picture`,
// and `offers` of [label, work].
// Gives a function that takes new content for the same notice, or null to close it.
export function notify(content) {
  const notice = { key: serial++ };
  const revise = (next) => {
    Object.assign(notice, { content: next, since: Date.now() });
    if (next) notices.add(notice);
    else notices.delete(notice);
    showNotices();
  };
  revise(content);
  return revise;
}

// An event handler that reports its failure. A control takes no second click while it is at work, or once gone.
export function action(work) {
  return async (event) => {
    const control = event.currentTarget;
    event.preventDefault();
    if (control.closest("[aria-busy=true], [aria-disabled=true], .gone")) return;
    control.ariaBusy = true;
    await reporting(() => work(event));
    control.ariaBusy = null;
  };
}

export async function reporting(work) {
  try {
    await work();
  } catch (error) {
    const again = [...notices].some(({ content }) => content.text === error.message);
    if (!again) notify({ text: error.message, error: true });
  }
}

export function showNotices() {
  // Outside a modal dialog they cannot be pressed, so one whose buttons give notices takes them in.
  const home = $("dialog[open][data-notices]") ?? document.body;
  if (tray.parentNode !== home) home.append(tray);
  const held = isInUse(tray);
  if (!held) for (const notice of notices) if (isOver(notice)) notices.delete(notice);
  showList(tray, [...notices], { keyOf: ({ key }) => key, create: createNotice, update: showNotice, held });
}

function isOver({ content: { step, error, notes }, since }) {
  return !step && !error && !notes?.length && Date.now() - since > GOOD_NEWS_LASTS;
}

function createNotice(notice) {
  const item = copyOf("#notice-template");
  $(".close", item).onclick = ({ pointerType }) => {
    notices.delete(notice);
    if (pointerType)
      showNotices(); // Its place stays empty under the pointer.
    else item.remove();
  };
  return item;
}

function showNotice(item, { content }) {
  if (item.shown === content) return;
  const isNews = !item.shown || !content.step;
  item.shown = content;
  const { text, step = "", progress = null, error = false, notes = [], picture, offers = [] } = content;
  item.className = error ? "error" : step ? "working" : notes.length ? "warning" : "";
  setText($("p", item), text);
  $("img", item).hidden = !picture;
  if (picture) whenVisible(picture, $("img", item));
  setText($("small", item), step && `${step}…`);
  if (progress === null) $("progress", item).removeAttribute("value");
  else $("progress", item).value = progress;
  Object.assign($("details", item), { hidden: !notes.length, open: notes.length <= NOTES_UNFOLDED });
  $("summary", item).textContent = counted(notes.length, "warning");
  $("ul", item).replaceChildren(...notes.map((note) => element("li", { textContent: note })));
  $(".offers", item).replaceChildren(...offers.map(createOffer));
  if (isNews && !isInUse(tray)) item.scrollIntoView({ block: "nearest" });
}

// A notice may come up under the pointer between the two halves of a double click.
function createOffer([label, work]) {
  return element("button", { textContent: label, onclick: action(({ detail }) => detail < 2 && work()) });
}
