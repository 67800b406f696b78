"""The shapes of ASGI, and the ways in which the middleware steps into a response."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

Message = dict[str, Any]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Any, Send], Awaitable[None]]


def holding(
    send: Send,
    is_wanted: Callable[[Message], bool],
    finish: Callable[[list[Message]], Awaitable[None]],
) -> Send:
    """Holds back a response whose start is wanted, and hands the whole of it to `finish`."""
    held: list[Message] = []

    async def hold(message: Message) -> None:
        if not held and not ("headers" in message and is_wanted(message)):
            await send(message)
            return
        held.append(message)
        if "headers" not in message and not message.get("more_body"):
            await finish(held)

    return hold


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
