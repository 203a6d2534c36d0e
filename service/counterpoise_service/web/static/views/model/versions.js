// The versions of a model's name, the aliases that point at them, and where this one came from.

import { list, send } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { count, settings, when } from "../../lib/format.js";
import { refresh } from "../../lib/navigation.js";
import { button, form, removeButton, toast } from "../../ui/actions.js";
import { card, columns, link, row } from "../../ui/blocks.js";
import { fields } from "../../ui/fields.js";
import { numberColumn, table, textColumn, twoLines } from "../../ui/table.js";
import { modelsTable } from "./list.js";
import { inWords } from "./rules.js";

const CHANGES = {
  added: "Added",
  trained: "Trained",
  imported: "Imported",
  recalibrated: "Recalibrated as",
  held_back: "Held back",
  released: "Put in service",
  decided: "Set the decision of",
  refitted: "Refitted the threshold of",
  promoted: "pointed at",
  rolled_back: "rolled back to",
  unaliased: "removed from",
  deleted: "Deleted",
};

export async function versionsTab(model) {
  const [versions, aliases, changes] = await Promise.all([
    list("models", { name: model.name }),
    list(`models/${model.id}/aliases`),
    list(`models/${model.id}/history`),
  ]);
  return [
    card("Versions", "Training or importing under this name makes the next one.", modelsTable(versions)),
    columns(aliasesCard(model, aliases, versions.map(({ version }) => version)), lineageCard(model.lineage)),
    auditLogCard(changes),
  ];
}

function aliasesCard({ id, name, version }, aliases, stored) {
  const path = (alias) => `v1/models/${id}/aliases/${encodeURIComponent(alias)}`;

  function announce(moved) {
    const left = moved.left ? `, and has left version ${moved.left}` : "";
    toast([`${name}:${moved.alias} is now version ${moved.version}${left}.`, ...moved.warnings].join(" "));
    refresh();
  }

  function rollBackButton({ alias, version: leaving, earlier }) {
    const before = earlier.findLast((each) => stored.includes(each));
    const question = `Roll ${name}:${alias} back from version ${leaving} to version ${before}?`;
    const rollBack = () => send("POST", `${path(alias)}/rollback`, undefined, { leaving }).then(announce);
    return before && button("Roll back", () => confirm(question) && rollBack());
  }

  // Not a table, whose last column would be off a narrow screen.
  const line = (each) => row(
    h("span", {}, h("strong", {}, each.alias), " points at ",
      link(`models/${name}:${each.version}/versions`, `version ${each.version}`)),
    rollBackButton(each),
    removeButton(path(each.alias), `Remove ${name}:${each.alias}? Calls to it will fail.`));
  const input = fields({ alias: { type: "string", isRequired: true } }, { alias: "production" });
  const promote = () => send("PUT", path(input.read().alias), { version }).then(announce);
  return card("Aliases", "Give applications an alias, and move it when a better version is ready.",
    aliases.map(line),
    form(`Point it at version ${version}`, promote, input.node));
}

function auditLogCard(changes) {
  const what = ({ action, version, alias, left }) =>
    `${alias ? `${alias}: ` : ""}${CHANGES[action] ?? action} version ${version}${left ? `, leaving ${left}` : ""}`;
  return card("Audit log", "Who changed what this name answers.", table([
    textColumn("Change", (change) => twoLines(what(change), change.decision && inWords(change.decision))),
    numberColumn("When", (change) => twoLines(when(change.created_at), change.by && `by ${change.by}`)),
  ], changes, { pageSize: 8 }));
}

function lineageCard(lineage) {
  const given = Object.entries(lineage.settings ?? {})
    .filter(([name, value]) => name === "seed" || !["0", "[]", "{}"].includes(JSON.stringify(value)));
  const facts = [
    ["Dataset", lineage.dataset_name],
    ["Rows", lineage.n_rows && count(lineage.n_rows)],
    ["Imported from", lineage.imported_from],
    ["Recalibrated", lineage.refitted_from && link(`models/${lineage.refitted_from}`, "from an earlier version")],
    ["Settings", settings(Object.fromEntries(given))],
    ["Libraries", settings(lineage.versions ?? {})],
  ].filter(([, value]) => value);
  return facts.length > 0 && card("Lineage", "What this version was made from.", table([
    textColumn("Part", ([title]) => title),
    textColumn("Value", ([, value]) => value),
  ], facts));
}
