"""Past a limit, the refusal is clear and costs little memory or time."""

import gzip
import json
import struct
import subprocess
import sys
import zipfile

import pytest

from tests.readers.support import FORMAT_NAMED, FORMATS, put, rejection, write
from tests.support import IMPORT_COMMAND, column, imported

GIB = 1024**3
MEMORY_CAP = GIB // 2


def refusal_under_caps(path, database):
    if sys.platform != "linux":
        pytest.skip("Only Linux enforces a cap on address space.")
    import resource

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    done = subprocess.run(
        [*IMPORT_COMMAND, path, database], preexec_fn=cap, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert path.name in done.stderr
    assert "Traceback" not in done.stderr
    return done.stderr


def sparse_run(path, size):
    with path.open("wb") as file:
        file.write(b'{"testCases": [')
        file.truncate(size)
    return path


def test_a_file_past_the_size_limit(tmp_path, db):
    path = sparse_run(tmp_path / "huge.json", 4 * GIB + 1)
    assert "limit of 4 GiB" in refusal_under_caps(path, db)


def test_a_file_within_the_limit_but_not_within_memory(tmp_path, db):
    path = sparse_run(tmp_path / "large.json", MEMORY_CAP)
    assert "memory" in refusal_under_caps(path, db)


def test_a_gzip_file_that_unpacks_past_the_limit(tmp_path, db):
    path = tmp_path / "small.json.gz"
    path.write_bytes(gzip.compress(b'{"testCases": [') + gzip.compress(b" " * 2**24) * 65)
    assert "unpacks to more than the limit of 1 GiB" in refusal_under_caps(path, db)


def test_an_archive_that_unpacks_past_the_limit(tmp_path, db):
    path = tmp_path / "small.eval"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("header.json", "samples/1_epoch_1.json"):
            archive.writestr(name, " " * 77_777)
    # Each member now claims 3 GiB, which is all that is known before unpacking it.
    path.write_bytes(
        path.read_bytes().replace(struct.pack("<I", 77_777), struct.pack("<I", 3 * GIB))
    )
    assert "unpacks to more than the limit of 4 GiB" in refusal_under_caps(path, db)


def test_a_million_open_brackets(tmp_path, db):
    path = write(tmp_path / "deep.json", '{"testCases": ' + "[" * 1_000_000)
    assert "limit of 200 levels" in refusal_under_caps(path, db)


@pytest.mark.parametrize(
    "form", [form for form in FORMATS if form.suffix == ".json"], ids=lambda form: form.name
)
def test_nesting_on_each_side_of_the_limit(form, tmp_path, db):
    def nested(levels):
        document = form.load()
        put(form.rows(document)[0], "metadata", json.loads('{"a":' * levels + "1" + "}" * levels))
        return form.write(tmp_path, document)

    assert "limit of 200 levels" in rejection(nested(201), db)
    assert len(column(imported(db, nested(195)), "select id from runs")) == 1


def test_rows_that_each_have_keys_of_their_own(tmp_path, db):
    rows = (json.dumps({"input": "a", "output": "b", f"note {n}": 1}) for n in range(2000))
    assert "limit of 2,000 keys" in rejection(write(tmp_path / "wide.jsonl", "\n".join(rows)), db)


@pytest.mark.parametrize(
    ("name", "version"), [("promptfoo", "results/version"), ("inspect", "version")]
)
def test_a_newer_format_is_refused(name, version, tmp_path, db):
    form = FORMAT_NAMED[name]
    document = form.load()
    put(document, version, 4)
    assert "Upgrade datasette-evals" in rejection(form.write(tmp_path, document), db)
