// The address is `#/collection/id/tab?query`, where the first two are those of the API.

export function currentPlace() {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)$/.exec(location.hash);
  const [collection, id = "", tab] = path.split("/");
  // An id goes into the API's paths, so a link must not be able to smuggle in another path.
  const safeId = id.replace(/[^\w.:%-]|^(\.|%2e)+/gi, "_") || "_";
  return { path, collection, id: safeId, tab, query: new URLSearchParams(query) };
}

/** A list repeats its name, and what is null is left out. */
export function queryString(query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => [name, value]));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export const address = (path, query) => `#/${path}${queryString(query)}`;

export function go(path, query) {
  location.hash = address(path, query);
}

export const refresh = () => dispatchEvent(new Event("hashchange"));
