// The versions of a model's name, the aliases that point at them, and where this one came from.

import { list, send } from "../../lib/api.js";
import { count, settings, when } from "../../lib/format.js";
import { refresh } from "../../lib/navigation.js";
import { button, form, removeButton, toast } from "../../ui/actions.js";
import { card, columns, link, row } from "../../ui/blocks.js";
import { fields } from "../../ui/fields.js";
import { numberColumn, table, textColumn, twoLines } from "../../ui/table.js";
import { modelsTable } from "./list.js";

export async function versionsTab(model) {
  const [versions, aliases] = await Promise.all([
    list("models", { name: model.name }),
    list(`models/${model.id}/aliases`),
  ]);
  return [
    card("Versions", "Training or importing under this name makes the next one.", modelsTable(versions)),
    columns(aliasesCard(model, aliases), lineageCard(model.lineage)),
  ];
}

function aliasesCard({ id, name, version }, aliases) {
  const path = (alias) => `v1/models/${id}/aliases/${encodeURIComponent(alias)}`;

  function announce(moved) {
    toast(`${name}:${moved.alias} is now version ${moved.version}.`);
    refresh();
  }

  const actions = ({ alias, earlier }) => row(
    earlier.length > 0 && button("Roll back", () => send("POST", `${path(alias)}/rollback`).then(announce)),
    removeButton(path(alias), `Remove ${name}:${alias}? Calls to it will fail.`));
  const input = fields({ alias: { type: "string", isRequired: true } }, { alias: "production" });
  const promote = () => send("PUT", path(input.read().alias), { version }).then(announce);
  return card("Aliases", "Give applications an alias, and move it when a better version is ready.",
    aliases.length > 0 && table([
      textColumn("Alias", (each) => twoLines(each.alias, when(each.moved_at))),
      textColumn("Points at", (each) => link(`models/${name}:${each.version}/versions`, `version ${each.version}`)),
      numberColumn("Change", actions),
    ], aliases),
    form(`Point it at version ${version}`, promote, input.node));
}

function lineageCard(lineage) {
  const given = Object.entries(lineage.settings ?? {})
    .filter(([name, value]) => name === "seed" || (value !== 0 && value?.length !== 0));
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
