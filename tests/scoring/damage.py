"""Well-formed model files with seeded nonsense inside, which no checksum gives away."""

import io
import json
import zipfile

import numpy as np

ODD_JSON = [None, True, -1, 0, 1, 2, 3, 2**31, 2**70, 0.5, 6.0, 1e308, "", "softmax", [], [[]], {}]


def entries_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def damaged(entries, rng):
    """A file in which one array or one value of the manifest is changed."""
    if rng.random() < 0.5:
        return zipped(entries | {"manifest.json": _changed_manifest(entries["manifest.json"], rng)})
    name = rng.choice([name for name in entries if name.endswith(".npy")])
    return zipped(entries | {name: npy(_changed_array(np.load(io.BytesIO(entries[name])), rng))})


@np.errstate(invalid="ignore")
def _changed_array(array, rng):
    if not array.size or rng.random() < 0.25:
        longer = np.concatenate([array, np.ones_like(array, shape=(1, *array.shape[1:]))])
        forms = [array[:-1], array[:0], array[None], longer, array[::-1], array > 0]
        return forms[rng.integers(len(forms))]
    odd = [np.nan, np.inf, -1.0, 0.0, 1e30]
    if array.dtype.kind != "f":
        odd = [-2, -1, 0, 1, int(array.max()) + 1, 2**31 - 1, -(2**31)]
    array.flat[rng.integers(array.size)] = np.array(rng.choice(odd)).astype(array.dtype)
    return array


def _changed_manifest(text, rng):
    manifest = json.loads(text)
    places = list(_places(manifest))
    holder, key = places[rng.integers(len(places))]
    other_holder, other_key = places[rng.integers(len(places))]
    change = rng.random()
    if change < 0.15:
        del holder[key]
    elif change < 0.3:
        holder[key] = json.loads(json.dumps(other_holder[other_key]))
    else:
        holder[key] = ODD_JSON[rng.integers(len(ODD_JSON))]
    return json.dumps(manifest)


def _places(item):
    if isinstance(item, dict | list) and "array" not in item:
        for key in item if isinstance(item, dict) else range(min(len(item), 3)):
            yield item, key
            yield from _places(item[key])
