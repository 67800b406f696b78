"""The addresses of pages and canned queries, relative to the database's own URL."""

from functools import lru_cache
from urllib.parse import quote

OVERVIEW = "/-/evals"
SAVE_REVIEW = f"{OVERVIEW}/review/save"

# The links of one page repeat the same few keys and names.
_quoted = lru_cache(maxsize=1024)(quote)


def with_query(path: str, **parameters: str | int | None) -> str:
    pairs = [
        f"{_quoted(name, '')}={_quoted(str(value), '')}"
        for name, value in parameters.items()
        if value not in (None, "")
    ]
    return f"{path}?{'&'.join(pairs)}" if pairs else path


def run(key: str) -> str:
    return f"{OVERVIEW}/run/{key}"


def theme(run_key: str, key: str) -> str:
    return with_query(run(run_key), theme=key)


def compare(base: str | None, head: str | None, group: str | None = None) -> str:
    return with_query(f"{OVERVIEW}/compare", base=base, head=head, group=group)


COMPARE_CHOICES = f"{OVERVIEW}/compare/choices"  # Only the form at the top of the compare page.


def job(run_name: str) -> str:
    """The check of the whole job that a run belongs to."""
    return with_query(compare(None, None), head=run_name, scope="job")


def case(
    key: str, suite: str | None = None, run: str | None = None, variant: str | None = None
) -> str:
    """`run` and `variant` say which series, and which branch's history."""
    return with_query(f"{OVERVIEW}/case", key=key, suite=suite, run=run, variant=variant)


def result(run_key: str, case_key: str, variant: str | None, repeat: int) -> str:
    return with_query(
        f"{OVERVIEW}/result",
        run=run_key,
        case=case_key,
        variant=variant,
        repeat=repeat if repeat != 1 else None,
    )


def within(result_path: str, *, turn: int | None = None, span: int | None = None) -> str:
    """A result, opened at a turn of its conversation or at a step of its trace. Both start at 1."""
    name, number = ("turn", turn) if turn else ("span", span)
    return f"{result_path}&{name}={number}#{name}-{number}" if number else result_path


def leaderboard(suite: str | None = None, runs: str | None = None) -> str:
    """`runs` are names, separated by commas."""
    return with_query(f"{OVERVIEW}/leaderboard", suite=suite, run=runs)


def search(text: str | None = None) -> str:
    return with_query(f"{OVERVIEW}/search", q=text)


def review(**parameters: str | None) -> str:
    return with_query(f"{OVERVIEW}/review", **parameters)


def review_place(case_key: str, variant: str | None, repeat: int) -> str:
    """One result of a run, as the review page's `at`."""
    return f"{case_key}.{repeat}.{variant}" if variant else f"{case_key}.{repeat}"


def dataset(**parameters: str | None) -> str:
    return with_query(f"{OVERVIEW}/dataset", **parameters)


def judges(run: str | None = None, shards: str | None = None) -> str:
    return with_query(f"{OVERVIEW}/judges", run=run, shards=shards)


def query(name: str, **parameters: str | int | None) -> str:
    return with_query(f"/{name}", **parameters)


def attachment(key: str) -> str:
    return f"{OVERVIEW}/attachment/{key}"
