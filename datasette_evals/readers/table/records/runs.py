"""Splits a table's rows into runs, and gives each an identity that outlasts being saved again."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from datetime import datetime, time, timedelta
from itertools import pairwise

from ....model import Json, Result, Run
from ..ambiguity import Ambiguity
from ..grid import Grid
from ..roles.model import Roles
from ..times import instant, times
from .fingerprints import row_fingerprints
from .results import labels

_RUN_FIELDS = ("run", "suite", "label", "git_commit", "git_branch")
_WORST_FIRST = ("errored", "failed", "passed", "unscored", "skipped")
_LONGEST_RUN = timedelta(hours=3)


def runs(
    roles: Roles, rows: list[Result], as_written: Grid, time_in_name: datetime | None
) -> Iterator[Run]:
    """Keys come from the cells `as_written`, so that no reading of them changes a key."""
    grid, time_header = roles.grid, roles.fields.get("started_at")
    moments: list[datetime | None] = times(grid, time_header) if time_header else [None] * len(rows)
    fingerprints = _fingerprints(roles, as_written, moments)
    described = zip(*(labels(roles, field) for field in _RUN_FIELDS), strict=True)
    for (own_id, suite, label, commit, branch), members in _grouped(enumerate(described)).items():
        for group in [members] if own_id else _split_by_time(members, rows, moments, roles):
            known = filter(None, map(moments.__getitem__, group))
            started_at = min(known, key=instant, default=None)
            dated = started_at and time_header not in as_written.unkeyed
            own = [fingerprints[at] for at in dict.fromkeys(grid.places[row] for row in group)]
            left_out = as_written.left_out if len(group) == len(rows) else ()
            content = hashlib.sha256(b"".join(sorted(own + [fingerprints[at] for at in left_out])))
            if time_in_name and not dated:  # Equal answers on two days are two runs.
                content.update(time_in_name.isoformat().encode())
            found = [rows[row] for row in group]
            yield Run(
                tool="table",
                results=_one_for_all_metrics(found) if "metric" in roles.fields else found,
                suite=suite,
                # An id such as `1` recurs between files, so the first row and its time join it.
                ids=[f"{own_id} {own[0].hex()}"] if own_id and dated else (),
                content=content.hexdigest(),
                label=label or own_id,
                started_at=started_at,
                git_commit=commit,
                git_branch=branch,
            )


def _fingerprints(
    roles: Roles, as_written: Grid, moments: list[datetime | None]
) -> dict[int, bytes]:
    """The digest of each row of the file, by its place."""
    header = roles.fields.get("started_at")
    by_place = dict(zip(roles.grid.places, moments, strict=True))
    if as_written.left_out and header and header in as_written.columns:
        by_cell = dict(zip(map(str, roles.grid.columns[header]), moments, strict=True))
        written = zip(as_written.places, as_written.columns[header], strict=True)
        by_place = {place: by_cell.get(str(cell)) for place, cell in written}
    digests = row_fingerprints(as_written, header, list(map(by_place.get, as_written.places)))
    return dict(zip(as_written.places, digests, strict=True))


def _grouped(keyed_rows: Iterable[tuple[int, Json]]) -> dict[Json, list[int]]:
    groups = defaultdict(list)
    for row, key in keyed_rows:
        groups[key].append(row)
    return groups


def _slot(result: Result) -> Hashable:
    return result.case.name, result.case.input, result.variant, result.provider, result.repeat


def _split_by_time(
    members: list[int], rows: list[Result], moments: list[datetime | None], roles: Roles
) -> list[list[int]]:
    """A time may be each row's own, or its run's in a file to which runs are appended."""
    by_time = list(_grouped((row, moments[row]) for row in members).values())
    if len(by_time) == 1:
        return by_time
    slots = len({_slot(rows[row]) for row in members})
    if slots == len(members):
        return [members]
    for groups in (by_time, _split_at_pauses(members, rows, moments)):
        if groups[1:] and all(2 * len({_slot(rows[row]) for row in g}) > slots for g in groups):
            return groups
    instants = [instant(moment) for row in members if (moment := moments[row])]
    if max(instants) - min(instants) < _LONGEST_RUN:
        return [members]  # The cases that recur are repeats.
    if all(moment and moment.time() == time() for moment in (moments[row] for row in members)):
        return by_time  # Only dates: one run a day, of a suite that grew or shrank.
    raise Ambiguity(
        "Its cases recur at times that are hours apart, so it may hold several runs. If it does, "
        "add a column headed run, or name one with --column run=HEADER. It may also be one run.",
        {"metadata": roles.fields["started_at"]},
        roles.grid.columns,
    )


def _split_at_pauses(
    members: list[int], rows: list[Result], moments: list[datetime | None]
) -> list[list[int]]:
    """A new run starts where cases come round again after a pause."""
    timed = sorted((instant(moment), row) for row in members if (moment := moments[row]))
    if len(timed) < len(members):
        return [members]
    gaps = [later[0] - earlier[0] for earlier, later in pairwise(timed)]
    pause = max(timedelta(minutes=1), 10 * sorted(gaps)[(len(gaps) - 1) // 2])
    stretches = [[timed[0][1]]]
    for gap, (_, row) in zip(gaps, timed[1:], strict=True):
        if gap > pause:
            stretches.append([])
        stretches[-1].append(row)
    found: list[list[int]] = []
    seen: set[Hashable] = set()
    for stretch in stretches:
        slots = {_slot(rows[row]) for row in stretch}
        if not found or slots & seen:
            found.append([])
            seen = set()
        found[-1] += stretch
        seen |= slots
    return [sorted(group) for group in found]


def _one_for_all_metrics(rows: list[Result]) -> list[Result]:
    """Joins the rows of a table that has a row for each metric of a result."""
    joined: dict[Hashable, Result] = {}
    seen: Counter[Hashable] = Counter()
    for row in rows:
        metrics = tuple(score.metric for score in row.scores)
        seen[_slot(row), metrics] += 1  # The same metric again is the next repeat.
        for score in row.scores:
            if score.passed is None and row.status in ("passed", "failed"):
                score.passed = row.status == "passed"
        result = joined.setdefault((_slot(row), seen[_slot(row), metrics]), row)
        if result is not row:
            result.scores = [*result.scores, *row.scores]
            result.error = result.error or row.error
            result.status = min(result.status, row.status, key=_WORST_FIRST.index)
    return list(joined.values())
