"""The `datasette publish static` command."""

import click

static = click.Command("static", hidden=True)
