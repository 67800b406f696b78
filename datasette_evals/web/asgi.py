"""The shapes of ASGI, and the one response that the middleware makes itself."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

Message = dict[str, Any]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Any, Send], Awaitable[None]]


async def refuse(send: Send, start: Message, problem: str, format: str | None) -> None:
    """Sends a 400 in place of the response that `start` would begin."""
    body, kind = problem, "text/plain"
    if format == "json":
        body, kind = json.dumps({"ok": False, "error": problem, "status": 400}), "application/json"
    headers = {bytes(name).lower(): value for name, value in start["headers"]}
    headers.pop(b"content-disposition", None)
    headers.pop(b"content-length", None)
    headers[b"content-type"] = f"{kind}; charset=utf-8".encode()
    await send({**start, "status": 400, "headers": list(headers.items())})
    await send({"type": "http.response.body", "body": body.encode()})
