"""The reviews file: CSV or JSON Lines, one review a line, for git and for spreadsheets."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from ..errors import Unreadable
from ..readers.values import moment
from ..store.cells import valid_unicode
from ..store.reviews import Review
from ..text import as_text, one_line, quoted
from .entries import EnteredReview, stored_time, tags_of
from .spreadsheet import COLUMNS, guarded, unguarded

MOST_BYTES = 200_000_000
JSON_SUFFIXES = (".jsonl", ".ndjson")
UNNAMED = "unnamed"  # The reviewer of a row that names none.

_NEEDED = ("run", "case", "verdict")
_TEXTS = ("input", "expected", "output")
_EXCERPT = 200  # Characters of a text that a CSV file holds.
_TITLE_ROWS = 30
_YES, _NO = ("1", "1.0", "true"), ("0", "0.0", "false")
_VERDICTS = {
    **dict.fromkeys(("pass", "passed", *_YES), "passed"),
    **dict.fromkeys(("fail", "failed", *_NO), "failed"),
    **dict.fromkeys(("agree", "agreed"), "agree"),
    **dict.fromkeys(("disagree", "disagreed"), "disagree"),
}
_FLAGS = dict.fromkeys((*_YES, "yes"), True) | dict.fromkeys((*_NO, "no"), False)
# Reviews merge as their union, so both sides of a conflict in git are simply read.
_CONFLICT_MARK = re.compile(r"([<=>|])\1{6}( .*)?")

Record = Mapping[str, Any]

csv.field_size_limit(2**31 - 1)


def read(path: Path, reviewer: str | None = None) -> list[EnteredReview]:
    """`reviewer` is for the rows that name none. Rows with nothing filled in are skipped."""
    entries = []
    for line, record in _records(path):
        where = f"{path}, line {line}"
        try:
            entry = _entry(record, where, reviewer or UNNAMED)
        except Unreadable as error:
            raise Unreadable(f"{where}: {error} No review was added.") from None
        entries += [entry] if entry else []
    return entries


def unread_columns(path: Path) -> set[str]:
    """Those that hold something, and that a review has no place for."""
    cells = (cell for _, record in _records(path) for cell in record.items())
    return {name or "one with no heading" for name, cell in cells if cell and name not in COLUMNS}


def _records(path: Path) -> list[tuple[int, Record]]:
    """Each row after its line number, with the columns' names in lower case."""
    if path.stat().st_size > MOST_BYTES:
        raise Unreadable(f"{path} is over {MOST_BYTES // 10**6} MB. Split it into several files.")
    content = path.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeError:
        raise Unreadable(f"{path} is not Unicode text. Save it as CSV UTF-8, or JSONL.") from None
    lines = io.StringIO(text.replace("\0", "\ufffd"), newline=None).readlines()
    start = next((line for line in lines if not _is_filler(line)), "").lstrip()
    if not start:
        return []
    is_json = start.startswith(("{", "[")) or path.suffix.lower() in JSON_SUFFIXES
    try:
        return list(_json_records(lines) if is_json else _csv_records(lines))
    except Unreadable as error:
        raise Unreadable(f"{path}: {error}") from None


def written(reviews: Iterable[Review], as_csv: bool) -> bytes:
    """Sorted by case, so that two people's additions seldom meet on one line in git."""
    ordered = sorted(
        reviews, key=lambda r: (r.case or "", r.case_key, r.run, r.metric or "", r.age)
    )
    rows = [{column: getattr(review, column) for column in COLUMNS} for review in ordered]
    for row in rows:
        row |= {"tags": json.loads(row["tags"] or "[]"), "random": bool(row["random"])}
    if not as_csv:
        return "".join(f"{as_text(row)}\n" for row in rows).encode()
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS)
    for row in rows:
        row |= {name: one_line(row[name], _EXCERPT) for name in _TEXTS}
        row |= {"tags": ", ".join(row["tags"]), "random": int(row["random"])}
        writer.writerow(guarded(cell) if isinstance(cell, str) else cell for cell in row.values())
    return text.getvalue().encode("utf-8-sig")  # The byte-order mark is how Excel knows UTF-8.


def _is_filler(line: str) -> bool:
    return not line.strip() or bool(_CONFLICT_MARK.fullmatch(line.rstrip()))


