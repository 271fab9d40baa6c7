// A chart with a run's rows: what the reader can choose, and the picture of each choice.
"use strict";

/** catalogue.json gives each its place on the page. */
const CHARTS = [GENE_CHARTS, HEAT_MAPS, SCORE_CHARTS, OUTCOME_CHARTS, CLINICAL_CHARTS, TUNING_CHARTS, SAMPLE_CHARTS, ENRICHMENT_CHARTS]
  .flatMap((charts) => Object.values(charts));

/** @param {string} column */
function choiceLabel(column) {
  return column === "horizon" ? "time" : column;
}

/**
 * @typedef {{name: string, values: string[], first: string, filters: boolean}} Choice
 * @typedef {Record<string, string>} Chosen A value for each choice; its first, where there is none.
 */

class Drawing {
  /** @param {Chart} chart @param {Run} run */
  constructor(chart, run) {
    this.chart = chart;
    this.run = run;
    this.rows = chart.prepare?.(run.rows[chart.table], run) ?? run.rows[chart.table];
    this.unnamed = chart.unnamed ?? "all classes together";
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
      const method = name === "method" ? new Map(this.run.methodNames).get(chosen[name]) : undefined;
      const word = (method ?? chosen[name]).replace(/[^A-Za-z0-9-]+/g, "_").replace(/^_|_$/g, "").slice(0, 40);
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
      .map(({ name, value }) => (value ? `${choiceLabel(name)}: ${value}` : this.unnamed)).join(" · ");
    /** @type {View} */
    const view = { run: this.run, rows, stressed: picks.find(({ filters }) => !filters)?.value ?? "", room, labelRoom, notes: [] };
    const panels = rows.length > 0
      ? await Promise.all(this.chart.panels(view).map(rendered))
      : [textPicture(this.chart.nothing ?? "There is nothing to draw.", room)];
    const caption = [this.chart.caption, this.run.cuts[this.chart.table], ...view.notes].filter(Boolean).join(" ");
    return { ...composed(this.chart.title, [heading ? [textPicture(heading, room)] : [], panels], room), caption, scrolls: view.scrolls ?? false };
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
  return CHARTS.filter(({ table }) => table in run.rows).map((chart) => new Drawing(chart, run)).filter(({ rows }) => rows.length > 0);
}
