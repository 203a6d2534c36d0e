import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs" / "guides/tables.md").read_text()


def test_the_examples_print_what_their_comments_say(capsys):
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(example, {})

        assert capsys.readouterr().out.splitlines() == re.findall(r"# (.*)", example)
