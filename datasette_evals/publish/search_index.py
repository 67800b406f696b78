"""Keeps a site's search indexes in segments that can be replaced one at a time.

FTS5 forgets a deleted row's words only when it merges all segments, which rewrites the whole index.
So here each segment holds one range of a table's ids. It is built apart, by FTS5 itself, and moved
into the index. If a row of its range changes, it is deleted whole and built again. The tables and
records that this writes are described at https://www.sqlite.org/fts5.html#fts5_data_structures
"""

import math
import sqlite3
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import count, pairwise
from pathlib import Path
from typing import NamedTuple

from ..sqlfiles import statements
from ..store import database, definitions, searched
from ..store.searched import SearchedColumns

_SQL = statements(__file__, "search_index.sql")
# A search fetches one part of the database for each segment, and a publish builds about one
# segment again for each table. These weigh the one against the other.
SEGMENTS = 24
SMALLEST_SEGMENT = 1_000_000  # Characters of text.
_FULL = 0.7  # The share of the usual size from which a segment takes no more rows.
_SEGMENT_SHIFT = 37  # The id of a row of %_data starts with its segment's number.
_TOTALS_ROW, _STRUCTURE_ROW = 1, 10


class Segment(NamedTuple):
    number: int
    first_id: int
    last_id: int
    rows: int  # Of the table, with or without text.
    leaves: int
    totals: list[int]  # The rows that it indexes, then the tokens in each column.


Segments = dict[str, list[Segment]]  # By the name of their source, in the order of their ids.


def update(
    conn: sqlite3.Connection, path: Path, before: Segments, changed: Mapping[str, Sequence[int]]
) -> Segments:
    """`conn` writes to `path`. `changed` has each table's sorted ids of rows that went or came."""
    if not _may_write_segments(conn):
        for index in searched.INDEXES:
            conn.execute(_SQL["command"].format(index=index), ["rebuild"])
        return {}
    sizes = _rows_in_a_segment(conn)
    segments: Segments = {}
    # A site that keeps growing collects segments that have become too small, and then starts anew.
    is_crowded = sum(map(len, before.values())) > 2 * SEGMENTS + len(searched.SOURCES)
    for index in searched.INDEXES:
        if not before:
            conn.execute(_SQL["command"].format(index=index), ["delete-all"])
        sources = [source for source in searched.SOURCES if source.index == index]
        for source in sources:
            old = [Segment(*segment) for segment in before.get(source.name, ())]
            kept = _kept(old, changed.get(source.table, ()), sizes[source])
            segments[source.name] = [] if is_crowded else kept
            for segment in old:
                if segment not in segments[source.name]:
                    _delete(conn, index, segment.number)
        taken = {segment.number for source in sources for segment in segments[source.name]}
        numbers = (number for number in count(1) if number not in taken)
        for source in sources:
            own = segments[source.name]
            for ids in list(_ranges_left(conn, source, own, sizes[source])):
                own.append(_add(conn, path, source, ids, next(numbers)))
            own.sort(key=lambda segment: segment.first_id)
        _list_segments(conn, index, [one for source in sources for one in segments[source.name]])
    return segments


def _may_write_segments(conn: sqlite3.Connection) -> bool:
    """SQLite's defensive mode forbids it. That is on in the SQLite that comes with macOS."""
    try:
        _delete(conn, searched.SHARED_INDEX, 2**16)  # No segment has so high a number.
    except sqlite3.OperationalError:
        return False
    return True


def _rows_in_a_segment(conn: sqlite3.Connection) -> dict[SearchedColumns, int]:
    """So many that all segments hold about as much text."""
    measured = {
        source: conn.execute(_SQL["size"].format(table=source.table, text=source.text())).fetchone()
        for source in searched.SOURCES
    }
    characters = sum(rows * length for rows, length in measured.values())
    each = max(SMALLEST_SEGMENT, characters / SEGMENTS)
    return {source: math.ceil(each / max(length, 1)) for source, (_, length) in measured.items()}


