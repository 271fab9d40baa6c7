"use strict";

/** The body has `data-drawn` whenever no figure is waiting to be drawn. @param {Run} run */
function showFigures(run) {
  let queue = Promise.resolve();
  let waiting = 0;
  /** @param {(figure: Figure) => Promise<void>} work */
  const forEachFigure = (work) => {
    delete document.body.dataset.drawn;
    ++waiting;
    queue = queue.then(async () => {
      for (const figure of figures) {
        await work(figure).catch((error) => {
          figure.caption.textContent = `This chart could not be drawn: ${error.message}`;
          console.error(error);
        });
      }
      if (--waiting === 0) document.body.dataset.drawn = "true";
    });
  };
  /** @type {Figure[]} */
  const figures = drawingsOf(run).map((drawing) =>
    new Figure(drawing, (name, value) => forEachFigure((figure) => figure.choose(name, value))));
  partOf(document.body, ".figures").append(...figures.map((figure) => figure.element));
  forEachFigure((figure) => figure.fit());
  addEventListener("resize", () => {
    if (waiting < 2 && !matchMedia("print").matches) forEachFigure((figure) => figure.fit());
  });
}

/** Paper has nothing to unfold. */
function unfoldForPrint() {
  const folded = [...document.querySelectorAll("details")].filter((details) => !details.open);
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
}

addEventListener("beforeprint", unfoldForPrint);
for (const section of document.querySelectorAll("section")) new DataTable(section);
const chartData = document.getElementById("chart-data");
if (chartData) showFigures(unpackedRun(jsonOf(chartData)));
else document.body.dataset.drawn = "true";
