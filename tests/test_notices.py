import copy
import pickle
import re
from pathlib import Path

import pytest

from counterpoise.notices import Notice, Warned, Warnings


class Result(Warned):
    warnings: Warnings = []  # noqa: RUF012


@pytest.mark.parametrize(
    "trip",
    [
        lambda result: Result.model_validate_json(result.model_dump_json()),
        lambda result: Result(**result.model_dump()),
        lambda result: pickle.loads(pickle.dumps(result)),
        copy.deepcopy,
    ],
)
def test_codes_stay_beside_their_sentences(trip):
    result = Result(warnings=[Notice("sampled", "Took 5 rows.", n_rows=5), "Stored long ago."])

    assert trip(result).model_dump(mode="json") == {
        "warnings": ["Took 5 rows.", "Stored long ago."],
        "warning_details": [
            {"code": "sampled", "message": "Took 5 rows.", "fields": {"n_rows": 5}},
            {"code": "other", "message": "Stored long ago.", "fields": {}},
        ],
    }


def test_each_code_is_worded_once_and_listed_in_the_manual():
    root = Path(__file__).parents[1]
    sources = [path for part in ("core", "service") for path in (root / part).rglob("*.py")]
    texts = [path.read_text() for path in sources if path.name != "notices.py"]
    rows = re.findall(
        r"^\| (`.*?) \|", (root / "docs" / "reference/warnings.md").read_text(), re.MULTILINE
    )

    codes = [code for text in texts for code in re.findall(r'Notice\(\s*"(\w+)"', text)]

    assert sorted(codes) == sorted(re.findall(r"\w+", " ".join(rows)))
