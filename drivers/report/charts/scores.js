// Charts of how well classes were predicted, and of any outcome's metrics.
"use strict";

/** A bin of fewer samples is a point, but no part of a line. */
const FULL_BIN = 5;

/** @param {View} view */
function metricPanels(view) {
  const methods = valuesOf(view.rows, "method");
  const room = view.room / Math.max(1, Math.floor(view.room / 270)) - 12;
  const labels = new Labels(methods, room / 2);
  const color = { field: "key", legend: null, scale: { domain: labels.keys, range: methods.map((_, k) => lookOf(k).colour) } };
  const scored = valuesOf(view.rows, "metric");
  return Object.keys(view.run.metrics).filter((metric) => scored.includes(metric)).map((metric) => {
    const meaning = linesOf(view.run.metrics[metric].meaning, room - 12, 3, 10);
    return {
      title: { text: view.run.metrics[metric].label, subtitle: [...meaning, " "].slice(0, Math.max(2, meaning.length)), subtitleFontSize: 10 },
      data: dataOf(view.rows.filter((row) => row.metric === metric), ({ method, estimate, low, high }) => ({
        key: labels.keyOf(method),
        tip: `${method}: ${withEnds(estimate, low, high)}`,
      })),
      width: room - labels.width - 26, height: { step: labels.step + 4 },
      encoding: { y: labels.channel("key"), color, ...TIP },
      layer: [
        { mark: "rule", encoding: { x: quantity("low", null, { ...FREE, axis: { format: ".4~g", tickCount: 4 } }), x2: { field: "high" } } },
        { mark: { type: "circle", size: 70, opacity: 1 }, encoding: { x: quantity("estimate", null) } },
      ],
    };
  });
}

/** With two classes a series is a method, and otherwise a class. @param {Row[]} rows @param {Run} run */
function curvesBySeries(rows, run) {
  const names = new Map(run.methodNames);
  const ofMethods = rows.every(({ method, series }) => method === undefined || (names.get(method) ?? method) === series);
  return rows.map((row) => (ofMethods ? { ...row, method: undefined, ofMethod: row.method ?? row.series } : { ...row, class: row.series }));
}

/**
 * @param {[string, string]} x The field and its title.
 * @param {[string, string]} y
 * @param {{hasDiagonal?: boolean, hasPoints?: boolean, interpolate?: string}} style
 * @returns {(view: View) => Spec[]}
 */
function curvePanels(x, y, { hasDiagonal = false, hasPoints = false, interpolate = "linear" }) {
  return (view) => {
    const ofClasses = view.rows[0].class !== undefined;
    const series = new Series(view, ofClasses ? "class" : "ofMethod");
    const drawn = valuesOf(view.rows, "class");
    const absent = ofClasses ? view.run.classes.filter((name) => !drawn.includes(name)) : [];
    if (absent.length > 0) view.notes.push(`No scored sample is of these classes, so they have no curve: ${absent.join(", ")}.`);
    if (!ofClasses && view.run.positive) view.notes.push(`The positive class is ${view.run.positive}.`);
    const place = { x: quantity(...x, SHARES), y: quantity(...y, SHARES) };
    const side = Math.min(plotWidth(view), 340);
    /** @type {Spec[]} */
    const layer = hasDiagonal ? [diagonal(0, 1)] : [];
    const order = { field: hasPoints ? x[0] : "step" };
    const transform = hasPoints && view.rows.some(({ samples }) => samples >= FULL_BIN) ? [{ filter: `datum.samples >= ${FULL_BIN}` }] : [];
    layer.push({ data: series.data(), transform, mark: { type: "line", interpolate }, encoding: { ...place, order, ...series.lines() } });
    if (hasPoints) {
      layer.push({
        data: series.data((row) => `(${row.samples} samples)`), mark: { type: "circle", opacity: 0.8 },
        encoding: { ...place, size: bySamples(view.rows), ...series.dots() },
      });
    }
    return [{ width: side, height: side, layer }];
  };
}

/** @param {View} view */
function confusionPanels(view) {
  const classes = inClassOrder(view.run, valuesOf(view.rows, "label"));
  const cells = view.rows.map(({ label, predicted, count, share }) => ({ down: label, across: predicted, count, share }));
  return [countGrid(view, { down: classes, across: classes, titles: ["known class", "predicted"], cells })];
}

