import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["guides/explain.md", "guides/capacity.md", "guides/monotone.md"])
def test_the_examples_run(page, capsys):
    names = {}

    for example in re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL):
        exec(example, names)

    assert capsys.readouterr().out
