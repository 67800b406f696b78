"""Datasette's CSV for our databases: free of formulas, and never cut short unnoticed."""

import csv
import io
import re

from datasette.database import QueryInterrupted

from ..queries import canned_queries
from ..text import spreadsheet_safe
from .asgi import Message, Send, refuse
from .visit import Visit

# The csv module would refuse a long output, and it is only the start of a cell that changes.
_CELL = re.compile(r'"(?P<quoted>[^"]*(?:""[^"]*)*)"|[^,\r\n]+')
_TOO_SLOW = "Listing every row takes too long. Narrow the query, or use datasette evals export."
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?")


def guarding(send: Send) -> Send:
    """Datasette sends each row as a message of its own, and an error that stops it likewise."""
    is_rows = is_cut = False

    async def guard(message: Message) -> None:
        nonlocal is_rows, is_cut
        if "headers" in message:
            is_rows = b"text/html" not in dict(message["headers"]).get(b"content-type", b"")
        elif message.get("more_body"):
            rows = message["body"].decode()
            is_cut = is_rows and rows != "" and not rows.endswith("\n")
            message = {**message, "body": without_formulas(rows).encode()}
        elif is_cut:
            return  # The status is long gone, so only an unfinished response tells the client.
        await send(message)

    return guard


def completing(send: Send, visit: Visit) -> Send:
    """Datasette ends a query's CSV at `max_returned_rows` with no mark, even if it is streamed."""
    held: list[Message] = []

    async def complete(message: Message) -> None:
        held.append(message)
        if "headers" in message or message.get("more_body"):
            return
        start, *rows, end = held
        may_be_cut = len(rows) >= visit.datasette.max_returned_rows > 0
        if may_be_cut and "_trace" not in visit.request.args:
            try:
                rows = [{**end, "body": await _every_row(visit), "more_body": True}]
            except QueryInterrupted:
                await refuse(send, start, _TOO_SLOW, "csv")
                return
        for part in (start, *rows, end):
            await send(part)

    return complete


async def _every_row(visit: Visit) -> bytes:
    sql = canned_queries()[str(visit.name)].sql
    found = await visit.datasette.execute(visit.database, sql, visit.parameters)
    heading = [] if visit.request.args.get("_header") == "off" else [found.columns]
    csv.writer(text := io.StringIO()).writerows([*heading, *found.rows])
    return text.getvalue().encode()


def without_formulas(rows: str) -> str:
    """Takes and returns whole rows."""
    return _CELL.sub(_safe_cell, rows)


def _safe_cell(cell: re.Match[str]) -> str:
    if cell["quoted"] is not None:
        return f'"{spreadsheet_safe(cell["quoted"])}"'
    return cell[0] if _NEGATIVE_NUMBER.fullmatch(cell[0]) else str(spreadsheet_safe(cell[0]))
