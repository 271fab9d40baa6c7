// Heat maps of the best genes.
"use strict";

const LEAST_CELL = 10;

/** As many of the best genes as fit, in the table's order. @param {View} view @param {string} column @param {number} room */
function genesWithin(view, column, room) {
  const ranks = new Map(view.rows.map((row) => [row[column], row.rank]));
  const genes = [...ranks.keys()];
  const most = Math.max(1, Math.floor(room / LEAST_CELL));
  if (genes.length <= most) return genes;
  view.notes.push(`${most} of its ${genes.length} genes fit at this width; the saved chart has all.`);
  return genes.filter((gene, k) => (ranks.get(gene) ?? k + 1) <= most);
}

/** Smaller where the cells are narrow, so that they do not touch. @param {string[]} genes @param {number} room @param {number} step */
function geneLabels(genes, room, step) {
  return new Labels(genes, room, 1, step < 12 ? 9 : 10);
}

/** @param {string} field @param {number} limit */
function diverging(field, limit) {
  const legend = { orient: "bottom", direction: "horizontal", gradientLength: 130, gradientThickness: 10, titleOrient: "left" };
  return quantity(field, field, { scale: { scheme: "blueorange", domain: [-limit, limit], clamp: true }, legend });
}

/** @param {View} view */
function correlationPanels(view) {
  const labelRoom = Math.min(view.labelRoom, view.room < HALF ? 90 : Infinity);
  const room = plotWidth(view, new Labels(valuesOf(view.rows, "a"), labelRoom, 1, 10).width);
  const genes = genesWithin(view, "a", room);
  const step = Math.min(18, room / genes.length);
  const labels = geneLabels(genes, labelRoom, step);
  return [{
    data: dataOf(view.rows.filter(({ a, b }) => labels.keyOf(a) && labels.keyOf(b)),
      ({ a, b, r }) => ({ x: labels.keyOf(a), y: labels.keyOf(b), tip: `${a} and ${b}: r ${brief(r)}` })),
    width: { step }, height: { step }, mark: "rect",
    encoding: { x: labels.channel("x"), y: labels.channel("y"), color: diverging("r", 1), ...TIP },
  }];
}

/**
 * The samples' lines in `count` columns. A heading begins each group and each column, on as many lines as it needs.
 * @param {Row[]} samples @param {number} count @param {number} room
 */
function headedColumns(samples, count, room) {
  /** @param {string} text */
  const headed = (text) => linesOf(text, room, Infinity, 10).map((heading) => ({ heading }));
  const height = Math.ceil((samples.length + valuesOf(samples, "class").flatMap(headed).length) / count);
  /** @type {Row[][]} */
  const columns = [[]];
  samples.forEach((sample, k) => {
    const begins = sample.class !== samples[k - 1]?.class;
    if (columns.length < count && columns[columns.length - 1].length + Number(begins) > height) columns.push([]);
    const lines = columns[columns.length - 1];
    if (begins || lines.length === 0) lines.push(...headed(begins ? sample.class : `${sample.class} (continued)`));
    lines.push(sample);
  });
  return columns;
}

/** A row for each sample, so that there is room for its name and for its class's. @param {View} view */
function expressionPanels(view) {
  const samples = [...new Map(view.rows.map((row) => [row.position, row])).values()];
  const nameRoom = Math.min(view.labelRoom, view.room < HALF ? 110 : Infinity);
  const nameWidth = new Labels(samples.map((row) => row.sample ?? ""), nameRoom, 1, 9).width;
  const needed = Math.max(260, nameWidth + LEAST_CELL * valuesOf(view.rows, "feature").length + 24);
  const count = Math.max(1, Math.min(Math.floor(view.room / needed), Math.ceil(samples.length / 40)));
  const room = view.room / count - nameWidth - 24;
  const shown = genesWithin(view, "feature", view.room < WHOLE ? room : Infinity);
  const step = Math.max(LEAST_CELL, Math.min(18, room / shown.length));
  const genes = geneLabels(shown, view.labelRoom, step);
  return headedColumns(samples, count, 0.85 * room).map((lines, column) => {
    const names = new Labels(lines.map((line) => line.sample ?? ""), nameRoom, 1, 9);
    const keys = new Map(lines.map((line, k) => [line.position, names.keys[k]]));
    const headings = lines.flatMap(({ heading }, k) =>
      (heading === undefined ? [] : [{ y: names.keys[k], text: heading }]));
    const color = diverging("z", 3);
    return {
      width: { step }, height: { step: 11 },
      encoding: { y: names.channel("y", { domain: false, minExtent: nameWidth }) },
      layer: [
        {
          data: dataOf(view.rows.filter((row) => keys.has(row.position) && genes.keyOf(row.feature)), (row) => ({
            x: genes.keyOf(row.feature), y: keys.get(row.position), tip: `${row.feature} in ${row.sample ?? row.class}: ${brief(row.value)}`,
          })),
          mark: "rect",
          encoding: { x: genes.channel("x", { orient: "top", domain: false }), color: column === 0 ? color : { ...color, legend: null }, ...TIP },
        },
        {
          data: { values: headings },
          mark: { type: "text", x: 0, align: "left", fontSize: 10, fontWeight: "bold", color: INK }, encoding: { text: { field: "text" } },
        },
      ],
    };
  });
}

/** @type {Record<string, Chart>} */
const HEAT_MAPS = {
  correlation: {
    table: "correlation", title: "Correlation of the chosen genes", by: ["method"], panels: correlationPanels,
    width: (rows) => (valuesOf(rows, "a").length > 25 ? WHOLE : HALF),
    caption: "Up to 40 of the best genes, over all samples, with correlated ones together. Where each class has genes " +
      "of its own, the classes take turns; features.tsv has all.",
  },
  expression: {
    table: "expression", title: "Expression by outcome", width: WHOLE, by: ["method"], panels: expressionPanels,
    caption: "The same genes, with a row for each sample. z is the value in standard deviations from the gene's mean " +
      "among these samples.",
  },
};
