import os
import sys
import traceback

import pytest

from tests.support import contents, imported, make_history


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """A folder of eight runs, and the contents of a database that has them all."""
    folder = tmp_path_factory.mktemp("faults") / "runs"
    make_history(folder, runs=8, cases=15)
    return folder, contents(imported(folder.parent / "whole.db", folder))


@pytest.fixture
def in_child():
    """Runs a function in a copy of this process, where it may die, and gives the exit status."""
    if not hasattr(os, "fork"):
        pytest.skip("injects faults through POSIX calls")

    def run(function):
        if pid := os.fork():
            return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        try:
            os._exit(function() or 0)
        except BaseException:
            traceback.print_exc(file=sys.__stderr__)
            os._exit(99)

    return run
