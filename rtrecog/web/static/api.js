// Talking to the server. Pictures are fetched too, because an <img> cannot send the token.

export function rememberToken(token) {
  localStorage.setItem("token", token.trim());
}

// The link that the server prints carries the token after "#", which browsers send to nobody.
export function takeTokenFromLink() {
  if (!location.hash.startsWith("#token=")) return;
  rememberToken(location.hash.slice("#token=".length));
  history.replaceState(null, "", location.pathname);
}

async function request(path, options = {}) {
  const token = encodeURI(localStorage.getItem("token") ?? "");
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`api/${path}`, { ...options, headers });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(error), { status: response.status });
}

export async function get(path) {
  return (await request(path, { signal: AbortSignal.timeout(10_000) })).json();
}

export async function send(method, path, body = {}) {
  const json = { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  return (await request(path, { method, ...(body instanceof FormData ? { body } : json) })).json();
}

// A picture that has gone since it was listed just stays blank; the result says whether it came.
export async function loadPicture(image, path) {
  try {
    const response = await request(path, { signal: AbortSignal.timeout(30_000) });
    const address = URL.createObjectURL(await response.blob());
    image.src = address;
    await image.decode().finally(() => URL.revokeObjectURL(address));
    return true;
  } catch {
    return false;
  }
}
