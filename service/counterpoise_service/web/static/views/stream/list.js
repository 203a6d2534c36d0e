import { brief, count, precise } from "../../lib/format.js";
import { link } from "../../ui/blocks.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";

/** An event's time, which is a date in UTC or a number. */
export const moment = (time) =>
  typeof time === "string" ? time.slice(0, 16).replace("T", " ").replace(" 00:00", "") : precise(time);

export const streamsTable = (streams) => table([
  textColumn("Name", (stream) => link(`streams/${stream.id}`, stream.name)),
  textColumn("Target", (stream) => brief(stream.target)),
  numberColumn("Events", (stream) => count(stream.n_events)),
  numberColumn("Labelled", (stream) => count(stream.n_labelled)),
  numberColumn("Newest event", (stream) => moment(stream.newest)),
], streams, { pageSize: 10, textOf: ({ name }) => name });
