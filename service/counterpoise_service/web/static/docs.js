// The API reference. Its examples share a made-up id, which stands for whatever an earlier
// example made on this page, and never for anything else that the server holds.

const EXAMPLE_SERVER = "http://127.0.0.1:8000/";
const text = await (await fetch("openapi.json")).text();
const reference = JSON.parse(text.replaceAll(EXAMPLE_SERVER, new URL(".", location.href).href));
const EXAMPLE_ID = reference.paths["/v1/datasets/{id}"].get.parameters[0].example;
const made = new Map();

function remember(path) {
  const [, collection, id] = /(\w+)\/([0-9a-f]{32})$/.exec(path ?? "") ?? [];
  if (id) made.set(collection, id);
}

const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.onchange();

SwaggerUIBundle({
  spec: reference,
  dom_id: "#reference",
  deepLinking: true,
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  validatorUrl: null,
  requestInterceptor(request) {
    for (const [collection, id] of made) {
      request.url = request.url.replace(`${collection}/${EXAMPLE_ID}`, `${collection}/${id}`);
    }
    if (typeof request.body === "string" && made.has("datasets")) {
      request.body = request.body.replaceAll(EXAMPLE_ID, made.get("datasets"));
    }
    return request;
  },
  responseInterceptor(response) {
    if (response.status === 201) remember(`${new URL(response.url).pathname}/${response.body.id}`);
    remember(response.headers.location);
    if (response.body?.id === made.get("jobs")) remember(response.body?.result);
    return response;
  },
});
