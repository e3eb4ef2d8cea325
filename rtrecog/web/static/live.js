// The live picture, the region on it, and the controls under it.

import { loadPicture, send } from "./api.js";
import { $, action, pause, toast } from "./page.js";

const SMALLEST_REGION = 32; // pixels of the source
const stage = $("#stage");
const slider = $("#strictness");
let picture = null; // the source's size, and whether it is shown mirrored
let dragStart = null;
let sliding = false;

// Each picture is asked for once the last is shown, so a slow link sees fewer frames, never older ones.
export async function watchPicture() {
  for (;;) {
    const turn = pause(50);
    if (document.hidden || !(await loadPicture($("#picture"), "picture.jpg"))) await pause(500);
    await turn;
  }
}

export function showControls(state) {
  const { roi, strictness } = state.settings;
  picture = state.picture;
  if (picture) stage.style.setProperty("--ratio", picture.width / picture.height);
  if (!dragStart) showRegion(picture && roi);
  $("#clear-region").hidden = !roi;
  if (!sliding) slider.value = strictness;
  showStrictness();
}

function showStrictness() {
  $("#strictness-value").value = Number(slider.value).toFixed(2);
}

function showRegion(roi) {
  $("#region").hidden = !roi;
  if (!roi) return;
  const [x, y, width, height] = roi;
  const left = picture.mirrored ? picture.width - x - width : x;
  Object.assign($("#region").style, {
    left: `${(100 * left) / picture.width}%`,
    top: `${(100 * y) / picture.height}%`,
    width: `${(100 * width) / picture.width}%`,
    height: `${(100 * height) / picture.height}%`,
  });
}

function sourcePoint(event) {
  const frame = stage.getBoundingClientRect();
  const clamp = (share) => Math.min(1, Math.max(0, share));
  const across = clamp((event.clientX - frame.left) / frame.width);
  const down = clamp((event.clientY - frame.top) / frame.height);
  return [Math.round((picture.mirrored ? 1 - across : across) * picture.width), Math.round(down * picture.height)];
}

function draggedRegion(event) {
  const [[x0, y0], [x1, y1]] = [dragStart, sourcePoint(event)];
  return [Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)];
}

function setDrawing(drawing) {
  stage.classList.toggle("drawing", drawing);
  $("#draw-region").ariaPressed = drawing;
  $("#region-hint").hidden = !drawing;
}

stage.onpointerdown = (event) => {
  if (!picture || !stage.classList.contains("drawing")) return;
  dragStart = sourcePoint(event);
  stage.setPointerCapture(event.pointerId);
};
stage.onpointermove = (event) => {
  if (dragStart) showRegion(draggedRegion(event));
};
stage.onpointercancel = () => (dragStart = null);
stage.onpointerup = action(async (event) => {
  if (!dragStart) return;
  const roi = draggedRegion(event);
  dragStart = null;
  if (Math.min(roi[2], roi[3]) < SMALLEST_REGION) return;
  setDrawing(false);
  await send("PATCH", "settings", { roi });
});

$("#draw-region").onclick = () => setDrawing(!stage.classList.contains("drawing"));
$("#clear-region").onclick = action(() => send("PATCH", "settings", { roi: null }));
$("#relearn").onclick = action(async () => {
  await send("POST", "background");
  toast("What the camera sees now counts as the empty scene.");
});

slider.oninput = () => {
  sliding = true;
  showStrictness();
};
slider.onchange = action(async () => {
  try {
    // The slider may move on while a value is on its way.
    for (let sent = null; sent !== slider.value; ) {
      sent = slider.value;
      await send("PATCH", "settings", { strictness: Number(sent) });
    }
  } finally {
    sliding = false;
  }
});
