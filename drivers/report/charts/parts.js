// What a chart is, and the pieces of Vega-Lite that several share.
"use strict";

/**
 * @typedef {Record<string, any>} Row
 * @typedef {Record<string, any>} Spec
 *
 * @typedef {object} Facts
 * @property {string[]} classes
 * @property {string} positive Of two classes.
 * @property {string} bestMethod
 * @property {Record<string, {label: string, meaning: string, isLoss: boolean, isCalibration: boolean}>} metrics The main ones first.
 * @property {[string, string][]} methodNames Each label that differs from its method's name, and that name.
 * @property {number[]} horizons
 *
 * @typedef {Facts & {rows: Record<string, Row[]>, cuts: Record<string, string>}} Run
 *
 * @typedef {object} View What a chart is asked to draw.
 * @property {Run} run
 * @property {Row[]} rows Those of the reader's choices.
 * @property {string} stressed The class to bring forward, if any.
 * @property {number} room The width, in pixels.
 * @property {number} labelRoom How much of it names may take.
 * @property {string[]} notes For the caption; a chart adds what it had to leave out.
 * @property {boolean} [scrolls] A chart sets it if it is wider than the room and must not shrink.
 *
 * @typedef {object} Chart It appears if a run has its table.
 * @property {string} table
 * @property {string} title
 * @property {string} caption
 * @property {number | ((rows: Row[]) => number)} width
 * @property {string[]} [by] The columns of which the reader chooses one value.
 * @property {boolean} [stresses] All classes are drawn together, and the reader can bring one forward.
 * @property {string} [nothing] What it means that a choice has no rows.
 * @property {string} [unnamed] What it means that a row has no class.
 * @property {(rows: Row[]) => boolean} [isOnPage] Otherwise it is only among the saved figures.
 * @property {(rows: Row[], run: Run) => Row[]} [prepare]
 * @property {(view: View) => (Spec | {dot: string})[]} panels They are set side by side, as far as they fit.
 */

/** Widths, as shares of the page. */
const [THIRD, HALF, WHOLE] = [350, 548, 1132];
/** What an axis of numbers takes beside a plot. */
const AXIS_ROOM = 62;

/** @param {Row[]} rows @param {string} column */
function valuesOf(rows, column) {
  return distinct(rows.map((row) => row[column]));
}

/** @param {number | null} value */
function brief(value) {
  if (value === null) return "none";
  const rounded = Number(value.toPrecision(3));
  return String(rounded === 1 ? Number(value.toPrecision(7)) : rounded);
}

/** @param {number} estimate @param {number | null} low @param {number | null} high */
function withEnds(estimate, low, high) {
  return low === null ? brief(estimate) : `${brief(estimate)} (${brief(low)} to ${brief(high)})`;
}

/** A line at a value of x or y. @param {"x" | "y"} channel @param {number} value */
function ruleAt(channel, value, dash = [1, 0]) {
  return {
    data: { values: [{ at: value }] }, mark: { type: "rule", color: GREY, strokeDash: dash },
    encoding: { [channel]: { field: "at", type: "quantitative" } },
  };
}

/** The area of a point that stands for some samples. @param {Row[]} rows */
function bySamples(rows) {
  const most = rows.reduce((largest, row) => Math.max(largest, row.samples), 10);
  return quantity("samples", null, { legend: null, scale: { type: "pow", exponent: most > 1000 ? 0.3 : 0.7, domain: [1, most], range: [8, 170] } });
}

/** Rows with further fields, among them a mark's `tip`. @param {Row[]} rows @param {(row: Row, k: number) => Row} more */
function dataOf(rows, more) {
  return { values: rows.map((row, k) => ({ ...row, ...more(row, k) })) };
}

const TIP = { description: { field: "tip" } };
const COUNTS = { axis: { tickMinStep: 1, format: ",d" } };
const SHARES = { scale: { domain: [0, 1] }, axis: { tickCount: 5 } };
const FREE = { scale: { zero: false }, axis: { format: ".6~g" } };

/** @param {string} field @param {string | null} title @param {Spec} more */
function quantity(field, title = field, more = {}) {
  return { field, type: "quantitative", title, ...more };
}

/** The width of a plot beside its labels. @param {View} view */
function plotWidth({ room }, labels = AXIS_ROOM) {
  return Math.max(room < THIRD + 20 ? 100 : 220, room - labels - 14);
}

/** A dashed line through the corners. @param {number} least @param {number} most */
function diagonal(least, most) {
  return {
    data: { values: [{ at: least }, { at: most }] },
    mark: { type: "line", color: GREY, strokeDash: [4, 4], strokeWidth: 1 },
    encoding: { x: { field: "at", type: "quantitative" }, y: { field: "at", type: "quantitative" } },
  };
}

/** The known classes in their order, then any others. @param {Run} run @param {string[]} names */
function inClassOrder({ classes }, names) {
  return distinct([...classes.filter((name) => names.includes(name)), ...names]);
}

