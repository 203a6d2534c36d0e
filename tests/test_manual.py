import doctest
import inspect
import re
from pathlib import Path

import numpy as np
import pytest

from docs import generate

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
PUBLIC = dict(item for _, modules in generate.PAGES.values() for item in generate.public(modules))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_somewhere():
    broken = [
        (page.name, path.name, anchor)
        for page in PAGES
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]

    assert broken == []


def test_every_page_is_linked_from_another():
    linked = {path for page in PAGES for path, _ in links(page) if path != page}

    assert [page.name for page in PAGES[1:] if page not in linked] == []


def test_the_python_reference_is_current():
    stale = [path.name for path, text in generate.pages() if path.read_text() != text]

    assert stale == [], "Run: uv run python docs/generate.py"


def test_every_public_name_has_a_docstring():
    assert [name for name, thing in PUBLIC.items() if not (thing.__doc__ or "").strip()] == []


EXAMPLES = [
    example
    for name, thing in PUBLIC.items()
    for example in doctest.DocTestFinder().find(
        thing, name, inspect.getmodule(thing), globs={"np": np, thing.__name__: thing}
    )
    if example.examples
]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_the_docstrings_examples_run(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)

    assert runner.run(example).failed == 0


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


# These have tests of their own, which give them a server or check what they print.
TESTED_ELSEWHERE = {"client.md", "library.md", "tables.md"}
GUIDES = [
    page
    for page in PAGES
    if page.parent.name in ("guides", "explanation")
    and page.name not in TESTED_ELSEWHERE
    and python_blocks(page)
]


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: f"{page.parent.name}/{page.name}")
def test_the_guides_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    exec("\n".join(python_blocks(page)), {})

    assert capsys.readouterr().out
