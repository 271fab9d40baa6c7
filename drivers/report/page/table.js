// Search, filters and sorting. They work on all of a table's data, of which a part is shown.
"use strict";

const FIRST_ROWS = 100;
const MOST_LETTERS = 200;
const TEXT_ORDER = new Intl.Collator("en", { numeric: true });

/** As figure_text.cpp shows it. @param {Cell} cell */
function shownText(cell) {
  if (typeof cell !== "number") return cell ?? "";
  const size = Math.abs(cell);
  if (size >= 100 && size < 1e9) return String(Math.round(cell));
  const rounded = Number(cell.toPrecision(3));
  if (rounded === 1 && cell !== 1) {
    const decimals = Math.ceil(-Math.log10(Math.abs(1 - cell)));
    if (decimals <= 6) return cell.toFixed(decimals);
    return cell < 1 ? ">0.999999" : "1.000000";
  }
  return size >= 1e9 || (size > 0 && size < 1e-4) ? rounded.toExponential() : String(rounded);
}

/** @param {Cell} cell */
function isEmpty(cell) {
  return cell === null || cell === "";
}

/** An estimate with its interval counts as the estimate. @param {Cell} cell */
function numberOf(cell) {
  return typeof cell === "string" ? Number(cell.replace(/ \(\S+ to \S+\)$|^>/, "")) : Number(cell);
}

/** A column is one of numbers even if empty cells made it text. @param {Cell[]} cells */
function holdsNumbers(cells) {
  return cells.every((cell) => isEmpty(cell) || !Number.isNaN(numberOf(cell)));
}

/** Empty cells come last either way. @param {Cell[]} cells @param {number} sign */
function sortedRows(cells, sign) {
  const byValue = holdsNumbers(cells);
  return [...cells.keys()].sort((first, second) => {
    const [a, b] = [cells[first], cells[second]];
    if (isEmpty(a) || isEmpty(b)) return Number(isEmpty(a)) - Number(isEmpty(b));
    return sign * (byValue ? numberOf(a) - numberOf(b) || 0 : TEXT_ORDER.compare(String(a), String(b)));
  });
}

/** @param {Cell} cell */
function cellElement(cell) {
  const text = shownText(cell);
  if (typeof cell === "number") return element("td", { className: "n", title: String(cell) }, text);
  if (text.length <= 32) return element("td", {}, text);
  const start = [...text].slice(0, MOST_LETTERS).join("");
  // A list of genes breaks after its commas.
  const parts = start.split(/(?<=,)/).flatMap((part) => [part, element("wbr")]);
  if (start === text) return element("td", { className: "long" }, ...parts);
  return element("td", { className: "long", title: text }, ...parts, "…");
}

/** Says when a table has columns beyond its edge, and fades those that the edge cuts. @param {Element} section */
function signScrolling(section) {
  const box = partOf(section, ".scroll");
  const update = () => {
    partOf(section, ".sideways").hidden = box.scrollWidth <= box.clientWidth + 1;
    partOf(section, ".frame").classList.toggle("has-more", box.scrollLeft + box.clientWidth < box.scrollWidth - 1);
  };
  box.addEventListener("scroll", update);
  const observer = new ResizeObserver(update);
  observer.observe(box);
  observer.observe(partOf(section, "table"));
}

class DataTable {
  /** @param {Element} section */
  constructor(section) {
    /** @type {{filters: string[], columns: PackedColumn[]}} */
    const { filters, columns } = jsonOf(partOf(section, "script"));
    this.section = section;
    this.names = columns.map((column) => column.name);
    this.columns = columns.map(cellsOf);
    this.calls = this.columns[this.names.indexOf("call")] ?? [];
    this.order = [...this.columns[0].keys()];
    this.limit = FIRST_ROWS;
    /** What each control asks of a row, and how to say that. @type {Map<Element, {keeps: (row: number) => boolean, words: string}>} */
    this.conditions = new Map();
    /** Each row in lower case, made at the first search. @type {string[] | undefined} */
    this.searched = undefined;
    /** The search whose closest matches come first, until the reader sorts. */
    this.sought = "";

    if (this.order.length === 0) {
      partOf(section, ".scroll").hidden = partOf(section, ".help").hidden = true;
      return;
    }
    if (this.order.length > 10 && !section.matches(".small")) this.addSearch();
    if (this.calls.includes("wrong")) this.addWrongCalls();
    if (this.order.length > 10) filters.forEach((name) => this.addFilter(name));
    section.querySelectorAll("th").forEach((header, column) => this.enableHeader(header, column));
    partOf(section, ".more").addEventListener("click", () => {
      this.limit *= 5;
      this.show();
      if (partOf(section, ".more").hidden) partOf(section, ".scroll").focus();
    });
    this.show();
  }

