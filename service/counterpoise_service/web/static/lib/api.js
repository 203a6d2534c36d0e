// Calls to the service. Paths are relative, so the page also works under a proxy's prefix.

import { h } from "./dom.js";
import { queryString } from "./navigation.js";

const KEY_ITEM = "counterpoise.key";

export const hasKey = () => sessionStorage.getItem(KEY_ITEM) !== null;

/** Keep a key until the tab is closed, or with null forget it. */
export function setKey(key) {
  if (key === null) sessionStorage.removeItem(KEY_ITEM);
  else sessionStorage.setItem(KEY_ITEM, key);
  dispatchEvent(new Event("keychange"));
}

/** The response, or an error with the server's own message and `status`. */
export async function request(method, path, { query, json, body } = {}) {
  const headers = new Headers();
  if (hasKey()) headers.set("Authorization", `Bearer ${sessionStorage.getItem(KEY_ITEM)}`);
  if (json) headers.set("Content-Type", "application/json");
  const options = { method, headers, body: json ? JSON.stringify(json) : body };
  const response = await fetch(path + queryString(query), options).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  const message = problem.detail ?? `The server answered with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const get = async (path, query) => (await request("GET", path, { query })).json();

export const send = async (method, path, json, query) =>
  (await request(method, path, { json, query })).json();

/** The newest items of a collection. */
export const list = async (collection, query) =>
  (await get(`v1/${collection}`, { limit: 1000, ...query })).items;

/** For `catch`: null where the server answers with one of these statuses. */
export const nullOn = (...statuses) => (error) => {
  if (statuses.includes(error.status)) return null;
  throw error;
};

/** The options go in the form, since the types of many columns would not fit in an address. */
export async function upload(file, options) {
  const body = new FormData();
  for (const [name, value] of new URLSearchParams(queryString(options))) body.append(name, value);
  body.set("file", file);
  return (await request("POST", "v1/datasets", { body })).json();
}

/** For the routes that take a file as their whole body. */
export async function sendFile(path, file, query) {
  const body = new Blob([file], { type: "application/octet-stream" });
  return (await request("POST", path, { body, query })).json();
}

/** Some rows of a dataset. Integers too long for a JavaScript number stay as their digits. */
export async function rowsOf(datasetId, offset, limit) {
  const query = { format: "json", offset, limit };
  const text = await (await request("GET", `v1/datasets/${datasetId}/rows`, { query })).text();
  return JSON.parse(text, (_, value, { source } = {}) =>
    /^-?\d{16,}$/.test(source) && !Number.isSafeInteger(value) ? source : value);
}

export const blobOf = async (path, query) => (await request("GET", path, { query })).blob();

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
