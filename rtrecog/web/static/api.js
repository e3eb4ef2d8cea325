// Talking to the server. Pictures are fetched too, because an <img> cannot send the token.

export const NO_ANSWER = "The station does not answer. Check that `rtrecog serve` is running.";

let changes = 0;

// Unlike fetch, XMLHttpRequest tells how far an upload has got.
export function request(method, path, { body, headers = {}, type = "json", timeout = 0, token, onprogress } = {}) {
  return new Promise((resolve, reject) => {
    const call = Object.assign(new XMLHttpRequest(), { responseType: type, timeout });
    const isJson = body && !(body instanceof FormData);
    const secret = encodeURI(token ?? localStorage.getItem("token") ?? "");
    call.open(method, `api/${path}`);
    if (secret) call.setRequestHeader("Authorization", `Bearer ${secret}`);
    if (isJson) call.setRequestHeader("Content-Type", "application/json");
    for (const header of Object.entries(headers)) call.setRequestHeader(...header);
    if (onprogress) call.upload.onprogress = ({ loaded, total }) => onprogress(loaded / total);
    call.onloadend = () => {
      const { status, response } = call;
      if (status >= 200 && status < 300) return resolve(call);
      const message = status ? (response?.error ?? `The station failed with status ${status}.`) : NO_ANSWER;
      reject(Object.assign(new Error(message), { status }));
    };
    call.send(isJson ? JSON.stringify(body) : body);
  });
}

export async function get(path) {
  return (await request("GET", path, { timeout: 30_000 })).response;
}

export async function send(method, path, body = {}, options = {}) {
  const { response } = await request(method, path, { body, ...options });
  changes += 1;
  return response;
}

// A state that was on its way while this page changed something would show the change undone.
export async function getState() {
  const before = changes;
  const state = await get("state");
  return before === changes ? state : getState();
}

// Gives the request, for its headers.
export async function loadPicture(image, path) {
  const call = await request("GET", path, { type: "blob", timeout: 30_000 });
  const address = URL.createObjectURL(call.response);
  image.src = address;
  await image.decode().finally(() => URL.revokeObjectURL(address));
  return call;
}
