// Charts of enriched gene sets.
"use strict";

const LIST_TITLES = new Map([["all", "the whole list"], ["up", "up: weights above 0"], ["down", "down: weights below 0"]]);

/** @param {View} view */
function enrichmentPanels(view) {
  const lists = valuesOf(view.rows, "list");
  const most = view.rows.reduce((largest, row) => Math.max(largest, row.evidence), 0);
  const labelRoom = Math.max(view.labelRoom, 0.58 * Math.min(view.room, 800));
  const bars = lists.map((list) => namedBars({ ...view, labelRoom, rows: view.rows.filter((row) => row.list === list) },
    "name", (row) => `overlap ${row.overlap}, q ${brief(row.q)}`, { lines: 3 }));
  const labelWidth = Math.max(...bars.map(({ labels }) => labels.width));
  return bars.map(({ frame, labels }, k) => ({
    ...frame, title: LIST_TITLES.get(lists[k]), width: plotWidth({ ...view, room: Math.min(view.room, labelWidth + 560) }, labelWidth), mark: "bar",
    encoding: {
      y: labels.channel("key", { minExtent: labelWidth }),
      x: quantity("evidence", "−log10 p", { scale: { domainMax: most } }),
      color: {
        field: "verdict", title: null, scale: { domain: ["q < 0.05", "q ≥ 0.05"], range: [BLUE, PALE] },
        legend: k === lists.length - 1 ? { orient: "bottom", columns: view.room < HALF ? 1 : 2 } : null,
      },
      ...TIP,
    },
  }));
}

/** The headline's class is the one that the reader sees first. @param {Row[]} rows */
function strongestClassFirst(rows) {
  const accepted = rows.filter((row) => row.q < 0.05);
  const strongest = (accepted.length > 0 ? accepted : rows).reduce((best, row) => (row.evidence > best.evidence ? row : best));
  return rows.slice().sort((a, b) => Number(b.class === strongest.class) - Number(a.class === strongest.class));
}

/** @type {Record<string, Chart>} */
const ENRICHMENT_CHARTS = {
  bars: {
    table: "enrichment_bars", title: "Enriched sets", width: WHOLE, by: ["class"], prepare: strongestClassFirst, panels: enrichmentPanels,
    unnamed: "the list that all classes share",
    nothing: "No set of the allowed sizes holds a gene of this class.",
    caption: "The ten strongest sets of each list. Of sets that share most of their hits, only the best is drawn; enrichment.tsv has all.",
  },
  ontology: {
    table: "ontology", title: "Sub-ontology", width: WHOLE, by: ["class"], panels: ({ rows }) => [{ dot: rows[0].dot }],
    nothing: "No term of the allowed sizes holds a gene of this class.",
    caption: "The ten strongest terms (orange) and their ancestors; enrichment.tsv has all. Each names the list in which it is " +
      "strongest: the whole list, up or down. Solid arrows are “is a”, and dashed ones “part of”.",
  },
};
