"""The text that search covers, and the index that holds each part of it.

Four tables have an index of their own, which Datasette and sqlite-utils know how to use. All other
text shares one index. Much of it is JSON, so it is indexed through a view that tidies it.
"""

from dataclasses import dataclass

from ..sqlfiles import literal, statements
from . import format

TOKENIZER = "porter unicode61 remove_diacritics 2"
# Thai and Lao, kana, Han, Hangul and half-width kana, as the inside of a character class.
UNSPACED_SCRIPTS = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uff66-\uff9f"
SHARED_INDEX = "_other_text_fts"
LAST_ID = 2**48 - 1  # In the shared index, each table has this many rowids to itself.

_SQL = statements(__file__, "sql/searched.sql")
# Append to this, since a table's place decides its rowids.
_OTHER_TEXT = {
    "results": ("tool_calls",),
    "scores": ("error",),
    "turns": ("tool_calls", "details"),
    "spans": ("name", "error", "input", "output", "details"),
    "passages": ("content",),
}
# In JSON, the letter of an escape would become part of the next word.
ESCAPES = ("\\n", "\\t", "\\r")
_KEYS_OF_EVERY_CALL = ('"name": ', '"arguments": ', '"output": ')


@dataclass(frozen=True)
class SearchedColumns:
    """Some columns of one table, which are searched together."""

    table: str
    columns: tuple[str, ...]
    index: str
    offset: int = 0  # What is added to a row's id to give its rowid in the index.

    @property
    def name(self) -> str:
        """How the names of its triggers and of its `_unspaced` index begin."""
        return f"{self.table}_other" if self.index == SHARED_INDEX else self.table

    @property
    def unspaced(self) -> str:
        """The condition of its `_unspaced` index. A query must repeat it to use the index."""
        return " or ".join(
            _SQL["unspaced"].format(column=column, scripts=UNSPACED_SCRIPTS)
            for column in self.columns
        )

    def text(self, row: str = "") -> str:
        """SQL for a row's text as it is indexed. `row` is such as `new.`."""
        text = " || ' ' || ".join(f"coalesce({row}{column}, '')" for column in self.columns)
        noise = [*ESCAPES, *(_KEYS_OF_EVERY_CALL if "tool_calls" in self.columns else ())]
        for part in noise if self.index == SHARED_INDEX else ():
            text = f"replace({text}, {literal(part)}, ' ')"
        return text

    def has_text(self, row: str = "") -> str:
        present = " or ".join(f"{row}{column} is not null" for column in self.columns)
        return f"{row}id is not null and ({present})"

    def indexing(self) -> str:
        """The statement that indexes the rows from the id `?` on."""
        if self.index == SHARED_INDEX:
            return _SQL["index_shared"].format(rows=self.rows())
        return _SQL["index_own"].format(table=self.table, columns=", ".join(self.columns))

    def rows(self) -> str:
        """The query for its part of the shared index."""
        return _SQL["rows"].format(source=self, text=self.text(), has_text=self.has_text())


OWN = [
    SearchedColumns(table, columns, f"{table}_fts") for table, columns in format.SEARCHED.items()
]
SHARED = [
    SearchedColumns(table, columns, SHARED_INDEX, place * (LAST_ID + 1))
    for place, (table, columns) in enumerate(_OTHER_TEXT.items())
]
SOURCES = [*OWN, *SHARED]
INDEXES = (*(source.index for source in OWN), SHARED_INDEX)


def schema() -> str:
    """The indexes, and the triggers that keep them in step."""
    script = statements(__file__, "schema/search.sql")
    rows = "\nunion all\n".join(source.rows() for source in SHARED)
    parts = [script["shared_index"].format(rows=rows, tokenizer=TOKENIZER)]
    parts += [
        script["own_index"].format(
            table=source.table,
            columns=", ".join(source.columns),
            new=", ".join(f"new.{column}" for column in source.columns),
            old=", ".join(f"old.{column}" for column in source.columns),
            tokenizer=TOKENIZER,
        )
        for source in OWN
    ]
    parts += [
        script["shared_triggers"].format(
            source=source,
            columns=", ".join(source.columns),
            **{f"{row}_text": source.text(f"{row}.") for row in ("old", "new")},
            **{f"{row}_has_text": source.has_text(f"{row}.") for row in ("old", "new")},
        )
        for source in SHARED
    ]
    parts += [script["unspaced_index"].format(source=source) for source in SOURCES]
    return "".join(f"{part};\n" for part in parts)
