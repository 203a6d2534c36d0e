import { hasKey, request, setKey } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { go, refresh } from "../lib/navigation.js";
import { button, form } from "../ui/actions.js";
import { heading, problem } from "../ui/blocks.js";
import { labelled } from "../ui/fields.js";

/** After a `refusal` it stands in for the page that was asked for, which a good key then shows. */
export function keyView({ refusal }) {
  const input = h("input", {
    type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*",
  });
  const leave = () => (refusal ? refresh() : go(""));

  async function use() {
    const key = input.value.trim();
    await request("GET", "v1/me", { key });
    setKey(key);
    leave();
  }

  function forget() {
    setKey(null);
    leave();
  }

  return h("div", { class: "card narrow" },
    heading("Enter an API key", null, hasKey() && button("Forget my key", forget)),
    // A bare request for the header says nothing that this form does not.
    refusal && !refusal.message.includes("Authorization") && problem(refusal),
    form("Continue", use, labelled("API key", input,
      "`counterpoise keys create NAME` makes one. This tab keeps it until it is closed.")));
}
