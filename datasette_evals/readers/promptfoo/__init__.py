"""promptfoo: JSON output of versions 1 to 3, and JSON Lines.

Provider settings, secrets included, recur inside each result, so only named fields are copied.
"""

from collections.abc import Iterable, Iterator

from ...model import Case, Json, JsonObject, Result, Run, Status
from ..limits import check_version
from ..settings import is_secret_name, plain_arguments, sampling
from ..source import Source
from ..values import count, moment, named, number, rest, scaled, text, texts, verdict
from . import assertions
from .variants import Column, Variant, column_of, name_variants, prompt_label

_NEWEST_VERSION = 3
_PROVIDER_ERROR = 2  # A `failureReason`; 1 is an assertion that failed.
_RESULT_KEYS = ("testIdx", "testCase", "gradingResult", "namedScores")
_RUNTIME_VARS = ("__", "_conversation", "sessionId")


def recognises(source: Source) -> bool:
    return _summary(source.first) is not None or any(
        source.has_keys("success", key) for key in _RESULT_KEYS
    )


def read(source: Source) -> Iterator[Run]:
    if _summary(source.first) is None:
        yield from _jsonl_runs(source.documents())
    else:
        yield from map(_json_run, source.documents())


def _summary(document: Json) -> JsonObject | None:
    """The command line wraps what the Node API returns bare."""
    for summary in (document, isinstance(document, dict) and document.get("results")):
        if (
            isinstance(summary, dict)
            and {"version", "results", "stats"} <= summary.keys()
            and isinstance(summary["stats"], dict)
            and "successes" in summary["stats"]
        ):
            return summary
    return None


class _Grid:
    """Collects a run's results a row at a time, and names their variants at the end."""

    def __init__(self) -> None:
        self.cells: list[tuple[tuple[int, int], Column, Result]] = []
        self.result_ids: dict[tuple[int, int], str] = {}
        self.unlabelled: set[str] = set()
        self._inputs: dict[tuple[int, int], str | None] = {}
        self._test: JsonObject = {}
        self._case = Case(None, None)

    def is_of_another_run(self, row: JsonObject) -> bool:
        """Versions that give results no id append each run to the file; people join files too."""
        place = _place(row)
        if place not in self._inputs or not row.get("id"):
            return place in self._inputs
        same_case = _case(row, row.get("testCase") or {}).input == self._inputs[place]
        return same_case and row["id"] != self.result_ids.get(place)

    def add(self, row: JsonObject, test: JsonObject) -> None:
        column, place = column_of(row), _place(row)
        # A test's results stand together, one for each column.
        if not test.get("vars") or test != self._test:
            self._test, self._case = test, _case(row, test)
        self.cells.append((place, column, _result(row, self._case)))
        if "testIdx" in row:
            self._inputs[place] = self._case.input
        if row.get("id"):
            self.result_ids.setdefault(place, str(row["id"]))
        if column.prompt_label and column.prompt_label == _rendered(row):
            self.unlabelled.add(column.prompt_label)

    def finish(self) -> tuple[Run, dict[Column, Variant]]:
        variants = name_variants({column for _, column, _ in self.cells}, self.unlabelled)
        for _, column, result in self.cells:
            result.variant, _, result.provider, result.model = variants[column]
        self.cells.sort(key=lambda cell: cell[0])  # Results are written as they finish.
        # JSON Lines have no run id, but share result ids with the JSON of the same run. The
        # first id written finds an earlier, shorter copy that lacked the first cell.
        places = [min(self.result_ids), next(iter(self.result_ids))] if self.result_ids else []
        ids = list(dict.fromkeys(self.result_ids[place] for place in places))
        return Run("promptfoo", [result for _, _, result in self.cells], ids=ids), variants


def _place(row: JsonObject) -> tuple[int, int]:
    return count(row.get("testIdx")) or 0, count(row.get("promptIdx")) or 0


def _jsonl_runs(rows: Iterable[JsonObject]) -> Iterator[Run]:
    grid = _Grid()
    for row in rows:
        if grid.is_of_another_run(row):
            yield grid.finish()[0]
            grid = _Grid()
        grid.add(row, row.get("testCase") or {})
    yield grid.finish()[0]


def _json_run(document: JsonObject) -> Run:
    summary = _summary(document) or document["results"]
    check_version("promptfoo", summary["version"], _NEWEST_VERSION)
    table, config = summary.get("table") or {}, document.get("config") or {}
    tests = _tests_by_input(table)
    grid = _Grid()
    for row in summary["results"]:
        grid.add(row, row.get("testCase") or tests.get(_input(row.get("vars")), {}))
    run, variants = grid.finish()
    prompts = summary.get("prompts") or table.get("head", {}).get("prompts") or []
    about = document.get("metadata") or {}
    own_id = text(document.get("evalId") or (None if run.ids else summary.get("timestamp")))
    run.ids = [own_id, *run.ids] if own_id else run.ids
    run.fullness = 1
    run.suite = text(config.get("description"))
    run.started_at = moment(summary.get("timestamp"))
    run.duration_s = scaled(summary["stats"].get("durationMs"), 1000)
    run.params = (
        _shared_sampling(config.get("providers")) | plain_arguments(config.get("tags")) or None
    )
    run.prompts = _templates(prompts, variants)
    run.details = rest(
        {
            "promptfooVersion": about.get("promptfooVersion"),
            "derivedMetrics": _derived(config, prompts, variants),
        },
        (),
    )
    return run


