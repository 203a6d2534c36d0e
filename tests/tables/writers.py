"""One table as other programs save it. None of these writers is the project's own."""

import gzip
import io

import numpy as np
import pandas as pd


def _saved(write, **options):
    write(file := io.BytesIO(), **options)
    return file.getvalue()


def _arff(frame):
    def kind(cells):
        if cells.dtype.kind == "M":
            return 'date "dd.MM.yyyy HH:mm:ss"' if cells.dt.tz is None else "date"
        return "numeric" if cells.dtype.kind in "if" else "string"

    def cell(value):
        if isinstance(value, pd.Timestamp) and value.tz is None:
            value = f"{value:%d.%m.%Y %H:%M:%S}"
        if not isinstance(value, list) and pd.isna(value):
            return "?"
        return "'" + str(value).replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"

    lines = [f"@attribute '{name}' {kind(cells)}" for name, cells in frame.items()]
    rows = [",".join(map(cell, row)) for row in frame.astype(object).itertuples(index=False)]
    return "\n".join(["@relation table", *lines, "@data", *rows]).encode()


def _as_text(frame, *kinds):
    """For the formats that have no zones, or no durations."""
    chosen = frame.select_dtypes(list(kinds))
    return frame.assign(**{name: cells.astype("str") for name, cells in chosen.items()})


def _xlsx(frame):
    with pd.ExcelWriter(file := io.BytesIO(), "xlsxwriter") as writer:
        writer.book.set_properties({"created": pd.Timestamp("2024-01-01")})
        _as_text(frame, "datetimetz", "timedelta").to_excel(writer, index=False)
    return file.getvalue()


def _json(frame, **options):
    text = _as_text(frame, "datetimetz", "timedelta")
    return text.to_json(date_format="iso", double_precision=15, **options).encode()


WRITERS = {
    "csv": lambda frame: frame.to_csv(index=False).encode(),
    "european csv": lambda frame: frame.to_csv(index=False, sep=";", decimal=",").encode("utf-16"),
    "gzipped tsv": lambda frame: gzip.compress(
        frame.to_csv(index=False, sep="\t").encode(), mtime=0
    ),
    "parquet": lambda frame: _saved(frame.to_parquet, index=False),
    "arrow": lambda frame: _saved(frame.to_feather),
    "json": lambda frame: _json(frame, orient="records"),
    "json lines": lambda frame: _json(frame, orient="records", lines=True),
    "split json": lambda frame: _json(frame, orient="split", index=False),
    "xlsx": _xlsx,
    "arff": _arff,
}


def mixed_table(n_rows, seed=0):
    """Columns of every kind, with gaps in all but the first."""
    rng = np.random.default_rng(seed)
    moments = pd.to_datetime(rng.integers(-(10**9), 2 * 10**9, n_rows), unit="s")
    recent = pd.to_datetime(rng.integers(10**9, 2 * 10**9, n_rows), unit="s", utc=True)
    frame = pd.DataFrame(
        {
            "amount": (rng.normal(size=n_rows) * 10.0 ** rng.integers(-1, 7)).round(4),
            "count": pd.array(rng.integers(0, 10 ** rng.integers(1, 12), n_rows), "Int64"),
            "word": rng.choice(["red", "Grün", "a, b", 'say "hi"', "it's", "x;y", "東京"], n_rows),
            "code": rng.choice(["007", "010", "00501"], n_rows),
            "flag": pd.array(rng.random(n_rows) < 0.5, "boolean"),
            "day": moments.floor("D"),
            "moment": moments,
            "local": recent.tz_convert(rng.choice(["America/New_York", "Asia/Kolkata"])),
            "wait": pd.to_timedelta(rng.integers(-(10**5), 10**6, n_rows), unit="s"),
            "vector": rng.normal(size=(n_rows, 3)).round(4).tolist(),
        }
    )
    is_gap = rng.random(frame.shape) < 0.15
    is_gap[:, 0] = is_gap[:3] = False
    return frame.mask(is_gap)
