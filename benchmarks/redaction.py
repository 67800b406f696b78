"""Measures what redaction misses, and what it removes by mistake.

    python -m benchmarks.redaction FOLDER... [--contracts FOLDER] [--rules FOLDER]
        [--half tuning] [--list]

Each FOLDER holds files whose text should stay. Every removal is listed with --list, to be read.
--contracts is crates/scanner/tests/contracts of github.com/santhreal/keyhog: one file a service,
with texts that hold a made-up credential.
--rules is data/rules of github.com/mongodb/kingfisher. The credential in each rule's example is
what the last group of its pattern matches.
A digest of its name puts each file in one of two halves.
"""

import argparse
import csv
import json
import re
import time
import zlib
from contextlib import suppress
from pathlib import Path

import yaml

from datasette_evals.readers.json_stream import json_values
from datasette_evals.redaction import ColumnRule, Redactor, redacted

# Services that an LLM application or its CI is likely to hold a key for.
COMMON = (
    "anthropic", "aws", "azure", "cohere", "databricks", "deepseek", "fireworks", "github",
    "gitlab", "google", "groq", "huggingface", "langsmith", "mistral", "mongodb", "mysql", "openai",
    "openrouter", "perplexity", "pinecone", "postgres", "redis", "replicate", "slack", "stripe",
    "supabase", "together", "wandb", "xai",
)  # fmt: skip


class Listing(Redactor):
    def _placeholder(self, credential, is_password):
        self.removed.add(credential)
        return "[redacted]"


def files_of(folder, half):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [path for path in files if zlib.crc32(path.name.encode()) % 2 == (half == "tuning")]


def cells_of(path):
    """A JSON file's documents, a table's cells, or a source file's paragraphs."""
    with suppress(ValueError), path.open(encoding="utf-8") as file:
        if path.suffix in (".json", ".jsonl"):
            return [json.dumps(value) for value in json_values(file)], ColumnRule(is_json=True)
        if path.suffix == ".csv":
            return [cell for row in csv.reader(file) for cell in row], ColumnRule()
        if path.suffix in (".py", ".md", ".rst"):
            return file.read().split("\n\n"), ColumnRule()
    return [], ColumnRule()


def false_hits(folder, half, is_listed):
    characters, seconds, removed = 0, 0.0, set()
    for path in files_of(folder, half):
        with suppress(Exception):  # Some samples are broken on purpose.
            cells, column = [], ColumnRule()
            cells, column = cells_of(path)
        redactor, start = Listing(), time.process_time()
        redactor.changes(cells, column)
        seconds += time.process_time() - start
        characters += sum(map(len, cells))
        removed |= redactor.removed
        for credential in sorted(redactor.removed) if is_listed else ():
            print(f"  {path.name}: {credential[:70]!r}")
    print(f"{folder}: {len(removed)} removed from {characters / 1e6:.2f} MB in {seconds:.2f} s")


def keyhog_examples(folder, half):
    import tomllib

    for path in files_of(folder, half):
        contract = tomllib.loads(path.read_text(encoding="utf-8")) if path.suffix == ".toml" else {}
        for example in contract.get("positive", ()):
            yield path.stem, example["text"], example["credential"]


def kingfisher_examples(folder, half):
    for path in files_of(folder, half):
        for rule in yaml.safe_load(path.read_text(encoding="utf-8"))["rules"]:
            if not rule.get("visible", True):  # It finds a host or an id, to check a key against.
                continue
            with suppress(re.error):  # A few patterns are not Python's.
                pattern = re.compile(rule["pattern"].strip())
                for example in map(str, rule.get("examples") or ()):
                    if match := pattern.search(example):
                        yield path.stem, example, match[match.lastindex or 0]


def misses(examples, is_listed):
    groups = {"common services": [], "other services": []}
    for service, text, credential in examples:
        is_missed, is_common = credential in redacted(text), service.startswith(COMMON)
        groups["common services" if is_common else "other services"].append(is_missed)
        if is_missed and is_listed:
            print(f"  {'*' if is_common else ' '} {service}: {text[:90]!r}")
    for group, missed in groups.items():
        print(f"{group}: {sum(missed)} of {len(missed)} missed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--contracts", type=Path)
    parser.add_argument("--rules", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--list", action="store_true")
    options = parser.parse_args()
    for folder in options.folders:
        false_hits(folder, options.half, options.list)
    if options.contracts:
        misses(keyhog_examples(options.contracts, options.half), options.list)
    if options.rules:
        misses(kingfisher_examples(options.rules, options.half), options.list)
