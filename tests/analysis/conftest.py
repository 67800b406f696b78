import pytest

from tests.support import imported, key_of, write_deepeval_run


@pytest.fixture
def add(tmp_path, db):
    """Imports one run, an hour after the last, and gives its key."""
    hours = iter(range(1000))

    def add_run(cases=None, *, suite="suite", model=None, **options):
        path = write_deepeval_run(
            tmp_path / "runs",
            next(hours),
            {"a": True, "b": True, "c": True} if cases is None else cases,
            suite,
            hyperparameters={"model": model} if model else None,
        )
        flags = [f"--{name.replace('_', '-')}={given}" for name, given in options.items()]
        return key_of(imported(db, path, *flags), path)

    return add_run
