"""Names each pair of a prompt and a provider, so that the name outlasts edits where it can."""

import re
import zlib
from collections import Counter
from typing import NamedTuple

from ...model import Json, JsonObject
from ...privacy import without_credentials
from ..values import count, text

_LONGEST_NAME = 60
# A prompt from a file that has no label is labelled `path: text`.
_FILE_LABEL = re.compile(r"(?:\S*[/\\])?([^\s/\\]+\.[a-z]\w{0,7}): ")
_MODEL_IN_ID = re.compile(
    r"(?!(?:file|https?|wss?|exec|python|golang|ruby|webhook):)[\w.-]+:"
    r"(?:(?:chat|completion|messages|responses|text-generation|converse):)?(.+)"
)


class PromptColumn(NamedTuple):
    """A column of promptfoo's grid of results, as one result describes it."""

    position: int | None
    prompt_label: str | None
    provider_id: str | None
    provider_label: str | None


class Variant(NamedTuple):
    name: str | None
    prompt: str
    provider: str | None
    model: str | None


def column_of(row: JsonObject) -> PromptColumn:
    provider = row.get("provider") or {}
    if isinstance(provider, str):
        provider = {"id": provider}
    return PromptColumn(
        count(row.get("promptIdx")),
        prompt_label(row.get("prompt")),
        text(provider.get("id")),
        text(provider.get("label")),
    )


def prompt_label(prompt: Json) -> str | None:
    if isinstance(prompt, dict):
        return text(prompt.get("label") or prompt.get("display"))
    return text(prompt)


def name_variants(columns: set[PromptColumn], unlabelled: set[str]) -> dict[PromptColumn, Variant]:
    """`unlabelled` holds the labels that are known to be only the prompt's own text."""
    prompts = _prompt_names({column.prompt_label or "" for column in columns})
    variants: dict[PromptColumn, Variant] = {}
    uses: Counter[str] = Counter()
    for column in sorted(columns, key=lambda column: (column.position or 0, str(column))):
        label = column.prompt_label or ""
        provider = without_credentials(column.provider_label or column.provider_id or "")
        model = _MODEL_IN_ID.fullmatch(without_credentials(column.provider_id or ""))
        # An only prompt need not be told from others, and naming it by its text would
        # make every edit to it a new variant.
        nameless = len(prompts) == 1 and ("{{" in label or label in unlabelled)
        name = " / ".join(filter(None, ("" if nameless else prompts[label], provider)))
        uses[name] += 1
        if uses[name] > 1:  # One provider listed twice, with other settings and no label.
            name = f"{name} #{uses[name]}"
        variants[column] = Variant(
            name or None, prompts[label], provider or None, model and model[1]
        )
    return variants


def _prompt_names(labels: set[str]) -> dict[str, str]:
    files = {label: found[1] for label in labels if (found := _FILE_LABEL.match(label))}
    uses = Counter(files.values())
    return {
        label: files[label] if label in files and uses[files[label]] == 1 else _shortened(label)
        for label in labels
    }


def _shortened(label: str) -> str:
    name = " ".join(_FILE_LABEL.sub(r"\1: ", label, count=1).split())
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:_LONGEST_NAME]}… {zlib.crc32(name.encode('utf-8', 'replace')):08x}"
