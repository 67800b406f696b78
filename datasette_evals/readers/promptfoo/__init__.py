"""promptfoo: JSON output of versions 1 to 3, and JSON Lines."""

from collections.abc import Iterable, Iterator

from ...model import Json, JsonObject, Run
from ...privacy import publishable_name
from ..limits import check_version
from ..settings import plain_arguments, sampling
from ..source import Source
from ..values import moment, named, rest, scaled, text
from . import other_exports
from .collector import ResultCollector
from .results import input_of
from .variants import PromptColumn, Variant, prompt_label

_NEWEST_VERSION = 3
_RESULT_KEYS = ("testIdx", "testCase", "gradingResult", "namedScores")


def recognises(source: Source) -> bool:
    if source.first is None:
        return other_exports.form_of(source) is not None
    return _summary(source.first) is not None or any(
        source.has_keys("success", key) for key in _RESULT_KEYS
    )


def read(source: Source) -> Iterator[Run]:
    if form := other_exports.form_of(source):
        raise other_exports.refusal(form)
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


def _jsonl_runs(rows: Iterable[JsonObject]) -> Iterator[Run]:
    collector = ResultCollector()
    for row in rows:
        if collector.is_of_another_run(row):
            yield collector.keyed(collector.finish()[0])
            collector = ResultCollector()
        collector.add(row, row.get("testCase") or {})
    yield collector.keyed(collector.finish()[0])


def _json_run(document: JsonObject) -> Run:
    summary = _summary(document) or document["results"]
    check_version("promptfoo", summary["version"], _NEWEST_VERSION)
    table, config = summary.get("table") or {}, document.get("config") or {}
    tests = _tests_by_input(table)
    collector = ResultCollector()
    for row in summary["results"]:
        collector.add(row, row.get("testCase") or tests.get(input_of(row.get("vars")), {}))
    run, variants = collector.finish()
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
    models = _configured_models(config.get("providers"))
    for result in run.results:
        result.model = result.model or models.get(result.provider)
    run.prompts = _templates(prompts, variants)
    run.details = rest(
        {
            "promptfooVersion": about.get("promptfooVersion"),
            "derivedMetrics": _derived(config, prompts, variants),
        }
    )
    return collector.keyed(run)


def _tests_by_input(table: JsonObject) -> dict[str | None, JsonObject]:
    """Before version 3, only the table holds the tests. Equal vars cannot be told apart."""
    tests: dict[str | None, JsonObject] = {}
    for line in table.get("body") or ():
        if test := line.get("test"):
            asked = input_of(test.get("vars"))
            tests[asked] = test if tests.get(asked, test) == test else {}
    return tests


def _templates(prompts: list[Json], variants: dict[PromptColumn, Variant]) -> dict[str, str] | None:
    names = {
        column.prompt_label: publishable_name(each.prompt) for column, each in variants.items()
    }
    return {
        names[label]: text(prompt.get("raw") if isinstance(prompt, dict) else prompt) or ""
        for prompt in prompts
        if (label := prompt_label(prompt)) in names
    } or None


def _derived(
    config: JsonObject, prompts: list[Json], variants: dict[PromptColumn, Variant]
) -> JsonObject:
    """Metrics that promptfoo computes for a whole variant, and for no single result."""
    metrics = [metric["name"] for metric in config.get("derivedMetrics") or ()]
    return {
        publishable_name(variant.name or variant.prompt): named(
            totals.get("namedScores") or {}, metrics
        )
        for column, variant in variants.items()
        if metrics and column.position is not None and column.position < len(prompts)
        if (totals := prompts[column.position].get("metrics"))
    }


def _configured_models(providers: Json) -> dict[str | None, str]:
    """The `model` setting of each provider, for those whose id does not name one."""
    return {
        text(provider.get("label") or provider.get("id")): model
        for provider in (providers if isinstance(providers, list) else ())
        if isinstance(provider, dict)
        and isinstance(model := (provider.get("config") or {}).get("model"), str)
    }


def _shared_sampling(providers: Json) -> JsonObject:
    """The sampling settings on which all of a run's providers agree."""
    each = [
        sampling(provider.get("config")) if isinstance(provider, dict) else {}
        for provider in (providers if isinstance(providers, list) else ())
    ] or [{}]
    return {key: value for key, value in each[0].items() if all(s.get(key) == value for s in each)}
