// A chart on the page, with its choices and its buttons.
"use strict";

/** @param {string} name @param {Blob} content */
function download(name, content) {
  element("a", { href: URL.createObjectURL(content), download: name }).click();
}

/** At three times the size, for print. @param {Blob} svg @returns {Promise<Blob>} */
async function asPng(svg) {
  const image = element("img", { src: URL.createObjectURL(svg) });
  await image.decode();
  const canvas = element("canvas", { width: 3 * image.width, height: 3 * image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) => canvas.toBlob((png) => (png ? resolve(png) : reject(new Error("no PNG")))));
}

/** Makes a mark's description its tooltip, once it is needed. @param {Event} event */
function addTooltip({ target }) {
  if (!(target instanceof SVGGeometryElement) || target.firstChild || !target.hasAttribute("aria-label")) return;
  const title = target.appendChild(document.createElementNS(target.namespaceURI, "title"));
  title.textContent = target.getAttribute("aria-label");
}

class Figure {
  /** @param {Drawing} drawing @param {HTMLElement} place @param {(name: string, value: string) => void} onChoice */
  constructor(drawing, place, onChoice) {
    this.drawing = drawing;
    /** The choices of the picture that is on screen. @type {Chosen} */
    this.shown = {};
    this.room = 0;
    this.draws = 0;
    this.picture = element("div", { className: "chart", onpointerover: addTooltip });
    this.caption = element("figcaption");
    const choices = element("div", { className: "controls" });
    this.selects = drawing.choices.filter(({ values }) => values.length > 1).map(({ name, values, first }) => {
      const select = addChoice(choices, name, values, drawing.unnamed, choiceLabel(name));
      select.value = first;
      select.addEventListener("change", () => onChoice(name, select.value));
      return select;
    });
    this.zoom = element("button", { hidden: true, onclick: () => this.toggleSize() }, "Full size");
    const buttons = element("div", { className: "controls" },
      element("button", { onclick: () => this.save("svg") }, "Save as SVG"),
      element("button", { onclick: () => this.save("png") }, "Save as PNG"), this.zoom);
    this.element = place;
    place.append(element("h3", {}, drawing.chart.title), choices, this.picture, this.caption, buttons);
    place.hidden = false;
    this.element.style.setProperty("--width", `${drawing.width}px`);
  }

  chosen() {
    return Object.fromEntries(this.selects.map(({ name, value }) => [name, value]));
  }

  /** Follows a choice, if this figure offers it. @param {string} name @param {string} value */
  async choose(name, value) {
    const select = this.selects.find((one) => one.name === name);
    if (!select || ![...select.options].some((option) => option.value === value)) return;
    select.value = value;
    await this.draw();
  }

  async fit() {
    if (this.element.clientWidth !== this.room) await this.draw();
  }

  async draw() {
    const turn = ++this.draws;
    this.room = this.element.clientWidth;
    const chosen = this.chosen();
    const { svg, width, caption, scrolls } = await this.drawing.forScreen(chosen, this.room);
    if (turn !== this.draws) return;
    this.shown = chosen;
    this.picture.replaceChildren(new DOMParser().parseFromString(svg, "image/svg+xml").documentElement);
    this.caption.textContent = caption;
    this.zoom.hidden = scrolls || width < 1.15 * this.room;
    this.picture.classList.toggle("scrolls", scrolls);
    this.picture.tabIndex = this.picture.matches(".scrolls, .full-size") ? 0 : -1;
  }

  toggleSize() {
    const isFull = this.picture.classList.toggle("full-size");
    this.picture.tabIndex = isFull ? 0 : -1;
    this.zoom.textContent = isFull ? "Fit to the page" : "Full size";
  }

  /** @param {"svg" | "png"} format */
  async save(format) {
    const chosen = this.shown;
    const svg = new Blob([await this.drawing.forPaper(chosen)], { type: "image/svg+xml" });
    download(`${this.drawing.fileStem(chosen)}.${format}`, format === "svg" ? svg : await asPng(svg));
  }
}
