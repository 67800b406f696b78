"""`datasette evals compare`, `check`, `comment` and `accept`."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..text import one_line
from .console import emit, explained_errors, say
from .parameters import DATABASE, INCREASE, PASS_RATE, optional_text, policy_option, site_url

if TYPE_CHECKING:
    from ..api import Evals

Command = Callable[..., None]

_NAMES = "a run's key, label, commit or branch; KEY:VARIANT for one variant"


def _name(context: click.Context, option: click.Parameter, typed: str | None) -> str | None:
    # From an unset variable in CI. The newest runs may be another job's, so they are no default.
    if typed is not None and not typed.strip() and option.name in ("head", "commit"):
        raise click.BadParameter("It is empty.")
    return optional_text(context, option, typed)


def _on_chosen_runs(command: Command) -> Command:
    """Adds the database and the options that choose runs, and passes the database as `evals`."""

    @wraps(command)
    def opened(path: Path, **options: Any) -> None:
        # Datasette loads every command at its start, so the API is loaded only when one runs.
        from ..api import Evals

        with explained_errors(path):
            command(Evals(path), **options)

    options = {
        "--base": f"What to compare with: {_NAMES} [each series' baseline].",
        "--head": f"What to judge: {_NAMES} [the newest job].",
        "--commit": "Judge the job of this commit. A prefix will do.",
        "--branch": "Judge this branch's newest job or, with --commit, that commit's job on it.",
        "--suite": "Judge only this suite's runs.",
    }
    decorated: Command = policy_option(opened)
    for name, help_text in reversed(options.items()):
        decorated = click.option(name, callback=_name, help=help_text)(decorated)
    return click.argument("path", metavar="DATABASE", type=DATABASE)(decorated)


def _with_limits(command: Command) -> Command:
    options = (
        click.option(
            "--max-regressions",
            type=click.IntRange(0),
            metavar="N",
            help="How many non-flaky cases may regress [what the suite's noise explains].",
        ),
        click.option(
            "--allow-removed",
            is_flag=True,
            default=None,
            help="Let a case that passed, a metric or a series go missing.",
        ),
        click.option(
            "--min-pass-rate", type=PASS_RATE, help="Fail under this pass rate, such as 90%."
        ),
        click.option(
            "--max-cost-increase",
            type=INCREASE,
            help="Fail if cost rises by more than this, such as 20%.",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.command()
@_on_chosen_runs
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every list whole.")
@click.option(
    "--markdown",
    is_flag=True,
    help="Print a brief to hand on: each cause, its examples and what changed inside them.",
)
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(1),
    help="Cases to show of each list [20], or examples of each cause [3].",
)
def compare(
    evals: "Evals", as_json: bool, markdown: bool, limit: int | None, **options: Any
) -> None:
    """Show what changed between runs, and whether it is noise."""
    if as_json and markdown:
        raise click.UsageError("Give --json or --markdown, not both.")
    if markdown:
        emit(evals.brief(limit or 3, **options))
    elif as_json:
        say(json.dumps({"comparisons": list(map(asdict, evals.compare(**options)))}, indent=2))
    else:
        say(evals.compare_text(limit or 20, **options))


@click.command()
@_on_chosen_runs
@_with_limits
@click.option("--json", "as_json", is_flag=True, help="Print the verdict and each finding as JSON.")
def check(evals: "Evals", as_json: bool, **options: Any) -> None:
    """Exit with 1, and say why, if the newest job should not be merged."""
    result = evals.check(**options)
    if as_json:
        say(json.dumps({k: v for k, v in asdict(result).items() if k != "text"}, indent=2))
    else:
        say(result.text)
    sys.exit(0 if result.passed else 1)


@click.command()
@_on_chosen_runs
@click.option(
    "--url", callback=site_url, help="The front page of the site that shows this database."
)
@_with_limits
def comment(evals: "Evals", url: str | None, **options: Any) -> None:
    """Print a pull-request comment or job summary, in Markdown."""
    emit(evals.comment(url, **options))


@click.command()
@_on_chosen_runs
@click.option("--reason", required=True, help="Why the change is meant. Reviewers will read it.")
@_with_limits
def accept(evals: "Evals", reason: str, **options: Any) -> None:
    """Add what the check now fails for to datasette-evals.yaml, as a change that is meant.

    Exits with 1 if the check still fails, for something that cannot be accepted.
    """
    result = evals.accept(reason, **options)
    for finding in result.accepted:
        say(one_line(f"{finding.title}: {finding.message}" if finding.title else finding.message))
    if any(finding.kind in ("limits", "must_pass") for finding in result.accepted):
        say("A limit or must-pass rule fails again once main holds this, unless you edit it.")
    if result.accepted:
        say(one_line(f"Added to {result.policy}. Commit it with your change."))
    elif result.check.passed:
        say("The check passes, so there is nothing to accept.")
    if not result.check.passed:
        say("What is left cannot be accepted. Put it right, or run the evals again.\n")
        say(result.check.text)
        sys.exit(1)
