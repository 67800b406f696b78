"""Makes values storable: valid JSON, valid Unicode, and embedded files moved out of text."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable

from ..model import Json
from .keys import KEY_LENGTH

PLACEHOLDER = re.compile(rf"\[attachment:([0-9a-f]{{{KEY_LENGTH}}})\]")
NAME_LENGTH = 120  # Of a variant's name, and of a case's that is made from its input.
SMALLEST_ATTACHMENT = 1000  # Characters of base64.

# How base64 of each kind of file begins, for files that are embedded without a data: URI.
_SIGNATURES = {
    "iVBORw0KGg": "image/png",
    "/9j/": "image/jpeg",
    "R0lGOD": "image/gif",
    "UklGR": "application/octet-stream",
    "JVBERi0": "application/pdf",
}
_MARKERS = (";base64,", *_SIGNATURES)
_EMBEDDED = re.compile(
    rf"(?:data:(?P<type>[\w.+-]+/[\w.+-]+)(?:;[\w-]+=[\w-]+)*;base64,"
    rf"|(?<![A-Za-z0-9+/])(?=(?P<signature>{'|'.join(_SIGNATURES)})))"
    rf"(?P<content>[A-Za-z0-9+/]{{{SMALLEST_ATTACHMENT - 100},}})={{0,2}}"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, sort_keys=True, allow_nan=False)


def json_text(value: Json) -> str | None:
    """Strict JSON, in which NaN and the infinities are text. None for an empty value."""
    if not value:
        return None
    try:
        return _ENCODER.encode(value)
    except ValueError:
        return _ENCODER.encode(json.loads(json.dumps(value), parse_constant=str))


def valid_unicode(text: str) -> str:
    """Replaces the half of an emoji that is left where JavaScript cut a string."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def name_from(question: str | None) -> str:
    """What a case that has no name is shown as."""
    words = " ".join((question or "")[: NAME_LENGTH * 4].split())
    return words[: NAME_LENGTH - 1] + "…" if len(words) > NAME_LENGTH else words or "(no input)"


class Attachments:
    """The files that were taken out of text, by key."""

    def __init__(self) -> None:
        self.files: dict[str, tuple[str, bytes]] = {}

    def storable(self, text: str) -> str:
        if len(text) >= SMALLEST_ATTACHMENT and any(marker in text for marker in _MARKERS):
            text = _EMBEDDED.sub(self._take, text)
        return valid_unicode(text)

    def _take(self, match: re.Match[str]) -> str:
        if len(match["content"]) % 4 == 1:  # Cut off, so not decodable.
            return match[0]
        content = base64.b64decode(match["content"] + "==")
        key = hashlib.sha256(content).hexdigest()[:KEY_LENGTH]
        self.files.setdefault(key, (match["type"] or _SIGNATURES[match["signature"]], content))
        return f"[attachment:{key}]"

    def keys_among(self, texts: Iterable[str | None]) -> tuple[str, ...]:
        return tuple(self.keys_in("".join(filter(None, texts)))) if self.files else ()

    def keys_in(self, text: str) -> set[str]:
        return self.files.keys() & PLACEHOLDER.findall(text)
