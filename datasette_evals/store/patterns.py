"""The patterns of failures' reasons: what is left without numbers, ids and quoted text.

A pattern depends on one reason alone, so every order of import gives the same ones. Different
cases that fail with one pattern are a theme. `datasette evals themes` joins patterns further.
"""

import re
import sqlite3
from functools import lru_cache

from ..sqlfiles import statements
from ..text import one_line
from .keys import run_key

_SQL = statements(__file__, "sql/patterns.sql")
_LONGEST_REASON = 4000  # Characters that are looked at.
_LONGEST_NAME = 160
_FEWEST_WORDS = 4

SCORE_OPENING = re.compile(r"\A\s*the score is [\d.]+ because,? ", re.IGNORECASE)
# A quotation mark inside a word is an apostrophe. Each branch starts with its mark, for speed.
QUOTED = re.compile(
    r"""'(?<![A-Za-z0-9]')(?:[^']|'(?=[A-Za-z]))*'|"(?:[^"\\]|\\.)*"|`+[^`]+`+"""
    r"|“[^“”]*”|‘(?:[^‘’]|’(?=[A-Za-z]))*’|„[^„“]*“|«[^«»]*»|「[^「」]*」",
    re.DOTALL,
)
# In an API's error, the status and the quoted message are the cause.
_MESSAGE = re.compile(r"""message["']: ?(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')""")
_STATUS = re.compile(r"(?:code|status|http|error)\W{1,3}\Z", re.IGNORECASE)
_HTTP_ERRORS = frozenset(map(str, range(400, 600)))
_ADDRESS = re.compile(r"https?://\S+|(?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.-]*\w")
_NUMBER_OR_ID = re.compile(r"(?<![\w-])[A-Za-z_-]*[0-9][\w-]*(?:[.,:/][0-9][\w-]*)*", re.ASCII)
_DIGIT = re.compile("[0-9]")
_LIST = re.compile(r"(“…”|#)(?:(?:,? and|,? or|,) \1)+")
_WORD = re.compile(r"[^\W\d_]+")


def pattern(reason: str, metric: str | None) -> str:
    """The reason with # for each number or id, and “…” for each quotation."""
    text = SCORE_OPENING.sub("", reason[:_LONGEST_REASON])
    if "message" in text and (messages := _MESSAGE.findall(text)):
        text = " ".join([text.partition("{")[0], *map("".join, messages)])
    unquoted = QUOTED.sub("“…”", text)
    if _WORD.search(unquoted):  # Otherwise the quotation is the whole reason.
        text = unquoted
    if "@" in text or "://" in text:
        text = _ADDRESS.sub("#", text)
    if _DIGIT.search(text):
        text = _NUMBER_OR_ID.sub(_masked, text)
    text = one_line(text).rstrip(".")
    if "…" in text or "#" in text:
        text = _LIST.sub(r"\1", text)
    text = text[:1].upper() + text[1:]
    # A few words, such as "Too low", name a cause only together with their metric.
    is_short = len(text) < 60 and len(_WORD.findall(text)) < _FEWEST_WORDS
    return f"{one_line(metric)}: {text}" if metric and is_short else text


def record_failures(conn: sqlite3.Connection) -> None:
    """Notes the pattern of every failure, in a stage or a database that has none yet."""
    names: dict[str, str] = {}

    @lru_cache(maxsize=4096)
    def key_of(reason: str, metric: str | None) -> str:
        text = pattern(reason, metric)
        key = run_key(text)
        # The key keeps two long patterns apart, in a facet for one, if they begin alike.
        is_long = len(text) > _LONGEST_NAME
        names[key] = f"{one_line(text, _LONGEST_NAME - 9)} ({key[:6]})" if is_long else text
        return key

    conn.create_function("evals_pattern", 2, key_of)
    conn.execute(_SQL["record_failures"])
    conn.executemany("insert into _patterns (key, name) values (?, ?)", names.items())


def copy_patterns(conn: sqlite3.Connection, *, with_vectors: bool) -> None:
    """Brings from `incoming` the patterns of the failures that were copied, with their themes."""
    conn.execute(_SQL["copy_patterns"])
    if with_vectors:
        conn.execute(_SQL["copy_vectors"])


def _masked(number: re.Match[str]) -> str:
    is_status = number[0] in _HTTP_ERRORS and _STATUS.search(number.string, 0, number.start())
    return number[0] if is_status else "#"
