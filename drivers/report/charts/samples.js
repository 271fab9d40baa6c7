// Charts of a ranking without labels, and of its clusters.
"use strict";

/** @param {View} view */
function clusteringPanels(view) {
  const methods = new Series(view, "method");
  return [{
    width: plotWidth(view), height: 260,
    encoding: { x: quantity("genes", "genes", { ...COUNTS, scale: { zero: false } }), y: quantity("accuracy", "accuracy", FREE) },
    layer: [
      { data: methods.data(), mark: "line", encoding: methods.lines() },
      {
        data: methods.data((row) => `at ${row.genes} genes: ${brief(row.accuracy)}`),
        mark: { type: "circle", size: 30, opacity: 1 }, encoding: methods.dots(),
      },
    ],
  }];
}

/** @param {string} column @returns {(view: View) => Spec[]} */
function planePanels(column) {
  return (view) => {
    const groups = new Series(view, column);
    const width = plotWidth(view);
    return [{
      data: groups.data((row) => row.sample ?? ""), width, height: Math.min(width, 320),
      mark: { type: "point", filled: true, size: view.rows.length > 1000 ? 20 : 40, opacity: 0.8 },
      encoding: { x: quantity("first", "dimension 1"), y: quantity("second", "dimension 2"), ...groups.points() },
    }];
  };
}

/** @param {View} view */
function clusterPanels(view) {
  /** @type {Map<string, number>} */
  const totals = new Map();
  for (const { label, samples } of view.rows) totals.set(label, (totals.get(label) ?? 0) + samples);
  const across = valuesOf(view.rows, "cluster").sort((a, b) => a - b).map(String);
  const cells = view.rows.map(({ label, cluster, samples }) =>
    ({ down: label || "all", across: String(cluster), count: samples, share: samples / (totals.get(label) ?? 1) }));
  return [countGrid(view, { down: inClassOrder(view.run, valuesOf(cells, "down")), across, titles: ["samples", "cluster"], cells })];
}

/** @param {View} view */
function spectrumPanels(view) {
  return [{
    data: dataOf(view.rows, (row) => ({ tip: `dimension ${row.dimension}: ${brief(100 * row.share)}%` })),
    width: plotWidth(view), height: 200, mark: "bar",
    encoding: {
      x: { field: "dimension", type: "ordinal", axis: { labelAngle: 0, labelOverlap: true } },
      y: quantity("share", "share of variance", { axis: { format: "~%" } }), ...TIP,
    },
  }];
}

/** @param {View} view */
function convergencePanels(view) {
  /** @param {Row[]} values @param {Spec} y */
  const panel = (values, y) => ({
    data: { values }, width: plotWidth(view, AXIS_ROOM + 20), height: 110,
    mark: { type: "line", point: values.length === 1 }, encoding: { x: quantity("iteration", "iteration", COUNTS), y },
  });
  const changes = view.rows.filter((row) => row.score_change > 0);
  const change = quantity("score_change", "change in scores", { scale: { type: "log" }, axis: { format: "~g", tickCount: 4 } });
  return [{ vconcat: [panel(view.rows, quantity("objective", "objective", FREE)), ...(changes.length > 0 ? [panel(changes, change)] : [])] }];
}

/** @type {Record<string, Chart>} */
const SAMPLE_CHARTS = {
  clusters: {
    table: "cluster_sizes", title: "Samples in each cluster", by: ["method"], panels: clusterPanels,
    width: (rows) => (valuesOf(rows, "cluster").length > 10 ? WHOLE : HALF),
    caption: "k-means on the method's top genes, which saw no labels. Cells are shaded by their share of the row.",
  },
  clusterMap: {
    table: "cluster_map", title: "Clusters in two dimensions", width: HALF, by: ["method"], panels: planePanels("cluster"),
    caption: "The samples by their cluster, on the first two MDS coordinates.",
  },
  clustering: {
    table: "clustering", title: "Accuracy against gene count", width: HALF, panels: clusteringPanels,
    caption: "How well clusters match the classes: the mean of 20 k-means runs on the best genes, beside the controls and all genes.",
  },
  mds: {
    table: "mds", title: "Samples in two dimensions", width: HALF, stresses: true, panels: planePanels("class"),
    caption: "The first two MDS coordinates. The ranking follows this structure, be it biology or batch.",
  },
  spectrum: {
    table: "spectrum", title: "Spectrum", width: HALF, panels: spectrumPanels,
    caption: "The share of all variance in each leading dimension.",
  },
  convergence: {
    table: "convergence", title: "Convergence", width: HALF, by: ["method"], panels: convergencePanels,
    caption: "The objective, which need not fall at every step, and the largest change of a score as a share of the largest score.",
  },
};
