import base64

import pytest

from tests.pages.reading import site_from
from tests.support import CORE, MORE, deepeval_case, imported, write_deepeval_run
from tests.web.site import Site

# One grey pixel. Decoders ignore the padding, which makes it large enough to be moved out of text.
PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg=="
) + bytes(1000)
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>' + b" " * 1000


@pytest.fixture(scope="session")
def samples_db(tmp_path_factory):
    return imported(tmp_path_factory.mktemp("samples") / "results.db", CORE, MORE)


@pytest.fixture(scope="session")
def samples(samples_db):
    return Site(samples_db)


@pytest.fixture(scope="session")
def files():
    return {"image/png": PNG, "image/svg+xml": SVG}


@pytest.fixture(scope="session")
def pictures_db(tmp_path_factory, files):
    """One failing case, whose output embeds a PNG and an SVG and names a file that it lacks."""
    folder = tmp_path_factory.mktemp("pictures")
    embedded = [f"data:{kind};base64,{base64.b64encode(files[kind]).decode()}" for kind in files]
    output = f"Drawn {' and '.join(embedded)} not [attachment:0123456789abcdef]"
    write_deepeval_run(folder / "runs", 0, [deepeval_case("draw", False, actualOutput=output)])
    return imported(folder / "results.db", folder / "runs")


@pytest.fixture
def table_site(tmp_path):
    """Serves the runs of a CSV table."""

    def make(table):
        (tmp_path / "table.csv").write_text(table, encoding="utf-8")
        return site_from(tmp_path, tmp_path / "table.csv")

    return make


@pytest.fixture
def runs_site(tmp_path):
    """Serves deepeval runs of one suite, given oldest first."""

    def make(*runs, **fields):
        for hour, cases in enumerate(runs):
            write_deepeval_run(tmp_path / "runs", hour, cases, **fields)
        return site_from(tmp_path, tmp_path / "runs")

    return make
