"use strict";

/**
 * Okabe and Ito's seven colours, then those that lie farthest from the others under normal, protan,
 * deutan and tritan vision alike. Series that share a dash or a shape lie about twice as far apart.
 */
const COLOURS = [
  "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#4b0096", "#0f3c00", "#d2c378",
  "#690f2d", "#7869f0", "#782d69", "#a5a569", "#a55a96", "#f0b496", "#a50f96", "#963c00", "#5a3cc3", "#1e694b",
  "#96784b", "#b4c3e1", "#d23cc3", "#96d23c", "#ff87a5", "#d278ff", "#96001e", "#c3963c", "#b41e4b", "#5a0f69",
];
const DASHES = [[1, 0], [7, 2], [2, 2], [8, 2, 2, 2], [4, 4]];
const SHAPES = ["circle", "square", "triangle-up", "diamond", "cross"];

const [BLUE, ORANGE, , , , RED] = COLOURS;
const INK = "#1c2329";
const GREY = "#8b949c";
const PALE = "#d5dade";
const FONT = "Helvetica, Arial, sans-serif";

/** The look of the k-th series. When the colours recur, the patterns shift. @param {number} k */
function lookOf(k) {
  const pattern = (k + Math.floor(k / COLOURS.length)) % DASHES.length;
  return { colour: COLOURS[k % COLOURS.length], dash: DASHES[pattern], shape: SHAPES[pattern] };
}
