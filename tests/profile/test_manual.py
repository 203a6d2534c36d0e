import re
from pathlib import Path


def test_the_manuals_example_runs(capsys):
    page = (Path(__file__).parents[2] / "docs" / "guides/profile.md").read_text()

    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})

    assert "borderline" in capsys.readouterr().out
