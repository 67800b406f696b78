"""Writes flat rows as CSV, JSONL or Parquet."""

import codecs
import json
from collections.abc import Callable
from typing import IO, Any

from ..errors import WrongUsage
from ..text import spreadsheet_safe
from .rows import ExportedRows

_ROW_GROUP_BYTES = 16 * 1024**2


def write_csv(rows: ExportedRows, file: IO[bytes]) -> None:
    """The csv module looks at each character, which takes longer than all the rest of an export."""
    # The byte-order mark is how Excel knows UTF-8; pandas and DuckDB skip it.
    file.write(codecs.BOM_UTF8 + b",".join(map(_csv_cell, rows.columns)) + b"\r\n")
    for batch in rows.batches:
        columns = [_each_once(_csv_cell, cells) for cells in batch]
        file.write(b"\r\n".join(map(b",".join, zip(*columns, strict=True))))
        file.write(b"\r\n")


def _csv_cell(cell: Any) -> bytes:
    text = "" if cell is None else str(spreadsheet_safe(cell))
    if '"' in text or "," in text or "\n" in text or "\r" in text:
        text = '"' + text.replace('"', '""') + '"'
    return text.encode()


def _each_once(function: Callable[[Any], Any], cells: tuple[Any, ...]) -> list[Any]:
    if cells[0] == cells[-1] and cells.count(cells[0]) == len(cells):
        return [function(cells[0])] * len(cells)
    converted = {cell: function(cell) for cell in set(cells)}
    return list(map(converted.__getitem__, cells))


def write_jsonl(rows: ExportedRows, file: IO[bytes]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
    nested = [name for name, kind in rows.columns.items() if kind == "json"]
    for batch in rows.batches:
        records = [dict(zip(rows.columns, row, strict=True)) for row in zip(*batch, strict=True)]
        for record in records:
            for name in nested:
                record[name] = record[name] and json.loads(record[name])
        file.write("".join([f"{encode(record)}\n" for record in records]).encode())


def write_parquet(rows: ExportedRows, file: IO[bytes]) -> None:
    try:
        import pyarrow as pa
        from pyarrow import parquet
    except ImportError:
        raise WrongUsage(
            "Parquet needs pyarrow. Install datasette-evals with its parquet extra, or run: "
            "pip install pyarrow"
        ) from None
    types = {
        "text": pa.string(),
        "integer": pa.int64(),
        "real": pa.float64(),
        "time": pa.timestamp("ms", "UTC"),
        "json": pa.list_(pa.string()),
    }
    schema = pa.schema({name: types[kind] for name, kind in rows.columns.items()})

    def array(kind: str, cells: tuple[Any, ...]) -> Any:
        if kind == "json":
            return pa.array(_each_once(lambda cell: cell and json.loads(cell), cells), types[kind])
        if kind == "real":  # Whole numbers come from SQLite as integers.
            return pa.array([None if cell is None else float(cell) for cell in cells], types[kind])
        return pa.array(cells, pa.string() if kind == "time" else types[kind]).cast(types[kind])

    with parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        waiting = []
        for batch in rows.batches:
            arrays = map(array, rows.columns.values(), batch)
            waiting.append(pa.record_batch(list(arrays), schema=schema))
            if sum(part.nbytes for part in waiting) >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(waiting))
                waiting = []
        writer.write_table(pa.Table.from_batches(waiting, schema))


WRITERS: dict[str, Callable[[ExportedRows, IO[bytes]], None]] = {
    "csv": write_csv,
    "jsonl": write_jsonl,
    "parquet": write_parquet,
}
