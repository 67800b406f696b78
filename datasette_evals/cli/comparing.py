"""`datasette evals compare`, `check` and `comment`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.parse import quote

import click

from ..analysis import gate
from ..analysis.comparison import Comparison
from ..analysis.selection import select_pairs
from ..errors import EvalsError, WrongUsage
from ..reports import comment as markdown
from ..reports.document import document
from ..store import database
from ..text import counted, one_line
from .console import emit, explained_errors, say
from .parameters import DATABASE, SHARE, optional_text

_NAMES = "a run's key, label, commit or branch; KEY:VARIANT for one variant"


def _name(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    # From an unset variable in CI. The newest runs may be another job's, so they are no default.
    if given is not None and not given.strip() and option.name in ("head", "commit"):
        raise click.BadParameter("It is empty.")
    return optional_text(context, option, given)


def _selecting_runs(command: Callable[..., None]) -> Callable[..., None]:
    options = {
        "--base": f"What to compare with: {_NAMES} [each head's baseline].",
        "--head": f"What to judge: {_NAMES} [the runs of the newest commit].",
        "--commit": "Judge the runs of this commit. A prefix will do.",
        "--suite": "Judge only this suite's runs.",
    }
    for name, help_text in reversed(options.items()):
        command = click.option(name, callback=_name, help=help_text)(command)
    return click.argument("path", metavar="DATABASE", type=DATABASE)(command)


@contextmanager
def _comparisons(
    path: Path, base: str | None, head: str | None, commit: str | None, suite: str | None
) -> Iterator[list[Comparison]]:
    with explained_errors(path), database.reading(path) as conn:
        if head and commit:
            raise WrongUsage("--head and --commit both say what to judge. Give only one.")
        pairs = select_pairs(conn, base, head, commit=commit, suite=suite)
        if not pairs:
            raise EvalsError(f"{path} holds no runs, so there is nothing to judge. Import some.")
        yield [Comparison(conn, runs) for runs in pairs]


@click.command()
@_selecting_runs
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every list whole.")
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(1),
    default=20,
    help="Cases to show of each list [20].",
)
def compare(as_json: bool, limit: int, **selection: Any) -> None:
    """Show what changed between runs, and whether it is noise."""
    from ..reports.terminal import lines

    with _comparisons(**selection) as comparisons:
        if as_json:
            say(json.dumps({"comparisons": list(map(document, comparisons))}, indent=2))
            return
        say("\n\n".join("\n".join(lines(comparison, limit)) for comparison in comparisons))


def _pass_rate(context: click.Context, option: click.Parameter, given: str | None) -> float | None:
    share = SHARE(given, option, context)
    if share and share > 1:
        raise click.BadParameter("A pass rate is at most 100%.")
    return share


def _increase(context: click.Context, option: click.Parameter, given: str | None) -> float | None:
    share = SHARE(given, option, context)
    if given and "%" not in given and 1 <= float(given) < 5:
        raise click.BadParameter(f"Write {given}% or {float(given):.0%}, whichever is meant.")
    return share


def _with_limits(command: Callable[..., None]) -> Callable[..., None]:
    """Passes the gate's options to the command as `limits`."""

    @click.option(
        "--max-regressions",
        type=click.IntRange(0),
        metavar="N",
        help="How many non-flaky cases may regress [what the suite's noise explains].",
    )
    @click.option("--allow-removed", is_flag=True, help="Let a case that passed go missing.")
    @click.option(
        "--min-pass-rate",
        callback=_pass_rate,
        metavar="SHARE",
        help="Fail under this pass rate, such as 90%.",
    )
    @click.option(
        "--max-cost-increase",
        callback=_increase,
        metavar="SHARE",
        help="Fail if cost rises by more than this, such as 20%.",
    )
    @wraps(command)
    def limited(**given: Any) -> None:
        limits = gate.Limits(**{field.name: given.pop(field.name) for field in fields(gate.Limits)})
        command(limits=limits, **given)

    return limited


@contextmanager
def _judged(limits: gate.Limits, path: Path, **names: str | None) -> Iterator[list[gate.Judged]]:
    with _comparisons(path, **names) as job:
        yield gate.judge_job(job, limits, is_named=any(names.values()))


@click.command()
@_selecting_runs
@_with_limits
def check(limits: gate.Limits, **selection: Any) -> None:
    """Exit with 1, and say why, if the newest runs should not be merged."""
    from ..reports.terminal import heading

    failed = 0
    with _judged(limits, **selection) as job:
        for comparison, findings in job:
            failed += any(finding.fails for finding in findings)
            say("\n".join(heading(comparison)))
            for finding in findings:
                sentence = finding.sentence(lambda name: one_line(name, 80))
                say(f"  {'FAIL' if finding.fails else 'ok  '}  {sentence}")
            say()
    runs = counted(len(job), "run")
    say(f"Check failed for {failed} of {runs}." if failed else f"Check passed for {runs}.")
    sys.exit(1 if failed else 0)


def _site_url(context: click.Context, option: click.Parameter, url: str | None) -> str | None:
    url = optional_text(context, option, url)
    if url and (not url.startswith(("https://", "http://")) or "?" in url or "#" in url):
        raise click.BadParameter("Give the address of the site's front page, starting https://.")
    return url and quote(url.rstrip("/"), safe="/:%~@+,=[]")


@click.command()
@_selecting_runs
@click.option(
    "--url", callback=_site_url, help="The front page of the site that shows this database."
)
@_with_limits
def comment(url: str | None, limits: gate.Limits, **selection: Any) -> None:
    """Print a pull-request comment or job summary, in Markdown."""
    from datasette.utils import tilde_encode

    database_url = url and f"{url}/{tilde_encode(selection['path'].stem)}"
    with _judged(limits, **selection) as job:
        emit(markdown.comment(job, database_url))
