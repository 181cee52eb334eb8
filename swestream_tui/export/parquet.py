"""Rows as Parquet: one file, or the folder of a data set on the Hugging Face Hub. Everything here blocks.

Both are made from the rows' JSON lines, so all three hold the same, and a release can be written again as either.
"""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow
import pyarrow.parquet

from swestream_tui.catalogue.finished import Split
from swestream_tui.export.rows import Row

GROUP_BYTES = 16 * 2**20
"""Of JSON. One row group is in memory at a time."""
GROUPS_A_FILE = 64
# The types are given, because a column whose lists are all empty in one group would be inferred as another type.
_TYPES = {
    str: pyarrow.string(),
    int: pyarrow.int64(),
    float: pyarrow.float64(),
    bool: pyarrow.bool_(),
    list: pyarrow.list_(pyarrow.string()),
}


def write_file(lines: Path, path: Path) -> None:
    groups = _groups(lines)
    first = next(groups, [])
    schema = _schema(first[0] if first else {"instance_id": ""})
    with pyarrow.parquet.ParquetWriter(path, schema, compression="zstd") as writer:
        for group in chain([first], groups):
            writer.write_table(pyarrow.Table.from_pylist(group, schema))


def write_hub(lines: Path, folder: Path) -> None:
    """Writes `data/SPLIT-NUMBER.parquet`, as the card's `configs` name them."""
    (folder / "data").mkdir(parents=True)
    for split in Split:
        groups = _groups(lines, split)
        for number, first in enumerate(groups):
            schema, path = _schema(first[0]), folder / "data" / f"{split}-{number:05}.parquet"
            with pyarrow.parquet.ParquetWriter(path, schema, compression="zstd") as writer:
                for _, group in zip(range(GROUPS_A_FILE), chain([first], groups), strict=False):
                    writer.write_table(pyarrow.Table.from_pylist(group, schema))


def _schema(row: Row) -> pyarrow.Schema:
    return pyarrow.schema({name: _TYPES[type(value)] for name, value in row.items()})


def _groups(lines: Path, split: Split | None = None) -> Iterator[list[Row]]:
    group, size = [], 0
    with lines.open("rb") as file:
        for line in file:
            if (row := json.loads(line))["split"] == split or not split:
                group.append(row)
                size += len(line)
            if size >= GROUP_BYTES:
                yield group
                group, size = [], 0
    if group:
        yield group
