"""The people whom `datasette evals review` has invited to the server that it runs.

The command fills this in and the plugin reads it. In any other process, nobody is invited.
"""

import os
import secrets
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import WrongUsage


@dataclass(frozen=True)
class Invitations:
    database: Path
    names: dict[str, str]  # By the secret in each person's link.
    origin: str
    opens_browser: bool

    def name_for(self, secret: object) -> str | None:
        offered = str(secret).encode(errors="replace")
        matches = (n for s, n in self.names.items() if secrets.compare_digest(s.encode(), offered))
        return next(matches, None)


current: Invitations | None = None


@contextmanager
def issued(
    database: Path, names: Sequence[str], origin: str, opens_browser: bool
) -> Iterator[None]:
    global current
    by_secret = {secrets.token_hex(20): name for name in names}
    current = Invitations(database.resolve(), by_secret, origin, opens_browser)
    try:
        yield
    finally:
        current = None


def origin(scheme: str, host: str, port: int) -> str:
    """Where a browser finds the server. One that listens everywhere goes by the machine's name."""
    name = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"{scheme}://{f'[{name}]' if ':' in name else name}:{port}"


def free_port(host: str, port: int) -> int:
    """This port, or any for 0. The links are printed before the server tries to listen."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as trial:
            return int(trial.getsockname()[1])
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "Unknown host"
        raise WrongUsage(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
