"""Read, type, encode and write tables."""

from counterpoise.tables.cell_stream import CellStream
from counterpoise.tables.cells.labels import Codebook, label_key
from counterpoise.tables.features.encoder import Encoded, Encoder
from counterpoise.tables.frames import as_frame
from counterpoise.tables.locations import Query
from counterpoise.tables.names import match_names
from counterpoise.tables.options import Limits, ReadOptions
from counterpoise.tables.reading import as_table, open_cells, open_table, read_cells, read_table
from counterpoise.tables.retyping import RetypeOptions, Retyping
from counterpoise.tables.spellings import as_written
from counterpoise.tables.table import KNOWN_CASE, PROVENANCE, Column, Table
from counterpoise.tables.table_stream import TableStream
from counterpoise.tables.targets import (
    MAX_CLASSES,
    ClassTarget,
    NumberTarget,
    class_target,
    infer_task,
    number_target,
)
from counterpoise.tables.writing import MEDIA_TYPES, OutputFormat, write_batches

__all__ = [
    "KNOWN_CASE",
    "MAX_CLASSES",
    "MEDIA_TYPES",
    "PROVENANCE",
    "CellStream",
    "ClassTarget",
    "Codebook",
    "Column",
    "Encoded",
    "Encoder",
    "Limits",
    "NumberTarget",
    "OutputFormat",
    "Query",
    "ReadOptions",
    "RetypeOptions",
    "Retyping",
    "Table",
    "TableStream",
    "as_frame",
    "as_table",
    "as_written",
    "class_target",
    "infer_task",
    "label_key",
    "match_names",
    "number_target",
    "open_cells",
    "open_table",
    "read_cells",
    "read_table",
    "write_batches",
]
