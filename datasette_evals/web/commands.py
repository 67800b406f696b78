"""Adds `datasette evals` and `datasette publish static`."""

import click
from datasette import hookimpl


@hookimpl
def register_commands(cli: click.Group) -> None:
    from ..cli.evals import evals

    cli.add_command(evals)


@hookimpl
def publish_subcommand(publish: click.Group) -> None:
    from ..cli.publish_static import static

    publish.add_command(static)
