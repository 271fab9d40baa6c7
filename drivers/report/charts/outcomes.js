// Charts of survival and of continuous responses.
"use strict";

const RISK_COLOURS = new Map([["low risk", BLUE], ["middle risk", ORANGE], ["high risk", "#690f2d"]]);

/** @param {View} view */
function survivalPanels(view) {
  const groups = valuesOf(view.rows, "group");
  const width = plotWidth(view, 110);
  if (view.run.horizons.length > 0) view.notes.push("Dotted lines mark the times in the table of risk groups.");
  /** @param {string} kind */
  const data = (kind) => dataOf(view.rows.filter((row) => row.kind === kind), (row) => ({ tip: row.group }));
  const last = view.rows.reduce((most, row) => Math.max(most, row.time), 0);
  const times = valuesOf(data("at_risk").values, "time");
  const x = quantity("time", "time", { scale: { domain: [0, last], nice: false }, axis: { format: ".6~g", values: times } });
  const legend = { orient: "top", symbolType: "stroke", symbolSize: 600, columns: width < 300 ? 2 : 3 };
  const color = { field: "group", title: null, scale: { domain: groups, range: groups.map((group) => RISK_COLOURS.get(group)) }, legend };
  const strokeDash = { ...color, scale: { domain: groups, range: groups.map((_, k) => lookOf(k).dash) } };
  const place = { x, y: quantity("survival", "share without the event", SHARES), color, ...TIP };
  return [{
    title: view.rows[0].title || undefined, spacing: 8,
    vconcat: [
      {
        width, height: 240,
        layer: [
          ...view.run.horizons.filter((time) => time <= last).map((time) => ruleAt("x", time, [2, 3])),
          { data: data("step"), mark: { type: "line", interpolate: "step-after", order: false }, encoding: { ...place, strokeDash } },
          { data: data("censored"), mark: { type: "tick", orient: "vertical", size: 8, thickness: 1, opacity: 1 }, encoding: place },
        ],
      },
      {
        data: data("at_risk"), width, height: { step: 16 }, mark: { type: "text", color: INK, fontSize: width < 300 ? 9 : 11 },
        encoding: {
          x: { ...x, axis: null },
          y: { field: "group", title: "at risk", sort: groups, axis: { domain: false, ticks: false, labelPadding: 20 } },
          text: quantity("at_risk", null, { format: "d" }),
        },
      },
    ],
  }];
}

/** @param {View} view */
function regressionPanels(view) {
  const values = view.rows.flatMap(({ observed, predicted }) => [observed, predicted]);
  const side = Math.min(plotWidth(view), 340);
  return [{
    width: side, height: side,
    layer: [
      diagonal(Math.min(...values), Math.max(...values)),
      {
        data: dataOf(view.rows, (row) => ({ tip: `response ${brief(row.observed)}, predicted ${brief(row.predicted)}` })),
        mark: { type: "circle", size: 36, opacity: 0.6 },
        encoding: { x: quantity("observed", "observed", FREE), y: quantity("predicted", "predicted", FREE), ...TIP },
      },
    ],
  }];
}

/** @type {Record<string, Chart>} */
const OUTCOME_CHARTS = {
  survival: {
    table: "kaplan_meier", title: "Survival by predicted risk", width: HALF, by: ["method"], panels: survivalPanels,
    caption: "Kaplan-Meier curves of the samples, grouped by the risk that the model gave them. Ticks mark censored " +
      "times. Beneath are the numbers still at risk. A curve has at most 400 of its times; predictions.tsv has all.",
  },
  regression: {
    table: "predicted_observed", title: "Predicted against observed", width: HALF, by: ["method"], panels: regressionPanels,
    caption: "A point for each sample. On the diagonal, the prediction is exact.",
  },
};
