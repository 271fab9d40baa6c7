// From panels to one picture. The page and the saved files both get theirs here.
"use strict";

/** @typedef {{content: string, width: number, height: number}} Picture */

const CHART_STYLE = {
  font: FONT, aria: false, background: null, padding: 4,
  mark: { color: BLUE },
  view: { stroke: null },
  title: { anchor: "start", fontSize: 12, color: INK, subtitleColor: "#56616b" },
  axis: { labelFontSize: 11, titleFontSize: 12, titleFontWeight: "normal", labelLimit: 0, gridColor: "#e8ecef" },
  axisXQuantitative: { labelFlush: false, labelSeparation: 4 },
  legend: { labelFontSize: 11, titleFontWeight: "normal", labelLimit: 0, symbolLimit: 0, offset: 10 },
};

/** @type {ReturnType<typeof Viz.instance> | undefined} */
let graphviz;

/** @param {string} text */
function escapedXml(text) {
  return text.replace(/[<>&"]/g, (letter) => `&#${letter.charCodeAt(0)};`);
}

/** @param {string} svg @returns {Picture} */
function pictureOf(svg) {
  const [, width, height, content] = /<svg[^>]*viewBox="\S+ \S+ (\S+) (\S+)"[^>]*>([^]*)<\/svg>/.exec(svg) ?? [];
  return { content, width: Number(width), height: Number(height) };
}

/** @param {Spec} panel */
async function rendered(panel) {
  if (panel.dot !== undefined) {
    graphviz ??= Viz.instance();
    return pictureOf((await graphviz).renderString(panel.dot, { format: "svg" }));
  }
  const view = new vega.View(vega.parse(vegaLite.compile(panel, { config: CHART_STYLE }).spec), { renderer: "none" });
  const svg = await view.toSVG();
  view.finalize();
  return pictureOf(svg);
}

/** @param {string} text @param {number} room @returns {Picture} */
function textPicture(text, room) {
  const lines = linesOf(text, room - 8, 6, 12);
  const content = lines.map((line, k) =>
    `<text x="4" y="${13 + 15 * k}" font-family="${FONT}" font-size="12" fill="${INK}">${escapedXml(line)}</text>`).join("");
  return { content, width: Math.max(...lines.map((line) => widthOf(line, 12))) + 8, height: 15 * lines.length + 2 };
}

/**
 * Sets each block's pictures in rows no wider than `room`, and the blocks one beneath another.
 * @param {string} title @param {Picture[][]} blocks @param {number} room
 */
function composed(title, blocks, room) {
  const gap = 8;
  let [width, height, content] = [0, 0, ""];
  for (const pictures of blocks) {
    let [left, top] = [0, height];
    for (const picture of pictures) {
      if (left > 0 && left + picture.width > room) [left, top] = [0, height];
      content += `<g transform="translate(${left},${top})">${picture.content}</g>`;
      width = Math.max(width, Math.ceil(left + picture.width));
      height = Math.max(height, Math.ceil(top + picture.height) + gap);
      left += Math.ceil(picture.width) + gap;
    }
  }
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="${width}" ` +
    `height="${height}" viewBox="0 0 ${width} ${height}" role="group" aria-label="${escapedXml(title)}">` +
    `<rect width="${width}" height="${height}" fill="white"/>${content}</svg>\n`;
  // Names may hold characters that XML forbids.
  return { svg: svg.replace(/[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, "\ufffd"), width };
}
