"""A damaged sample is imported or rejected by name, and never ends in a traceback."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.readers.support import FORMATS, TABLE, load
from tests.support import CORE, MORE, assert_sound, column, run_import

_DOCUMENTS = {form.name: form.load for form in FORMATS if form.suffix == ".json"} | {
    "deepeval-traces": lambda: load(
        CORE / "deepeval/features/traces/test_run_20261201_101502.json"
    ),
    "regtrace-report": lambda: load(CORE / "regtrace/reports/report-run_20261116_x2296x.json"),
}
_FILES = [
    TABLE,
    CORE / "regtrace/stdout/stdout.txt",
    CORE / "judge-llm/docs-schema/results.db",
    MORE / "promptfoo/features/secret.jsonl",
    MORE / "inspect/features/killed.eval",
]
_REMOVED = object()
_ODD_VALUES = st.sampled_from(
    [
        *(_REMOVED, None, True, 0, -1, 10**30, 1e308, float("nan"), "", "x", "\ud83d", "\0"),
        *("0001-01-01T00:00:00+14:00", [], [None], ["x"], [[1]], [{}], {}, {"a": {"b": 1}}),
    ]
)


def survives(name, content):
    with tempfile.TemporaryDirectory() as folder:
        path, database = Path(folder) / name, Path(folder) / "fuzzed.db"
        path.write_bytes(content)
        result = run_import(path, database)
        if result.exit_code == 0:
            assert not database.exists() or assert_sound(database) is None
        else:
            assert result.exit_code == 1
            assert name in result.stderr
            assert not database.exists() or column(database, "select id from runs") == []


def places(document):
    """Each container and key, with only the first two items of a list."""
    keys = document if isinstance(document, dict) else range(min(len(document), 2))
    for key in keys:
        yield document, key
        if isinstance(document[key], dict | list):
            yield from places(document[key])


@pytest.mark.parametrize("name", _DOCUMENTS)
@settings(max_examples=25)
@given(data=st.data())
def test_changed_values(name, data):
    document = _DOCUMENTS[name]()
    for _ in range(data.draw(st.integers(1, 4))):
        candidates = list(places(document)) or [([None], 0)]
        container, key = candidates[data.draw(st.integers(0, len(candidates) - 1))]
        odd = data.draw(_ODD_VALUES)
        if odd is _REMOVED:
            del container[key]
        else:
            container[key] = json.loads(json.dumps(odd))
    survives("run.json", json.dumps(document).encode())


@pytest.mark.parametrize("sample", _FILES, ids=lambda path: path.name)
@settings(max_examples=25)
@given(data=st.data())
def test_changed_bytes(sample, data):
    content = bytearray(sample.read_bytes())
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        new = data.draw(
            st.binary(max_size=4) | st.sampled_from([b'"', b",", b"\n", b"{", b"1e999"])
        )
        content[start : start + data.draw(st.sampled_from([len(new), 0, 40, len(content)]))] = new
    survives(sample.name, content)
