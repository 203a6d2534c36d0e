// Calls to the service. Paths are relative, so the page also works under a proxy's prefix.

import { h } from "./dom.js";
import { queryString } from "./navigation.js";

const KEY_ITEM = "counterpoise.key";

const storedKey = () => sessionStorage.getItem(KEY_ITEM);

export const hasKey = () => storedKey() !== null;

/** Keep a key until the tab is closed, or with null forget it. */
export function setKey(key) {
  if (key === null) sessionStorage.removeItem(KEY_ITEM);
  else sessionStorage.setItem(KEY_ITEM, key);
  dispatchEvent(new Event("keychange"));
}

const watchers = new WeakMap();

/** Have `watcher` told the share of `file` that has been sent, whenever it is uploaded. */
export const watchUpload = (file, watcher) => watchers.set(file, watcher);

/** The response, or an error with the server's own message, `status` and fields' `errors`. */
export async function request(method, path, { query, json, body, watcher, key = storedKey() } = {}) {
  const headers = new Headers();
  if (key) headers.set("Authorization", `Bearer ${key}`);
  if (json) headers.set("Content-Type", "application/json");
  const options = { method, headers, body: json ? JSON.stringify(json) : body };
  const url = path + queryString(query);
  const response = await (watcher ? fetchWatched(url, options, watcher) : fetch(url, options)).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const { detail, errors } = await response.json().catch(() => ({}));
  const { status } = response;
  throw Object.assign(new Error(detail ?? `The server answered with status ${status}.`), { status, errors });
}

/** `fetch` tells nothing of an upload's progress. */
function fetchWatched(url, { method, headers, body }, watcher) {
  return new Promise((resolve, reject) => {
    const sending = new XMLHttpRequest();
    sending.open(method, url);
    headers.forEach((value, name) => sending.setRequestHeader(name, value));
    sending.upload.onprogress = ({ loaded, total }) => watcher(total ? loaded / total : 1);
    sending.onload = () => resolve(new Response(sending.response, { status: sending.status }));
    sending.onerror = sending.onabort = reject;
    sending.send(body);
  });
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
  return (await request("POST", "v1/datasets", { body, watcher: watchers.get(file) })).json();
}

/** For the routes that take a file as their whole body. */
export async function sendFile(path, file, query) {
  const body = new Blob([file], { type: "application/octet-stream" });
  return (await request("POST", path, { body, query, watcher: watchers.get(file) })).json();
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
  // Without a byte order mark, Excel does not read a CSV file as UTF-8.
  const href = URL.createObjectURL(name.endsWith(".csv") ? new Blob(["\ufeff", blob], { type: blob.type }) : blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
