import numpy as np
import polars as pl

from counterpoise.profile import project_resampling
from counterpoise.tables import as_table


def test_a_resampled_table_is_drawn_on_the_same_axes_and_shows_its_growth():
    y = np.arange(5000) % 50 == 0
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(5000, 3)) + y[:, None])
    frame = frame.with_columns(y=np.where(y, "rare", "common"))
    numbered = frame.with_row_index("_parent", 1)
    copies = [numbered.filter(y).with_columns(_origin=pl.lit("copy"))] * 4
    resampled = pl.concat([numbered.with_columns(_origin=pl.lit("original")), *copies])

    pictures = project_resampling(as_table(frame), as_table(resampled), "y")

    before, after = (
        [(point.x, point.y) for point in picture.points if point.label == "rare"]
        for picture in (pictures.before, pictures.after)
    )
    assert sorted(after) == sorted(before * 5)
    assert sum(point.origin == "copy" for point in pictures.after.points) == 400
    originals = {(at.x, at.y) for at in pictures.after.points if at.origin == "original"}
    assert originals == {(at.x, at.y) for at in pictures.before.points}
    assert len(pictures.after.points) <= 1502
