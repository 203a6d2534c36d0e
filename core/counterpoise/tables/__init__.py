"""Read, type, encode and write tables."""

from counterpoise.tables.encoder import Encoded, Encoder
from counterpoise.tables.labels import Codebook, label_key
from counterpoise.tables.options import Limits, ReadOptions
from counterpoise.tables.reading import as_table, read_table
from counterpoise.tables.table import Column, Table
from counterpoise.tables.targets import (
    ClassTarget,
    NumberTarget,
    class_target,
    infer_task,
    number_target,
)
from counterpoise.tables.writing import MEDIA_TYPES, OutputFormat, write_batches

__all__ = [
    "MEDIA_TYPES",
    "ClassTarget",
    "Codebook",
    "Column",
    "Encoded",
    "Encoder",
    "Limits",
    "NumberTarget",
    "OutputFormat",
    "ReadOptions",
    "Table",
    "as_table",
    "class_target",
    "infer_task",
    "label_key",
    "number_target",
    "read_table",
    "write_batches",
]
