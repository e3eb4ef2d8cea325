// Asks for the station's state a few times a second, and lets each panel show its part.

import { get, rememberToken, takeTokenFromLink } from "./api.js";
import { showGallery } from "./gallery.js";
import { showControls, watchPicture } from "./live.js";
import { $, ask, pause, setText } from "./page.js";
import { showInView, showRecent } from "./sightings.js";
import { showTeaching } from "./teach.js";

function showStatus(text, good, stale = !good) {
  setText($("#status"), text);
  $("#status").classList.toggle("good", good);
  document.body.classList.toggle("stale", stale);
}

async function refresh() {
  const state = await get("state");
  if (!state.connected) showStatus(`No picture from ${state.source}`, false);
  else if (state.training) showStatus("Learning…", false, false);
  else showStatus(state.source, true);
  showControls(state);
  showTeaching(state);
  showInView(state);
  showRecent(state);
  await showGallery(state);
}

takeTokenFromLink();
addEventListener("hashchange", takeTokenFromLink);
watchPicture();
for (;;) {
  try {
    if (!document.hidden) await refresh();
    await pause(200);
  } catch (error) {
    showStatus(error.status ? error.message : "The station does not answer", false);
    showInView({ objects: [] });
    if (error.status === 401) rememberToken((await ask("This station needs its token:")) ?? "");
    else await pause(1000);
  }
}
