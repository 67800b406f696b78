"""`datasette evals ci`."""

import os
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from ..importing.options import ImportOptions
from ..importing.report import Report
from ..store import database
from ..text import one_line
from .console import emit, explained_errors, say
from .import_command import evals_import
from .import_summary import print_summary
from .parameters import site_url

_NOT_FOR_CI = {"paths", "replace", "version"}


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option("--publish", is_flag=True, help="Push the static site to the branch gh-pages.")
@click.option(
    "--site",
    "site_folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write the static site to this folder, for you to deploy.",
)
@click.option(
    "--url", "site_url", callback=site_url, help="The site's front page [that of GitHub Pages]."
)
@click.option(
    "--last",
    type=click.IntRange(1),
    default=50,
    metavar="N",
    help="How many of each suite's newest jobs the site shows [50].",
)
@click.option("--with-notes", is_flag=True, help="Let the site show reviewers' names and notes.")
@click.option("--no-themes", is_flag=True, help="Do not group failures by meaning.")
@click.option("--no-save", is_flag=True, help="Read the history, and push nothing.")
@click.option(
    "--evals-status",
    default="success",
    metavar="WORD",
    help="How the job that ran the evals ended. Anything but success fails the check.",
)
def ci(paths: tuple[str, ...], no_save: bool, no_themes: bool, **given: Any) -> None:
    """Import a job's runs, add them to the history, comment and gate.

    Run it in a git checkout. The history is kept on the branch eval-history of its remote, origin.
    On GitHub and GitLab, their variables fill in --commit, --branch, --base-commit and --pr.

    Prints the comment. Exits with 1 if the check fails, or if the job could not be judged.
    """
    from ..ci import hosts, loop
    from ..ci.git import Checkout
    from ..ci.job import Revision

    own = ("publish", "site_folder", "site_url", "last", "with_notes", "evals_status")
    settings = {name: given.pop(name) for name in own}
    with explained_errors(Path.cwd()):
        options = ImportOptions.of(**given)
    revision = Revision(options.commit, options.branch, options.base_commit, options.pr)
    request = loop.JobRequest(
        paths,
        revision,
        options,
        given["policy"],
        save=not no_save,
        themes=not no_themes,
        **settings,
    )
    with explained_errors(Path.cwd()), tempfile.TemporaryDirectory() as folder:
        checkout = Checkout(Path.cwd())
        host = hosts.current(os.environ, checkout)
        with host.plain_log():
            outcome = loop.run(request, checkout, host, Path(folder), _imported)
            emit(outcome.comment)
    for problem in outcome.problems:
        level = "error" if problem.fails else "warning"
        say(host.annotation(level, one_line(f"{problem.what} {problem.cause}")), err=True)
    say(f"Check {'passed' if outcome.passed else 'failed'}.", err=True)
    sys.exit(0 if outcome.passed else 1)


def _imported(path: Path, report: Report, options: ImportOptions) -> None:
    # Only the comment goes to standard output.
    with database.reading(path) as conn, redirect_stdout(sys.stderr):
        print_summary(conn, report, options, None)


ci.params[1:1] = [option for option in evals_import.params if option.name not in _NOT_FOR_CI]