  addSearch() {
    const ariaLabel = `Search ${partOf(this.section, "h3, summary").textContent}`;
    const input = element("input", { type: "search", placeholder: "Search", ariaLabel, ...UNREMEMBERED });
    partOf(this.section, ".controls").append(input);
    input.addEventListener("input", () => {
      // A number is found both as it is shown and by its further digits.
      const texts = (this.searched ??= this.columns[0].map((_, row) =>
        this.columns.map((cells) => `${shownText(cells[row])}\t${cells[row] ?? ""}`).join("\t").toLowerCase()));
      const typed = input.value.trim();
      const wanted = (this.sought = typed.toLowerCase());
      this.require(input, typed && `“${typed}”`, (row) => texts[row].includes(wanted));
    });
  }

  addWrongCalls() {
    const box = element("input", { type: "checkbox", ...UNREMEMBERED });
    const count = this.calls.filter((call) => call === "wrong").length;
    partOf(this.section, ".controls").append(element("label", {}, box, `only wrong calls (${count})`));
    box.addEventListener("change", () =>
      this.require(box, box.checked ? "wrong calls" : "", (row) => this.calls[row] === "wrong"));
  }

  /** @param {string} name */
  addFilter(name) {
    const cells = this.columns[this.names.indexOf(name)] ?? [];
    if (cells.some((cell) => typeof cell === "number" && !Number.isInteger(cell))) return;
    const values = [...new Set(cells)].filter((cell) => !isEmpty(cell)).map(String).sort(TEXT_ORDER.compare);
    if (values.length < 2) return;
    const label = partOf(this.section, `th[data-column="${name}"]`).textContent?.toLowerCase();
    const select = addChoice(partOf(this.section, ".controls"), name, ["", ...values], "any", label);
    select.addEventListener("change", () => {
      const { value } = select;
      this.require(select, value && `${label} ${value}`, (row) => String(cells[row]) === value);
    });
  }

  /** @param {HTMLElement} header @param {number} column */
  enableHeader(header, column) {
    const cells = this.columns[column];
    header.classList.toggle("n", cells.some((cell) => typeof cell === "number"));
    header.replaceChildren(element("button", {}, header.textContent ?? ""));
    if (cells.every(isEmpty)) {
      header.remove();
      this.section.querySelectorAll("dl div")[column].toggleAttribute("hidden");
    }
    header.addEventListener("click", () => {
      const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      this.section.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      this.order = sortedRows(cells, sign);
      this.sought = "";
      this.showFromTop();
    });
  }

  /**
   * Sets a control's condition; empty `words` lift it.
   * @param {Element} control @param {string} words @param {(row: number) => boolean} keeps
   */
  require(control, words, keeps) {
    if (words) this.conditions.set(control, { keeps, words });
    else this.conditions.delete(control);
    this.showFromTop();
  }

  showFromTop() {
    this.limit = FIRST_ROWS;
    this.show();
    partOf(this.section, ".scroll").scrollTop = 0;
  }

  /** Rows of that name, then with such a cell, then whose name begins so, or holds it. @param {number[]} rows */
  closestFirst(rows) {
    const { sought, columns } = this;
    /** @type {number[][]} */
    const tiers = [[], [], [], [], []];
    for (const row of rows) {
      const name = String(columns[0][row]).toLowerCase();
      const hasCell = columns.some((cells) => typeof cells[row] === "string" && cells[row].toLowerCase() === sought);
      tiers[[name === sought, hasCell, name.startsWith(sought), name.includes(sought), true].indexOf(true)].push(row);
    }
    return tiers.flat();
  }

  show() {
    const conditions = [...this.conditions.values()];
    const kept = this.order.filter((row) => conditions.every(({ keeps }) => keeps(row)));
    const matching = this.sought ? this.closestFirst(kept) : kept;
    const columns = this.columns.filter((cells) => !cells.every(isEmpty));
    const body = element("tbody");
    for (const row of matching.slice(0, this.limit)) {
      const className = this.calls[row] === "wrong" ? "wrong" : "";
      body.append(element("tr", { className }, ...columns.map((cells) => cellElement(cells[row]))));
    }
    partOf(this.section, "tbody").replaceWith(body);
    partOf(this.section, ".more").hidden = matching.length <= this.limit;
    partOf(this.section, ".count").textContent =
      this.countText(matching.length, conditions.map(({ words }) => words).join(" and "));
  }

  /** @param {number} matching @param {string} condition */
  countText(matching, condition) {
    const all = this.order.length;
    const where = partOf(this.section, ".cut").textContent ? " on this page" : "";
    if (matching === 0) return `No row${where} matches ${condition}.`;
    const part = matching > this.limit ? `Showing ${this.limit} of ` : "";
    if (condition) return `${part}${matching} matching ${condition}, of ${all} rows${where}.`;
    return part || (all > 10 && !where) ? `${part}${all} rows${where}.` : "";
  }
}
