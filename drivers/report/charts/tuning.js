// Charts of how a size, a penalty or a setting was chosen.
"use strict";

const PENALTY = quantity("lambda", "λ", { scale: { type: "log", nice: false }, axis: { format: "~g", labelSeparation: 6 } });

/** @param {View} view */
function ladderPanels(view) {
  const sizes = [1, 10, 100, 1e3, 1e4, 1e5].flatMap((power) => [power, 2 * power, 5 * power]);
  const x = quantity("size", "genes in the panel", {
    scale: { type: "log", nice: false, padding: 14 }, axis: { format: ",d", values: sizes, labelOverlap: "greedy", labelSeparation: 4 },
  });
  const y = quantity("loss", "held-out loss", { scale: { zero: false, padding: 16 } });
  const none = { data: { values: [{ loss: view.rows[0].null_loss }] }, encoding: { y } };
  const color = { field: "role", title: null, scale: { domain: ["suggested", "used", "other"], range: [RED, BLUE, GREY] }, legend: { orient: "bottom" } };
  const size = quantity("weight", null, { legend: null, scale: { domain: [0, 1], range: [50, 420] } });
  return [{
    data: dataOf(view.rows, (row) => ({ tip: `${row.size} genes: loss ${brief(row.loss)}, weight ${brief(row.weight)}` })),
    width: plotWidth(view), height: 240,
    layer: [
      { ...none, mark: { type: "rule", color: GREY, strokeDash: [4, 4] } },
      { ...none, mark: { type: "text", text: "no gene", x: "width", align: "right", dy: -8, color: INK } },
      { mark: { type: "line", color: GREY }, encoding: { x, y } },
      { mark: { type: "point", filled: true, opacity: 1 }, encoding: { x, y, size, color, ...TIP } },
      {
        transform: [{ filter: "datum.role == 'suggested'" }],
        mark: { type: "text", dy: -17, color: RED, fontWeight: "bold" }, encoding: { x, y, text: quantity("size", null, { format: ",d" }) },
      },
    ],
  }];
}

/** @param {View} view */
function deviancePanels(view) {
  return [{
    data: dataOf(view.rows, ({ lambda, deviance, std_error, genes }) => ({
      low: deviance - std_error, high: deviance + std_error, tip: `λ ${brief(lambda)}: deviance ${brief(deviance)}, ${genes} genes`,
    })),
    width: plotWidth(view), height: 240, encoding: { x: PENALTY },
    layer: [
      { mark: { type: "area", opacity: 0.15 }, encoding: { y: quantity("low", "deviance", FREE), y2: { field: "high" } } },
      { mark: "line", encoding: { y: quantity("deviance") } },
      { transform: [{ filter: "datum.chosen == 1" }], mark: { type: "circle", size: 110, opacity: 1 }, encoding: { y: quantity("deviance"), ...TIP } },
    ],
  }];
}

/** @param {View} view */
function pathPanels(view) {
  const genes = new Series(view, "feature");
  return [{
    width: plotWidth(view), height: 240, encoding: { x: PENALTY },
    layer: [
      { data: genes.data(), mark: "line", encoding: { y: quantity("std_weight", "weight per SD"), ...genes.lines() } },
      { data: { values: [{ lambda: view.rows[0].chosen }] }, mark: { type: "rule", color: GREY, strokeDash: [4, 4] } },
    ],
  }];
}

/** @param {View} view */
function panelSizePanels(view) {
  const methods = new Series(view, "method");
  return [{
    data: methods.data((row) => (row.chosen ? `at ${row.size} genes` : "")), width: plotWidth(view), height: 240,
    encoding: { x: quantity("size", "genes in the panel", COUNTS), y: quantity("score", "panel score", FREE) },
    layer: [
      { mark: "line", encoding: methods.lines() },
      { transform: [{ filter: "datum.chosen" }], mark: { type: "circle", size: 110, opacity: 1 }, encoding: methods.dots() },
    ],
  }];
}

/** @param {View} view */
function sweepPanels(view) {
  const { axis, metric } = view.rows[0];
  const { isLoss, label } = view.run.metrics[metric];
  const down = new Labels(valuesOf(view.rows, "row"), view.labelRoom, 3);
  const across = new Labels(valuesOf(view.rows, "column"), 120, 1);
  const step = Math.min(64, plotWidth(view, down.width) / across.keys.length);
  const values = view.rows.map((row) => row.value);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const data = dataOf(view.rows, ({ row, column, value, best }) => {
    const height = most > least ? (value - least) / (most - least) : 0.5;
    return {
      x: across.keyOf(column), y: down.keyOf(row), text: Math.abs(value) < 10 ? value.toFixed(3) : brief(value),
      merit: isLoss ? 1 - height : height, tip: `${best ? "best: " : ""}${row} ${axis}=${column}: ${metric} ${brief(value)}`,
    };
  });
  const hasValues = data.values.every(({ text }) => widthOf(text) + 2 <= step);
  if (!hasValues) view.notes.push("The values do not fit at this width; the table of settings has them.");
  const text = { mark: "text", encoding: { text: { field: "text" }, color: { condition: { test: "datum.merit > 0.55", value: "white" }, value: INK } } };
  return [{
    title: `${label}: ${isLoss ? "lower" : "higher"} is better`,
    data, width: { step }, height: { step: Math.max(down.step, 26) },
    encoding: {
      x: { ...across.channel("x", { labelAngle: across.width > step ? -90 : 0, labelOverlap: true }), title: axis },
      y: down.channel("y"),
    },
    layer: [
      { mark: "rect", encoding: { color: quantity("merit", null, { legend: null, scale: { scheme: "blues", domain: [0, 1] } }), ...TIP } },
      ...(hasValues ? [text] : []),
      { transform: [{ filter: "datum.best" }], mark: { type: "rect", filled: false, color: ORANGE, strokeWidth: 3 }, encoding: TIP },
    ],
  }];
}

/** @type {Record<string, Chart>} */
const TUNING_CHARTS = {
  ladder: {
    table: "ladder_curve", title: "Held-out loss against panel size", width: HALF, panels: ladderPanels,
    caption: "Each point is a panel size, scored on samples that its model did not see; lower is better. The dashed line " +
      "is the loss with no gene. Larger points weigh more in the model. The suggested size is the smallest that is about " +
      "as good as the best, so a loss read there is a little optimistic.",
  },
  deviance: {
    table: "path_curve", title: "Held-out deviance against the penalty", width: HALF, by: ["class"], panels: deviancePanels,
    caption: "The inner cross-validation, with one standard error either side; lower is better. The point marks the " +
      "chosen λ. The path ends once the deviance has clearly risen; path.tsv has all of it.",
  },
  path: {
    table: "path_weights", title: "Weights along the path", width: HALF, by: ["class"], panels: pathPanels,
    nothing: "No gene entered for this class.",
    caption: "The first 20 genes to enter as λ falls. The dashed line is the chosen λ, whose genes are all in features.tsv.",
  },
  panelSize: {
    table: "panel_curve", title: "Panel size", width: HALF, panels: panelSizePanels,
    caption: "The mean of the folds' agreement and their accuracy. The marked size is the largest within 0.01 of the " +
      "best; an accuracy read there is optimistic.",
  },
  sweep: {
    table: "sweep_map", title: "The sweep", panels: sweepPanels,
    width: (rows) => (valuesOf(rows, "column").length > 7 ? WHOLE : HALF),
    caption: "Darker is better, and the best setting is outlined. Its figure flatters, because it was picked for being " +
      "best. A setting without a figure has no cell.",
  },
};
