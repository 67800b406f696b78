"""What a folder's other files are taken for: skipped if unrelated, rejected if damaged."""

import gzip
import io
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest

from tests.readers.support import TABLE, load, rejection, settled
from tests.support import CORE, MORE, column, imported, run_import

_LOG = MORE / "inspect/features/secret.json"
_ARCHIVE = MORE / "inspect/features/epochs.eval"


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


BARE_SCORES = {
    "a.csv": b"id,score\nq1,4\nq2,5\nq3,2\n",
    "b.csv": b"name,faithfulness\nrefund,0.5\ncancel,0.9\nhello,1\n",
    "c.csv": b"ticket,bleu\nT-1,0.2\nT-2,0.3\nT-3,0.4\n",
    "d.jsonl": b"".join(b'{"name": "case %d", "score": 0.%d}\n' % (n, n) for n in range(3)),
    "results.csv": b"id,clarity,tone\n1,0.5,0.2\n2,0.9,0.1\n3,1,0.7\n",
    "judged.csv": b"question,depth\nWhy is it?,4\nHow is it?,5\nWhat is it?,2\n",
    "e.csv": b"id,clarity,tone\n1,0.5,0.2\n2,0.9,0.1\n3,1,0.7\n",
    "f.csv": b"ticket,topic,klarheit\nT-1,a,4\nT-2,a,9\nT-3,b,2\n",
    "g.csv": b"question,answer,depth\nWhy is it?,So,4\nHow is it?,So,5\nWho is it?,Me,2\n",
    "h.csv": b"id,gut\nq1,true\nq2,false\nq3,true\n",
    "n.csv": b"case,judge\nrefund,85\ncancel,40\nhello,100\n",
    "m.csv": b"id,success\nq1,true\nq2,false\nq3,true\n",
    "i.csv": b"name,score\nrefund,10\ncancel,7\nhello,3\n",
    "j.json": b'{"q1": 0.5, "q2": 1, "q3": 0.25}',
    "k.json": b'{"q1": {"depth": 4}, "q2": {"depth": 1}, "q3": {"depth": 2}}',
    "l.json": json.dumps({"out": [{"id": f"q{n}", "depth": n} for n in range(3)]}).encode(),
    "o.csv": b"question,expected,clarity\nWhy is it?,So,4\nHow is it?,So,5\nWho is it?,Me,2\n",
    "p.csv": b"id,topic,gut\nq1,a,true\nq2,a,false\nq3,b,true\n",
    "q.csv": b"id,is_polite,cites_sources\nq1,true,true\nq2,true,false\nq3,false,true\n",
    "r.csv": b"id,grounded\nq1,true\nq2,false\nq3,true\n",
    "s.csv": b"text,label,prediction\nIt is so good,up,up\nIt is so bad,down,up\nIt is,up,up\n",
    "t.json": b'{"q1": true, "q2": false, "q3": true}',
    "u.json": b'{"out": {"q1": true, "q2": false, "q3": true}}',
    "v.json": b'{"refund": 0.5, "cancel": 1, "hello": 0.25}',
    "w.json": b'{"model": "small", "scores": {"refund": 85, "cancel": 40, "hello": 100}}',
}
UNRELATED = {
    "package-lock.json": (
        b'{"name": "app", "lockfileVersion": 3, "packages": {"a": {"version": "1.0"}, '
        b'"b": {"version": "0.2"}}}'
    ),
    "eval_set.csv": b"id,question,difficulty\n1,Why is it?,4\n2,How is it?,2\n",
    "training_results.csv": b"step,loss,accuracy\n1,0.5,0.6\n2,0.4,0.7\n",
    "model_results.csv": b"name,accuracy\ngpt-4o,0.5\nclaude,0.6\n",
    "mean_scores.csv": b"metric,score\nfaithfulness,0.5\nrecall,0.7\n",
    "films.csv": b"id,title,director,length\n1,Up,a,96\n2,Heat,b,170\n",
    "goldens.jsonl": b'{"question": "Why?", "expected": "So", "hops": 2, "tier": 3}\n' * 2,
    "totals.csv": b"path,passed,failed,skipped\na.json,3,1,0\nb.json,2,0,1\n",
    "questions.csv": b"question,expected,answerable\nWhy is it?,So,true\nHow is it?,So,false\n",
    "users.csv": b"id,email,active\n1,a@example.com,true\n2,b@example.com,false\n",
    "features.json": b'{"debug": true, "verbose": false}',
    "thresholds.json": b'{"faithfulness": 0.8, "tone": 0.5}',
    "sampling.json": b'{"temperature": 0.2, "top_p": 0.9}',
    "labels.json": b'{"billing": 0, "refund": 1, "other": 2}',
    "lint.json": b'{"rules": {"semi": 2, "quotes": 1}}',
    "pricing.json": b'{"a": {"input": 2.5, "output": 10}, "b": {"input": 3, "output": 15}}',
    "eval_summary.json": b'{"billing": {"f1": 0.5}, "refund": {"f1": 0.6}}',
    "points.csv": b"id,x,y\n1,0.5,0.2\n2,0.9,0.1\n",
    "source.zip": zipped({"package.json": '{"name": "app"}', "goldens.csv": "input\nHi\n"}),
    "README.md": b"# Evals\n\n| input | output |\n| --- | --- |\n| a | b |\n",
    "notes.txt": "Café, croissant; thé\n".encode("cp1252"),
    "run.log": b"[INFO] started\n[INFO] done\n",
    "app.log": b'{"level": "info", "message": "started"}\nnot JSON\n',
    "chart.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
    "package.json": b'{"name": "app", "version": "1.0.0", "scripts": {"test": "jest"}}',
    "numbers.json": b"[1, 2, 3]",
    "nothing.json": b"[]",
    "cases.json": b'{"testCases": [{"input": "Hi", "expected": "Hello"}]}',
    "people.json": b'[{"id": 1, "name": "a", "status": "active"}]',
    "questions.jsonl": b'{"question": "Why?", "answer": "Because."}\n',
    "goldens.csv": b"input,expected\nHi,Hello\n",
    "orders.csv": b"id,name,status,cost\n1,kettle,shipped,20\n2,mug,lost,4,extra\n",
    "jobs.csv": b"id,status,date\n1,success,2026-01-01\n2,error,2026-01-02\n",
    "leaderboard.csv": b"model,score\nred,10\nblue,7\n",
    "prices.csv": "item;price\nthé;1,50\n".encode("cp1252"),
    "sheet.xlsx": b"PK\x03\x04" + bytes(40),
    "script.sh": b"{\n  echo hello\n}\n",
}
DAMAGED = {
    "empty.json": (b"", "empty"),
    "blank.jsonl": (b"\n", "empty"),
    "empty.eval": (b"", "empty"),
    "page.json": (b"<html>502 Bad Gateway</html>", "not valid JSON at line 1"),
    "zeros.json": (bytes(4096), "not valid JSON at line 1"),
    "20260101_090000": (b'{"testCases": [{"name": "a', "not valid JSON at line 1"),
    "cut.jsonl": (b'{"input": "a", "output": "b"}\n\n{"input": "c", "ou', "JSON at line 3"),
    "cut.eval": (_ARCHIVE.read_bytes()[:9000], "cannot be unpacked"),
    "text.eval": (b"Not found", "cannot be unpacked"),
    "cut.json.gz": (gzip.compress(_LOG.read_bytes())[:-50], "cannot be unpacked"),
    "cut.db": (
        (CORE / "judge-llm/store/results.db").read_bytes()[:30_000],
        "database cannot be read",
    ),
    "shape.json": (b'{"run_id": "r", "test_case_results": [7]}', "shape that its tool writes"),
}
SIDE_FILES = {
    ".test_run.lock": (b"", "lock file"),
    "results.db-wal": (b"\x37\x7f\x06\x82", "SQLite database"),
    "results.db-shm": (bytes(64), "SQLite database"),
    ".deepeval-cache.json": (b"", "metric cache"),
    "._run.json": (b"\0\5\x16\7\0\2", "macOS"),
    "logs.json": (
        json.dumps({"a.eval": load(_LOG) | {"samples": None}}).encode(),
        "index of Inspect",
    ),
    "listing.json": (
        b'{"a.eval": {"eval_id": "e", "task": "t", "task_id": "i"}}',
        "index of Inspect",
    ),
    "eval-set.json": (b'{"eval_set_id": "s", "tasks": []}', "index of Inspect"),
    "header-only.csv": (b"input,output,passed\n", "no rows"),
}


