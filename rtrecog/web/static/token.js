// The token. It is stored only once the server has taken it, since every tab shares what is stored.

import { request } from "./api.js";
import { $ } from "./dom.js";

const form = $("#token");

async function adopt(token) {
  try {
    await request("GET", "totals", { token });
    localStorage.setItem("token", token);
  } catch (error) {
    $(".problem", form).textContent = error.status === 401 ? "That is not this station's token." : error.message;
  }
}

// The link that the server prints carries the token after "#", which browsers send to nobody.
export async function takeTokenFromLink() {
  if (!location.hash.startsWith("#token=")) return;
  const token = location.hash.slice("#token=".length);
  history.replaceState(null, "", location.pathname);
  await adopt(token);
}

export function showLocked(locked) {
  if (form.hidden !== locked) return;
  form.hidden = !locked;
  $("main").hidden = locked;
  if (locked) $("input", form).focus();
  else $(".problem", form).textContent = $("input", form).value = "";
}

form.onsubmit = (event) => {
  event.preventDefault();
  adopt($("input", form).value.trim());
};
addEventListener("hashchange", takeTokenFromLink);
