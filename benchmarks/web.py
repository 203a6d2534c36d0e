"""Seconds from a click on the web page to its result on screen, the server's work included.

uv run python -m benchmarks.web [ROWSxCOLUMNS ...]
"""

import sys
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.harness import print_row, timed
from tests.fixtures.browser import card, downloaded, follow, press, running_browser
from tests.fixtures.server import running_server
from tests.fixtures.tables import rare_table

SHAPES = ["5000x10", "2000x500", "300000x20"]
# Playwright's own waits look only twice a second.
SHOWN = """async (text) => {
  while (!document.body.textContent.includes(text)) await new Promise((go) => setTimeout(go, 10));
  await new Promise(requestAnimationFrame);
}"""
MOVES = """() => {
  const slider = document.getElementById("threshold"), start = performance.now();
  for (let move = 0; move < 100; move++) {
    slider.value = slider.max * move / 100;
    slider.dispatchEvent(new Event("input"));
    document.body.offsetHeight;  // Forces the layout.
  }
  return (performance.now() - start) / 100 / 1000;
}"""
REPRICING = """async () => {
  const price = document.querySelector("[data-name=false_negative] input");
  const start = performance.now();
  const plot = () => document.querySelector("[aria-label=Cost] svg");
  for (let miss = 2; miss < 12; miss++) {
    const before = plot();
    price.value = miss;
    price.dispatchEvent(new Event("input", { bubbles: true }));
    while (plot() === before) await new Promise((go) => setTimeout(go, 1));
  }
  return (performance.now() - start) / 10 / 1000;
}"""


def tour(page, url, file):
    seconds = {}

    def step(name, act, shown):
        seconds[name], _ = timed(lambda: (act(), page.evaluate(SHOWN, shown)))

    def choose(label):
        return lambda: page.get_by_label(label).set_input_files(file)

    step("First load", lambda: page.goto(url), "Start with your table")
    step("Reload", page.reload, "Start with your table")
    step("Upload", choose("Drop a file"), "First values")
    target = page.get_by_label("Target", exact=True)
    step("Choose the target", lambda: target.select_option("target"), "Class of interest")
    step("Profile", lambda: press(page, "Profile the table"), "Higher is harder")
    follow(page, "Resample")
    card(page, "Resample")
    step("SMOTE, before and after", lambda: press(page, "Resample"), "After smote")
    follow(page, "Outliers")
    card(page, "Find outliers")
    step("Outliers", lambda: press(page, "Find outliers"), "Most unusual rows")
    follow(page, "Train")
    page.get_by_label("Time budget").fill("3")
    step("Train with a budget of 3 s", lambda: press(page, "Train"), "Save threshold")
    seconds["One move of the slider"] = page.evaluate(MOVES)
    seconds["A new cost, until its plot"] = page.evaluate(REPRICING)
    step("Save the threshold", lambda: press(page, "Save threshold"), "a fixed threshold")
    step("Open the model again", page.reload, "Save threshold")
    seconds["Report"], _ = timed(lambda: downloaded(page, "Download report"))
    step("Try a row", lambda: follow(page, "Use it"), "Chance of")
    step("Its reasons, after that", lambda: None, "What each column adds")
    step("Score the file", choose("Drop a file to score"), "First rows")
    return seconds


def main():
    shapes = [tuple(map(int, shape.split("x"))) for shape in sys.argv[1:] or SHAPES]
    tours = []
    with (
        tempfile.TemporaryDirectory() as folder,
        running_server() as server,
        running_browser() as browser,
    ):
        for n_rows, n_columns in shapes:
            X, y = rare_table(n_rows, n_columns, rare_share=0.04)
            file = Path(folder) / f"{n_rows}x{n_columns}.csv"
            pl.DataFrame(X).with_columns(target=y).write_csv(file, float_precision=4)
            tours.append(tour(browser.new_page(), server.url, file))
    print_row("Step", *(f"{n_rows:,} rows, {n_columns} columns" for n_rows, n_columns in shapes))
    for name in tours[0]:
        print_row(name, *(seconds[name] for seconds in tours))


if __name__ == "__main__":
    main()
