"""Datasette's CSV and TSV for our databases: every row, and no formula."""

import base64
import csv
import io
import re
from collections.abc import Awaitable, Callable
from functools import partial
from sqlite3 import Cursor
from urllib.parse import parse_qsl, urlencode

from ..errors import WrongUsage
from ..text import spreadsheet_safe
from . import compat
from .asgi import Message, Send, holding, refuse
from .asked_query import AskedQuery
from .internals import is_csv_error
from .request_state import RequestState

# The csv module would refuse a long output, and it is only the start of a cell that changes.
_CELLS = {
    delimiter: re.compile(rf'"(?P<quoted>[^"]*(?:""[^"]*)*)"|[^{delimiter}\r\n]+')
    for delimiter in ",\t"
}
_SURELY_WHOLE = 1000  # Rows. Our search function stops there, whatever Datasette's limit is.
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?")
# Datasette 1.0 says with these that more rows exist.
_ABOUT_A_PART = (b"datasette-truncated", b"datasette-max-returned-rows", b"link")


def guarding(send: Send, delimiter: str) -> Send:
    is_rows = is_cut = False

    async def guard(message: Message) -> None:
        nonlocal is_rows, is_cut
        if "headers" in message:
            is_rows = b"text/html" not in dict(message["headers"]).get(b"content-type", b"")
        elif message.get("more_body"):
            rows = message["body"].decode()
            is_cut = is_rows and is_csv_error(rows)
            message = {**message, "body": without_formulas(rows, delimiter).encode()}
        elif is_cut:
            return  # The status is long gone, so only an unfinished response tells the client.
        await send(message)

    return guard


def asking_for_every_row(query_string: bytes, is_streamed: bool) -> bytes | None:
    """None if the address asks for a number of rows, or for a later page."""
    pairs = parse_qsl(query_string.decode("latin-1"), keep_blank_values=True)
    if ("_size", "max") not in pairs and {"_size", "_next"} & dict(pairs).keys():
        return None
    kept = [pair for pair in pairs if pair[0] not in ("_size", "_next", "_stream")]
    return urlencode([*kept, ("_size", "max"), *[("_stream", "on")] * is_streamed]).encode()


def completing(
    send: Send, state: RequestState, asked: Callable[[], Awaitable[AskedQuery | None]]
) -> Send:
    """Datasette ends a query's CSV at `max_returned_rows` with no mark, even if it is streamed.

    It also answers a query that fails with an empty file.
    """

    async def complete(response: list[Message]) -> None:
        start, *parts, end = response
        rows = [part["body"] for part in parts if part["body"].strip()]
        most = min(state.datasette.max_returned_rows, _SURELY_WHOLE)
        is_short = 0 < compat.rows_in_csv(rows) < most
        is_whole = is_short and not is_csv_error(rows[-1].decode())
        is_csv = not state.request.args.get("_trace")
        has_header = state.request.args.get("_header") != "off"
        try:
            if is_csv and not is_whole and (query := await asked()):
                body = await query.run(partial(_every_row, state, has_header), is_download=True)
                parts = [{**end, "body": body, "more_body": True}]
                start = _as_whole(start)
        except WrongUsage as problem:
            await refuse(send, start, str(problem), "csv")
            return
        for part in (start, *parts, end):
            await send(part)

    return holding(send, lambda start: start["status"] == 200, complete)


def _as_whole(start: Message) -> Message:
    kept = [pair for pair in start["headers"] if pair[0].lower() not in _ABOUT_A_PART]
    return {**start, "headers": kept}


def _every_row(state: RequestState, has_header: bool, rows: Cursor) -> bytes:
    most_mb = state.datasette.setting(compat.SIZE_SETTING)
    writer = csv.writer(text := io.StringIO(), delimiter=state.delimiter)
    if has_header:
        writer.writerow(name for name, *_ in rows.description or ())
    for row in rows:
        writer.writerow(base64.b64encode(c).decode() if isinstance(c, bytes) else c for c in row)
        if most_mb and text.tell() > most_mb * 2**20:
            raise WrongUsage(
                f"The CSV is larger than {compat.SIZE_SETTING}, which is {most_mb}. Narrow the "
                "query, or use datasette evals export."
            )
    return text.getvalue().encode()


def without_formulas(rows: str, delimiter: str) -> str:
    """Takes and returns whole rows."""
    return _CELLS[delimiter].sub(_safe_cell, rows)


def _safe_cell(cell: re.Match[str]) -> str:
    if cell["quoted"] is not None:
        return f'"{spreadsheet_safe(cell["quoted"])}"'
    return cell[0] if _NEGATIVE_NUMBER.fullmatch(cell[0]) else str(spreadsheet_safe(cell[0]))
