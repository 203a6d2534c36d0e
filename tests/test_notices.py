import copy
import pickle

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