/** @param {View} view */
function shufflePanels(view) {
  const scores = view.rows.flatMap(({ value, observed }) => [value, observed]);
  const extent = [scores.reduce((a, b) => Math.min(a, b)), scores.reduce((a, b) => Math.max(a, b))];
  return valuesOf(view.rows, "method").map((method) => {
    const rows = view.rows.filter((row) => row.method === method);
    const { observed } = rows[0];
    const metric = view.run.metrics[rows[0].metric].label;
    return {
      title: method, width: plotWidth(view), height: 90,
      layer: [
        {
          data: { values: rows },
          transform: [
            { bin: { extent, maxbins: 30 }, field: "value", as: ["from", "to"] },
            { aggregate: [{ op: "count", as: "shuffles" }], groupby: ["from", "to"] },
          ],
          mark: { type: "rect", color: GREY, stroke: "white" },
          encoding: {
            x: quantity("from", metric, { scale: { domain: extent, zero: false, padding: 16 } }), x2: { field: "to" },
            y: quantity("shuffles", "shuffles", COUNTS), y2: { datum: 0 },
          },
        },
        {
          data: { values: [{ observed, tip: `${method}: ${brief(observed)}` }] },
          mark: { type: "rule", color: RED, size: 3 }, encoding: { x: quantity("observed", metric), ...TIP },
        },
      ],
    };
  });
}

const CURVES = {
  width: (/** @type {Row[]} */ rows) => (valuesOf(rows, "class").length > 12 ? HALF : THIRD),
  by: ["method"], stresses: true, prepare: curvesBySeries,
};
const SHUFFLES = {
  title: "Against shuffled outcomes", width: HALF, panels: shufflePanels,
  caption: "The score of the whole pipeline with shuffled outcomes. The line is its score with the real ones. " +
    "With covariates, a shuffle shows their real score plus what the genes added to them in it.",
};

/** @type {Record<string, Chart>} */
const SCORE_CHARTS = {
  metrics: {
    table: "metrics", title: "The methods side by side", panels: metricPanels,
    width: (rows) => (valuesOf(rows, "metric").length > 4 ? WHOLE : HALF),
    prepare: (rows, run) => rows.filter((row) => !run.metrics[row.metric].isCalibration),
    // For one or two methods, the tables say the same in less room.
    isOnPage: (rows) => valuesOf(rows, "method").length > 2,
    caption: "Estimates, with 95% intervals unless there are too few groups.",
  },
  roc: {
    ...CURVES, table: "roc", title: "ROC curve",
    panels: curvePanels(["false_rate", "false positive rate"], ["true_rate", "true positive rate"], { hasDiagonal: true }),
    caption: "A class against the rest, at every threshold. The diagonal is chance.",
  },
  precisionRecall: {
    ...CURVES, table: "precision_recall", title: "Precision and recall",
    panels: curvePanels(["recall", "recall (sensitivity)"], ["precision", "precision (ppv)"], { interpolate: "step-before" }),
    caption: "Chance is a level line at the class's share of the samples.",
  },
  calibration: {
    ...CURVES, table: "calibration", title: "Calibration", width: HALF,
    panels: curvePanels(["predicted", "predicted probability"], ["observed", "observed share"], { hasDiagonal: true, hasPoints: true }),
    caption: "Samples in bins of predicted probability. On the diagonal, probabilities mean what they say. A larger point " +
      `has more samples, and the line leaves out bins of fewer than ${FULL_BIN}.`,
  },
  confusion: {
    table: "confusion", title: "Confusion matrix", by: ["method"], panels: confusionPanels,
    width: (rows) => (valuesOf(rows, "label").length > 10 ? WHOLE : valuesOf(rows, "label").length > 3 ? HALF : THIRD),
    caption: "Samples by their known class and their call, summed over repeats, and shaded by their share of the row. An empty cell has none.",
  },
  permutations: { ...SHUFFLES, table: "permutations" },
  shuffled: { ...SHUFFLES, table: "shuffled" },
};
