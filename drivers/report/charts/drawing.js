// A chart with a run's rows: what the reader can choose, and the picture of each choice.
"use strict";

/** In the page's order. */
const CHARTS = [
  TUNING_CHARTS.sweep, GENE_CHARTS.weights, GENE_CHARTS.inclusion, TUNING_CHARTS.ladder, TUNING_CHARTS.deviance,
  TUNING_CHARTS.path, SCORE_CHARTS.metrics, ...Object.values(OUTCOME_CHARTS), SCORE_CHARTS.roc,
  SCORE_CHARTS.precisionRecall, SCORE_CHARTS.calibration, SCORE_CHARTS.confusion, GENE_CHARTS.frequencies,
  TUNING_CHARTS.panelSize, SCORE_CHARTS.permutations, SCORE_CHARTS.shuffled, ...Object.values(SAMPLE_CHARTS),
  ...Object.values(HEAT_MAPS), ...Object.values(ENRICHMENT_CHARTS),
];

/**
 * @typedef {{name: string, values: string[], first: string, filters: boolean}} Choice
 * @typedef {Record<string, string>} Chosen A value for each choice; its first, where there is none.
 */

class Drawing {
  /** @param {Chart} chart @param {Run} run */
  constructor(chart, run) {
    this.chart = chart;
    this.run = run;
    this.rows = chart.prepare?.(run.rows[chart.table]) ?? run.rows[chart.table];
    this.width = typeof chart.width === "number" ? chart.width : chart.width(this.rows);
    /** @type {Choice[]} */
    this.choices = (chart.by ?? []).flatMap((name) => this.choiceOf(name));
    const classes = inClassOrder(run, valuesOf(this.rows, "class"));
    if (chart.stresses && classes.length > 2) this.choices.push({ name: "class", values: ["", ...classes], first: "", filters: false });
  }

  /** A class without rows is offered too, so that its absence is seen. @param {string} name @returns {Choice[]} */
  choiceOf(name) {
    const { classes, bestMethod } = this.run;
    let values = valuesOf(this.rows, name);
    if (values.every((value) => !value)) return [];
    if (name === "class" && classes.length > 2) values = distinct([...values.filter((value) => !value), ...classes, ...values]);
    const first = name === "method" && values.includes(bestMethod) ? bestMethod : this.rows[0][name];
    return [{ name, values, first, filters: true }];
  }

  /** Every combination of the choices that pick rows. */
  versions() {
    /** @type {Chosen[]} */
    let versions = [{}];
    for (const { name, values } of this.choices.filter(({ filters }) => filters))
      versions = versions.flatMap((chosen) => values.map((value) => ({ ...chosen, [name]: value })));
    return versions;
  }

  /** Such as weights-02-CD19_B. The number keeps similar names apart. @param {Chosen} chosen */
  fileStem(chosen) {
    const parts = this.choices.filter(({ name, values }) => values.length > 1 && chosen[name]).map(({ name, values }) => {
      const word = chosen[name].replace(/[^A-Za-z0-9-]+/g, "_").replace(/^_|_$/g, "").slice(0, 40);
      const number = String(values.filter(Boolean).indexOf(chosen[name]) + 1).padStart(2, "0");
      return name === "class" ? [number, word].filter(Boolean).join("-") : word;
    });
    return [this.chart.table, ...parts].join("-");
  }

  /** @param {Chosen} chosen @param {number} room @param {number} labelRoom */
  async draw(chosen, room, labelRoom) {
    const picks = this.choices.map((choice) => ({ ...choice, value: chosen[choice.name] ?? choice.first }));
    const rows = this.rows.filter((row) => picks.every(({ name, value, filters }) => !filters || row[name] === value));
    const heading = picks.filter(({ value, filters }) => value || filters)
      .map(({ name, value }) => (value ? `${name}: ${value}` : "all classes together")).join(" · ");
    /** @type {View} */
    const view = { run: this.run, rows, stressed: picks.find(({ filters }) => !filters)?.value ?? "", room, labelRoom, notes: [] };
    const panels = rows.length > 0
      ? await Promise.all(this.chart.panels(view).map(rendered))
      : [textPicture(this.chart.nothing ?? "There is nothing to draw.", room)];
    const caption = [this.chart.caption, this.run.cuts[this.chart.table], ...view.notes].filter(Boolean).join(" ");
    return { ...composed(this.chart.title, [heading ? [textPicture(heading, room)] : [], panels], room), caption };
  }

  /** @param {Chosen} chosen @param {number} room */
  forScreen(chosen, room) {
    return this.draw(chosen, room, 0.42 * room);
  }

  /** The same at any width of the page, and with whole names. @param {Chosen} chosen */
  async forPaper(chosen) {
    const room = this.chart.table in HEAT_MAPS ? WHOLE : Math.max(this.width, HALF);
    return (await this.draw(chosen, room, 420)).svg;
  }
}

/** @param {Run} run */
function drawingsOf(run) {
  return CHARTS.filter(({ table }) => table in run.rows).map((chart) => new Drawing(chart, run));
}
