// Strictness, and the empty scene.

import { send } from "./api.js";
import { $, queue, setText } from "./dom.js";
import { action, notify, reporting } from "./notices.js";

const slider = $("#strictness");
const inTurn = queue();
let known = null; // the station's value as last shown; the slider is left alone until that changes
let sending = 0;

export function showControls({ settings: { strictness } }) {
  if (sending || strictness === known) return;
  slider.value = known = strictness;
  showNumber(strictness);
}

function showNumber(value) {
  setText($("#strictness-value"), value.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 4 }));
}

slider.oninput = () => showNumber(slider.valueAsNumber);
slider.onchange = async () => {
  const strictness = slider.valueAsNumber;
  sending += 1;
  await reporting(() => inTurn(() => send("PATCH", "settings", { strictness })));
  sending -= 1;
  known = null;
};

$("#relearn").onclick = action(async () => {
  await send("POST", "background");
  notify({ text: "What the camera sees now counts as the empty scene." });
});
