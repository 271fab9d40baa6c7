"""An open report, as its reader sees it and works it by keyboard."""

import contextlib
import time
from pathlib import Path

FAULTS = Path(__file__).with_name("faults.js").read_text().split("exports = ")[1].rstrip(";\n")


class Page:
    def __init__(self, browser, is_phone):
        self.browser = browser
        self.is_phone = is_phone

    def check(self):
        faults = self.browser.evaluate(FAULTS)
        assert not faults, faults

    def each(self, selector, expression, *values):
        """A JavaScript expression in `e`, for each element that is selected."""
        return self.browser.evaluate(
            f"(all, ...values) => [...document.querySelectorAll(all)].map((e) => {expression})",
            selector, *values)

    def text(self, selector):
        [text] = self.each(selector, "e.textContent")
        return text

    @property
    def figures(self):
        return set(self.each("figure", "e.id"))

    def labels(self, figure, within="svg"):
        return self.each(f"#{figure} {within} text", """
            [...e.childNodes].map((line) => line.textContent).join(" ")""")

    def tips(self, figure, within=""):
        return self.each(f"#{figure} {within} path[aria-label]", "e.getAttribute('aria-label')")

    def column(self, table, name):
        """Its cells that are shown, numbers in full."""
        place = self.each(f"#table-{table} th", "e.dataset.column").index(name)
        return self.each(f"#table-{table} td:nth-child({place + 1})", "e.title || e.textContent")

    def rows(self, table):
        """As they are shown, the header first."""
        return self.each(
            f"#table-{table} tr", "[...e.cells].map((cell) => cell.textContent.trim())")

    @property
    def tiles(self):
        return {label: rest for label, *rest in self.each(
            ".tiles li", "[...e.children].map((part) => part.textContent)")}

    def options(self, selector):
        return self.each(f"{selector} option", "e.value")

    def focus(self, selector, text=""):
        """Gives the focus to a control that Tab would reach."""
        assert self.browser.evaluate("""(selector, text) => {
          const found = [...document.querySelectorAll(selector)]
            .find((e) => !text || e.textContent === text);
          found.focus();
          return document.activeElement === found && found.tabIndex === 0;
        }""", selector, text)

    def press(self, selector, key="Enter", text=""):
        self.focus(selector, text)
        self.browser.do("press", key)
        self.browser.settle()

    def choose(self, selector, value):
        """By the arrow keys."""
        [place] = self.each(selector, "e.selectedIndex")
        steps = self.options(selector).index(value) - place
        for _ in range(abs(steps)):
            self.press(selector, "ArrowDown" if steps > 0 else "ArrowUp")
        assert self.each(selector, "e.value") == [value]

    def sort(self, table, column):
        self.press(f"#table-{table} th[data-column={column}] button")

    def search(self, table, words):
        box = f"#table-{table} input[type=search]"
        self.focus(box)
        self.each(box, "e.select()")
        self.browser.do("press", "Backspace")
        self.browser.do("type", words)

    def leave_and_return(self, elsewhere):
        """By the browser's Back, to a page that it must load again."""
        self.browser.evaluate("() => addEventListener('unload', () => {})")
        self.browser.do("open", elsewhere.as_uri())
        self.browser.evaluate("() => void setTimeout(() => history.back(), 50)")
        for _ in range(600):
            time.sleep(0.1)
            with contextlib.suppress(RuntimeError):  # Between the two pages there is none to ask.
                if self.browser.evaluate("() => document.body.dataset.drawn"):
                    return self.browser.settle()
        raise TimeoutError("Back did not return to the report")

    def saved(self, figure, button):
        """The name and the bytes of the file that a button gives."""
        self.press(f"#{figure} button", text=button)
        for _ in range(1200):
            files = list(self.browser.downloads.iterdir())
            if len(files) == 1 and files[0].suffix in (".svg", ".png") and files[0].stat().st_size:
                content = files[0].read_bytes()
                files[0].unlink()
                return files[0].name, content
            time.sleep(0.05)
        raise TimeoutError(f"{button} gave {files}")
