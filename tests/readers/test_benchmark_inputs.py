import pytest

from benchmarks import reader_inputs
from datasette_evals import readers
from datasette_evals.readers import mapped
from tests.support import imported, query

# These tools give no verdicts.
_PASS_MARKS = dict.fromkeys(("lm-eval", "ragas"), ("--pass-at", "exact_match=1"))


@pytest.mark.parametrize("name", reader_inputs.WRITERS)
def test_writer_gives_the_results_asked_for(name, tmp_path, db, monkeypatch):
    monkeypatch.setattr(reader_inputs, "RESULTS_PER_FILE", 48)
    files, again = (reader_inputs.WRITERS[name](tmp_path / folder, 80) for folder in "ab")
    assert [path.read_bytes() for path in files] == [path.read_bytes() for path in again]
    imported(db, *files, *_PASS_MARKS.get(name, ()))
    assert query(db, "select total, failed from runs order by total") == [
        {"total": 32, "failed": 4},
        {"total": 48, "failed": 6},
    ]


def test_every_reader_is_timed():
    tools = [tool.TOOL for tool in mapped._TOOLS]
    modules = [name.replace("_", "-") for name in readers._READERS]
    assert {*tools, *modules} - {*reader_inputs.WRITERS} == {"plugins", "mapped", "table"}
