"""The examples and the headers in the readers' manual are true."""

import re

from datasette_evals.readers.table.vocabulary import FIELDS
from tests.readers.support import import_with, picked, plugin, result_named, save, scores_of, write
from tests.support import ROOT, imported


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def example(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def test_the_example_table(tmp_path, db):
    imported(db, write(tmp_path / "results.csv", example("formats.md", "csv")))
    assert picked(result_named(db, "warranty"), "status", "output") == ("failed", "One year.")
    assert scores_of(db, "warranty")["faithfulness"]["reason"] == "It is two years."


def test_every_field_is_listed_with_headers_that_mean_it():
    columns = page("formats.md").partition("### Columns")[2].partition("| Role |")[0]
    rows = [re.findall(r"`(\w+)`", line) for line in columns.splitlines() if line.startswith("| `")]
    assert [field for field, *_ in rows] == list(FIELDS)
    for field, *headers in rows:
        assert set(headers) <= {header for group in FIELDS[field] for header in group}


def test_the_example_mapping(tmp_path, db):
    policy = re.search(r"```yaml\n(columns:.*?)```", page("formats.md"), re.DOTALL)[1]
    request = {"messages": [{"content": "Be kind."}, {"content": "Why?"}]}
    item = {"request": request, "judge": {"ok": "no"}, "marks": {"tone": 14}, "brevity": 20}
    run = save(tmp_path / "run.json", {"report": {"items": [item]}})
    imported(db, run, "--policy", write(tmp_path / "policy.yaml", policy))
    assert result_named(db, "Why?")["status"] == "failed"
    assert scores_of(db, "Why?").keys() == {"tone", "brevity"}


def test_the_example_reader(tmp_path, db):
    check = {
        "name": "greets",
        "asked": "Hi",
        "said": "Go",
        "ok": False,
        "quality": 0.1,
        "why": "Rude",
    }
    run = save(tmp_path / "run.json", {"my_harness_version": 1, "id": "7", "checks": [check]})
    import_with(plugin(tmp_path, example("reader-plugins.md", "python")), run, db)
    assert picked(scores_of(db, "greets")["quality"], "value", "reason") == (0.1, "Rude")
