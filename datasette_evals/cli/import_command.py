"""The `evals-import` command. It never loads Datasette."""

import math
import sys
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any

import click

from ..importing.importer import import_paths
from ..importing.options import ImportOptions
from ..importing.target import check_target
from ..redaction import Redactor
from ..store import cleaning, database
from ..text import counted, one_line
from .console import UsageFailure, explained_errors, say
from .import_summary import print_summary
from .parameters import TIME, optional_text, policy_option


def _zone(context: click.Context, option: click.Parameter, name: str | None) -> tzinfo | None:
    if not name:
        return None
    from zoneinfo import ZoneInfo

    try:
        return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise click.BadParameter(
            f"{name!r} is not a time zone. Write it like America/New_York or +02:00."
        ) from None


def _branch(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    return optional_text(context, option, name and name.removeprefix("refs/heads/"))


def _pairs(context: click.Context, option: click.Parameter, typed: list[str]) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in typed]
    if not all(name and value for name, _, value in pairs):
        raise click.BadParameter(f"Write it as {option.metavar}.")
    return {name: ",".join(v for n, _, v in pairs if n == name) for name, _, _ in pairs}


def _limits(context: click.Context, option: click.Parameter, typed: list[Any]) -> dict[str, float]:
    pairs = [pair.rpartition("=") for pair in typed]
    limits = {metric: click.FLOAT(value, option, context) for metric, _, value in pairs}
    if "" in limits or not all(map(math.isfinite, limits.values())):
        raise click.BadParameter("Write it as METRIC=NUMBER, such as f1=0.8.")
    return limits


def _pull_request(context: click.Context, option: click.Parameter, typed: Any) -> int | None:
    # CI passes an empty value on a push.
    return click.IntRange(1, 2**31)(typed.lstrip("#"), option, context) if typed else None


def _redact_again(path: Path) -> bool:
    """Whether the database held something that an earlier release's rule had missed."""
    if not path.exists():
        return False
    with database.reading(path) as conn:
        if cleaning.is_clean(conn):
            return False
    redactor = Redactor()
    with database.writing(path) as conn:
        database.redact_in_place(conn, redactor)
    removed = counted(len(redactor.removed), "credential") if redactor.removed else "local paths"
    say(one_line(f"Redacted {removed} in {path}."))
    return True


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="FILES... DATABASE")
@click.option(
    "--replace", is_flag=True, help="Read unchanged files again, and restore pruned runs."
)
@click.option("--suite", callback=optional_text, help="Store the runs under this suite.")
@click.option(
    "--exclude-suite",
    "exclude_suites",
    multiple=True,
    metavar="NAME",
    help="Leave out the runs of this suite. Takes * and ?, and can be repeated.",
)
@click.option("--label", callback=optional_text, help="A name for the runs that are added.")
@click.option("--commit", callback=optional_text, help="The git commit of the runs that are added.")
@click.option("--branch", callback=_branch, help="The git branch of the runs that are added.")
@click.option(
    "--base-commit",
    callback=optional_text,
    metavar="SHA",
    help="The main-line commit that this job was built on [the latest before it in time].",
)
@click.option("--pr", callback=_pull_request, metavar="NUMBER", help="Their pull request.")
@click.option(
    "--main-branch",
    callback=_branch,
    metavar="NAME",
    help="The branch that gives baselines, kept in the database [main or master].",
)
@click.option(
    "--timezone", callback=_zone, metavar="ZONE", help="The zone of times that name none [UTC]."
)
@click.option(
    "--started-at",
    type=TIME,
    help="The time of runs that have none, and with --commit that of the job.",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    callback=_pairs,
    metavar="FIELD=PATH",
    help="Say what a table's column holds, such as status=judge.ok. Can be repeated.",
)
@click.option(
    "--pass-at",
    multiple=True,
    callback=_limits,
    metavar="METRIC=VALUE",
    help="Pass a score that has no verdict if it reaches this value. Can be repeated.",
)
@click.option(
    "--lower-is-better",
    multiple=True,
    metavar="METRIC",
    help="Name a metric that improves as it falls, where no verdict shows it. Can be repeated.",
)
@policy_option
@click.version_option(package_name="datasette-evals")
def evals_import(paths: tuple[str, ...], **settings: Any) -> None:
    """Import eval run files into one SQLite database.

    FILES are files, folders or patterns, gzipped or not. Each is recognised by its content:
    deepeval, promptfoo, Inspect, judge-llm, regtrace, pydantic-evals, LangSmith, MLflow, ragas,
    DSPy, Azure AI Evaluation, OpenAI Evals, lm-evaluation-harness, JUnit XML, a table, or another
    datasette-evals database. DATABASE is created if it does not exist. One of an older format is
    upgraded. With no FILES, DATABASE is upgraded or redacted again.

    Exits with 1 if a file was rejected, and with 2 on wrong usage.
    """
    *arguments, target = paths
    path = Path(target)
    with explained_errors(path):
        if not arguments:
            check_target(path)
            if database.upgrade_if_older(path) or _redact_again(path):
                return
            state = f"{target} is up to date. " if path.exists() else ""
            raise UsageFailure(
                f"{state}Name the files to import first: evals-import FILES... {target}"
            )
        options = ImportOptions.of(**settings)
        hidden = not sys.stderr.isatty()
        with click.progressbar(length=1, label="Importing", file=sys.stderr, hidden=hidden) as bar:

            def advance(done: int, total: int) -> None:
                bar.length = total
                bar.update(done)

            report = import_paths(arguments, path, options, advance)
        with database.reading(path) as conn:
            print_summary(conn, report, options, path)
    sys.exit(1 if report.rejected else 0)
