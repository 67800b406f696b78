"""CSV from a real server, where a client can tell a response that was cut from a whole one."""

from http.client import IncompleteRead
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support import deepeval_case, imported, write_deepeval_run


def test_a_csv_that_datasette_cuts_short_fails_to_download(db, tmp_path, serve):
    cases = [deepeval_case(f"c{n}", actualOutput="word " * 4000) for n in range(60)]
    url = serve(imported(db, write_deepeval_run(tmp_path, 0, cases)), "--setting", "max_csv_mb", 1)

    def download(table):
        with build_opener(ProxyHandler({})).open(f"{url}/results/{table}.csv?_stream=on") as file:
            return file.read()

    assert len(download("scores").splitlines()) == 61
    with pytest.raises(IncompleteRead):
        download("results")
