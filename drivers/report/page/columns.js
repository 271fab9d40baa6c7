// Reads the tables that packing.cpp writes.
"use strict";

/**
 * @typedef {{name: string, values: (number | null)[], texts?: string[]}} PackedColumn
 * @typedef {{facts: Facts, tables: Record<string, {cut: string, columns: PackedColumn[]}>}} PackedRun
 * @typedef {string | number | null} Cell
 */

/** @param {PackedColumn} column @returns {Cell[]} */
function cellsOf({ values, texts }) {
  return texts ? values.map((place) => texts[Number(place)]) : values;
}

/** @param {PackedRun} packed @returns {Run} */
function unpackedRun({ facts, tables }) {
  /** @type {Run} */
  const run = { ...facts, rows: {}, cuts: {} };
  for (const [name, { cut, columns }] of Object.entries(tables)) {
    /** @type {Row[]} */
    const rows = columns[0].values.map(() => ({}));
    for (const column of columns) {
      cellsOf(column).forEach((cell, k) => {
        rows[k][column.name] = column.texts || Number.isFinite(cell) ? cell : null;
      });
    }
    run.rows[name] = rows;
    run.cuts[name] = cut;
  }
  return run;
}
