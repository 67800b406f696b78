"""A file that was embedded in a result's text."""

from sqlite3 import Connection

from ...sqlfiles import statements
from .visit import Problem

_SQL = statements(__file__, "sql/attachment.sql")

# Any other type, SVG above all, could run a script under the site's origin.
RASTER_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/avif", "image/bmp")


def attachment(conn: Connection, key: str) -> tuple[bytes, str, dict[str, str]]:
    """The content, and the type and headers with which it is safe to send."""
    found = conn.execute(_SQL["file"], [key]).fetchone()
    if not found:
        raise Problem(404, "No such attachment", f"No attachment has the key {key!r}.")
    media_type, content = found
    headers = {"x-content-type-options": "nosniff", "content-security-policy": "sandbox"}
    if media_type in RASTER_TYPES:
        return content, media_type, headers
    headers["content-disposition"] = f'attachment; filename="{key}"'
    return content, "application/octet-stream", headers