def _name(header: str) -> str:
    return "_".join(header.replace("\ufeff", "").lower().split())


def _json_records(lines: list[str]) -> Iterator[tuple[int, Record]]:
    for number, line in enumerate(lines, 1):
        if _is_filler(line):
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise Unreadable(f"Line {number} is not a JSON object. Write one review on each line.")
        record = {_name(key): value for key, value in record.items()}
        if "verdict" not in record and "note" not in record:
            raise Unreadable(f"Line {number} is no review. It needs run, case and verdict.")
        yield number, record


def _csv_records(lines: list[str]) -> Iterator[tuple[int, Record]]:
    start, delimiter, names = _header(lines)
    if repeated := [name for name in COLUMNS if names.count(name) > 1]:
        raise Unreadable(f"Two columns are headed {repeated[0]}. Rename one.")
    reader = csv.reader(lines[start:], delimiter=delimiter, strict=True)
    number = start + 1
    try:
        for row in reader:
            if any(map(str.strip, row[len(names) :])):
                raise Unreadable(
                    f"Line {number} has more cells than the header. Put quotes around text that "
                    f"holds {delimiter!r}."
                )
            if not _is_filler("".join(row)) and list(map(_name, row)) != names:
                yield number, dict(zip(names, map(unguarded, row), strict=False))
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise Unreadable(
            f"The row on line {number} is not valid CSV ({error}). Check its quotes."
        ) from None


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    for position, line in enumerate(lines[:_TITLE_ROWS]):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if set(_NEEDED) <= set(names := list(map(_name, cells))):
                return position, delimiter, names
    raise Unreadable(
        "No header row has the columns run, case and verdict. A reviews file starts with: "
        "run,case,metric,verdict,note,reviewer"
    )


def _entry(record: Record, where: str, reviewer: str) -> EnteredReview | None:
    exact = {
        name: valid_unicode(as_text(value)).replace("\0", "\ufffd")
        for name, value in record.items()
        if value not in (None, "", [])
    }
    trimmed = {name: text.strip() for name, text in exact.items() if text.strip()}
    if not trimmed.keys() & {"verdict", "note", "tags", "reviewed_at", "key"}:
        return None
    if "run" not in trimmed or not trimmed.keys() & {"case", "case_key"}:
        raise Unreadable("It needs a run and a case. Fill them in, or delete the row.")
    # A tool may leave spaces around a name. A saved row has them as the database does.
    names = exact if "answer_key" in trimmed else trimmed
    tags = record.get("tags") or []
    time = moment(trimmed.get("reviewed_at"))
    if time and not 1970 < time.year < 9000:
        raise Unreadable(f"reviewed_at is in the year {time.year}. Correct it, or leave it blank.")
    return EnteredReview(
        where=where,
        run=trimmed["run"],
        reviewer=trimmed.get("reviewer", reviewer),
        case=names.get("case"),
        variant=names.get("variant"),
        repeat=_repeat(trimmed.get("repeat")),
        metric=names.get("metric"),
        verdict=_word(trimmed, "verdict", _VERDICTS, "pass, fail, agree or disagree"),
        note=trimmed.get("note", "").replace("\r\n", "\n").replace("\r", "\n") or None,
        tags=tags_of(
            [valid_unicode(as_text(t)) for t in (tags if isinstance(tags, list) else [tags])]
        ),
        random=_word(trimmed, "random", _FLAGS, "1 or 0"),
        reviewed_at=stored_time(time) if time else None,
        **{name: trimmed.get(name) for name in ("case_key", "answer_key", "key", "tool_verdict")},
        **{name: exact.get(name) for name in ("suite", *_TEXTS)},
    )


def _word(cells: Mapping[str, str], column: str, meanings: Mapping[str, Any], wanted: str) -> Any:
    if column in cells and cells[column].lower() not in meanings:
        raise Unreadable(f"{quoted(cells[column])} is not understood as {column}. Write {wanted}.")
    return meanings.get(cells.get(column, "").lower())


def _repeat(written: str | None) -> int | None:
    if written and not re.fullmatch(r"[1-9][0-9]{0,8}(\.0)?", written):
        raise Unreadable(f"repeat must be a whole number from 1, not {quoted(written)}.")
    return int(float(written)) if written else None
