// The region, ignored areas, zones and lines: drawn on the picture, and listed under it with their totals.

import { get, send } from "./api.js";
import { $, copyOf, queue, setText } from "./dom.js";
import { isHeld, showList } from "./lists.js";
import { chooseTool, stage } from "./live.js";
import { action, notify } from "./notices.js";
import { askName } from "./questions.js";
import { boxOf, isClick } from "./stage.js";

const without = (places, name) => Object.fromEntries(Object.entries(places).filter(([other]) => other !== name));

// For each kind: its areas in the settings, and the change that adds or removes one.
const KINDS = {
  region: {
    hint: "Drag over the part to watch",
    list: ({ roi }) => (roi ? [{ place: roi }] : []),
    add: (_, { place }) => ({ roi: place }),
    remove: () => ({ roi: null }),
    describe: () => ["Region", "Only this part is watched"],
  },
  ignored: {
    hint: "Drag over the part to ignore",
    list: ({ ignore }) => ignore.map((place) => ({ place })),
    add: ({ ignore }, { place }) => ({ ignore: [...ignore, place] }),
    remove: ({ ignore }, { place }) => ({ ignore: ignore.filter((other) => `${other}` !== `${place}`) }),
    describe: ({ place: [x, y, width, height] }) => ["Ignored", `${width} × ${height} at ${x}, ${y}`],
  },
  zone: {
    hint: "Drag over the zone to count in",
    named: true,
    list: ({ zones }) => Object.entries(zones).map(([name, place]) => ({ name, place })),
    add: ({ zones }, { name, place }) => ({ zones: { ...zones, [name]: place } }),
    remove: ({ zones }, { name }) => ({ zones: without(zones, name) }),
    describe: ({ name }, { zones }) => [name, tally("Entered", zones[name])],
  },
  line: {
    hint: "Drag the line to count at",
    named: true,
    list: ({ lines }) => Object.entries(lines).map(([name, place]) => ({ name, place })),
    add: ({ lines }, { name, place }) => ({ lines: { ...lines, [name]: place } }),
    remove: ({ lines }, { name }) => ({ lines: without(lines, name) }),
    describe: ({ name }, { lines }) => [
      name,
      `${tally("Forward", lines[name]?.forward)}\n${tally("Backward", lines[name]?.backward)}`,
    ],
  },
};

const inTurn = queue();
let shown = [];

export function showAreas({ settings, totals }) {
  shown = Object.entries(KINDS).flatMap(([kind, { list }]) => list(settings).map((area) => ({ kind, ...area })));
  stage.mark(
    "areas",
    shown.map(({ kind, name, place }) => ({ kind, text: name, [kind === "line" ? "line" : "box"]: place })),
  );
  showTotal($("#visits"), tally("Visits", totals.visits));
  showList($("#areas"), shown, {
    keyOf: ({ kind, name, place }) => [kind, name ?? place],
    create: createRow,
    update: (row, area) => {
      const [title, detail] = KINDS[area.kind].describe(area, totals);
      setText($("h3", row), title);
      showTotal($("p", row), detail);
      $("button", row).ariaLabel = `Remove ${title}`;
    },
  });
}

// While someone may be aiming at a button below it, a total that needs another line scrolls instead.
function showTotal(node, text) {
  const held = isHeld(node) || isHeld($("#objects")); // On a narrow screen, the objects are below.
  node.style.height = node.textContent && held ? `${node.offsetHeight}px` : "";
  setText(node, text);
}

function tally(title, counts = {}) {
  const sorted = Object.entries(counts).sort(([, a], [, b]) => b - a);
  const each = sorted.map(([name, count]) => `${name || "unknown"} ${count}`).join(", ");
  return `${title} ${sorted.reduce((total, [, count]) => total + count, 0)}${each && ` (${each})`}`;
}

// From the settings as they are when its turn comes, so that it undoes no other change.
function change(verb, area) {
  return inTurn(async () => send("PATCH", "settings", KINDS[area.kind][verb]((await get("state")).settings, area)));
}

function createRow({ kind }) {
  const row = copyOf("#area-template");
  row.dataset.kind = kind;
  $("button", row).onclick = action(async () => {
    const area = row.item;
    await change("remove", area);
    const undo = () => change("add", area).then(() => revise(null));
    const revise = notify({ text: `Removed “${$("h3", row).textContent}”.`, offers: [["Undo", undo]] });
  });
  return row;
}

async function draw(kind, line) {
  const place = kind === "line" ? line : boxOf(line);
  if (isClick(line) || (kind !== "line" && !(place[2] && place[3]))) return;
  if (KINDS[kind].named)
    await askName(`A name for this ${kind}:`, (name) => addNamed({ kind, name, place }), {
      value: freeName(kind),
      suggest: false,
    });
  else await change("add", { kind, place });
  chooseTool(null);
}

const isTaken = (kind, name) => shown.some((area) => area.kind === kind && area.name === name);

function freeName(kind, number = 1) {
  return isTaken(kind, `${kind} ${number}`) ? freeName(kind, number + 1) : `${kind} ${number}`;
}

function addNamed(area) {
  if (isTaken(area.kind, area.name)) throw new Error(`There is a ${area.kind} of that name. Choose another.`);
  return change("add", area);
}

for (const button of document.querySelectorAll("[data-tool]")) {
  const kind = button.dataset.tool;
  const tool = { kind, button, hint: KINDS[kind].hint, use: (line) => draw(kind, line) };
  button.onclick = () => chooseTool(tool);
}

$("#reset-totals").onclick = action(() => send("DELETE", "totals"));
