"""Reads whatever a person types into a search box. No input is a syntax error."""

import re
from dataclasses import dataclass

from ..store.format import UNSPACED_SCRIPTS
from ..text import one_line

_TERM = re.compile(r'"([^"]*)"|(\S+)')
_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
_MOST_TERMS = 32
_LONGEST_QUERY = 2000


@dataclass(frozen=True)
class Term:
    text: str
    is_prefix: bool

    @property
    def glob(self) -> str:
        """Matches the term in ` text `, once SQLite has put that in lower case."""
        inside = re.sub(r"[*?\[]", r"[\g<0>]", re.sub("[A-Z]", lambda m: m[0].lower(), self.text))
        start = "[^a-z0-9]" if _is_ascii_word(self.text[0]) else ""
        end = "[^a-z0-9]" if _is_ascii_word(self.text[-1]) and not self.is_prefix else ""
        return f"*{start}{inside}{end}*"


@dataclass(frozen=True)
class Query:
    terms: tuple[Term, ...]

    @classmethod
    def parse(cls, typed: str | None) -> "Query":
        """Words and "quoted phrases" must all occur; `word*` is a prefix."""
        line = one_line((typed or "")[:_LONGEST_QUERY]).replace("“", '"').replace("”", '"')
        terms = [
            Term(text, word.endswith("*"))
            for phrase, word in _TERM.findall(line)
            if any(map(str.isalnum, text := (phrase or word.rstrip("*").strip('"')).strip()))
        ]
        return cls(tuple(terms[:_MOST_TERMS]))

    @property
    def fts(self) -> str:
        """The query in FTS5's syntax."""
        quoted = [('"' + t.text.replace('"', '""') + '"', t.is_prefix) for t in self.terms]
        return " ".join(f"{term}*" if is_prefix else term for term, is_prefix in quoted)

    @property
    def has_unspaced_words(self) -> bool:
        return any(_UNSPACED.search(term.text) for term in self.terms)


def _is_ascii_word(character: str) -> bool:
    return character.isascii() and character.isalnum()
