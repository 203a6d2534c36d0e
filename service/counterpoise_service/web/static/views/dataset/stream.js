import { send } from "../../lib/api.js";
import { go } from "../../lib/navigation.js";
import { form as actionForm } from "../../ui/actions.js";
import { card, empty } from "../../ui/blocks.js";
import { fields } from "../../ui/fields.js";

export const label = "Stream";

export function form({ dataset, choice: { target } }) {
  const named = (...types) =>
    dataset.columns.filter(({ name, type }) => types.includes(type) && name !== target).map(({ name }) => name);
  const times = [...named("datetime"), ...named("integer", "number", "id")];
  if (!times.length) return empty("A stream needs a column of dates or numbers that puts its events in order.");
  const span = (unset, description) => ({ type: "number", minimum: 0, unset, description: `${description} Days for dates.` });
  const options = fields({
    name: { type: "string", isRequired: true },
    time: { enum: times, default: times[0], description: "It puts the events in order." },
    id: { enum: named("id", "integer", "category", "text"), description: "Late labels need it, to find their events." },
    unlabelled: {
      enum: ["unknown", "ordinary"],
      default: "unknown",
      description: "What an event is once its label is due and none came.",
    },
    label_delay: span("as its models were trained", "How long after an event its label is due."),
    keep_for: span("ever", "Older ones are deleted."),
  }, { name: dataset.name.replace(/\.\w+$/, "").replace(/[^\w.-]+/g, "-") });

  async function start() {
    const { id } = await send("POST", "v1/streams", { dataset_id: dataset.id, target, time: times[0], ...options.read() });
    go(`streams/${id}`);
  }
  return card("Start a stream", "A log that begins with these rows, and keeps new events, the answers to them and their late labels.",
    actionForm("Start the stream", start, options.node));
}
