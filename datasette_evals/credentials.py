"""Finds credentials in text: by their own shape, or by the name that stands before them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from .key_shapes import has_digit, keys_in_word, looks_random, private_keys

# A password can hold an unescaped @, so the last one before the host ends it. A port is none.
_LOGIN = re.compile(
    r"""://(?P<user>[^\s/:@"'<>\\?#\[]*)
    (?::(?!\d+[/?#,;|)])(?P<password>[^\s"'<>\\/]{1,256}|[^\s"'<>\\@]{1,256}))?@(?=[\w\[])""",
    re.VERBOSE,
)
# Commands that take a password, each after a word without which it cannot match.
_COMMANDS = {
    "curl ": re.compile(r""" (?:-u|--user)[ =]["']?[^\s:"'\[]+:([^\s"'\\]+)"""),
    "mysql": re.compile(r"""\bmysql\w*(?: \S{1,60}){0,8}? -p["']?([^\s"'\\]+)"""),
    "auth-pass ": re.compile(r"""auth-pass \S+ \\?["']?([^\s"'\\]+)"""),
    "identified ": re.compile(r"""(?i)identified (?:with \w+ )?by \\?['"]([^'"\\\n]+)\\?['"]"""),
    "password '": re.compile(r"(?i)(?:with|login|encrypted) password '([^'\n]+)'"),
}

_SHORTEST_CODE = 32  # In an address, such a `code` is a function's key or an OAuth grant.
_JUDGED = 128  # A value is judged by this many characters, which bounds the time that a text takes.
_LAST_WORDS = (
    "password", "passwd", "passphrase", "pwd", "pass", "secret", "credentials", "credential",
    "authorization", "bearer", "cookie", "key", "keys", "token", "auth", "sig", "signature", "pat",
)  # fmt: skip
# A name's last word, then what leads to its value: `": "`, `=`, ` is `, ` provided: `, a space.
_NAMED = re.compile(
    rf"""(?P<word>{"|".join(_LAST_WORDS)})(?P<suffix>_(?!key\b|token\b)[a-z0-9]{{1,12}}|\d)?
    (?![a-z0-9_])
    (?:[\\"'`*\]]{{0,4}}(?:\ (?:is|was|provided|used))?\ {{0,8}}(?P<sign>:=|=>|[:=>])[ \t*]{{0,8}}
      | \ (?P<verb>is\ |was\ )?)
    (?P<quote>(?:b?\\*["'`])?)
    (?P<scheme>(?:basic|bearer|token|api-?key)\ |(?<=authorization:\ )[\w-]{{2,20}}\ (?=\S{{16}}))?
    (?=(?P<value>[^\s\x1b"'`\\<]{{1,{_JUDGED}}}))""",
    re.VERBOSE | re.ASCII,
)
# Read backwards from the name's end. A name is one word, but for such as "API key".
_NAME = re.compile(r"[\w.-]{1,60}(?: (?:ipa|ssecca|terces|etavirp|htua)\b)?", re.I | re.ASCII)
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD_NAME = re.compile(r"(password|passwd|passphrase|pwd|(db|smtp|mail|admin|user) pass)$")
_SURE_NAME = re.compile(
    r"(api ?keys?|secret|(secret|access|account|private|subscription|master|signing) ?key"
    r"|(access|auth|api|bearer|bot|hf|private|refresh|security|session) ?token"
    r"|authorization|bearer|credentials?|^(set )?cookie)$"
)
_DOUBTFUL_NAME = re.compile(
    r"(^| )(auth|sig|pat)$|token$|.key$|^x (amz|goog) signature$|secret id$"
    r"|(secret|passw|credential|api ?key|authoriz)(?!.*\b(id|name|hash|arn|path|file|url|code)$)"
)
_NAME_OF_AN_ID = re.compile(
    r"\b(answer|blob|cache|card|case|continuation|cursor|dedupe?|doc|document|file|foreign"
    r"|hash|idempotency|input|item|next|object|page|pagination|partition|primary|public"
    r"|publishable|record|request|routing|row|run|s|sort|sync|unique) ?(key|token)$|project key$"
)
_TOKEN = re.compile(r"[\w.+/~|%:-]+=*", re.ASCII)
_LONG_WITH_DIGIT = re.compile(r"(?:^|:)(?=[^:=]{16})[^:=]*\d")
_COOKIE = re.compile(r"""(?=[\w.-]+=)(?=[^\n"'\\]{0,500}=[\w.%+/-]{8})[^\n"'\\]+""")
# What stands where a credential would, in code and in instructions.
_VARIABLE_OR_MASK = re.compile(
    r"^(\$?\{|\$\(|%\(|%s\W|<)|^(\$[A-Z_][A-Z\d_]*|\$[a-z_]+|%s|%\w+%|\[.*\]|\W*|[xX]+)$"
    r"|\[redacted|\*\*\*|\.\.\.|…|xxxxxx|XXXXXX"
)
_KEYWORD = re.compile(
    r"none|null|nil|true|false|yes|n/a|str|(string|text|boolean|number)\??|required|optional"
    r"|redacted|hidden|empty|include|omit|same-origin",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(
    r"(^|[_-])(your|placeholder|insert)[_-]|[_-]here$|^([a-z_-]+[_-])?api.?key$"
    r"|^(my[_-]?)?((pass|password|secret|token|key|value)[_-]?){1,3}$",
    re.IGNORECASE,
)
_PATH = re.compile(r"[~.]?(/[\w.-]+){2,}/?")
_CODE = re.compile(r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]\w*(\.[A-Za-z_]\w{0,19})+$|[a-z]+(_[a-z]+\d*)+$")

NameKind: TypeAlias = Literal["password", "sure", "doubtful"]


class Found(NamedTuple):
    start: int
    end: int
    is_password: bool = False  # Chosen by a person, so that it might be guessed.


def find(text: str, strictly: bool = False) -> Iterator[Found]:
    """In no order, and they may overlap. `strictly` suits errors and settings, but not prose."""
    encoded = text.encode("ascii", "replace")  # One byte a character, so places stay the same.
    lowered = encoded.lower().decode()
    for start, end in _long_words(encoded):
        yield from (Found(*place) for place in keys_in_word(text, start, end))
        if end - start >= _SHORTEST_CODE and text.endswith(("?code=", "&code="), 0, start):
            yield Found(start, end)
    yield from (Found(*place) for place in private_keys(text))
    yield from _in_logins(text, lowered)
    for match in _NAMED.finditer(lowered):
        yield from _after_name(text, match, strictly)


@lru_cache(maxsize=4096)
def kind_of_name(name: str) -> NameKind | None:
    """What a name such as `dbPassword`, `X-Api-Key` or `openai_key` says about its value."""
    words = " ".join(_WORDS.findall(name)).lower()
    if _PASSWORD_NAME.search(words) and name not in ("PWD", "OLDPWD"):
        return "password"
    if _SURE_NAME.search(words):
        return "sure"
    if _DOUBTFUL_NAME.search(words) and not _NAME_OF_AN_ID.search(words):
        return "doubtful"
    return None


def is_credential(kind: NameKind, value: str, is_literal: bool, strictly: bool = False) -> bool:
    """`is_literal` if the value is quoted or in a URL, so that it is no word and no variable."""
    if _VARIABLE_OR_MASK.search(value) or _KEYWORD.fullmatch(value):
        return False
    if _PATH.fullmatch(value) and not looks_random(value):  # Of a key's file, or after `pwd`.
        return False
    if not strictly and _DESCRIPTION.search(value):  # A program's password may be "secret".
        return False
    if kind == "doubtful":
        is_token = bool(_TOKEN.fullmatch(value) and _LONG_WITH_DIGIT.search(value))
        return is_token and (looks_random(value) or (strictly and is_literal))
    if is_literal:
        return len(value) >= 3
    if _CODE.match(value):
        return False
    if len(value) >= 16 and value.replace("_", "").isalpha() and value.isascii():
        # A name in code is a few words, like `clientSecretValue`. Random letters are not.
        words = len(_WORDS.findall(value))
        return words == 1 or words > len(value) / 4
    is_long_enough = len(value) >= (5 if kind == "password" else 8)
    return is_long_enough and has_digit(value) and (kind == "password" or not value.isdigit())


def _in_logins(text: str, lowered: str) -> Iterator[Found]:
    for match in _LOGIN.finditer(text) if "@" in text else ():
        user, password = match["user"], match["password"] or ""
        is_example = user in ("user", "username") and _DESCRIPTION.search(password)
        if not is_example and not _VARIABLE_OR_MASK.search(password):
            yield Found(*match.span("password"), is_password=True)
        if looks_random(user):
            yield Found(*match.span("user"))
    for word, command in _COMMANDS.items():
        for match in command.finditer(text) if word in lowered else ():
            if is_credential("password", match[1], is_literal=True):
                yield Found(*match.span(1), is_password=True)


def _after_name(text: str, match: re.Match[str], strictly: bool) -> Iterator[Found]:
    name_end = max(match.end("word"), match.end("suffix"))
    sign, quote = match["sign"], match["quote"][-1:]
    backwards = _NAME.match(text[max(0, name_end - 70) : name_end][::-1])
    name = backwards[0][::-1] if backwards else ""
    in_url = sign == "=" and text.endswith(("?", "&"), 0, name_end - len(name))
    is_option = name.startswith("--")
    kind = kind_of_name(name)
    if name.lstrip("-") == "key" and (in_url or is_option):
        kind = "doubtful"
    if not kind:
        return
    start, end = match.span("value")
    if match["word"] == "cookie":
        if sign and (cookies := _COOKIE.match(text, start)) and "[redacted" not in cookies[0]:
            yield Found(*cookies.span())
        return
    if not quote:
        end = start + len(_unquoted(text[start:end], kind, in_url))
    elif sign and kind == "password":
        end = _end_of_phrase(text, start, quote) or end
    is_whole_quote = bool(quote) and text.startswith(("\\", quote), end)
    is_element = sign == ">" and text.startswith("</", end)
    is_setting = sign == "=" and (in_url or strictly)
    is_given = sign or is_option or (match["word"] == "password" and match["verb"])
    if match["suffix"] or not is_given:
        kind = "doubtful"  # In a sentence, the next word counts only if it could be nothing else.
    elif kind == "doubtful" and is_setting and (strictly or match["word"] != "key"):
        kind = "sure"
    if is_credential(kind, text[start:end], is_whole_quote or is_element or is_setting, strictly):
        if end - start == _JUDGED and (rest := _TOKEN.match(text, end - 1)):
            end = rest.end()
        yield Found(start, end, kind == "password" or match["scheme"] == "basic ")


def _end_of_phrase(text: str, start: int, quote: str) -> int | None:
    """A quoted password can be a few words. A sentence has more."""
    phrase, closed, _ = text[start : start + 100].partition(quote)
    is_phrase = closed and "\n" not in phrase and phrase.count(" ") <= 3
    return start + len(phrase.rstrip("\\")) if is_phrase else None


def _unquoted(value: str, kind: NameKind, in_url: bool) -> str:
    """Up to the next setting, and without the punctuation of the sentence around it."""
    ends = "[&#]" if in_url else r"[;,]|&\w+=" if kind == "password" else r"[;,&]"
    return re.split(rf"{ends}|[\u2000-\uffff]", value)[0].rstrip(".:?)]}>*")


# A search that starts with fixed characters is many times faster than any other. So the quick
# test first turns each class of characters into one: x for what a token can hold, S for a sign
# that assigns, and Q for quotes and spaces. Names are then looked for backwards from their sign.
_AS_X = re.sub(rb"[\w.+/~|%-]", b"x", bytes(range(256)))
_SHORTEST_TOKEN = b"x" * 16
_LONG_WORD = re.compile(_SHORTEST_TOKEN + b"x*")
_DIGIT_OR_UNBROKEN = re.compile(rb"\d|[A-Za-z]{16}")
_OPTION = re.compile(r"-(?:-\w|(?<= -)[up]|pass )")
_FOLDED = re.sub(rb"[\\\"'`*\] ]", b"Q", re.sub(b"[:=>]", b"S", bytes(range(256)).lower()))
_BEFORE_A_SIGN = (*_LAST_WORDS, "Qis", "Qwas", "Qprovided", "Qused")
_NAME_BACKWARDS = re.compile(f"SQ*(?:{'|'.join(word[::-1] for word in _BEFORE_A_SIGN)})".encode())


def may_hold_any(text: str) -> bool:
    """False if `find` has nothing to find in this text, which it tells in far less time."""
    encoded = text.encode("ascii", "replace")
    if _SHORTEST_TOKEN in encoded.translate(_AS_X) and any(_long_words(encoded)):
        return True
    if "@" in text and "://" in text:
        return True
    folded = encoded.translate(_FOLDED)
    return bool(
        b"passw" in folded
        or ("-" in text and _OPTION.search(text))
        or b"identifiedQ" in folded
        or (b"S" in folded and _NAME_BACKWARDS.search(folded[::-1]))
    )


def _long_words(encoded: bytes) -> Iterator[tuple[int, int]]:
    """The places of the words that could be tokens. Most long words are names in code, or paths."""
    for word in _LONG_WORD.finditer(encoded.translate(_AS_X)):
        if _DIGIT_OR_UNBROKEN.search(encoded, *word.span()):
            yield word.span()
