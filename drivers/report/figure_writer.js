// What figures.cpp runs in Node.js.
"use strict";

/**
 * With no canvas to measure text, a little more than Helvetica needs.
 * @param {{fontSize?: number}} style @param {string} text
 */
function estimatedWidth({ fontSize = 11 }, text) {
  let ems = 0;
  for (const letter of String(text)) {
    if (/[ijlftrI .,:;/()'|-]/.test(letter)) ems += 0.38;
    else if (/[A-LN-VX-Z+=<>]/.test(letter)) ems += 0.74;
    else ems += /[^mwMW%@\u{2e80}-\u{10ffff}]/u.test(letter) ? 0.62 : 1;
  }
  return ems * fontSize;
}

/** Prints a JSON object of each file's name and content. @param {PackedRun} packed */
async function printFigures(packed) {
  vega.textMetrics.width = estimatedWidth;
  /** @type {Record<string, string>} */
  const files = {};
  for (const drawing of drawingsOf(unpackedRun(packed))) {
    for (const chosen of drawing.versions()) files[`${drawing.fileStem(chosen)}.svg`] = await drawing.forPaper(chosen);
  }
  console.log(JSON.stringify(files));
}
