"""The Markdown tables that `make docs` writes into the docs from the code."""

import click

from datasette_evals.cli.evals import evals
from datasette_evals.cli.import_command import evals_import
from datasette_evals.cli.publish_static import static
from datasette_evals.queries import canned_queries
from datasette_evals.store import format

COMMANDS = {"evals-import": evals_import, "static": static, **evals.commands}


def table(headers, rows):
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(cell.replace('|', '/') for cell in line)} |" for line in lines)


def options(name, skipping=()):
    context = click.Context(COMMANDS[name])
    rows = [
        [f"`{option.get_help_record(context)[0]}`", option.help]
        for option in COMMANDS[name].params
        if isinstance(option, click.Option) and option.name not in ("version", *skipping)
    ]
    return table(["Option", "Meaning [default]"], rows)


def queries():
    rows = [
        [
            f"`{query.name}`",
            ", ".join(f"`{name}`" for name in query.parameters),
            query.description + (" With a chart." if query.fragment else ""),
        ]
        for query in canned_queries().values()
    ]
    return table(["Query", "Parameters", "Answer"], rows)


def schema():
    sections = []
    for name, described in format.tables().items():
        if not name.startswith("_"):
            plain = ", ".join(
                f"`{column}`" for column, text in described.columns.items() if not text
            )
            rows = [[f"`{column}`", text] for column, text in described.columns.items() if text]
            listed = table(["Column", "Meaning"], [[plain, ""], *rows])
            sections.append(f"### {name}\n\n{described.description}\n\n{listed}")
    return "\n\n".join(sections)
