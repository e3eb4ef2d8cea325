// Lists that follow the server, but in which nothing moves under the pointer or the focus.

const TOUCH_LINGERS = 3000; // ms

let touch = { target: null, time: 0 };
let focusPath = [];

addEventListener("touchstart", ({ target }) => (touch = { target, time: Date.now() }), { passive: true });
addEventListener("focusin", (event) => (focusPath = event.composedPath().filter((node) => node instanceof Element)));

// Whether someone is at the part of the page, marked `data-steady`, that `node` is in.
export function isInUse(node) {
  const part = node.closest("[data-steady]");
  const hovered = part.matches(":hover") && matchMedia("(hover: hover)").matches;
  const touched = part.contains(touch.target) && Date.now() - touch.time < TOUCH_LINGERS;
  return hovered || touched || part.querySelector("button:focus-visible") !== null;
}

// Whether someone may be aiming at it. A finger gives no warning, so for one it is enough that it can be seen.
export function isHeld(node) {
  if (!node.closest("[data-steady]")) return false;
  const { top, bottom } = node.closest("[data-steady]").getBoundingClientRect();
  const seen = top < innerHeight && bottom > 0;
  return isInUse(node) || (seen && matchMedia("(hover: none)").matches);
}

// A child lasts as long as its key, and has its latest item as `item`.
// While the list is held, what has gone keeps its place, marked `gone`, and what is new goes to the end.
export function showList(list, items, { keyOf, create, update = () => {}, held = isHeld(list) }) {
  const wanted = new Map(items.map((item, index) => [JSON.stringify(keyOf(item, index)), item]));
  const children = new Map([...list.children].map((child) => [child.dataset.key, child]));
  for (const [key, child] of children) {
    child.classList.toggle("gone", !wanted.has(key));
    if (!wanted.has(key) && !held) child.remove();
  }
  [...wanted].forEach(([key, item], index) => {
    const child = children.get(key) ?? list.appendChild(create(item));
    child.dataset.key = key;
    child.item = item;
    if (!held && list.children[index] !== child) list.insertBefore(child, list.children[index]);
    update(child, item);
  });
}

// When the control that had the focus goes, the nearest part that is left takes it, not the top of the page.
export function rescueFocus() {
  const heir = focusPath.find((node) => node.isConnected && node.checkVisibility());
  const lost = document.activeElement === document.body || !document.activeElement.checkVisibility();
  if (!lost || !heir || heir === focusPath[0]) return;
  if (heir.tabIndex < 0) heir.tabIndex = -1;
  heir.focus({ preventScroll: true });
}