def folder_with(tmp_path, name, content):
    folder = tmp_path / "runs"
    folder.mkdir()
    (folder / "good.csv").write_bytes(TABLE.read_bytes())
    (folder / name).write_bytes(content)
    return folder


@pytest.mark.parametrize("name", UNRELATED)
def test_an_unrelated_file_is_skipped_in_a_folder_and_rejected_when_named(name, tmp_path, db):
    folder = folder_with(tmp_path, name, UNRELATED[name])
    rejection(folder / name, db)
    assert column(imported(db, folder), "select total from runs") == [3]


def test_another_programs_database_is_unrelated(tmp_path, db):
    folder = folder_with(tmp_path, "app.db", b"")
    with closing(sqlite3.connect(folder / "app.db")) as conn:
        conn.executescript("create table test_cases (input, output); create table runs (id)")
    assert "not a run file" in rejection(folder / "app.db", db)
    assert column(imported(db, folder), "select total from runs") == [3]


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_file_is_rejected_even_in_a_folder(name, tmp_path, db):
    content, cause = DAMAGED[name]
    result = run_import(folder_with(tmp_path, name, content), db)
    assert result.exit_code == 1
    assert name in result.stderr
    assert cause in result.stderr
    assert column(db, "select total from runs") == [3]


@pytest.mark.parametrize("name", SIDE_FILES)
def test_a_side_file_is_skipped_with_a_note_even_when_named(name, tmp_path, db):
    content, what = SIDE_FILES[name]
    result = run_import(*folder_with(tmp_path, name, content).iterdir(), db)
    assert result.exit_code == 0, result.output
    assert what in result.stdout
    assert column(db, "select total from runs") == [3]