def _tests_by_input(table: JsonObject) -> dict[str | None, JsonObject]:
    """Before version 3, only the table holds the tests. Equal vars cannot be told apart."""
    tests: dict[str | None, JsonObject] = {}
    for line in table.get("body") or ():
        if test := line.get("test"):
            asked = _input(test.get("vars"))
            tests[asked] = test if tests.get(asked, test) == test else {}
    return tests


def _templates(prompts: list[Json], variants: dict[Column, Variant]) -> dict[str, str] | None:
    names = {column.prompt_label: variant.prompt for column, variant in variants.items()}
    return {
        names[label]: text(prompt.get("raw") if isinstance(prompt, dict) else prompt) or ""
        for prompt in prompts
        if (label := prompt_label(prompt)) in names
    } or None


def _derived(
    config: JsonObject, prompts: list[Json], variants: dict[Column, Variant]
) -> JsonObject:
    """Metrics that promptfoo computes for a whole variant, and for no single result."""
    metrics = [metric["name"] for metric in config.get("derivedMetrics") or ()]
    return {
        variant.name or variant.prompt: named(totals.get("namedScores") or {}, metrics)
        for column, variant in variants.items()
        if metrics and column.position is not None and column.position < len(prompts)
        if (totals := prompts[column.position].get("metrics"))
    }


def _shared_sampling(providers: Json) -> JsonObject:
    """The sampling settings on which all of a run's providers agree."""
    each = [
        sampling(provider.get("config")) if isinstance(provider, dict) else {}
        for provider in (providers if isinstance(providers, list) else ())
    ] or [{}]
    return {key: value for key, value in each[0].items() if all(s.get(key) == value for s in each)}


def _result(row: JsonObject, case: Case) -> Result:
    get = row.get
    response = get("response") or {}
    usage = get("tokenUsage") or response.get("tokenUsage") or {}
    status = _status(row, response)
    prompt, repeat = _rendered(row), count(get("repeatIndex"))
    details = {
        "score": None if status == "errored" else get("score"),
        "threshold": (get("testCase") or {}).get("threshold"),
        "judge_tokens": count((usage.get("assertions") or {}).get("total")) or None,
        "cached": response.get("cached") or None,
        "finishReason": response.get("finishReason"),
        "guardrails": response.get("guardrails"),
    }
    # promptfoo writes 0 for a cost, a latency or a count that the provider did not report.
    return Result(
        case=case,
        status=status,
        output=text(response.get("output")),
        repeat=None if repeat is None else repeat + 1,
        prompt=None if prompt == case.input else prompt,
        error=text(get("error") or response.get("error")) if status == "errored" else None,
        latency_s=scaled(get("latencyMs"), 1000) or None,
        cost_usd=number(get("cost")) or number(response.get("cost")),
        input_tokens=count(usage.get("prompt")) or None,
        output_tokens=count(usage.get("completion")) or None,
        total_tokens=count(usage.get("total")) or None,
        details={key: value for key, value in details.items() if value is not None} or None,
        scores=assertions.scores(row, failed=status == "failed"),
    )


def _status(row: JsonObject, response: JsonObject) -> Status:
    if "failureReason" in row:
        errored = row["failureReason"] == _PROVIDER_ERROR
    else:  # `error` says nothing: a failed assertion sets it too.
        errored = not row["success"] and (not response or bool(response.get("error")))
    return "errored" if errored else verdict(row["success"])


def _case(row: JsonObject, test: JsonObject) -> Case:
    # Red-team tests carry their plugin's and their strategy's configuration here.
    metadata = {
        key: value
        for key, value in (test.get("metadata") or {}).items()
        if not (key.startswith("_") or key.endswith("Config") or is_secret_name(key))
    }
    return Case(
        name=text(test.get("description")) or None,
        input=_input(test.get("vars") or row.get("vars")),
        expected=assertions.expected(test.get("assert")),
        tags=texts(metadata.pop("tags", None)),
        metadata=metadata or None,
    )


def _input(variables: JsonObject | None) -> str | None:
    """An only variable as it is; several as `name: value` lines in the order of their names."""
    given = [item for item in (variables or {}).items() if not item[0].startswith(_RUNTIME_VARS)]
    if len(given) == 1:
        return text(given[0][1])
    return "\n".join(f"{name}: {text(value)}" for name, value in sorted(given)) or None


def _rendered(row: JsonObject) -> str | None:
    prompt = row.get("prompt")
    return text(prompt.get("raw") if isinstance(prompt, dict) else prompt)
