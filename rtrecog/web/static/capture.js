// Teaching with the camera: start or point, watch the ring fill, look over the views, and keep them.

import { send } from "./api.js";
import { $, copyOf, setText, whenVisible } from "./dom.js";
import { startJob } from "./jobs.js";
import { showList } from "./lists.js";
import { setUsualTool } from "./live.js";
import { action, notify } from "./notices.js";
import { askName } from "./questions.js";
import { boxOf } from "./stage.js";

const SECTORS = 24;
const NO_PICTURE = "No picture is coming. The views so far are safe: keep them, or wait for the camera.";
const arcs = Array.from({ length: SECTORS }, createArc);
const name = $("#name");
const leftOut = new Set();
let current = null;
let borrowedName = ""; // of a capture that another tab began

const START = {
  kind: "choice",
  use: (line) => send("POST", "enrollment", { box: boxOf(line), name: name.value.trim() }),
};
const AGAIN = {
  kind: "choice",
  hint: "Click or drag to point at it",
  use: (line) => send("POST", "enrollment/point", { box: boxOf(line) }),
};

export function showCapture({ enrollment, connected }) {
  if (enrollment && !current && !name.value) name.value = borrowedName = enrollment.name;
  if (!enrollment && current && name.value === borrowedName) name.value = borrowedName = "";
  current = enrollment;
  $("#ways").hidden = Boolean(enrollment);
  $("#capture").hidden = !enrollment;
  document.body.classList.toggle("capturing", Boolean(enrollment));
  const { stage, guidance = "", warning, coverage = 0, views = [] } = enrollment ?? {};
  const done = stage === "done";
  if (!enrollment) leftOut.clear();
  // A stray click must not drop a finished capture.
  setUsualTool(enrollment ? (done && views.length ? null : AGAIN) : START);
  setText($("#guidance"), guidance);
  setText($("#warning"), (connected || done ? warning : NO_PICTURE) ?? "");
  const kept = views.filter((key) => !leftOut.has(key)).length;
  setText($("#view-count"), `${kept}`);
  $("#keep").ariaDisabled = kept === 0;
  $("#review").ariaDisabled = done || kept === 0;
  $("#capture").classList.toggle("done", done && views.length > 0);
  arcs.forEach((arc, sector) => arc.classList.toggle("covered", sector < coverage * SECTORS));
  showList($("#capture-views"), views, {
    keyOf: (key) => key,
    create: createView,
    update: (view) => (view.disabled = !done),
  });
}

function createView(key) {
  const view = copyOf("#draft-view-template");
  whenVisible(`enrollment/views/${key}.jpg`, $("img", view));
  view.onclick = () => {
    if (!leftOut.delete(key)) leftOut.add(key);
    view.ariaPressed = leftOut.has(key);
  };
  return view;
}

function createArc(_, sector) {
  const point = (part) => {
    const angle = (2 * Math.PI * (sector + part)) / SECTORS;
    return `${44 * Math.sin(angle)} ${-44 * Math.cos(angle)}`;
  };
  const arc = $("#ring").appendChild(document.createElementNS($("#ring").namespaceURI, "path"));
  arc.setAttribute("d", `M ${point(0.1)} A 44 44 0 0 1 ${point(0.9)}`);
  return arc;
}

async function keep(chosen) {
  name.value = ""; // Now, since the next name may be typed before the server answers.
  const revise = notify({ text: `Teaching “${chosen}”`, step: "Outlining the views" });
  try {
    await startJob("enrollment/keep", { name: chosen, without: [...leftOut] }, { revise });
  } catch (error) {
    revise(null);
    name.value ||= chosen;
    throw error;
  }
}

$("#teach-form").onsubmit = action(async () => {
  if (current) return;
  await send("POST", "enrollment", { name: name.value });
  $("#live").scrollIntoView({ block: "nearest" });
});
$("#keep").onclick = action(() => (name.value.trim() ? keep(name.value) : askName("What is it called?", keep)));
$("#review").onclick = action(() => send("POST", "enrollment/review"));
$("#discard").onclick = action(() => send("DELETE", "enrollment"));
