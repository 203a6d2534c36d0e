import { fill, h } from "../../lib/dom.js";
import { classKey, count, number, percent, quoted, signed, sum } from "../../lib/format.js";
import { button, form as actionForm } from "../../ui/actions.js";
import { card, columns, empty, figures, folded, row, sentences } from "../../ui/blocks.js";
import { chart, charts, chartsDrawn } from "../../ui/chart.js";
import { labelled, select } from "../../ui/fields.js";
import { pipelineCell } from "../../ui/leaderboard.js";
import { numberColumn, table, textColumn } from "../../ui/table.js";
import { trialCard } from "./history.js";
import { choiceOf } from "./study.js";

const N_COMPLEXITY_FAMILIES = 4;

export const label = "Profile";
export const collection = "profiles";

export const describe = ({ ignore = [] }) =>
  ignore.length ? `Profile without ${ignore.join(", ")}` : "Profile";

/** A profile has no options, so one of the same choice need not be made again. */
export const isSettledBy = (request, { choice }) =>
  JSON.stringify(choiceOf(request)) === JSON.stringify(choice);

export const startProfile = (study) =>
  study.start(collection, { dataset_id: study.dataset.id, ...study.choice });

export const form = (study) =>
  card("Profile", "See how rare the rows are, how much the classes overlap, and what to try.",
    actionForm("Profile the table", () => startProfile(study)));

export function result(profile, study) {
  const { classes, positive } = profile;
  const positiveKey = classKey(positive, classes);
  const nPositive = classes[positiveKey];
  const [balance, types] = charts("classes", {
    counts: classes,
    rare: profile.rare_classes.map((each) => classKey(each, classes)),
    positive: positiveKey,
    types: profile.example_types_by_class,
  }, 2);
  return [
    figures([
      [`Rows that are ${quoted(positive)}`, count(nPositive),
        `${percent(nPositive / sum(Object.values(classes)))} of all`],
      ["Imbalance", `${number(profile.imbalance_ratio)} : 1`, "largest class to smallest"],
      ["Safe examples", percent(profile.example_types.safe), "lie among their own class"],
      ["In small disjuncts", percent(profile.small_disjuncts.share), "of the rare rows"],
    ]),
    columns(
      profile.findings.length > 0 && card("Findings", null, sentences(profile.findings)),
      profile.relevance && relevanceCard(profile)),
    columns(
      pictureCard(profile),
      h("div", { class: "stack" },
        card("Class balance", null, balance),
        card("Example types", "By how many of a row's five nearest rows share its class.", types))),
    trialCard(profile.history_trial, study),
    profile.recommendations.length > 0 && recommendationsCard(profile, study),
    complexityCard(profile, positiveKey),
    disjunctsCard(profile.small_disjuncts),
  ];
}

function pictureCard({ projection, positive, rare_classes }) {
  const draw = (label) => chart("picture", { projection, label });
  const picture = h("div", {}, draw(positive));
  const labels = [...new Set([positive, ...rare_classes])];
  const choice = select(labels.map((each) => [each, String(each)]), positive, {
    async onchange() {
      const next = draw(choice.read());
      await chartsDrawn();
      fill(picture, next);
    },
  });
  return card("Where the rare rows lie", `Left to right is the direction that best sets ${quoted(positive)} apart.`,
    picture, labels.length > 1 && labelled("Class to colour", choice.node));
}

const relevanceCard = ({ target, relevance: curve }) =>
  card("Which values are rare", "The dashed line is how much a value matters, from 0 to 1.",
    chart("relevance", { target, curve }));

const complexityCard = ({ complexity, complexity_by_class: byClass, positive }, positiveKey) =>
  card("Complexity", `Higher is harder. Orange bars are of ${quoted(positive)} against the rest, and blue ones of the whole table.`,
    h("div", { class: "columns measures" },
      charts("complexity", { whole: complexity, of_class: byClass[positiveKey] ?? {} }, N_COMPLEXITY_FAMILIES)));

function recommendationsCard({ recommendations, baseline, task }, study) {
  function trainLink({ resampler, learner, weighting, text }) {
    const given = JSON.stringify({ pipeline: { resampler, learner, weighting, text } });
    return h("a", { href: study.address("train", { given }) }, "Train this");
  }
  const search = () => location.assign(study.address("train"));
  const gain = ({ expected_gain }) => signed(expected_gain, percent);
  const change = task === "regression" ? "fall in RMSE" : "rise in average precision";
  const against = baseline === "random_forest" ? "a random forest with no resampling" : "SMOTE with a random forest";
  return card("What to try", `The gain is the expected ${change} against ${against}.`, table([
    textColumn("Pipeline", pipelineCell),
    textColumn("Why", ({ reason }) => reason),
    recommendations[0].expected_gain !== null && numberColumn("Gain", gain),
    study && numberColumn("Next", trainLink),
  ].filter(Boolean), recommendations, { pageSize: 5 }),
  study && row(button("Search for the best model", search, { class: "primary" })));
}

function disjunctsCard({ candidates, suspected_noise: suspects }) {
  const groups = table([
    textColumn("Class", (group) => String(group.label)),
    textColumn("Rule", (group) => h("code", {}, group.rule)),
    numberColumn("Rows", (group) => count(group.rows.length)),
    numberColumn("All that match", (group) => count(group.n_matching)),
    numberColumn("Precision", (group) => percent(group.precision)),
  ], candidates, { pageSize: 8 });
  return card("Small disjuncts", "Small groups of a rare class that lie apart from the rest of it.",
    candidates.length ? groups : empty("No such group was found."),
    suspects.length > 0 && folded(`Lone rows whose label may be wrong (${count(suspects.length)})`, table([
      numberColumn("Row", (suspect) => count(suspect.row)),
      textColumn("Label", (suspect) => String(suspect.label)),
      textColumn("Resembles", (suspect) => String(suspect.resembles)),
    ], suspects, { pageSize: 10 })));
}
