// Charts of a ranking without labels, and of its clusters.
"use strict";

/** @param {View} view */
function clusteringPanels(view) {
  const scores = [["accuracy", "k-means accuracy"], ["by_neighbours", "nearest-neighbour accuracy"]]
    .filter(([field]) => view.rows.some((row) => Number.isFinite(row[field])));
  const half = { ...view, room: view.room < 800 ? view.room : view.room / 2 - 12 };
  const methods = new Series(half, "method");
  const x = quantity("genes", "best genes used", { ...COUNTS, scale: { zero: false } });
  return scores.map(([field, title]) => {
    const y = quantity(field, title, FREE);
    const spread = {
      data: methods.data(), mark: { type: "area", opacity: 0.12 },
      transform: [{ calculate: "datum.accuracy - datum.deviation", as: "low" }, { calculate: "datum.accuracy + datum.deviation", as: "high" }],
      encoding: { x, y: { ...y, field: "low" }, y2: { field: "high" }, color: methods.dots().color },
    };
    return {
      width: plotWidth(half), height: 260,
      layer: [
        ...(field === "accuracy" && "deviation" in view.rows[0] ? [spread] : []),
        { data: methods.data(), mark: "line", encoding: { x, y, ...methods.lines() } },
        {
          data: methods.data((row) => `at ${row.genes} genes: ${brief(row[field])}`),
          mark: { type: "circle", size: 30, opacity: 1 }, encoding: { x, y, ...methods.dots() },
        },
      ],
    };
  });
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
    table: "clustering", title: "How well the best genes recover the classes", width: WHOLE, panels: clusteringPanels,
    caption: "The k-means accuracy is the mean of 20 runs, and a band spans one standard deviation either side. The " +
      "nearest-neighbour accuracy is the balanced accuracy of a vote of each sample's five nearest others. Random genes are one draw.",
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
