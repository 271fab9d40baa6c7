// Charts of the chosen genes.
"use strict";

/**
 * Panels that share the genes' names: side by side, or each with the names if there is no room.
 * @param {View} view @param {ReturnType<typeof namedBars>} bars @param {Spec[][]} panels The layers of each.
 */
function genePanels(view, { frame, labels }, panels) {
  const isNarrow = view.room < 700;
  const width = isNarrow ? frame.width : Math.min(380, (view.room - labels.width) / panels.length - 40);
  return panels.map((layers, k) => {
    const y = labels.channel("key", k === 0 || isNarrow ? { grid: k === 0 } : null);
    return { ...frame, width, layer: [...layers.map((layer) => ({ ...layer, encoding: { y, ...layer.encoding } })), ruleAt("x", 0)] };
  });
}

/** @param {Spec} x @param {string} color */
function barsOf(x, color) {
  return [{ mark: { type: "bar", color }, encoding: { x, ...TIP } }];
}

/** @param {View} view */
function weightPanels(view) {
  const bars = namedBars(view, "feature", (row) =>
    `weight per SD ${brief(row.std_weight)}, difference ${brief(row.difference)}, p ${brief(10 ** -row.evidence)}`);
  const errors = {
    transform: [
      { filter: "isValid(datum.std_error)" },
      { calculate: "datum.std_weight - datum.std_error", as: "low" },
      { calculate: "datum.std_weight + datum.std_error", as: "high" },
    ],
    mark: "rule", encoding: { x: quantity("low", "weight per SD"), x2: { field: "high" } },
  };
  const weights = { mark: { type: "circle", size: 50, opacity: 1 }, encoding: { x: quantity("std_weight", "weight per SD"), ...TIP } };
  /** @type {Spec[][]} */
  const panels = [view.rows.some((row) => row.std_error !== null) ? [errors, weights] : [weights]];
  if (view.rows.some((row) => row.difference !== null)) panels.push(barsOf(quantity("difference", "difference in means"), BLUE));
  panels.push(barsOf(quantity("evidence", "−log10 p"), ORANGE));
  return genePanels(view, bars, panels);
}

/** @param {View} view */
function inclusionPanels(view) {
  const { frame, y } = namedBars(view, "feature", (row) => `pip ${brief(row.pip)}`, { spare: 36 });
  return [{
    ...frame,
    encoding: { y, x: quantity("pip", "probability of a signal", SHARES) },
    layer: [
      { mark: "bar", encoding: { color: { condition: { test: "datum.set != 'none'", value: BLUE }, value: PALE }, ...TIP } },
      {
        transform: [{ filter: "datum.set != 'none'" }, { calculate: "'set ' + datum.set", as: "name" }],
        mark: { type: "text", align: "left", dx: 4, color: INK }, encoding: { text: { field: "name" } },
      },
    ],
  }];
}

/** @param {View} view */
function frequencyPanels(view) {
  const hasWeights = view.rows[0].leading !== undefined;
  const bars = namedBars(view, "feature", (row) =>
    `frequency ${brief(row.frequency)}, ${row.direction}${hasWeights ? `, leading ${brief(row.leading)}` : ""}`);
  const color = { field: "direction", title: null, scale: { domain: ["lowers", "raises"], range: [BLUE, ORANGE] }, legend: { orient: "bottom" } };
  const chosen = quantity("frequency", "share of folds that chose it", SHARES);
  /** @param {Spec} x */
  const signed = (x) => [{ mark: "bar", encoding: { x, color, ...TIP } }];
  if (!hasWeights) return genePanels(view, bars, [signed(chosen)]);
  const isAlways = view.rows.every((row) => row.frequency === 1);
  if (isAlways) view.notes.push("Every fold kept all of these.");
  return genePanels(view, bars, [
    signed(quantity("mean_std_weight", "mean weight per SD")),
    barsOf(isAlways ? quantity("leading", "share of folds among the 30 largest", SHARES) : chosen, GREY),
  ]);
}

/** @type {Record<string, Chart>} */
const GENE_CHARTS = {
  weights: {
    table: "weights", title: "Weights", width: WHOLE, by: ["class"], panels: weightPanels,
    nothing: "The model has no gene for this class.",
    caption: "The first genes of the table, up to 30. The weight is the change in the log-odds, the log hazard or the " +
      "response per standard deviation (SD) of the gene, with one standard error either side where there is one. " +
      "The difference is the class's mean minus the rest's. p tests the gene alone.",
  },
  inclusion: {
    table: "inclusion", title: "Inclusion probabilities", width: HALF, by: ["class"], panels: inclusionPanels,
    nothing: "No gene is likely for this class.",
    caption: "Each bar is the probability that a gene has a signal of its own. The genes of a credible set share one signal, so " +
      "each may be unlikely although the set is nearly sure. Grey genes are in no set. Only the likeliest genes of each " +
      "set are drawn; features.tsv has all.",
  },
  frequencies: {
    table: "frequencies", title: "The leading genes, and how steadily they lead", width: WHOLE, by: ["method", "class"], panels: frequencyPanels,
    nothing: "No fold chose a gene for this class.",
    caption: "The genes that the folds chose most often, and of those the ones with the largest weights. More of a gene " +
      "raises or lowers the class's odds, the hazard or the response. features.tsv has every gene that was chosen.",
  },
};
