"""Gives a second try to a canned query of ours that ran into Datasette's time limit.

Comparing very large runs takes longer than the limit, and the compare page has none. So the query
is run once with a download's limit. Our SQL functions keep their answers, and Datasette is asked
again.
"""

from collections.abc import Awaitable, Callable
from sqlite3 import Cursor

from ..errors import WrongUsage
from .asgi import Message, Send, holding
from .asked_query import asked_query
from .request_state import RequestState


def trying_again(send: Send, state: RequestState, ask_again: Callable[[], Awaitable[None]]) -> Send:
    """A 400, unlike a 403, shows that Datasette lets the visitor run the query."""

    async def finish(refusal: list[Message]) -> None:
        if await _runs_given_time(state):
            await ask_again()
        else:
            for part in refusal:
                await send(part)

    return holding(send, lambda start: start["status"] == 400, finish)


async def _runs_given_time(state: RequestState) -> bool:
    if not (query := await asked_query(state)):
        return False
    try:
        await query.run(Cursor.fetchone, is_download=True)
    except WrongUsage:
        return False
    return True
