// Charts for judging a model's use: survival calibration, decision curves and forest plots.
"use strict";

/** A choice is text, and two classes have no time. @param {Row[]} rows */
function withHorizonText(rows) {
  return rows.map((row) => ({ ...row, horizon: row.horizon === null ? "" : String(row.horizon) }));
}

/** @param {View} view */
function survivalCalibrationPanels(view) {
  const methods = new Series(view, "method");
  const side = Math.min(plotWidth(view), 340);
  const data = methods.data((row) => `predicted ${brief(row.predicted)}, observed ${withEnds(row.observed, row.low, row.high)}, ${row.samples} samples`);
  const x = quantity("predicted", "predicted share without the event", SHARES);
  /** @param {string} field */
  const y = (field) => quantity(field, "observed share without the event", SHARES);
  return [{
    width: side, height: side,
    layer: [
      diagonal(0, 1),
      { data, mark: { type: "rule", opacity: 0.5 }, encoding: { x, y: y("low"), y2: { field: "high" }, ...methods.dots() } },
      { data, mark: "line", encoding: { x, y: y("observed"), ...methods.lines() } },
      { data, mark: { type: "circle", opacity: 0.8 }, encoding: { x, y: y("observed"), size: bySamples(view.rows), ...methods.dots() } },
    ],
  }];
}

/** @param {View} view */
function decisionPanels(view) {
  const none = valuesOf(view.rows, "threshold").map((threshold) => ({ method: "treat none", threshold, net_benefit: 0 }));
  const models = view.rows.filter((row) => row.method !== "treat all");
  const methods = new Series({ ...view, rows: [...models, ...view.rows.filter((row) => row.method === "treat all"), ...none] }, "method");
  methods.colours.splice(valuesOf(models, "method").length, 2, GREY, INK);
  const most = view.rows.reduce((largest, row) => Math.max(largest, row.net_benefit), 0.01);
  if (view.run.positive) view.notes.push(`The risk is that of ${view.run.positive}.`);
  return [{
    data: methods.data(), width: plotWidth(view), height: 260, mark: { type: "line", clip: true },
    encoding: {
      x: quantity("threshold", "risk from which one would treat", SHARES),
      y: quantity("net_benefit", "net benefit", { scale: { domain: [-0.2 * most, 1.05 * most], nice: false } }), ...methods.lines(),
    },
  }];
}

/**
 * Estimates with their intervals, a row for each. A pooled one is a diamond.
 * @param {View} view Its rows have `name`, `estimate`, `low` and `high`.
 * @param {string} title @param {number} neutral The value of no effect. @param {Spec} scale
 */
function forest(view, title, neutral, scale) {
  const { frame, y } = namedBars(view, "name", (row) => withEnds(row.estimate, row.low, row.high), { lines: 3, spare: 12 });
  /** @param {string} field */
  const x = (field) => quantity(field, title, { scale: { ...scale, padding: 10 }, axis: { format: ".3~g", tickCount: 5, labelOverlap: "greedy" } });
  /** @param {unknown} pooled @param {unknown} other */
  const ifPooled = (pooled, other) => ({ condition: { test: "datum.isPooled", value: pooled }, value: other });
  return [{
    ...frame, height: { step: frame.height.step + 8 },
    layer: [
      { mark: "rule", encoding: { y, x: x("low"), x2: { field: "high" } } },
      {
        mark: { type: "point", filled: true, opacity: 1 },
        encoding: { y, x: x("estimate"), shape: ifPooled("diamond", "square"), size: ifPooled(200, 60), color: ifPooled(RED, BLUE), ...TIP },
      },
      ruleAt("x", neutral, [4, 4]),
    ],
  }];
}

/** @param {View} view */
function studyPanels(view) {
  const { metric } = view.rows[0];
  const rows = view.rows.map((row) => ({ ...row, name: row.samples === null ? row.study : `${row.study}, n = ${row.samples}`, isPooled: row.study === "(pooled)" }));
  return forest({ ...view, rows }, view.run.metrics[metric].label, metric === "r2" ? 0 : 0.5, { zero: false });
}

/** Effects that the samples do not determine have no place on an axis. @param {Row[]} rows */
function asEffects(rows) {
  const hasModels = valuesOf(rows, "model").length > 1;
  return rows.map((row) => {
    const estimate = row.hazard_ratio ?? row.odds_ratio ?? row.effect ?? null;
    const isBounded = row.high !== null && ("effect" in row || row.low > 0);
    const name = `${row.covariate}${row.reference ? ` against ${row.reference}` : ""}${hasModels ? `, ${row.model}` : ""}`;
    return { ...row, name, estimate, low: isBounded ? row.low : null, high: isBounded ? row.high : null };
  }).filter((row) => row.estimate !== null && ("effect" in row || row.estimate > 0));
}

/** @param {View} view */
function effectPanels(view) {
  const most = 30;
  if (view.rows.length > most) view.notes.push(`It has the first ${most} of ${view.rows.length} rows.`);
  const shown = { ...view, rows: view.rows.slice(0, most) };
  if ("effect" in view.rows[0]) return forest(shown, "change in the response", 0, {});
  return forest(shown, "hazard_ratio" in view.rows[0] ? "hazard ratio" : "odds ratio", 1, { type: "log", nice: false });
}

/** @type {Record<string, Chart>} */
const CLINICAL_CHARTS = {
  calibration: {
    table: "survival_calibration", title: "Predicted against observed survival", width: HALF, by: ["horizon"],
    prepare: withHorizonText, panels: survivalCalibrationPanels,
    caption: "Samples in groups by their predicted probability of no event up to this time, against Kaplan and Meier's " +
      "estimate with its 95% interval. On the diagonal, probabilities mean what they say. A larger point has more samples.",
  },
  decisions: {
    table: "decision_curve", title: "Decision curve", width: HALF, by: ["horizon"], prepare: withHorizonText, panels: decisionPanels,
    caption: "The net benefit of treating those whose predicted risk reaches a threshold: the true positives per sample, " +
      "less the false ones weighed by the threshold's odds. A model helps where it lies above both treating all and treating none.",
  },
  studies: {
    table: "studies", title: "Study by study", width: HALF, by: ["method"], panels: studyPanels,
    prepare: (rows) => rows.filter((row) => row.estimate !== null),
    caption: "Each study's figure with its 95% interval. The diamond pools them, and the dashed line is chance.",
  },
  covariates: {
    table: "covariates", title: "Effects, each beside the others", width: HALF, by: ["class"], prepare: asEffects, panels: effectPanels,
    nothing: "The samples determine no effect here.",
    caption: "Each effect per unit, or against a reference level, with its 95% interval if it has one. The dashed line is no effect. " +
      "Where there is a (signature), it is the genes' score, per standard deviation.",
  },
};
