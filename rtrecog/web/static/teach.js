// Teaching an object: a guided capture with the camera, or files dropped on the page.

import { send } from "./api.js";
import { $, action, ask, reportLearnt, setText, showList, toast, whenVisible } from "./page.js";

const SECTORS = 24;
const arcs = Array.from({ length: SECTORS }, createArc);
$("#ring").append(...arcs);
let uploadLimit = Infinity;

export function showTeaching({ enrollment, upload_limit: limit }) {
  uploadLimit = limit;
  setText($("#upload-limit"), `${limit / 1e6}`);
  $("#teach-form").hidden = Boolean(enrollment);
  $("#capture").hidden = !enrollment;
  if (!enrollment) return;
  const { name, guidance, warning, coverage, views } = enrollment;
  setText($("#capture-name"), name);
  setText($("#guidance"), guidance);
  setText($("#warning"), warning ?? "");
  setText($("#view-count"), `${views.length}`);
  $("#keep").disabled = views.length === 0;
  arcs.forEach((arc, sector) => arc.classList.toggle("covered", sector < coverage * SECTORS));
  showList($("#capture-views"), views, (key) => key, (key) => whenVisible(`enrollment/views/${key}.jpg`));
}

function createArc(_, sector) {
  const point = (part) => {
    const angle = (2 * Math.PI * (sector + part)) / SECTORS;
    return `${44 * Math.sin(angle)} ${-44 * Math.cos(angle)}`;
  };
  const arc = document.createElementNS($("#ring").namespaceURI, "path");
  arc.setAttribute("d", `M ${point(0.1)} A 44 44 0 0 1 ${point(0.9)}`);
  return arc;
}

function learnt(answer) {
  $("#name").value = "";
  reportLearnt(answer);
}

async function upload(files) {
  if (files.length === 0) return;
  if (files.reduce((total, file) => total + file.size, 0) > uploadLimit) {
    throw new Error(`That is over the limit of ${uploadLimit / 1e6} MB. Send less at a time.`);
  }
  const name = $("#name").value.trim() || (await ask("Which object do these show?"));
  if (!name) return;
  const form = new FormData();
  form.append("name", name);
  for (const file of files) form.append("files", file);
  toast(`Reading the pictures of “${name}”…`);
  learnt(await send("POST", "objects/upload", form));
}

$("#teach-form").onsubmit = action(() => send("POST", "enrollment", { name: $("#name").value }));
$("#keep").onclick = action(async () => learnt(await send("POST", "enrollment/keep")));
$("#discard").onclick = action(() => send("DELETE", "enrollment"));
$("#files").onchange = action(({ target }) => upload([...target.files]).finally(() => (target.value = "")));

// The whole page takes a drop: a near miss would otherwise replace the page with the photo.
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dragging");
};
document.ondragleave = () => document.body.classList.remove("dragging");
document.ondrop = action((event) => {
  document.body.classList.remove("dragging");
  return upload([...event.dataTransfer.files]);
});
