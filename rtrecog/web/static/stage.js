// A picture to mark and to point at. Places are in the source's pixels, however the picture is shown.

import { $, element, setText, titleOf } from "./dom.js";
import { showList } from "./lists.js";

const CLICK = 8; // pixels of the screen; a shorter drag is a click

export const boxOf = ([x1, y1, x2, y2]) => [Math.min(x1, x2), Math.min(y1, y2), Math.abs(x2 - x1), Math.abs(y2 - y1)];
export const isClick = ([x1, y1, x2, y2]) => x1 === x2 && y1 === y2;

export class Stage {
  picture = null; // width, height, and whether it is shown mirrored
  #start = null;

  constructor(node) {
    this.node = node;
    this.image = node.appendChild(element("img", { alt: "", draggable: false }));
  }

  resize(picture) {
    this.picture = picture;
    if (picture) this.node.style.setProperty("--ratio", picture.width / picture.height);
  }

  showPreview({ width, height, preview }) {
    this.resize({ width, height });
    this.image.src = preview;
  }

  showObjects(objects) {
    this.mark(
      "objects",
      objects.map((seen) => ({ key: seen.id, kind: seen.state, box: seen.box, text: titleOf(seen) })),
    );
  }

  // Each mark has a `kind`, either a `box` or a `line`, and perhaps a `key` and a `text`.
  mark(layer, marks) {
    const list = $(`.${layer}`, this.node) ?? this.node.appendChild(element("div", { className: `layer ${layer}` }));
    showList(list, this.picture ? marks : [], {
      keyOf: ({ key }, index) => key ?? index,
      create: () => element("div").appendChild(element("span", { dir: "auto" })).parentNode,
      update: (node, { kind, box, line, text = "" }) => {
        node.dataset.kind = kind;
        setText(node.firstChild, text);
        node.style.cssText = "";
        if (box) this.#placeBox(node, box);
        else this.#placeLine(node, line);
      },
    });
  }

  // Both get the drag's two ends, which for a click are the same. A drag that is given up ends with null.
  onDrag(moved, ended) {
    const finish = (line) => {
      if (!this.#start) return;
      this.#start = null;
      ended(line);
    };
    Object.assign(this.node, {
      onpointerdown: (event) => {
        if (!this.picture || event.button !== 0) return;
        this.#start = event;
        this.node.setPointerCapture(event.pointerId);
      },
      onpointermove: (event) => this.#start && moved(this.#lineTo(event)),
      onpointerup: (event) => this.#start && finish(this.#lineTo(event)),
      onpointercancel: () => finish(null),
    });
    this.cancelDrag = () => finish(null);
  }

  #lineTo(event) {
    const start = this.#start;
    const moved = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) >= CLICK;
    return [...this.#pointOf(start), ...this.#pointOf(moved ? event : start)];
  }

  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.node.getBoundingClientRect();
    const clamp = (share) => Math.min(1, Math.max(0, share));
    const x = this.#across(clamp((clientX - left) / width) * this.picture.width);
    return [Math.round(x), Math.round(clamp((clientY - top) / height) * this.picture.height)];
  }

  #across(x) {
    return this.picture.mirrored ? this.picture.width - x : x;
  }

  #placeBox(node, [x, y, width, height]) {
    const left = Math.min(this.#across(x), this.#across(x + width));
    this.#place(node, left, y, width, height);
    node.style.setProperty("--room", `${100 - (100 * left) / this.picture.width}cqw`);
    node.classList.toggle("high", y < 0.1 * this.picture.height); // no room for the name above it
  }

  // As shown, `forward` is to the left of a line's heading. A mirror swaps the sides, and so the ends.
  #placeLine(node, line) {
    const [x1, y1, x2, y2] = this.picture.mirrored ? [...line.slice(2), ...line.slice(0, 2)] : line;
    const [across, down] = [this.#across(x2) - this.#across(x1), y2 - y1];
    this.#place(node, this.#across(x1), y1, Math.hypot(across, down), 0);
    node.style.setProperty("--angle", `${Math.atan2(down, across)}rad`);
  }

  #place(node, x, y, width, height) {
    const across = (pixels) => `${(100 * pixels) / this.picture.width}%`;
    const down = (pixels) => `${(100 * pixels) / this.picture.height}%`;
    Object.assign(node.style, { left: across(x), top: down(y), width: across(width), height: down(height) });
  }
}
