"""The `datasette evals` group."""

import click


@click.group()
def evals() -> None:
    """Compare, gate, export and prune the eval runs in a database."""
