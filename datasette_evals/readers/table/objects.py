"""The cells of JSON Lines or of a JSON list, bare or under a key such as `results`."""

from collections.abc import Iterator

from ...errors import Unreadable
from ...model import Json, JsonObject
from ..limits import MAX_COLUMNS
from ..source import Source
from .grid import Grid
from .headers import OF_A_RUN, SCORE_PREFIX, normalised

_ROW_LISTS = ("results", "rows", "records", "data")


def first_row(source: Source) -> JsonObject:
    row: JsonObject = next(_rows(source.first))
    return row


def _rows(document: Json) -> Iterator[Json]:
    if type(document) is dict and not {"input", "question"} & document.keys():
        for rows in filter(None, map(document.get, _ROW_LISTS)):
            if type(rows) is list and all(type(row) is dict for row in rows):
                # Beside the rows there is often configuration, of which only named fields count.
                shared = {
                    key: value
                    for key, value in document.items()
                    if normalised(key) in OF_A_RUN and not isinstance(value, dict | list)
                }
                return (shared | row for row in rows)
    return iter([document])


def grid(source: Source) -> Grid:
    rows = (row for document in source.documents() for row in _rows(document))
    columns: dict[str, list[Json]] = {}
    size = 0
    for size, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise Unreadable(f"Row {size} is {row!r:.60}, not an object. Remove it.")
        for header, cell in _flattened(row):
            if cell is not None and cell != "":
                cells = columns.get(header)
                if cells is None:
                    cells = columns[header] = []
                    if len(columns) > MAX_COLUMNS:
                        raise Unreadable(
                            f"Its rows use more than the limit of {MAX_COLUMNS:,} keys. "
                            "Move the keys that vary into one object."
                        )
                if len(cells) != size - 1:
                    cells[size - 1 :] = [None] * (size - 1 - len(cells))
                cells.append(cell)
    for cells in columns.values():
        cells.extend([None] * (size - len(cells)))
    return Grid(columns, list(range(1, size + 1)))


def _flattened(row: JsonObject) -> Iterator[tuple[str, Json]]:
    for key, value in row.items():
        if type(value) is dict and key in ("scores", "metrics"):
            for metric, score in value.items():
                if type(score) is dict and "score" in score:
                    yield from ((_score_header(metric, part), cell) for part, cell in score.items())
                else:
                    yield SCORE_PREFIX + metric, score
        else:
            yield key, value


def _score_header(metric: str, part: str) -> str:
    return SCORE_PREFIX + (metric if part == "score" else f"{metric}_{part}")
