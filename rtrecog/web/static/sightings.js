// What is in view, and the recent sightings, each of which can be taught to the right object.

import { loadPicture, send } from "./api.js";
import { $, action, ask, copyOf, element, reportLearnt, setText, showList } from "./page.js";

const NOT_THIS = "(not this)";
const titleOf = ({ state, label }) => label ?? (state === "pending" ? "Looking…" : "Unknown");

export function showInView({ objects }) {
  showList($("#in-view"), objects, ({ id }) => id, () => copyOf("#in-view-template"), (item, object) => {
    item.dataset.state = object.state;
    setText($("h3", item), titleOf(object));
    showList($(".bars", item), object.matches.slice(0, 3), (_, rank) => rank, () => copyOf("#bar-template"), showBar);
  });
}

function showBar(bar, { name, score }) {
  setText($("span", bar), name);
  $("progress", bar).value = score;
  setText($("small", bar), `${Math.round(100 * score)}%`);
}

export function showRecent({ sightings }) {
  showList($("#sightings"), sightings, ({ key }) => key, createSighting, (item, sighting) => {
    const time = new Date(sighting.clock).toLocaleTimeString();
    setText($(".heading small", item), sighting.present ? "in view" : time);
    const offered = [...sighting.nearest.slice(0, 2), "", ...(sighting.label === null ? [] : [NOT_THIS])];
    const chips = sighting.taught === null ? [null, ...offered] : [null];
    showList($(".chips", item), chips, (name) => [name, sighting.taught], (name) => createChip(sighting, name));
  });
}

function createSighting(sighting) {
  const item = copyOf("#sighting-template");
  item.dataset.state = sighting.label === null ? "unknown" : "known";
  $("h3", item).textContent = titleOf(sighting);
  loadPicture($("img", item), `sightings/${sighting.key}/picture.jpg`);
  return item;
}

// null is the caption before the buttons, and "" is the button that asks for a name.
function createChip({ key, taught, nearest, nearest_ids: ids }, name) {
  if (name === null) return element("small", { textContent: taught === null ? "Add to" : "Added to the gallery" });
  const onclick = action(async () => {
    const chosen = name || (await ask("Which object is this? A new name makes a new object."));
    if (chosen) reportLearnt(await send("POST", `sightings/${key}/teach`, { name: chosen, id: ids[nearest.indexOf(name)] }));
  });
  return element("button", { textContent: name || "other…", title: name, onclick });
}
