// The live picture. A drag on it points at an object to teach, unless a tool is in hand.

import { loadPicture } from "./api.js";
import { $, pause, setText } from "./dom.js";
import { reporting } from "./notices.js";
import { Stage, boxOf } from "./stage.js";

export const stage = new Stage($("#live .stage"));
let usual = null;
let chosen = null;
const tool = () => chosen ?? usual;

// A tool has the `kind` of mark that it draws, `use` for the drag's two ends, and perhaps a `hint` and a `button`.
export function setUsualTool(next) {
  usual = next;
  showTool();
}

export function chooseTool(next) {
  stage.cancelDrag();
  if (chosen) chosen.button.ariaPressed = false;
  chosen = next === chosen ? null : next;
  if (chosen) chosen.button.ariaPressed = true;
  showTool();
}

function showTool() {
  stage.node.classList.toggle("pointable", Boolean(tool()));
  stage.node.classList.toggle("drawing", Boolean(tool()?.hint));
  setText($("#hint"), tool()?.hint ?? "");
}

function showDrag(line) {
  const kind = line && tool()?.kind;
  stage.mark("drag", kind ? [kind === "line" ? { kind, line } : { kind, box: boxOf(line) }] : []);
}

stage.onDrag(showDrag, async (line) => {
  if (line) await reporting(() => tool()?.use(line));
  showDrag(null);
});

addEventListener("keydown", ({ key }) => key === "Escape" && chooseTool(null));

// Each picture is asked for once the last is shown, so a slow link sees fewer frames, never older ones.
export async function watchPicture() {
  for (;;) {
    const turn = pause(50);
    const call = document.hidden ? null : await loadPicture(stage.image, "picture.jpg?names=false").catch(() => null);
    stage.showObjects(call ? JSON.parse(call.getResponseHeader("Rtrecog-Objects")) : []);
    await (call ? turn : pause(500));
  }
}
