// Files that are dropped or chosen: photos and clips of one object, folders and zips of many, a photo to try.

import { $, element, queue, setText } from "./dom.js";
import { startJob } from "./jobs.js";
import { notify, reporting } from "./notices.js";
import { askName } from "./questions.js";
import { tryPhotos } from "./trying.js";

const MOST_FILES = 1000;
const inTurn = queue(); // A browser has few connections, and the picture needs one.
let limit = Infinity;
let unsent = 0;

export function showUploadLimit(state) {
  limit = state.upload_limit;
  setText($("#upload-limit"), `${limit / 1e6}`);
}

const isZip = ({ name }) => /\.(zip|tm)$/i.test(name);

// `folders` each have a `name`, and `files` as [path, file].
function teach(files, folders = []) {
  const loose = files.filter((file) => !isZip(file));
  const trees = [...folders, ...files.filter(isZip).map((zip) => ({ name: zip.name, files: [[zip.name, zip]] }))];
  // The typed name goes with one thing only, and not while it belongs to a capture.
  const name = $("#capture").hidden && trees.length + Math.sign(loose.length) === 1 ? $("#name").value.trim() : "";
  if (name) $("#name").value = "";
  for (const tree of trees) upload("objects/import", name, tree.files, tree.name);
  if (!loose.length) return;
  const add = (chosen) =>
    void upload(
      "objects/upload",
      chosen,
      loose.map((file) => [file.name, file]),
    );
  if (name) return add(name);
  const photos = loose.filter(({ type }) => type.startsWith("image/"));
  const question =
    loose.length === 1
      ? `Which object does ${loose[0].name} show?`
      : `Which object do these ${loose.length} files show?`;
  askName(question, add, {
    picture: previewOf(photos[0]),
    other: photos.length ? ["Just try it", () => tryPhotos(photos)] : null,
  });
}

function previewOf(photo) {
  if (!photo) return null;
  const image = element("img", { alt: "", src: URL.createObjectURL(photo) });
  image
    .decode()
    .catch(() => image.remove())
    .finally(() => URL.revokeObjectURL(image.src));
  return image;
}

async function upload(path, name, files, title = name) {
  const text = `Teaching “${title}”`;
  const revise = notify({ text, step: "Waiting" });
  const form = new FormData();
  form.append("name", name);
  for (const [filename, file] of files) form.append("files", file, filename);
  unsent += 1;
  try {
    checkSize(files);
    await inTurn(() =>
      startJob(path, form, { revise, onprogress: (progress) => revise({ text, step: "Sending", progress }) }),
    );
  } catch (error) {
    const again = () => (revise(null), upload(path, name, files, title));
    revise({
      text: `${text} failed. ${error.message}`,
      error: true,
      offers: error.status === 0 ? [["Try again", again]] : [],
    });
  }
  unsent -= 1;
}

function checkSize(files) {
  if (!files.length) throw new Error("The folder is empty. Drop one that holds photos or clips.");
  if (files.length > MOST_FILES) throw new Error(`That is more than ${MOST_FILES} files. Drop them as a zip.`);
  if (files.reduce((total, [, file]) => total + file.size, 0) > limit) {
    throw new Error(`That is over the limit of ${limit / 1e6} MB. Send less at a time.`);
  }
}

async function filesUnder(entry) {
  const result = (method) => new Promise((resolve, reject) => method(resolve, reject));
  if (entry.isFile) return [[entry.fullPath.slice(1), await result(entry.file.bind(entry))]];
  const [reader, files] = [entry.createReader(), []];
  // A reader gives a folder's entries some at a time.
  for (let some; (some = await result(reader.readEntries.bind(reader))).length;) {
    for (const child of some) if (!child.name.startsWith(".")) files.push(...(await filesUnder(child)));
  }
  return files;
}

async function take({ dataTransfer, target }) {
  // Read at once: a drop's items are gone after the first await.
  const items = [...dataTransfer.items].filter(({ kind }) => kind === "file");
  const dropped = items.map((item) => ({ file: item.getAsFile(), entry: item.webkitGetAsEntry() }));
  const files = dropped.filter(({ entry }) => !entry?.isDirectory).map(({ file }) => file);
  if (target.closest(".tries") && files.length) return tryPhotos(files);
  const folders = dropped.filter(({ entry }) => entry?.isDirectory);
  teach(
    files,
    await Promise.all(folders.map(async ({ entry }) => ({ name: entry.name, files: await filesUnder(entry) }))),
  );
}

function onChosen(input, use) {
  input.onchange = () => {
    use([...input.files]);
    input.value = "";
  };
}

onChosen($("#files"), teach);
onChosen($("#try"), tryPhotos);

// The whole page takes a drop: a near miss would otherwise replace the page with the photo.
document.ondragover = (event) => {
  event.preventDefault();
  document.body.dataset.drop = event.target.closest(".tries") ? "try" : "teach";
};
document.ondragleave = () => delete document.body.dataset.drop;
document.ondrop = (event) => {
  event.preventDefault();
  delete document.body.dataset.drop;
  reporting(() => take(event));
};
addEventListener("beforeunload", (event) => unsent && event.preventDefault());
