"""lm-evaluation-harness: the `samples_TASK_TIME.jsonl` files that `--log_samples` writes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path

from ...errors import NoRuns, Unreadable
from ...model import JsonObject, Run
from ..faults import explained
from ..settings import plain_arguments
from ..source import Source
from ..values import named, number, rest, text
from .samples import result

_SAMPLES = re.compile(r"samples_(.+)_(\d{4}-\d\d-\d\dT[\d.-]+)\.(?i:jsonl?)")
_MODEL_ARGUMENTS = ("peft", "delta", "pretrained", "model", "path", "engine")
_SETTINGS = ("revision", "dtype", "quantization", "load_in_4bit", "load_in_8bit", "enable_thinking")


def recognises(source: Source) -> bool:
    return source.has_keys("doc_id", "doc", "filtered_resps") or _is_summary(source)


def _is_summary(source: Source) -> bool:
    return source.has_keys("results", "configs", "n-shot")


def read(source: Source) -> Iterator[Run]:
    if _is_summary(source):
        if not any(_SAMPLES.match(path.name) for path in source.path.parent.iterdir()):
            raise Unreadable(
                "It holds only the means of lm-evaluation-harness. Run that with --log_samples, "
                "and import the samples_*.jsonl files that it writes beside this one."
            )
        raise NoRuns("lm-evaluation-harness's summary, which is read with the samples beside it")
    name = _SAMPLES.fullmatch(source.name)
    task, stamp = name.groups() if name else (None, None)
    summary = _summary_beside(source.path, stamp) if stamp else {}
    if not summary:
        source.notes.append(
            "The task and the model are known only from the file's original name and from the "
            "results_TIME.json beside it."
        )
    model_args = _model_arguments(summary)
    model = next((text(model_args[key]) for key in _MODEL_ARGUMENTS if key in model_args), None)
    by_document = defaultdict(list)  # A task logs each document once for each of its filters.
    for sample in source.documents():
        by_document[sample["doc_id"]].append(sample)
    left_out: set[str] = set()
    results = [result(by_document[position], left_out) for position in sorted(by_document)]
    if left_out:
        source.notes.append(
            "These have no number for a single case, and are kept in the results' details: "
            f"{', '.join(sorted(left_out))}."
        )
    for each in results:
        each.provider = text(summary.get("model_source"))
        each.variant = each.model = model or each.provider
    config = (summary.get("configs") or {}).get(task) or {}
    directions = (summary.get("higher_is_better") or {}).get(task) or {}
    began = number(summary.get("date"))
    yield Run(
        tool="lm-eval",
        results=results,
        suite=task,
        ids=[f"{task} {stamp}"] if name else (),
        fullness=int(bool(summary)),
        command=stamp,
        started_at=datetime.fromtimestamp(began, timezone.utc) if began else None,
        params=plain_arguments(named(config, ["num_fewshot"]))
        | plain_arguments(config.get("generation_kwargs"))
        | plain_arguments(named(model_args, _SETTINGS))
        | plain_arguments(named(summary, ["system_instruction", "chat_template_sha"]))
        or None,
        prompts={"doc_to_text": template}
        if (template := text(config.get("doc_to_text")))
        else None,
        details=rest(
            {
                "metrics": (summary.get("results") or {}).get(task),
                "lm_eval_version": summary.get("lm_eval_version"),
            }
        ),
        lower_is_better={
            metric
            for metric in {score.metric for each in results for score in each.scores}
            if directions.get(metric.partition(",")[0]) is False
        },
    )


def _summary_beside(samples: Path, stamp: str) -> JsonObject:
    for path in (samples.with_name(f"results_{stamp}.json{packed}") for packed in ("", ".gz")):
        if path.is_file():
            try:
                with explained():
                    return dict(Source(path).first or {})
            except Unreadable as error:
                raise Unreadable(f"Its summary, {path.name}, is damaged. {error}") from error
    return {}


def _model_arguments(summary: JsonObject) -> JsonObject:
    """An object, or `name=value,name=value` in older versions. They can hold secrets."""
    arguments = (summary.get("config") or {}).get("model_args") or {}
    if isinstance(arguments, str):
        return dict(pair.strip().partition("=")[::2] for pair in arguments.split(","))
    return dict(arguments)
