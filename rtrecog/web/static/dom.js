// The pieces that every panel uses. Names only ever go into textContent, so they stay text.

import { loadPicture } from "./api.js";

export const NOT_THIS = "(not this)";
export const $ = (selector, within = document) => within.querySelector(selector);
export const copyOf = (template) => $(template).content.firstElementChild.cloneNode(true);
export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const titleOf = ({ state, label }) => label ?? (state === "pending" ? "Looking…" : "Unknown");

// Text that is set again unchanged would be read out again by a screen reader.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Gives a function that runs each piece of work once those given before have ended.
export function queue() {
  let last = Promise.resolve();
  return (work) => (last = last.then(work, work));
}

const waiting = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    waiting.unobserve(target);
    // A picture that has gone since it was listed stays blank; one that got no answer is asked for again.
    loadPicture(target, target.dataset.path).catch(({ status }) => {
      if (status === 0) setTimeout(() => target.isConnected && waiting.observe(target), 2000);
    });
  }
});

// A large gallery would otherwise fetch every thumbnail at once, ahead of the live picture.
export function whenVisible(path, image = element("img", { alt: "" })) {
  if (image.dataset.path !== path) waiting.observe(image);
  image.dataset.path = path;
  return image;
}
