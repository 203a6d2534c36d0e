import io
import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from counterpoise.errors import DamagedModelError
from counterpoise.scoring import HeldOutPredictions, Model
from counterpoise.scoring.storage.archive import read_archive, write_archive
from counterpoise.scoring.storage.record import KINDS
from tests.scoring.cases import TARGETS, blended, mixed_frame
from tests.scoring.damage import entries_of, npy, zipped


def with_manifest(change):
    entries = entries_of(blended().to_bytes())
    manifest = json.loads(entries["manifest.json"])
    change(manifest)
    return zipped(entries | {"manifest.json": json.dumps(manifest)})


@pytest.mark.parametrize("target", TARGETS)
def test_a_stored_model_comes_back_the_same_to_the_last_bit(target):
    model, frame = blended(target), mixed_frame(target, seed=1)[0]
    X = model.encoder.transform(frame)

    loaded = Model.from_bytes(model.to_bytes())

    assert_array_equal(loaded.score_matrix(X), model.score_matrix(X))
    assert_array_equal(loaded.predict(frame), model.predict(frame))
    assert (loaded.lineage, loaded.importance) == (model.lineage, model.importance)
    assert loaded.to_bytes() == model.to_bytes()


def test_labels_keep_their_type():
    for classes in [(False, True), (0, 7), (0.5, 1.0), ("0", "1")]:
        loaded = Model.from_bytes(replace(blended(), classes=classes).to_bytes())

        assert {repr(label) for label in loaded.predict(mixed_frame()[0]).tolist()} == {
            repr(label) for label in classes
        }


def test_shrunk_arrays_keep_every_bit():
    rng = np.random.default_rng(0)
    few = rng.choice([0.0, -0.0, 5e-324, 0.1], (3000, 2))
    held_out = HeldOutPredictions(
        rng.integers(-129, 9, 3000), few, rng.random(3000), np.arange(3000) << 40
    )

    loaded = read_archive(write_archive({}, {"part": held_out}))[1]["part"]

    for name in ("y", "predictions", "weights", "folds"):
        assert getattr(loaded, name).tobytes() == getattr(held_out, name).tobytes()


def test_the_recorded_library_versions_have_no_say_in_the_scores():
    frame = mixed_frame()[0]

    loaded = Model.from_bytes(
        with_manifest(lambda m: m["lineage"].update(libraries={"lightgbm": "9"}))
    )

    assert_array_equal(loaded.predict_proba(frame), blended().predict_proba(frame))


def test_a_file_of_the_first_format_version_scores_as_it_did_when_written():
    model = Model.from_bytes((Path(__file__).parent / "version_1.zip").read_bytes())

    written = model.extras["check"]
    assert_allclose(model.predict_proba(written["rows"]), written["probabilities"], atol=1e-12)


def test_the_formats_page_describes_every_kind_of_part():
    Model.from_bytes(blended().to_bytes())
    page = (Path(__file__).parents[2] / "docs" / "reference/model-format.md").read_text()

    assert [kind for kind in KINDS if f"`{kind}`" not in page] == []


def test_a_newer_file_asks_for_an_upgrade():
    with pytest.raises(DamagedModelError, match=r"version 3.*Upgrade"):
        Model.from_bytes(with_manifest(lambda m: m.update(version=3)))
    with pytest.raises(DamagedModelError, match=r"'oracle'.*newer release"):
        Model.from_bytes(with_manifest(lambda m: m["records"]["blend"].update(kind="oracle")))


def test_truncated_and_foreign_files_are_refused():
    data = blended().to_bytes()
    truncated = [data[:end] for end in range(0, len(data), len(data) // 40)]

    for content in [*truncated, data[:-1], pickle.dumps([1]), zipped({"manifest.json": "[]"})]:
        with pytest.raises(DamagedModelError):
            Model.from_bytes(content)


def test_a_flipped_bit_is_refused_or_changes_nothing():
    data, rng, refused = blended().to_bytes(), np.random.default_rng(0), 0

    for position in rng.integers(len(data), size=80):
        damaged = bytearray(data)
        damaged[position] ^= 1 << rng.integers(8)
        try:
            assert Model.from_bytes(bytes(damaged)).to_bytes() == data
        except DamagedModelError:
            refused += 1

    assert refused > 40


def test_an_array_of_pickled_objects_is_refused():
    entries = entries_of(blended().to_bytes())
    entries["arrays/0.npy"] = npy(np.array([{}], dtype=object))

    with pytest.raises(DamagedModelError, match="no plain array"):
        Model.from_bytes(zipped(entries))


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused():
    buffer = io.BytesIO(blended().to_bytes())
    with zipfile.ZipFile(buffer, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("padding", bytes(65 << 20))

    with pytest.raises(DamagedModelError, match="unpacks to more than"):
        Model.from_bytes(buffer.getvalue())


def test_parts_nested_without_end_are_refused():
    def nest(manifest):
        for _ in range(40):
            parts = [manifest["records"]["blend"]]
            manifest["records"]["blend"] = {"kind": "average", "fields": {"parts": parts}}

    with pytest.raises(DamagedModelError, match="nested too deeply"):
        Model.from_bytes(with_manifest(nest))
