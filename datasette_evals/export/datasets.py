"""Results as test cases that deepeval, promptfoo or Inspect loads as they are."""

import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, Any

from ..model import Json, JsonObject
from ..sqlfiles import statements
from ..text import as_text

_SQL = statements(__file__, "datasets.sql")
_RESULTS_AT_ONCE = 500
# promptfoo runs a variable as a template, and loads or runs the file that a string starts with.
_PROMPTFOO_ACTS_ON = re.compile(r"\{(?=[{%#])|#(?=\})|^f(?=ile://)|^p(?=ackage:)")


def write_dataset(
    conn: sqlite3.Connection, result_ids: Iterable[int], tool: str, file: IO[bytes], as_lines: bool
) -> int:
    """Writes a JSON list or JSON Lines, and returns the number of cases."""
    count = 0
    for count, case in enumerate(_cases(conn, result_ids), 1):
        record = json.dumps(SHAPES[tool](case), ensure_ascii=False)
        file.write(
            (f"{record}\n" if as_lines else f"{',' if count > 1 else '['}\n{record}").encode()
        )
    if not as_lines:
        file.write(b"\n]\n" if count else b"[]\n")
    return count


def _cases(conn: sqlite3.Connection, result_ids: Iterable[int]) -> Iterator[JsonObject]:
    remaining, names = iter(result_ids), Counter[str]()
    while ids := list(islice(remaining, _RESULTS_AT_ONCE)):
        parts: dict[tuple[str, int], list[JsonObject]] = defaultdict(list)
        for part in ("reasons", "reviews", "turns"):
            for row in _rows(conn, part, ids):
                parts[part, row.pop("result_id")].append(row)
        for row in _rows(conn, "results", ids):
            case: JsonObject = row | {
                part: parts[part, row["id"]] for part in ("reasons", "reviews", "turns")
            }
            names[name := case["case"]] += 1
            # Variants, repeats and runs share a name, and Inspect wants each id once.
            case["name"] = name if names[name] == 1 else f"{name} [{names[name]}]"
            case["input"] = case["input"] or _said(case["turns"], "user") or name
            case["output"] = case["output"] or _said(case["turns"][::-1], "assistant")
            yield case


def _rows(conn: sqlite3.Connection, statement: str, ids: list[int]) -> list[JsonObject]:
    cursor = conn.execute(_SQL[statement], [json.dumps(ids)])
    names = [name for name, *_ in cursor.description]
    rows = [dict(zip(names, row, strict=True)) for row in cursor]
    for row in rows:
        for name in row.keys() & {
            "retrieved",
            "tags",
            "themes",
            "metadata",
            "details",
            "tool_calls",
        }:
            row[name] = row[name] and json.loads(row[name])
        if row.get("passed") is not None:
            row["passed"] = bool(row["passed"])
    return rows


def _said(turns: list[JsonObject], role: str) -> str | None:
    return next((turn["content"] for turn in turns if turn["role"] == role), None)


def _without_blanks(fields: JsonObject) -> JsonObject:
    return {name: value for name, value in fields.items() if value not in (None, [], {})}


def _findings(case: JsonObject) -> JsonObject:
    """Where a case comes from and what was found, for each tool's field of metadata."""
    copied = ("run", "suite", "case_key", "variant", "repeat", "status", "error", "tags", "themes")
    is_conversation = sum(turn["role"] == "user" for turn in case["turns"]) > 1
    return _without_blanks(
        {name: case[name] for name in copied}
        | {
            "output": case["output"],
            "reasons": list(map(_without_blanks, case["reasons"])),
            "review": case["review"],
            "reviewed_verdict": case["verdict"],
            "reviews": list(map(_without_blanks, case["reviews"])),
            "conversation": case["turns"] if is_conversation else None,
            "case_metadata": case["metadata"],
        }
    )


def _for_deepeval(case: JsonObject) -> JsonObject:
    context = (case["details"] or {}).get("context")
    calls = [
        {
            "name": call.get("name", "unnamed"),
            "input_parameters": sent if isinstance(sent := call.get("arguments"), dict) else None,
            "output": call.get("output"),
        }
        for call in case["tool_calls"] or ()
    ]
    return _without_blanks(
        {
            "name": case["name"],
            "input": case["input"],
            "actual_output": case["output"] or "",
            "expected_output": case["expected"],
            "context": list(map(as_text, context)) if isinstance(context, list) else None,
            "retrieval_context": case["retrieved"],
            "tools_called": calls,
            "comments": "\n".join(r["note"] for r in case["reviews"] if r["note"]) or None,
            "additional_metadata": _findings(case),
        }
    )


def _for_inspect(case: JsonObject) -> JsonObject:
    return {
        "id": case["name"],
        "input": case["input"],
        "target": case["expected"] or "",
        "metadata": _findings(case) | _without_blanks({"retrieved": case["retrieved"]}),
    }


def _for_promptfoo(case: JsonObject) -> JsonObject:
    variables = {name: case[name] or "" for name in ("input", "expected", "output")}
    # A list would make one test of each passage.
    variables |= {"context": "\n\n".join(case["retrieved"])} if case["retrieved"] else {}
    # As text, since promptfoo would follow a key named $ref.
    findings = _findings(case | {"metadata": case["metadata"] and as_text(case["metadata"])})
    return dict(_inert({"description": case["name"], "vars": variables, "metadata": findings}))


def _inert(value: Json) -> Any:
    """Each character that promptfoo would act on becomes a template that gives that character."""
    if isinstance(value, dict):
        return {name: _inert(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_inert, value))
    return _PROMPTFOO_ACTS_ON.sub(r'{{"\g<0>"}}', value) if isinstance(value, str) else value


SHAPES: dict[str, Callable[[JsonObject], JsonObject]] = {
    "deepeval": _for_deepeval,
    "promptfoo": _for_promptfoo,
    "inspect": _for_inspect,
}
