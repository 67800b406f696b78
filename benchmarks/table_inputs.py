"""Writes a batch of results in each layout that the table reader finds."""

import csv
import io
import json
import re
import zipfile
from pathlib import Path

from openpyxl import Workbook

_OF_A_CASE = ("case", "question", "expected", "locale")
_OF_A_TRY = ("answer", "passed", "accuracy", "reason", "latency_s", "input_tokens", "output_tokens")
_VARIANTS = ("short", "long")


def _rows(batch) -> list[dict]:
    return [
        {
            "date": batch.started.isoformat(),
            "model": "small",
            "case": row.name,
            "question": row.question,
            "answer": row.answer,
            "expected": row.expected,
            "passed": row.passed,
            "accuracy": row.score,
            "reason": row.reason,
            "latency_s": row.latency_s,
            "input_tokens": row.tokens_in,
            "output_tokens": row.tokens_out,
            "locale": ("en", "fr", "ja")[row.position % 3],
        }
        for row in batch.rows
    ]


def _only(row: dict, keys: tuple[str, ...]) -> dict:
    return {key: row[key] for key in keys}


def _pairs(batch) -> list[tuple[dict, list[dict]]]:
    """Each case, and its two tries."""
    rows = _rows(batch)
    return [
        (_only(pair[0], _OF_A_CASE), [_only(row, _OF_A_TRY) for row in pair])
        for pair in zip(rows[::2], rows[1::2], strict=True)
    ]


def _csv(folder: Path, batch, rows: list[dict]) -> Path:
    path = folder / f"results-{batch.number}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


def _json(folder: Path, batch, document: dict) -> Path:
    path = folder / f"results-{batch.number}.json"
    dated = {"timestamp": batch.started.isoformat()} | document
    path.write_text(json.dumps(dated, indent=2), encoding="utf-8")
    return path


def csv_rows(folder: Path, batch) -> Path:
    return _csv(folder, batch, _rows(batch))


def a_row_a_metric(folder: Path, batch) -> Path:
    rows = [
        _only(row, ("date", *_OF_A_CASE, "answer", "passed", "reason"))
        | {"metric": metric, "score": row["accuracy"]}
        for row in _rows(batch)
        for metric in ("accuracy", "tone")
    ]
    return _csv(folder, batch, rows)


def json_lines(folder: Path, batch) -> Path:
    path = folder / f"results-{batch.number}.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in _rows(batch)), encoding="utf-8")
    return path


def workbook(folder: Path, batch) -> Path:
    rows, book, saved = _rows(batch), Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for cells in (rows[0], *(row.values() for row in rows)):
        sheet.append(list(cells))
    book.save(saved)
    path = folder / f"results-{batch.number}.xlsx"
    # Packed again without the time of saving, so that the same batch gives the same bytes.
    with zipfile.ZipFile(saved) as dated, zipfile.ZipFile(path, "w") as archive:
        for name in dated.namelist():
            content = re.sub(rb"<dcterms:.*</dcterms:\w+>", b"", dated.read(name))
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return path


def pandas_split(folder: Path, batch) -> Path:
    rows = _rows(batch)
    return _json(folder, batch, {"columns": list(rows[0]), "data": [[*r.values()] for r in rows]})


def nested_under_a_key(folder: Path, batch) -> Path:
    cases = [
        _only(row, (*_OF_A_CASE, "answer", "passed", "latency_s"))
        | {
            "scores": {"accuracy": {"score": row["accuracy"], "reason": row["reason"]}},
            "usage": _only(row, ("input_tokens", "output_tokens")),
        }
        for row in _rows(batch)
    ]
    return _json(folder, batch, {"summary": {"total": len(cases)}, "details": cases})


def keyed_by_case(folder: Path, batch) -> Path:
    cases = {row["case"]: _only(row, (*_OF_A_CASE[1:], *_OF_A_TRY)) for row in _rows(batch)}
    return _json(folder, batch, {"cases": cases})


def cases_under_variants(folder: Path, batch) -> Path:
    pairs = _pairs(batch)
    variants = {
        name: {"cases": [case | tries[position] for case, tries in pairs]}
        for position, name in enumerate(_VARIANTS)
    }
    return _json(folder, batch, variants)


def trials_under_cases(folder: Path, batch) -> Path:
    cases = [case | {"trials": tries} for case, tries in _pairs(batch)]
    return _json(folder, batch, {"cases": cases})


def variants_side_by_side(folder: Path, batch) -> Path:
    rows = [
        case
        | {
            f"{name}_{key}": cell
            for name, one_try in zip(_VARIANTS, tries, strict=True)
            for key, cell in one_try.items()
        }
        for case, tries in _pairs(batch)
    ]
    return _csv(folder, batch, rows)
