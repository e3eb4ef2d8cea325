// What is in view, and the recent sightings, each of which can be taught to the right object.

import { $, NOT_THIS, copyOf, element, setText, titleOf, whenVisible } from "./dom.js";
import { startJob } from "./jobs.js";
import { isHeld, showList } from "./lists.js";
import { action } from "./notices.js";
import { askName } from "./questions.js";

const list = $("#sightings");
const more = $("#more-sightings");
let latest = [];

export function showInView({ objects }) {
  showList($("#in-view"), objects, {
    keyOf: ({ id }) => id,
    create: () => copyOf("#in-view-template"),
    update: (item, object) => {
      item.dataset.kind = object.state;
      setText($("h3", item), titleOf(object));
      showList($(".bars", item), object.matches.slice(0, 3), {
        keyOf: (_, rank) => rank,
        create: () => copyOf("#bar-template"),
        update: showBar,
      });
    },
  });
}

function showBar(bar, { name, score }) {
  setText($("span", bar), name);
  $("progress", bar).value = score;
  setText($("small", bar), `${Math.round(100 * score)}%`);
}

// While someone may be aiming at a row, the rows stay as they are, and new visits wait.
export function showRecent({ sightings = latest, connected }, frozen = list.children.length > 0 && isAimedAt()) {
  latest = sightings.map((sighting) => ({ ...sighting, present: sighting.present && connected }));
  const refreshed = ({ item }) => latest.find(({ key }) => key === item.key) ?? { ...item, present: false };
  const rows = frozen ? [...list.children].map(refreshed) : latest;
  const waiting = latest.filter((sighting) => !rows.includes(sighting)).length;
  Object.assign(more, { hidden: !waiting, textContent: `Show ${waiting} new` });
  showList(list, rows, { keyOf: ({ key }) => key, create: createRow, update: showRow, held: frozen });
}

const isAimedAt = () => isHeld(list) || Boolean($("dialog[open]"));

more.onclick = () => showRecent({ connected: true }, false);

function createRow({ key, label }) {
  const row = copyOf("#sighting-template");
  const picture = `sightings/${key}/picture.jpg`;
  const teach = (name) => teachFrom(row, { name });
  row.dataset.kind = label === null ? "unknown" : "known";
  $("h3", row).textContent = titleOf({ label });
  whenVisible(picture, $("img", row));
  $(".other", row).onclick = action(() =>
    askName("Which object is this? A new name makes a new object.", teach, { picture: whenVisible(picture) }),
  );
  $(".not-this", row).onclick = action(() => teach(NOT_THIS));
  return row;
}

function showRow(row, { clock, present, nearest, nearest_ids: ids, taught }) {
  setText($(".heading small", row), present ? "in view" : new Date(clock).toLocaleTimeString());
  setText($(".taught", row), taught === NOT_THIS ? "Marked “not this”" : taught ? `Added to “${taught}”` : "");
  $(".chips", row).hidden = taught !== null;
  // The likeliest names change places as the object turns.
  const shown = [...$(".names", row).children].map(({ item }) => item.id);
  const offered = (shown.length && isHeld(row) ? shown : ids.slice(0, 2)).filter((id) => ids.includes(id));
  setText($(".other", row), offered.length ? "Other…" : "Name it…");
  showList(
    $(".names", row),
    offered.map((id) => ({ id, name: nearest[ids.indexOf(id)] })),
    {
      keyOf: ({ id }) => id,
      create: () => element("button", { dir: "auto", onclick: action(({ target }) => teachFrom(row, target.item)) }),
      update: (chip, { name }) => {
        setText(chip, name);
        chip.title = `Add to ${name}`;
      },
    },
  );
}

async function teachFrom(row, object) {
  const { ended } = await startJob(`sightings/${row.item.key}/teach`, object);
  row.ariaBusy = true;
  ended.then(() => (row.ariaBusy = null));
}