@pytest.mark.parametrize(
    "sample",
    [_LOG, _ARCHIVE, TABLE, CORE / "regtrace/store/regtrace.db"],
    ids=lambda path: path.name,
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_content_decides_not_the_name(sample, pack, tmp_path, db):
    (tmp_path / "download").write_bytes(pack(sample.read_bytes()))
    runs = "select key || total from runs order by key"
    expected = column(imported(tmp_path / "named.db", sample), runs)
    assert column(imported(db, tmp_path / "download"), runs) == expected != []


@pytest.mark.parametrize("tool", ["deepeval", "judge-llm", "regtrace"])
def test_a_tools_database_is_left_as_it_was(tool, tmp_path, db):
    (sample,) = (CORE / tool / "store").glob("*.db")
    folder = tmp_path / "store"
    folder.mkdir()
    (folder / sample.name).write_bytes(sample.read_bytes())
    imported(db, folder)
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {
        sample.name: sample.read_bytes()
    }


@pytest.mark.parametrize("name", BARE_SCORES)
def test_bare_scores_are_rejected_in_a_folder_with_a_command_that_imports_them(name, tmp_path, db):
    result = run_import(folder_with(tmp_path, name, BARE_SCORES[name]), db)
    assert result.exit_code == 1
    assert column(settled(result.stderr, db), "select total from runs") == [3, 3]


def test_scores_of_unnamed_cases_are_rejected_in_a_folder(tmp_path, db):
    content = b"faithfulness,answer_relevancy\n0.5,0.6\n0.7,0.9\n"
    result = run_import(folder_with(tmp_path, "a.csv", content), db)
    assert result.exit_code == 1
    assert "--column 'name=(row)'" in result.stderr
    assert column(settled(result.stderr, db), "select total from runs order by 1") == [2, 3]


def test_a_lock_file_is_skipped_whatever_its_packages_are_called(tmp_path, db):
    packages = {"": {"name": "app", "version": "1.0.0", "dependencies": {"glob": "^9.0.0"}}}
    for name in ("glob", "brace", "once", "wrap"):
        needs = {"dependencies": {"balanced-match": "^1.0.0", "wrappy": "1"}}
        packages[f"node_modules/{name}"] = {"version": "1.0.2", "dev": True, **needs}
    content = json.dumps({"name": "app", "lockfileVersion": 3, "packages": packages}).encode()
    result = run_import(folder_with(tmp_path, "package-lock.json", content), db)
    assert (result.exit_code, column(db, "select total from runs")) == (0, [3])


@pytest.mark.parametrize("sample", [_LOG, _ARCHIVE, TABLE], ids=lambda path: path.name)
def test_an_archive_of_runs_is_rejected_in_a_folder(sample, tmp_path, db):
    content = zipped({"package.json": "{}", f"out/{sample.name}": sample.read_bytes()})
    result = run_import(folder_with(tmp_path, "artifact.zip", content), db)
    assert result.exit_code == 1
    assert f"'out/{sample.name}'. Unzip it" in result.stderr
    assert column(db, "select total from runs") == [3]


@pytest.mark.parametrize("size", [2, 6])
@pytest.mark.parametrize(
    "scores",
    [{"faithfulness": 0.5}, {"depth": 4}, {"f1": 0.5, "why": "So"}, {"scores": {"depth": 4}}],
    ids=str,
)
def test_scores_keyed_by_plain_names_are_rejected_in_a_folder(scores, size, tmp_path, db):
    names = ("refund", "cancel", "hello", "warranty", "address", "invoice")[:size]
    content = json.dumps(dict.fromkeys(names, scores)).encode()
    result = run_import(folder_with(tmp_path, "a.json", content), db)
    assert result.exit_code == 1
    assert column(settled(result.stderr, db), "select total from runs order by id") == [3, size]
