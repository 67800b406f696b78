"""Says what a publish made public."""

from collections.abc import Iterator
from itertools import groupby

from ..text import counted, one_line
from . import output_folder, runtime
from .site import Published, SiteOptions


def lines(options: SiteOptions, published: Published) -> Iterator[str]:
    return map(_printable, _lines(options, published))


def _printable(line: str) -> str:
    return ("  " if line.startswith(" ") else "") + one_line(line)


def _lines(options: SiteOptions, published: Published) -> Iterator[str]:
    contents = published.contents
    reused = sum(page.is_reused for page in published.ready_made)
    sizes = [path.stat().st_size for path in options.output.rglob("*") if path.is_file()]
    yield (
        f"Wrote {options.output}: {counted(len(sizes), 'file')}, {sum(sizes) / 1e6:,.1f} MB, "
        f"{counted(len(published.ready_made), 'ready-made page')}"
        f"{f' ({reused:,} kept from the last publish)' if reused else ''}."
    )
    yield "Anyone who can open the site can read:"
    by_suite = sorted(contents.runs, key=lambda run: (run.suite, run.sort_key))
    for suite, of_suite in groupby(by_suite, lambda run: run.suite):
        runs = list(of_suite)
        days = dict.fromkeys(run.started_at[:10] for run in (runs[0], runs[-1]))
        results = counted(sum(run.total for run in runs), "result")
        yield f"  {suite}: {counted(len(runs), 'run')}, {results}, {' to '.join(days)}"
    if contents.runs:
        yield "  with every input, output, reason, trace, prompt, parameter, commit and file name"
    else:
        yield "  no run, as the database has none"
    if contents.reviews:
        which = "with" if options.choice.with_notes else "without"
        yield f"  {counted(contents.reviews, 'review')}, {which} reviewers' names, notes and tags"
    if options.metadata:
        yield f"  {options.metadata}, less what it says of other plugins and databases"
    if published.templates:
        yield f"  from {options.template_dir}: {', '.join(published.templates)}"
    if added := {name.split("/")[0] for name in output_folder.added_files(options.output)}:
        yield f"  what you added to the folder: {', '.join(sorted(added))}"
    if contents.runs_left_out:
        yield f"Left out: {counted(contents.runs_left_out, 'run')}."
    if contents.own_tables:
        yield f"Left out, as they are not part of a run: {', '.join(contents.own_tables)}."
    if contents.runs_for_history:
        more = counted(contents.runs_for_history, "more run")
        yield f"Beyond --last, the site holds {more}, on which the others' verdicts rest."
    if unjudged := contents.left_out.unjudged:
        may_add = options.choice.last and not contents.runs_for_history
        advice = " --with-baselines publishes it too." if may_add else ""
        count = counted(len(unjudged), "run")
        yield f"The site gives no verdict on {count} whose history is left out.{advice}"
    if not options.runtime:
        yield f"Visitors who search or query load Pyodide from {runtime.CDN_URL}"
    elif not published.has_snapshot:
        yield (
            "Node.js is missing or could not run Pyodide, so the site has no snapshot of a started "
            "Python. A visitor's first search takes a few seconds longer."
        )
