"""Finds the places where a password stands with no name before it: in addresses and commands."""

import re
from collections.abc import Iterator

_SLASHES = re.compile(r""":\\*/\\*/[^\s/:@"'<>\\?#\[]*[:@]""")
# A password can hold an unescaped @, so the last one before the host ends it. A port is none.
_ADDRESS = re.compile(
    r""":\\*/\\*/(?P<user>[^\s/:@"'<>\\?#\[]*)
    (?::(?!\d+[/?#,;|)])(?P<password>[^\s"'<>\\/]{1,256}|[^\s"'<>\\@]{1,256}))?@(?=[\w\[…])""",
    re.VERBOSE,
)
# A reason or a long name may have been cut short before the @. It then ends in one of two marks.
_CUT_ADDRESS = re.compile(
    r"""://(?P<user>[^\s/:@"'<>\\?#\[]*):(?!\d+\b)(?P<password>[^\s"'<>\\/@]{1,256})
    (?=…|\ \([0-9a-f]{6}\))""",
    re.VERBOSE,
)
_WORD = r"""\\?["']?([^\s"'\\]+)"""
_QUOTED = r"""\\?['"]([^'"\\\n]+)\\?['"]"""
_OPTIONS = r"(?: \S{1,60}){0,8}?"
_USER_AND_PASSWORD = re.compile(
    rf"""(?i)(?:auth=?|login)\(\\?['"][^'"\n]{{1,80}}['"], ?{_QUOTED}\)"""
)
# Each stands under a word without which it cannot match.
_COMMANDS = {
    "curl ": re.compile(rf"""\s(?:-u|--user)[ =]["']?[^\s:"'\[]+:{_WORD}"""),
    "mysql": re.compile(rf"\bmysql\w*{_OPTIONS} -p{_WORD}"),
    "sshpass -p": re.compile(rf"sshpass -p ?{_WORD}"),
    " login -": re.compile(rf" login(?= -){_OPTIONS} -p {_WORD}"),
    "redis-cli ": re.compile(rf"redis-cli{_OPTIONS} -a {_WORD}"),
    "auth-pass ": re.compile(rf"auth-pass \S+ {_WORD}"),
    "machine ": re.compile(rf"machine \S+\.\S+\s+login \S+\s+password {_WORD}"),  # A .netrc file.
    "identified ": re.compile(rf"(?i)identified (?:with \w+ )?by {_QUOTED}"),
    "password '": re.compile(r"(?i)(?:with|login|encrypted) password '([^'\n]+)'"),
    "auth": _USER_AND_PASSWORD,
    "login(": _USER_AND_PASSWORD,
    "@tcp(": re.compile(r"\w:([^\s:]{1,256})@tcp\("),  # Go's address of a MySQL server.
    "oracle:": re.compile(r"oracle:\w+:\w+/([^\s@]{1,256})@"),
    "%40": re.compile(r"%3A%2F%2F[\w.-]*%3A((?:[\w.~-]|%25){1,256})%40"),  # Inside another address.
}
_OPTION = re.compile(r"-(?:-\w|(?<=\s-)[aup]|pass )")
_CALL = re.compile(r"""\((?:(?<=@tcp\()|(?<=[hnHN=]\()\\?['"])""")


def in_addresses(text: str) -> Iterator[re.Match[str]]:
    """Each has the groups `user` and `password`."""
    if _SLASHES.search(text):
        yield from _ADDRESS.finditer(text)
        yield from _CUT_ADDRESS.finditer(text)


def in_commands(text: str, lowered: str) -> Iterator[re.Match[str]]:
    """The first group of each is the password."""
    for word, pattern in _COMMANDS.items():
        if word in lowered:
            yield from pattern.finditer(text)


def may_hold_any(text: str) -> bool:
    """Also true of any long option. SQL's `identified by` is left to the caller."""
    return bool(
        ("/" in text and _SLASHES.search(text))
        or ("-" in text and _OPTION.search(text))
        or ("(" in text and _CALL.search(text))
        or ("@" in text and "oracle:" in text)
        or ("%" in text and "%40" in text)
    )
