"use strict";

/** Okabe and Ito's colours, then more of Paul Tol's: both sets suit colour-blind readers. */
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000",
  "#999933", "#332288", "#882255", "#999999", "#44aa99"];

/** @param {Element} section */
function enableTable(section) {
  const body = section.getElementsByTagName("tbody")[0];
  const rows = [...body.rows];
  const search = section.querySelector("input");
  search?.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    for (const row of rows) {
      row.hidden = ![...row.cells].some((cell) => textOf(cell).toLowerCase().includes(wanted));
    }
  });
  const headers = [...section.querySelectorAll("th")];
  headers.forEach((header, column) => {
    const numeric = rows.every((row) => row.cells[column].className === "n");
    header.classList.toggle("n", numeric);
    header.addEventListener("click", () => {
      const sign = header.ariaSort === "ascending" ? -1 : 1;
      for (const other of headers) other.ariaSort = null;
      header.ariaSort = sign > 0 ? "ascending" : "descending";
      rows.sort((first, second) => {
        const [a, b] = [textOf(first.cells[column]), textOf(second.cells[column])];
        if (a === "" || b === "") return Number(a === "") - Number(b === "");
        return sign * (numeric ? Number(a) - Number(b) : a.localeCompare(b, "en", { numeric: true }));
      });
      body.append(...rows);
    });
  });
}

/** @param {Element} element */
function textOf(element) {
  return (element.textContent ?? "").trim();
}

/** @param {Element} figure */
async function draw(figure) {
  const content = JSON.parse(textOf(figure.getElementsByTagName("script")[0]));
  const place = figure.getElementsByTagName("div")[0];
  if (place.className === "graph") {
    const picture = (await Viz.instance()).renderSVGElement(content);
    const file = new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
    figure.getElementsByTagName("a")[0].href = URL.createObjectURL(file);
    place.append(picture);
    return;
  }
  await vegaEmbed(place, content, {
    renderer: "svg",
    downloadFileName: figure.id,
    actions: { export: true, source: false, compiled: false, editor: false },
    config: {
      font: "system-ui, sans-serif",
      range: { category: COLOURS },
      mark: { color: COLOURS[0], tooltip: true },
      view: { continuousWidth: 260, continuousHeight: 240, stroke: null },
      axis: { labelFontSize: 11, titleFontSize: 12, titleFontWeight: 500, labelLimit: 240, gridColor: "#e8ecef" },
      legend: { labelFontSize: 11, labelLimit: 220 },
    },
  });
}

document.querySelectorAll("section.table").forEach(enableTable);
Promise.all([...document.querySelectorAll("figure")].map(draw)).then(() => {
  document.body.dataset.drawn = "true";
});
