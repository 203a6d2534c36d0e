"""Any table, saved by another program in any format, gives the same features."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from counterpoise.tables import Encoder, as_table, read_cells, read_table
from tests.tables.writers import WRITERS, mixed_table


@pytest.mark.parametrize("seed", range(6))
def test_a_table_gives_the_same_features_in_every_format(seed):
    rng = np.random.default_rng(seed)
    frame = mixed_table(int(rng.integers(8, 60)), seed)
    frame = frame[["amount", *rng.permutation(frame.columns[1:])[: rng.integers(4, 10)]]]
    table = as_table(frame)
    encoder = Encoder.fit(table)
    expected = encoder.transform(table.frame)
    assert {column.name.partition("[")[0] for column in encoder.columns} == set(frame)

    for format, write in WRITERS.items():
        uploaded = read_table(content := write(frame))
        refitted = Encoder.fit(uploaded)
        scored = encoder.encode(read_cells(content, columns=encoder.columns))

        assert refitted.feature_names == encoder.feature_names, format
        assert_allclose(refitted.transform(uploaded.frame), expected, rtol=1e-12, err_msg=format)
        assert_allclose(scored.X, expected, rtol=1e-12, err_msg=f"{format}, scored")
