"""Inspect AI: `.eval` and `.json` logs. Model arguments hold secrets and are never copied."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timezone

from ...errors import NoRuns
from ...model import Json, JsonObject, Result, Run
from ...text import quoted
from ..limits import check_version
from ..settings import plain_arguments
from ..source import Source
from ..values import count, moment, named, rest, text
from .content import error_text
from .params import params
from .reducers import passes_needed
from .samples import result
from .scores import explain_failures, settle_verdicts

_NEWEST_VERSION = 2
_BASE_57 = "23456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"


def recognises(source: Source) -> bool:
    if not source.head.startswith(b"PK"):
        return source.suffix == ".eval" or _is_header(source.first) or _is_index(source.first)
    from .archive import is_log

    return source.suffix == ".eval" or is_log(source)


def read(source: Source) -> Iterator[Run]:
    if _is_index(source.first):
        raise NoRuns("an index of Inspect logs")
    if _is_header(source.first):
        for log in source.documents():
            yield _run(log, log.get("samples") or (), source)
        return
    from .archive import opened

    with opened(source) as (header, samples):
        run = _run(header, samples, source)
    yield run


def _is_header(document: Json) -> bool:
    spec = document.get("eval") if isinstance(document, dict) else None
    return isinstance(spec, dict) and {"task", "model", "created"} <= spec.keys()


def _is_index(document: Json) -> bool:
    """`logs.json` and `listing.json` describe logs by file name; `eval-set.json` lists tasks."""
    if not isinstance(document, dict):
        return False
    entry = next(iter(document.values()), None)
    return (
        {"eval_set_id", "tasks"} <= document.keys()
        or _is_header(entry)
        or (isinstance(entry, dict) and {"eval_id", "task_id", "task"} <= entry.keys())
    )


def _run(header: JsonObject, samples: Iterable[JsonObject], source: Source) -> Run:
    check_version("Inspect", header.get("version"), _NEWEST_VERSION)
    spec, stats = header["eval"], header.get("stats") or {}
    results = _results(header, samples, source.notes)
    if not results:
        source.notes.append(
            "The log holds no per-case results: it was stopped early or run with --no-log-samples."
        )
    start, end = moment(stats.get("started_at")), moment(stats.get("completed_at"))
    return Run(
        tool="inspect",
        results=results,
        suite=text(spec["task"]),
        ids=[text(spec.get("eval_id")) or _derived_id(spec)],
        fullness=int(header.get("status", "started") != "started"),
        command=text(spec.get("run_id")),
        started_at=moment(spec["created"]),
        complete=_is_complete(header),
        duration_s=(end - start).total_seconds() if start and end else None,
        git_commit=text((spec.get("revision") or {}).get("commit")),
        uncommitted=bool((spec.get("revision") or {}).get("dirty")),
        params=params(header),
        details=_details(header),
        passes_needed=passes_needed(header, source.notes),
    )


def _results(header: JsonObject, samples: Iterable[JsonObject], notes: list[str]) -> list[Result]:
    identified = [(sample["id"], result(sample, header)) for sample in samples]
    # An archive holds samples in the order in which they finished.
    identified.sort(key=lambda pair: (type(pair[0]) is str, pair[0], pair[1].repeat or 0))
    results = [each for _, each in identified]
    places = Counter((sample_id, each.repeat) for sample_id, each in identified)
    if shared := [sample_id for (sample_id, _), uses in places.items() if uses > 1]:
        notes.append(
            f"Several samples have the id {quoted(shared[0])}. All are kept, and are known by "
            "their input. Give each sample an id of its own."
        )
    # Samples without an id are numbered from 1, and a limited run holds only some of them.
    dataset_size = count((header["eval"].get("dataset") or {}).get("samples")) or len(results)
    if all(
        type(sample_id) is int and 1 <= sample_id <= dataset_size for sample_id, _ in identified
    ):
        _drop_positions(results)
    settle_verdicts(results)
    explain_failures(results)
    return results


def _drop_positions(results: list[Result]) -> None:
    """A sample that reads like an earlier one differs in its files or metadata: it keeps its id."""
    first_ids: dict[str, str | None] = {}
    for case in (each.case for each in results):
        asked = repr((case.input, case.expected, case.details))
        if first_ids.setdefault(asked, case.name) == case.name:
            case.name = None


def _is_complete(header: JsonObject) -> bool:
    """A task that was drained, or whose samples were invalidated, still says `success`."""
    totals = header.get("results") or {}
    logged = count(totals.get("logged_samples"))
    drained = logged is not None and logged < (count(totals.get("total_samples")) or 0)
    return header.get("status") == "success" and not drained and not header.get("invalidated")


def _derived_id(spec: JsonObject) -> str:
    """The id that Inspect gives a log from before `eval_id`, and keeps when it converts one."""
    created = moment(spec["created"])
    if created:
        created = created.replace(tzinfo=created.tzinfo or timezone.utc).astimezone(timezone.utc)
    seed = f"{spec.get('run_id', '')}{spec.get('task_id', '')}{created and created.isoformat()}"
    digest = int.from_bytes(hashlib.blake2s(seed.encode(), digest_size=16).digest(), "big")
    return "".join(_BASE_57[digest // 57**place % 57] for place in reversed(range(22)))


def _details(header: JsonObject) -> JsonObject | None:
    spec, totals = header["eval"], header.get("results") or {}
    return rest(
        {
            "status": header.get("status"),
            "error": error_text(header.get("error")),
            "task_version": spec.get("task_version"),
            # The header's own tags and metadata have the edits that were made after the run.
            "tags": header.get("tags", spec.get("tags")),
            "metadata": plain_arguments(header.get("metadata", spec.get("metadata"))),
            "dataset": named(spec.get("dataset") or {}, ("name", "samples")),
            "solvers": [
                step.get("solver") for step in (header.get("plan") or {}).get("steps") or ()
            ],
            "uncommitted_changes": (spec.get("revision") or {}).get("dirty"),
            "inspect_version": (spec.get("packages") or {}).get("inspect_ai"),
            "total_samples": totals.get("total_samples"),
            "completed_samples": totals.get("completed_samples"),
            "metrics": [
                (named(score, ("name", "scorer", "reducer")) or {})
                | {name: metric.get("value") for name, metric in score.get("metrics", {}).items()}
                for score in totals.get("scores") or ()
            ],
        }
    )
