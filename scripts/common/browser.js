// Drives a headless browser for browser.py: a JSON request on each line in, and an answer on each line out.
// Usage: node browser.js chromium|firefox PROGRAM DOWNLOADS
"use strict";

const { writeFileSync } = require("node:fs");
const { createInterface } = require("node:readline");
const puppeteer = require("puppeteer-core");

function launch(name, executablePath, downloadPath) {
  if (name === "chromium") {
    // Chromium's sandbox refuses to start as root.
    const args = process.getuid() === 0 ? ["--no-sandbox"] : [];
    return puppeteer.launch({ executablePath, args, pipe: true, downloadBehavior: { policy: "allow", downloadPath } });
  }
  const extraPrefsFirefox = {
    "browser.download.folderList": 2,
    "browser.download.dir": downloadPath,
    "browser.download.alwaysOpenPanel": false,
    "browser.download.viewableInternally.enabledTypes": "",
  };
  return puppeteer.launch({ browser: "firefox", executablePath, extraPrefsFirefox, timeout: 120_000 });
}

async function printed(name, page) {
  if (name === "chromium") return page.pdf({ format: "A4" });
  // page.pdf waits for document.fonts.ready, which Firefox at times never resolves. A report loads no font.
  const margin = { top: 0, right: 0, bottom: 0, left: 0 };
  return Buffer.from(await page.mainFrame().browsingContext.print({ page: { width: 21, height: 29.7 }, margin }), "base64");
}

async function main([name, program, downloads]) {
  const browser = await launch(name, program, downloads);
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  const problems = [];
  page.on("console", (message) => /error|warn/.test(message.type()) && problems.push(message.text()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("request", (request) => /^https?:/.test(request.url()) && problems.push(request.url()));
  const actions = {
    resize: (width) => page.setViewport({ width, height: 900 }),
    open: async (address) => void (await page.goto(address)),
    evaluate: (code, values) => page.evaluate(`(${code})(...${JSON.stringify(values)})`),
    press: (key) => page.keyboard.press(key),
    type: (text) => page.keyboard.type(text),
    pdf: async (path) => writeFileSync(path, await printed(name, page)),
    async screenshot(path, selector) {
      await (selector ? (await page.$(selector)).screenshot({ path }) : page.screenshot({ path, fullPage: true }));
    },
  };
  for await (const line of createInterface({ input: process.stdin })) {
    const [action, ...values] = JSON.parse(line);
    const value = await actions[action](...values).catch((error) => void problems.push(error.message));
    console.log(JSON.stringify({ value: value ?? null, problems: problems.splice(0) }));
  }
  await browser.close();
}

main(process.argv.slice(2));