/** Lines or points that differ in colour and in pattern, with their legend. */
class Series {
  /** A class looks the same in every chart. @param {View} view @param {string} column */
  constructor(view, column) {
    const present = valuesOf(view.rows, column).map(String);
    const ofClasses = present.some((name) => view.run.classes.includes(name)) && column === "class";
    const names = ofClasses ? inClassOrder(view.run, present) : present;
    if (column === "cluster") names.sort((a, b) => Number(a) - Number(b));
    const all = ofClasses ? distinct([...view.run.classes, ...names]) : names;
    const room = view.room - AXIS_ROOM;
    this.view = view;
    this.column = column;
    this.labels = new Labels(names, room - 40);
    this.looks = names.map((name) => lookOf(all.indexOf(name)));
    this.colours = this.looks.map(({ colour }, k) => (view.stressed && view.stressed !== names[k] ? PALE : colour));
    const columns = Math.max(1, Math.floor(room / (this.labels.width + 36)));
    this.legend = { orient: "bottom", labelExpr: Labels.LINES, columns: Math.min(columns, names.length), symbolOpacity: 1 };
  }

  /** The view's rows, with the stressed class last and so on top. @param {(row: Row) => string} tipOf */
  data(tipOf = () => "") {
    const { rows, stressed } = this.view;
    const ordered = rows.slice().sort((a, b) => Number(a[this.column] === stressed) - Number(b[this.column] === stressed));
    return dataOf(ordered, (row) => ({
      series: this.labels.keyOf(String(row[this.column])), tip: `${row[this.column]} ${tipOf(row)}`.trim(),
    }));
  }

  /** @param {unknown[]} range @param {Spec} legend */
  channel(range, legend) {
    return { field: "series", type: "nominal", title: null, scale: { domain: this.labels.keys, range }, legend };
  }

  lines() {
    const legend = { ...this.legend, symbolType: "stroke", symbolSize: 600, symbolStrokeWidth: 2.5, clipHeight: this.labels.step - 4 };
    return { color: this.channel(this.colours, legend), strokeDash: this.channel(this.looks.map(({ dash }) => dash), legend), ...TIP };
  }

  points() {
    return { color: this.channel(this.colours, this.legend), shape: this.channel(this.looks.map(({ shape }) => shape), this.legend), ...TIP };
  }

  /** For marks on the lines, which share their legend. */
  dots() {
    return { color: this.lines().color, ...TIP };
  }
}

/**
 * A bar for each row, beside its name.
 * @param {View} view @param {string} column @param {(row: Row) => string} tipOf
 */
function namedBars(view, column, tipOf, { lines = 2, spare = 0 } = {}) {
  const labels = new Labels(view.rows.map((row) => row[column]), view.labelRoom, lines);
  return {
    frame: {
      data: dataOf(view.rows, (row, k) => ({ key: labels.keys[k], tip: `${row[column]}: ${tipOf(row)}` })),
      width: plotWidth(view, labels.width + spare),
      height: { step: labels.step },
    },
    labels,
    y: labels.channel("key"),
  };
}

/**
 * Counts in a grid, shaded by `share`. Columns are numbered if they are the rows again and narrow.
 * @param {View} view
 * @param {{down: string[], across: string[], titles: [string, string], cells: {down: string, across: string, count: number, share: number}[]}} grid
 */
function countGrid(view, { down, across, titles, cells }) {
  const isNumbered = down === across && (down.length > 4 || down.some((name) => widthOf(name) > view.room / 2 / down.length));
  const columns = new Labels(across, Infinity, 1, 11, (name, k) => (isNumbered ? String(k + 1) : name));
  const leastStep = cells.reduce((most, { count }) => Math.max(most, widthOf(String(count), 9)), 10) + 2;
  /** @param {number} room @param {number} lines */
  const labelsIn = (room, lines) => new Labels(down, room, lines, 11, (name, k) => (isNumbered ? `${name} (${k + 1})` : name));
  // The counts come before the names' room, and before the width of the window.
  const spare = view.room - 46 - leastStep * across.length;
  const rows = spare >= 70 && spare < view.labelRoom - 10 ? labelsIn(spare, 4) : labelsIn(view.labelRoom - 10, 3);
  const fitting = (view.room - rows.width - 30) / across.length;
  const step = Math.max(leastStep, Math.min(Math.max(50, columns.width), fitting));
  view.scrolls = step > fitting;
  if (view.scrolls) view.notes.push("Scroll it sideways for the other columns.");
  const fontSize = step < 1.25 * leastStep ? 9 : 11;
  const text = {
    mark: { type: "text", fontSize },
    encoding: { text: { field: "count" }, color: { condition: { test: "datum.share > 0.55", value: "white" }, value: INK } },
  };
  return {
    data: dataOf(cells, (cell) => ({
      y: rows.keyOf(cell.down), x: columns.keyOf(cell.across), tip: `${titles[0]} ${cell.down}, ${titles[1]} ${cell.across}: ${cell.count}`,
    })),
    width: { step }, height: { step: Math.max(rows.step, Math.min(step, 34)) },
    view: { stroke: PALE },
    encoding: {
      x: { ...columns.channel("x", { labelAngle: 0, labelOverlap: true, labelSeparation: 3 }), title: titles[1] },
      y: { ...rows.channel("y"), title: titles[0] },
    },
    layer: [
      { mark: "rect", encoding: { color: quantity("share", null, { legend: null, scale: { scheme: "blues", domain: [0, 1] } }), ...TIP } },
      text,
    ],
  };
}
