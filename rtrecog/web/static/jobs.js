// Changes to the gallery. The server queues them; each has a notice, from the click until what came of it.

import { get, send } from "./api.js";
import { counted } from "./dom.js";
import { notify, reporting } from "./notices.js";
import { askWhere, isIdle } from "./questions.js";

const DOING = {
  teach: (name) => `Teaching “${name}”`,
  import: (name) => `Teaching from “${name}”`,
  rename: (name) => `Renaming “${name}”`,
  remove: (name) => `Removing “${name}”`,
  "remove views": (name) => `Removing views of “${name}”`,
  restore: (name) => (name ? `Restoring “${name}”` : "Restoring"),
};

const DONE = {
  teach: (_, answer) => learnt([answer]),
  import: (_, { objects }) => learnt(objects),
  rename: (name, answer) => ({ text: `“${name}” is now “${answer.name}”.` }),
  remove: (name, { removal }) => ({ text: `Removed “${name}”.`, undo: () => restore(removal, name) }),
  "remove views": (name, { removal }) => ({ text: `Removed from “${name}”.`, undo: () => restore(removal, name) }),
  restore: (_, { name }) => ({ text: `“${name}” is back.` }),
};

const followed = new Map(); // by key; a job that has been reported stays, as null
let starting = 0;

// Resolves once the server has queued the job. `ended` then gives its answer, which may hold an `error`.
export async function startJob(path, body, { revise = notify(null), onprogress } = {}) {
  starting += 1;
  try {
    const job = await send("POST", path, body, { headers: { Prefer: "respond-async" }, onprogress });
    return { ended: new Promise((resolve) => follow(job, revise, resolve)) };
  } finally {
    starting -= 1;
  }
}

export const restore = (removal, name) => startJob("objects/restore", { removal, name });

// Also those of another tab, or from before a reload.
export async function showJobs({ jobs }) {
  for (const job of jobs) {
    if (followed.get(job.key)) followed.get(job.key).revise(atWork(job));
    else if (!followed.has(job.key) && !starting) follow(job);
  }
  for (const [key, mine] of followed) {
    if (!mine || jobs.some((job) => job.key === key)) continue;
    const { answer } = await get(`jobs/${key}`).catch(asFailure);
    if (!answer) continue;
    followed.set(key, null);
    report(mine, answer);
  }
}

function follow(job, revise = notify(null), resolve = null) {
  followed.set(job.key, { ...job, revise, resolve });
  revise(atWork(job));
}

const atWork = ({ kind, name, step, progress }) => ({ text: DOING[kind](name), step, progress });

function asFailure(error) {
  if (error.status !== 400) throw error;
  return { answer: { error: error.message } };
}

function report({ kind, name, revise, resolve }, answer) {
  const { error, notes, unclear = [] } = answer;
  if (!error) {
    const { text, picture, undo } = DONE[kind](name, answer);
    revise({ text, picture, notes, offers: undo && [["Undo", () => undo().then(() => revise(null))]] });
  } else if (unclear.length && !notes?.length) revise(null);
  else revise({ text: `${DOING[kind](name)} failed. ${error}`, error: true, notes });
  unclear.forEach((question, index) => askToPoint(question, resolve && index === 0 && isIdle()));
  resolve?.(answer);
}

function learnt(objects) {
  const views = counted(
    objects.reduce((total, { views }) => total + views, 0),
    "view",
  );
  const what = objects.length === 1 ? `“${objects[0].name}”` : counted(objects.length, "object");
  const undo = async () => {
    for (const { id, name, captures, keys } of objects) {
      for (const [index, capture] of captures.entries()) {
        await startJob("objects/remove", { id, name, capture, key: keys[index] });
      }
    }
  };
  if (!objects.length) return { text: "It holds nothing new." };
  return { text: `Learnt ${what} from ${views}.`, picture: objects.length === 1 && firstView(objects[0]), undo };
}

// With its outline, so that it shows at once if the wrong thing in a photo was taken.
function firstView({ id, name, captures: [capture] }) {
  return `objects/view.jpg?${new URLSearchParams({ id, name, capture, mask: true })}`;
}

function askToPoint({ key, name, file }, atOnce) {
  const point = async () => {
    const box = await askWhere(`Where is “${name}”?`, await get(`unclear/${key}`));
    if (box) await startJob(`unclear/${key}`, { box }, { revise });
  };
  const text = `Cannot tell which thing in ${file} is “${name}”.`;
  const revise = notify({ text, error: true, offers: [["Point at it", point]] });
  if (atOnce) reporting(point);
}
