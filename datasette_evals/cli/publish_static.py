"""The `datasette publish static` command."""

from pathlib import Path

import click

from .console import explained_errors, say
from .parameters import DATABASE

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("path", metavar="DATABASE", type=DATABASE)
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to write: a new or empty one, or a site that this command wrote.",
)
@click.option(
    "--metadata",
    "-m",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Datasette metadata, as JSON or YAML.",
)
@click.option("--template-dir", type=_FOLDER, help="A folder of custom templates.")
@click.option("--title", help="The site's title.")
@click.option("--suite", "suites", multiple=True, help="Publish only this suite. Can be repeated.")
@click.option(
    "--last",
    type=click.IntRange(1),
    metavar="N",
    help="Publish each suite's newest N jobs, and the history on main that they need.",
)
@click.option(
    "--with-baselines",
    is_flag=True,
    help="With --last, publish that history even if no run is on a main branch.",
)
@click.option(
    "--with-notes",
    is_flag=True,
    help="Publish reviewers' names, notes and tags with their verdicts.",
)
@click.option(
    "--runtime",
    type=_FOLDER,
    help="Copy Pyodide from this folder into the site, which then contacts no other host.",
)
def static(
    path: Path,
    output: Path,
    metadata: Path | None,
    template_dir: Path | None,
    title: str | None,
    suites: tuple[str, ...],
    last: int | None,
    with_baselines: bool,
    with_notes: bool,
    runtime: Path | None,
) -> None:
    """Write a datasette-evals database as a site for any static host.

    Anyone who can open the site can read everything in the runs that it holds.
    """
    with explained_errors(output):
        from ..publish import site, summary
        from ..publish.choosing import Choice

        choice = Choice(suites, last, with_baselines, with_notes)
        options = site.SiteOptions(path, output, choice, metadata, template_dir, title, runtime)
        for line in summary.lines(options, site.publish(options)):
            say(line)
