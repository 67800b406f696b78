"""`datasette evals compare`, `check` and `comment`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
from ..text import counted
from .console import emit, explained_errors, say
from .parameters import DATABASE, SHARE, optional_text

_NAMES = "a run's key, label, commit or branch; KEY:VARIANT for one variant"


def _selecting_runs(command: Callable[..., None]) -> Callable[..., None]:
    options = {
        "--base": f"What to compare with: {_NAMES} [each head's baseline].",
        "--head": f"What to judge: {_NAMES} [the runs of the newest commit].",
        "--commit": "Judge the runs of this commit. A prefix will do.",
        "--suite": "Judge only this suite's runs.",
    }
    for name, help_text in reversed(options.items()):
        command = click.option(name, callback=optional_text, help=help_text)(command)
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


@click.command()
@_selecting_runs
@click.option(
    "--max-regressions",
    type=click.IntRange(0),
    metavar="N",
    help="How many non-flaky cases may regress [what the suite's noise explains].",
)
@click.option("--allow-removed", is_flag=True, help="Let a case that passed go missing.")
@click.option("--min-pass-rate", type=SHARE, help="Fail under this pass rate, such as 90%.")
@click.option(
    "--max-cost-increase", type=SHARE, help="Fail if cost rises by more than this, such as 20%."
)
def check(
    max_regressions: int | None,
    allow_removed: bool,
    min_pass_rate: float | None,
    max_cost_increase: float | None,
    **selection: Any,
) -> None:
    """Exit with 1, and say why, if the newest runs should not be merged."""
    from ..reports.terminal import heading

    if (min_pass_rate or 0) > 1:
        raise click.BadParameter("A pass rate is at most 100%.", param_hint="--min-pass-rate")
    limits = gate.Limits(max_regressions, allow_removed, min_pass_rate, max_cost_increase)
    failed = 0
    with _comparisons(**selection) as job:
        for comparison in job:
            findings = gate.judge(comparison, job, limits)
            failed += any(finding.fails for finding in findings)
            say("\n".join(heading(comparison)))
            for finding in findings:
                say(f"  {'FAIL' if finding.fails else 'ok  '}  {finding.message}")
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
def comment(url: str | None, **selection: Any) -> None:
    """Print a pull-request comment or job summary, in Markdown."""
    from datasette.utils import tilde_encode

    database_url = url and f"{url}/{tilde_encode(selection['path'].stem)}"
    with _comparisons(**selection) as comparisons:
        emit(markdown.comment(comparisons, database_url))
