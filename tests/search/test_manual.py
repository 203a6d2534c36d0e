import re
from pathlib import Path

from counterpoise.search import TrainSpec

DOCS = Path(__file__).parents[2] / "docs"


def test_the_examples_of_the_library_page_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}

    for example in re.findall(
        r"```python\n(.*?)```", (DOCS / "guides/library.md").read_text(), re.DOTALL
    ):
        exec(example, names)

    assert names["model"].predict(names["rows"]).tolist() == [True, False]


def test_every_setting_of_training_is_documented():
    pages = (DOCS / "guides/training.md").read_text() + (DOCS / "guides/regression.md").read_text()

    assert [name for name in TrainSpec.model_fields if f"`{name}`" not in pages] == []
