"""The `datasette evals` group."""

import click

from .comparing import check, comment, compare
from .export import export
from .prune import prune


@click.group(commands=[compare, check, comment, export, prune])
def evals() -> None:
    """Compare, gate, export and prune the eval runs in a database."""
