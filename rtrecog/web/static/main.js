// Asks for the station's state a few times a second, and lets each panel show its part.

import { getState } from "./api.js";
import { showAreas } from "./areas.js";
import { showCapture } from "./capture.js";
import { showControls } from "./controls.js";
import { $, pause, setText } from "./dom.js";
import { showUploadLimit } from "./files.js";
import { showGallery } from "./gallery.js";
import { showJobs } from "./jobs.js";
import { rescueFocus } from "./lists.js";
import { stage, watchPicture } from "./live.js";
import { showNotices } from "./notices.js";
import { showInView, showRecent } from "./sightings.js";
import { showLocked, takeTokenFromLink } from "./token.js";

function showStatus(text, good, stale = !good) {
  setText($("#status"), text);
  $("#status").classList.toggle("good", good);
  document.body.classList.toggle("stale", stale);
}

async function refresh() {
  const state = await getState();
  showLocked(false);
  if (!state.connected) showStatus(`No picture from ${state.source}`, false);
  else if (state.training) showStatus("Learning…", false, false);
  else showStatus(state.source, true);
  stage.resize(state.picture);
  for (const show of [showControls, showAreas, showCapture, showUploadLimit, showInView, showRecent]) show(state);
  // The gallery first, so that a job is never reported before the page shows what it did.
  await showGallery(state).finally(() => showJobs(state));
}

function showFailure({ status, message }) {
  showLocked(status === 401);
  showStatus({ 0: "The station does not answer", 401: "Locked" }[status] ?? message, false, status === 0);
  if (status !== 0) return;
  showInView({ objects: [] });
  showRecent({ connected: false });
}

await takeTokenFromLink();
watchPicture();
for (;;) {
  const failed = !document.hidden && (await refresh().catch((error) => (showFailure(error), true)));
  showNotices();
  rescueFocus();
  await pause(failed ? 1000 : 200);
}
