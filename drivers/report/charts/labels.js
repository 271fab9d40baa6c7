// Users' names on axes and in legends.
"use strict";

/** @template T @param {T[]} values */
function distinct(values) {
  return [...new Set(values)];
}

/** @param {string} text */
function widthOf(text, fontSize = 11) {
  return vega.textMetrics.width({ font: FONT, fontSize }, text);
}

/** How many of the first letters fit; at least one. @param {string[]} letters @param {number} room @param {number} fontSize */
function lettersWithin(letters, room, fontSize) {
  let [fitting, tooMany] = [1, letters.length + 1];
  while (tooMany - fitting > 1) {
    const count = (fitting + tooMany) >> 1;
    if (widthOf(letters.slice(0, count).join(""), fontSize) <= room) fitting = count;
    else tooMany = count;
  }
  return fitting;
}

/**
 * Text in at most `most` lines. If it is too long it keeps its end, where similar names differ.
 * @param {string} text @param {number} room @param {number} most
 */
function linesOf(text, room, most, fontSize = 11) {
  const lines = [];
  let letters = [...text.replace(/\s+/g, " ").trim()];
  while (widthOf(letters.join(""), fontSize) > room && letters.length > 1) {
    const count = lettersWithin(letters, room, fontSize);
    if (lines.length === most - 1) {
      const half = Math.max(1, (count - 2) >> 1);
      return [...lines, `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`];
    }
    const breaks = letters.slice(0, count).map((letter) => " /_-,".includes(letter));
    const afterBreak = breaks.lastIndexOf(true) + 1;
    const end = afterBreak > count / 3 ? afterBreak : count;
    lines.push(letters.slice(0, end).join("").trim());
    letters = [...letters.slice(end).join("").trim()];
  }
  return [...lines, letters.join("")];
}

/**
 * Names as the values of a scale. Vega sees only keys, each a position and then a label's lines, so
 * that no name is taken for another, for an expression or for a property such as "constructor".
 */
class Labels {
  /** @param {string[]} names @param {number} room @param {(name: string, k: number) => string} shown */
  constructor(names, room, mostLines = 2, fontSize = 11, shown = (name) => name) {
    const labels = names.map((name, k) => linesOf(shown(name, k), room, mostLines, fontSize));
    this.fontSize = fontSize;
    this.keys = labels.map((lines, k) => [k, ...lines].join("\n"));
    this.byName = new Map(names.map((name, k) => [name, this.keys[k]]));
    this.width = Math.ceil(labels.flat().reduce((most, line) => Math.max(most, widthOf(line, fontSize)), 0)) + 8;
    /** The height of a row that holds any label. */
    this.step = labels.reduce((most, lines) => Math.max(most, lines.length), 1) * (fontSize + 1) + 4;
  }

  static LINES = "slice(split(datum.value, '\\n'), 1)";

  /** @param {string} name */
  keyOf(name) {
    return this.byName.get(name);
  }

  /** A position channel for a field of keys. @param {string} field @param {Spec | null} axis */
  channel(field, axis = {}) {
    const lineHeight = this.fontSize + 1;
    return {
      field, type: "nominal", title: null, scale: { domain: this.keys },
      axis: axis && {
        labelExpr: Labels.LINES, labelFontSize: this.fontSize, labelLineHeight: lineHeight, ticks: false, labelPadding: 5,
        labelOffset: { expr: `(1 - length(${Labels.LINES})) * ${lineHeight / 2}` }, ...axis,
      },
    };
  }
}
