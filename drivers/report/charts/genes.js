// Charts of the chosen genes.
"use strict";

/** @param {View} view */
function weightPanels(view) {
  const { frame, labels, y } = namedBars(view, "feature", (row) =>
    `std_weight ${brief(row.std_weight)}, difference ${brief(row.difference)}, p ${brief(10 ** -row.evidence)}`);
  const errors = {
    transform: [
      { filter: "isValid(datum.std_error)" },
      { calculate: "datum.std_weight - datum.std_error", as: "low" },
      { calculate: "datum.std_weight + datum.std_error", as: "high" },
    ],
    mark: "rule", encoding: { x: quantity("low", "std_weight"), x2: { field: "high" } },
  };
  const weights = { mark: { type: "circle", size: 50, opacity: 1 }, encoding: { x: quantity("std_weight"), ...TIP } };
  const guided = labels.channel("key", { grid: true });
  const panels = [view.rows.some((row) => row.std_error !== null) ? [errors, weights] : [weights]];
  /** @param {Spec} x @param {string} color @returns {any} */
  const bars = (x, color) => [{ mark: { type: "bar", color }, encoding: { x, ...TIP } }];
  if (view.rows.some((row) => row.difference !== null)) panels.push(bars(quantity("difference"), BLUE));
  panels.push(bars(quantity("evidence", "−log10 p"), ORANGE));
  if (view.room < 700) return panels.map((layer, k) => ({ ...frame, encoding: { y: k === 0 ? guided : y }, layer }));
  const width = Math.min(300, (view.room - labels.width) / panels.length - 40);
  return panels.map((layer, k) => ({ ...frame, width, encoding: { y: k === 0 ? guided : labels.channel("key", null) }, layer }));
}

/** @param {View} view */
function inclusionPanels(view) {
  const { frame, y } = namedBars(view, "feature", (row) => `pip ${brief(row.pip)}`, { spare: 36 });
  return [{
    ...frame,
    encoding: { y, x: quantity("pip", "pip", SHARES) },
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
  const { frame, y } = namedBars(view, "feature", (row) => `frequency ${brief(row.frequency)}, ${row.direction}`);
  const color = { field: "direction", title: null, scale: { domain: ["lowers", "raises"], range: [BLUE, ORANGE] }, legend: { orient: "bottom" } };
  return [{ ...frame, mark: "bar", encoding: { y, x: quantity("frequency", "share of folds", SHARES), color, ...TIP } }];
}

/** @type {Record<string, Chart>} */
const GENE_CHARTS = {
  weights: {
    table: "weights", title: "Weights", width: WHOLE, by: ["class"], panels: weightPanels,
    nothing: "The model has no gene for this class.",
    caption: "The strongest genes, up to 30; features.tsv has all. std_weight is the change in the log-odds, the log " +
      "hazard or the response per standard deviation of the gene, with one standard error either side where there is " +
      "one. difference is the class's mean minus the rest's. p tests the gene alone.",
  },
  inclusion: {
    table: "inclusion", title: "Inclusion probabilities", width: HALF, by: ["class"], panels: inclusionPanels,
    nothing: "No gene is likely for this class.",
    caption: "pip is the probability that a gene has a signal of its own. The genes of a credible set share one signal, so " +
      "each may be unlikely although the set is nearly sure. Grey genes are in no set. Only the likeliest genes of each " +
      "set are drawn; features.tsv has all.",
  },
  frequencies: {
    table: "frequencies", title: "Selection frequency", width: HALF, by: ["method", "class"], panels: frequencyPanels,
    nothing: "No fold chose a gene for this class.",
    caption: "The share of folds that chose each gene, and whether more of it raises or lowers the class's odds, the " +
      "hazard or the response. The most frequent are drawn; features.tsv has every gene that was chosen.",
  },
};