def _kept(segments: list[Segment], changed: Sequence[int], size: int) -> list[Segment]:
    def is_changed(first_id: int, last_id: int) -> bool:
        return bisect_left(changed, first_id) < bisect_left(changed, last_id + 1)

    kept = []
    for segment, following in pairwise([*segments, None]):
        assert segment
        # A small segment takes in the rows that come after it, or each publish would add one.
        end = following.last_id if following else searched.LAST_ID
        is_full = segment.rows >= size * _FULL
        if not is_changed(segment.first_id, segment.last_id if is_full else end):
            kept.append(segment)
    return kept


def _ranges_left(
    conn: sqlite3.Connection, source: SearchedColumns, segments: list[Segment], size: int
) -> Iterator[list[int]]:
    """The ids that lie between the segments, in the pieces that become segments too."""
    ends = [-1, *(segment.last_id for segment in segments)]
    starts = [*(segment.first_id for segment in segments), searched.LAST_ID + 1]
    for between in zip(ends, starts, strict=True):
        rows = conn.execute(_SQL["ids"].format(table=source.table), between)
        ids = [row_id for (row_id,) in rows]
        yield from (ids[at : at + size] for at in range(0, len(ids), size))


def _delete(conn: sqlite3.Connection, index: str, number: int) -> None:
    values = {"number": number, "shift": _SEGMENT_SHIFT}
    for statement in ("delete_pages", "delete_terms"):
        conn.execute(_SQL[statement].format(index=index), values)


def _add(
    conn: sqlite3.Connection, path: Path, source: SearchedColumns, ids: list[int], number: int
) -> Segment:
    def sql(name: str) -> str:
        columns = ", ".join(source.columns)
        return _SQL[name].format(source=source, index=source.index, columns=columns, rows=rows)

    rows = source.rows()
    values = {"number": number, "shift": _SEGMENT_SHIFT, "first": ids[0], "last": ids[-1]}
    with closing(sqlite3.connect(":memory:", uri=True, isolation_level=None)) as apart:
        for statement in definitions.current()[source.index].statements:
            apart.execute(statement)
        apart.execute("attach ? as site", [database.read_only_uri(path)])
        apart.execute(sql("index_shared" if source in searched.SHARED else "index_own"), values)
        apart.execute(sql("command"), ["optimize"])  # Leaves one segment.
        with database.transaction(conn, "deferred"):
            conn.executemany(sql("add_page"), apart.execute(sql("pages"), values))
            conn.executemany(sql("add_term"), apart.execute(sql("terms"), values))
        ((leaves,),) = apart.execute(sql("leaves"), values)
        ((totals,),) = apart.execute(sql("record"), [_TOTALS_ROW])
    return Segment(number, ids[0], ids[-1], len(ids), leaves, _numbers(totals))


def _list_segments(conn: sqlite3.Connection, index: str, segments: list[Segment]) -> None:
    ((structure,),) = conn.execute(_SQL["record"].format(index=index), [_STRUCTURE_ROW])
    cookie, listed = structure[:4], [segment for segment in segments if segment.leaves]
    # The counts of levels, segments and writes. Then the one level, none of which is being merged.
    fields = [1, len(listed), 0, 0, len(listed)]
    fields += [field for segment in listed for field in (segment.number, 1, segment.leaves)]
    totals = map(sum, zip(*(one.totals for one in segments if one.totals), strict=True))
    records = {_STRUCTURE_ROW: cookie + _varints(fields), _TOTALS_ROW: _varints(list(totals))}
    conn.executemany(_SQL["add_page"].format(index=index), records.items())


def _varints(numbers: list[int]) -> bytes:
    """SQLite's own encoding: seven bits a byte, with the eighth set on all bytes but the last."""
    return bytes(
        number >> shift & 0x7F | (0x80 if shift else 0)
        for number in numbers
        for shift in reversed(range(0, number.bit_length() or 1, 7))
    )


def _numbers(varints: bytes) -> list[int]:
    numbers, number = [], 0
    for byte in varints:
        number = number << 7 | byte & 0x7F
        if byte < 0x80:
            numbers.append(number)
            number = 0
    return numbers
