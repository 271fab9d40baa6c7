// Opens a report with no network, and prints what it shows as JSON.
// Usage: node open_report.js CHROMIUM REPORT SEARCH [SCREENSHOT]
"use strict";

const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

async function main([executablePath, report, search, screenshot]) {
  const browser = await chromium.launch({ executablePath });
  const page = await browser.newPage({ offline: true, viewport: { width: 1240, height: 900 } });
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => /^https?:/.test(request.url()) && problems.push(request.url()));
  await page.goto(pathToFileURL(report).href);
  await page.waitForSelector("body[data-drawn]").catch(() => problems.push("not drawn"));
  if (screenshot) await page.screenshot({ path: screenshot, fullPage: true });

  const figures = await page.$$eval("figure", (all) => Object.fromEntries(all.map((figure) => [figure.id, {
    // A curve is one element, so it counts by its points.
    marks: [...figure.querySelectorAll(".role-mark > *, .node")].flatMap((mark) =>
      mark.matches(".mark-line > path") ? mark.getAttribute("d")?.match(/[ML]/g) ?? [] : [mark]).length,
    text: [...figure.querySelectorAll("svg text")].map((label) => label.textContent),
    exports: figure.textContent.includes("Save as SVG"),
  }])));
  const table = page.locator("section.table:has(input)").first();
  const rows = () => table.locator("tbody tr:not([hidden])").evaluateAll(
    (all) => all.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
  const shown = await rows();
  await table.locator("th.n button").last().click();
  const sorted = await rows();
  const sortedBy = await table.locator("th[aria-sort]").evaluate((header) => header.cellIndex);
  await table.locator("input").fill(search);
  const found = await rows();
  const injected = await page.locator("b").count();
  await browser.close();
  console.log(JSON.stringify({ problems, figures, shown, found, injected, sorted: sorted.map((row) => row[sortedBy]) }));
}

main(process.argv.slice(2));
