"""Pairs two runs' cases, also where a job splits its suite over several runs."""

import sqlite3
from collections.abc import Iterable

from .baseline import choose_baseline
from .jobs import other_shards
from .pairing import Folded, Pair, folded_cases, pair_cases, pairs_by_variant
from .runs import Run


def pair_runs(conn: sqlite3.Connection, base: Run | None, head: Run) -> list[Pair]:
    """A case that moved to another shard is paired there, and is neither added nor removed."""
    heads = folded_cases(conn, head)
    if not base:
        return pair_cases([], heads, by_variant=True)
    bases = folded_cases(conn, base)
    base_shards, head_shards = shards_to_pair(conn, base, head)
    if not base_shards and not head_shards:
        return pair_cases(bases, heads, pairs_by_variant(base, head))
    own = set(map(id, heads)) | set(map(id, bases))
    answers_for = _unclaimed(conn, base_shards, head, head_shards)
    for shard in base_shards:
        cases = folded_cases(conn, shard)
        bases = _joined(bases, cases)
        own.update(map(id, cases if shard in answers_for else ()))
    for shard in head_shards:
        heads = _joined(heads, folded_cases(conn, shard))
    pairs = pair_cases(bases, heads, pairs_by_variant(base, head))
    return [pair for pair in pairs if id(pair.latest) in own]


def pair_changes(conn: sqlite3.Connection, base: Run | None, head: Run) -> list[Pair] | None:
    """The pairs that are not one case with one status in both runs; most of a run is.

    None where repeats or shards mean that only `pair_runs` can tell.
    """
    if not base or base.has_repeats or head.has_repeats or any(shards_to_pair(conn, base, head)):
        return None
    bases, heads = folded_cases(conn, base, unlike=head), folded_cases(conn, head, unlike=base)
    return pair_cases(bases, heads, pairs_by_variant(base, head))


def shards_to_pair(conn: sqlite3.Connection, base: Run, head: Run) -> tuple[list[Run], list[Run]]:
    """The other shards of each side. None if both are split alike, when they cannot matter."""
    if base.is_sibling_of(head):
        return [], []
    of_base, of_head = other_shards(conn, base), other_shards(conn, head)
    if base.case_set == head.case_set and _case_sets(of_base) == _case_sets(of_head):
        return [], []
    return of_base, of_head


def _case_sets(runs: Iterable[Run]) -> set[str]:
    return {run.case_set for run in runs}


def _unclaimed(
    conn: sqlite3.Connection, base_shards: list[Run], head: Run, head_shards: list[Run]
) -> list[Run]:
    """The job's first shard reports what is missing of the shards that are no one's baseline."""
    if any(shard.sort_key < head.sort_key for shard in head_shards):
        return []
    claimed = {choose_baseline(conn, shard).run for shard in head_shards}
    return [shard for shard in base_shards if shard not in claimed]


def _joined(cases: list[Folded], more: list[Folded]) -> list[Folded]:
    known = {(case.case_key, case.variant) for case in cases}
    return cases + [case for case in more if (case.case_key, case.variant) not in known]
