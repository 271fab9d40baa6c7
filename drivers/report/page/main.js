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
  const figures = drawingsOf(run).filter((drawing) => drawing.chart.isOnPage?.(drawing.rows) ?? true).map((drawing) =>
    new Figure(drawing, partOf(document.body, `figure#${drawing.chart.table}`),
      (name, value) => forEachFigure((figure) => figure.choose(name, value))));
  for (const unused of document.querySelectorAll("figure[hidden]")) unused.remove();
  forEachFigure((figure) => figure.fit());
  addEventListener("resize", () => {
    if (waiting < 2 && !matchMedia("print").matches) forEachFigure((figure) => figure.fit());
  });
}

/** Paper has nothing to unfold. */
function unfoldForPrint() {
  const folded = [.../** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll(".help"))].filter((details) => !details.open);
  for (const details of folded) details.open = true;
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
}

/** The verdict is its first sentence, or runs on to the one that gives the score. @param {HTMLElement} conclusion */
function stressVerdict(conclusion) {
  const text = conclusion.textContent ?? "";
  const [verdict, ...rest] = text.split(/(?<=\.)(?= [A-Z])/);
  const scored = rest.slice(0, 2).findIndex((sentence) => /(model|procedure) had an? /.test(sentence));
  conclusion.replaceChildren(element("strong", {}, verdict, ...rest.splice(0, scored + 1)), element("span", {}, ...rest));
}

/** Sets a section's small tables one beneath another. @param {Element} answer */
function stackTables(answer) {
  const tables = answer.querySelectorAll(".small, .fixed:not(#table-differences)");
  const stack = element("div", { className: "stack" });
  tables[0]?.before(stack);
  stack.append(...tables);
}

document.querySelectorAll(".answer").forEach(stackTables);
addEventListener("beforeprint", unfoldForPrint);
stressVerdict(partOf(document.body, ".conclusion"));
for (const table of document.querySelectorAll(".table")) {
  if (table.querySelector("script")) new DataTable(table);
  signScrolling(table);
}
const chartData = document.getElementById("chart-data");
if (chartData) showFigures(unpackedRun(jsonOf(chartData)));
else document.body.dataset.drawn = "true";
