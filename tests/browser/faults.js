// Run in a page, or in a saved chart, it lists what a reader could not read.
"use strict";

module.exports = () => {
  const faults = [];
  const root = document.documentElement;
  // Firefox's getBoundingClientRect adds a pixel on each side of a label.
  const boxOf = (label) => {
    const { x, y, width, height } = label.getBBox();
    const corners = [[x, y], [x + width, y], [x + width, y + height], [x, y + height]];
    return new DOMQuad(...corners.map((corner) => new DOMPoint(...corner).matrixTransform(label.getScreenCTM()))).getBounds();
  };
  if (document.body && root.scrollWidth > root.clientWidth) faults.push("the page scrolls sideways");
  if (document.querySelector("b, parsererror")) faults.push("a name became markup");
  for (const term of document.querySelectorAll("dt")) {
    if (!term.nextElementSibling.textContent) faults.push(`${term.textContent} is not explained`);
  }
  for (const table of document.querySelectorAll(".table")) {
    const box = table.querySelector(".scroll");
    const isSigned = table.querySelector(".frame.has-more") && !table.querySelector(".sideways").hidden;
    if (box.checkVisibility() && box.scrollLeft === 0 && box.scrollWidth > box.clientWidth + 1 && !isSigned) faults.push(`${table.id} scrolls without a sign`);
  }
  for (const link of document.querySelectorAll("nav a")) {
    if (!document.querySelector(`${link.hash} :is(figure, table, li, pre)`)) faults.push(`${link.hash} has no answer`);
  }
  for (const figure of document.body ? document.querySelectorAll("figure") : [root]) {
    const svg = figure === root ? root : figure.querySelector("svg");
    const frame = svg.getBoundingClientRect();
    const isGraph = svg.querySelector(".graph");
    if (!isGraph && frame.width < 0.9 * svg.viewBox.baseVal.width) faults.push(`${figure.id} is shrunk to fit`);
    if (svg.querySelectorAll(".role-mark > *, .node").length === 0) faults.push(`${figure.id} is empty`);
    const labels = [...svg.querySelectorAll("text:not([opacity='0'])")]
      .filter((label) => label.textContent.trim())
      .map((label) => ({ text: label.textContent, box: boxOf(label) }));
    // A label's box is a little larger than its letters.
    const slack = 3;
    const overlap = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]) > slack;
    labels.forEach(({ text, box }, k) => {
      const outside = Math.max(frame.left - box.left, frame.top - box.top, box.right - frame.right, box.bottom - frame.bottom);
      if (outside > slack) faults.push(`${figure.id} clips "${text}"`);
      const other = labels.slice(0, k).find((one) => overlap(box, one.box, "left", "right") && overlap(box, one.box, "top", "bottom"));
      if (other) faults.push(`in ${figure.id}, "${text}" collides with "${other.text}"`);
    });
  }
  return faults;
};
