"""A digest of a run's rows, which tells whether two copies of the run would store the same.

It is never part of a key.
"""

import hashlib
import marshal
from collections import defaultdict
from collections.abc import Iterable

from . import keys
from .columns import Columns

_ID_COLUMNS = ("id", "run_id", "case_id", "result_id", "span_id", "parent_id")
_TABLES = ("results", "spans", "scores", "turns")
_MARSHAL_VERSION = 2  # It writes equal values alike. Later ones refer to shared objects.
_NULL = marshal.dumps(None, _MARSHAL_VERSION)
_LIST_HEADER = len(marshal.dumps([], _MARSHAL_VERSION))


class RowsDigest:
    """Takes each table in any number of parts, and gives the same digest however it was cut."""

    def __init__(self, has_content_key: bool) -> None:
        """A key that is a digest of the results stands in for the columns that it covers."""
        self._left_out = keys.KEYED if has_content_key else set()
        self._cells: dict[str, dict[str, list[bytes]]] = {t: defaultdict(list) for t in _TABLES}
        self._rows = dict.fromkeys(_TABLES, 0)

    def add(self, table: str, names: Iterable[str], columns: Columns) -> None:
        """`names` are all of the table's columns, and `columns` those that hold more than NULL."""
        rows = len(next(iter(columns.values()), ()))
        self._rows[table] += rows
        for name in names:
            if name not in _ID_COLUMNS and (table, name) not in self._left_out:
                self._cells[table][name].append(
                    marshal.dumps(columns[name], _MARSHAL_VERSION)[_LIST_HEADER:]
                    if name in columns
                    else _NULL * rows
                )

    def hexdigest(self, case_versions: Iterable[str], content_key: str | None) -> str:
        hashed = hashlib.sha256(f"{''.join(case_versions)}{content_key or ''}".encode())
        for table, columns in self._cells.items():
            rows = self._rows[table]
            for name, parts in columns.items():
                if not all(part == _NULL * len(part) for part in parts):
                    # Together, these are the bytes of the marshalled pair of name and cells.
                    hashed.update(marshal.dumps((name, []), _MARSHAL_VERSION)[:-4])
                    hashed.update(rows.to_bytes(4, "little"))
                    for part in parts:
                        hashed.update(part)
        return hashed.hexdigest()[: keys.KEY_LENGTH]
