"""`datasette evals review`."""

import getpass
import shutil
import subprocess
from pathlib import Path

import click

from ..errors import WrongUsage
from ..reviews import FILE_NAME, adding, file, invitations, saving
from ..store import database, reviews
from ..text import counted, one_line
from .console import explained_errors, say
from .output import whole_or_not_at_all
from .parameters import DATABASE

_MOST_LISTED = 30


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("path", metavar="DATABASE", type=DATABASE)
@click.argument("serve_options", metavar="[SERVE OPTIONS]", nargs=-1, type=click.UNPROCESSED)
@click.option(
    "--reviewer",
    "names",
    multiple=True,
    metavar="NAME",
    help="Who reviews [git's user.name]. Repeat it for a sign-in link each.",
)
@click.option(
    "--add",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Take in the reviews of this CSV or JSONL file, and do not serve. Can be repeated.",
)
@click.option("--random", "is_random", is_flag=True, help="The added reviews are a random sample.")
@click.option(
    "--save",
    "target",
    type=click.Path(dir_okay=False, path_type=Path),
    help=f"Write every review to this file, such as {FILE_NAME}, and do not serve.",
)
def review(
    path: Path,
    serve_options: tuple[str, ...],
    names: tuple[str, ...],
    files: tuple[Path, ...],
    is_random: bool,
    target: Path | None,
) -> None:
    """Serve a database with reviewing switched on, or move reviews as a file.

    Options of `datasette serve`, such as --port, --host, --open and -m, work here too.
    """
    names = tuple(dict.fromkeys(map(one_line, names)))
    with explained_errors(path):
        if is_random and not files:
            raise WrongUsage("--random describes the reviews of --add. Name their file too.")
        if serve_options and (files or target):
            raise WrongUsage(f"{serve_options[0]} is not understood. Give --add before each file.")
        if "" in names or (files and len(names) > 1):
            raise WrongUsage("--reviewer needs a name, and with --add only one.")
        if target:
            saving.check_name(target)
        with database.reading(path):  # Refuses a file that is not ours before anything writes.
            pass
        left_out = _add(path, files, is_random, names) if files else 0
        if target:
            _save(path, target)
        if left_out:
            raise click.exceptions.Exit(1)
        if files or target:
            return
        with database.writing(path):  # Brings an older format up to date.
            pass
    _serve(path, serve_options, names or (_own_name(),))


def _add(path: Path, files: tuple[Path, ...], is_random: bool, names: tuple[str, ...]) -> int:
    added = adding.add_files(path, files, is_random, *names)
    for problem in added.left_out[:_MOST_LISTED]:
        say(one_line(problem), err=True)
    if others := added.left_out[_MOST_LISTED:]:
        say(f"... and {len(others):,} more", err=True)
    say(one_line(added.summary()))
    return len(added.left_out)


def _save(path: Path, target: Path) -> None:
    with database.reading(path) as conn:
        saving.refuse_to_lose(conn, target)
        everything = reviews.originals(conn)
    with whole_or_not_at_all(target) as written:
        written.write(file.written(everything, as_csv=target.suffix.lower() == ".csv"))
    say(one_line(f"Wrote {counted(len(everything), 'review')} to {target}."))


def _own_name() -> str:
    if shutil.which("git"):
        asked = subprocess.run(["git", "config", "user.name"], capture_output=True, check=False)
        if name := one_line(asked.stdout.decode(errors="replace")):
            return name
    return getpass.getuser()


def _serve(path: Path, options: tuple[str, ...], names: tuple[str, ...]) -> None:
    from datasette.cli import serve

    with serve.make_context("review", [str(path.absolute()), *options]) as context:
        settings = context.params
        if not (settings["get"] or settings["uds"]):
            with explained_errors(path):
                settings["port"] = invitations.free_port(settings["host"], settings["port"])
        scheme = "https" if settings["ssl_certfile"] else "http"
        # Datasette would open its front page, where nobody is signed in.
        opens_browser, settings["open_browser"] = settings["open_browser"], False
        origin = invitations.origin(scheme, settings["host"], settings["port"])
        with invitations.issued(path, names, origin, opens_browser):
            serve.invoke(context)
