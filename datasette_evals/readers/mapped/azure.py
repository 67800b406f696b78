"""Azure AI Evaluation: what `evaluate(output_path=...)` writes, or its `rows` as a table.

Each key that an evaluator returns is a column named `outputs.EVALUATOR.KEY`.
"""

import re
from collections import defaultdict

from ...model import Json, JsonObject, Result, Run, Score
from ..table.cells import word
from ..table.headers import leaf, usual
from ..values import number, rest, score_errors, status_by_scores, text
from .shared import likeliest, mapping, score_of, set_aside, truth

TOOL = "azure-ai-evaluation"
_OF_AN_EVALUATOR = re.compile(r"outputs\.([^.]+)\.(.+)")
_PART = re.compile(
    r"(?:gpt_)?(.+?)(?:_score)?(?:_(score|label|result|passed|threshold|reason|status|model"
    r"|(?:prompt|completion|total)_tokens|finish_reason|sample_input|sample_output"
    r"|properties|details))?"
)
_BARE_PARTS = ("score", "result", "passed", "threshold", "reason")  # Of a user's own evaluator.
_LINE_NUMBER = "line_number,inputs.line_number"
_NOT_APPLICABLE = ("not applicable", "not_applicable", "skipped")


def columns(headers: list[str]) -> dict[str, str] | None:
    judged = list(filter(_OF_AN_EVALUATOR.fullmatch, headers))
    if not judged or not any(header.startswith("inputs.") for header in headers):
        return None
    # With a `target`, its answer is the one that was judged, and not the data set's.
    answers = [h for h in headers if h.startswith("outputs.") and h not in judged]
    inputs = [h for h in headers if h.startswith("inputs.") and leaf(h) not in usual("output")]
    # An evaluator such as fluency needs no query, and then only the order tells the rows apart.
    asked = likeliest("input", [header for header in inputs if leaf(header) != "line_number"])
    return mapping(
        input=asked,
        name="" if asked else _LINE_NUMBER,
        output=likeliest("output", answers),
        metadata=judged,
        ignore=_LINE_NUMBER if asked else "",
    )


def finish(run: Run) -> None:
    metrics = {name: each for name, each in _metrics(run).items() if _is_scored(run, each)}
    # The label of a safety evaluator, such as `xpia_label`, is true for a defect.
    run.lower_is_better |= {
        name for name, each in metrics.items() if any(h.endswith("_label") for h in each)
    }
    for result in run.results:
        scores = [_score(name, _cells(result, each)) for name, each in metrics.items()]
        result.scores = [*result.scores, *scores]
        result.error = result.error or score_errors(scores)
        if result.status == "unscored":
            result.status = status_by_scores(result.scores)


def _metrics(run: Run) -> dict[str, dict[str, str]]:
    """Each metric's columns, with the part that each holds, such as its threshold."""
    headers = dict.fromkeys(header for result in run.results for header in result.metadata or ())
    parts: dict[str, dict[str, str]] = defaultdict(dict)
    for found in filter(None, map(_OF_AN_EVALUATOR.fullmatch, headers)):
        evaluator, key = found.groups()
        key = f"{evaluator}_{key}" if key in _BARE_PARTS else key
        if (split := _PART.fullmatch(key)) and not key.startswith("evaluation_per_turn"):
            is_namesake = split[1] == evaluator.removesuffix("_score")
            metric = evaluator if is_namesake else f"{evaluator}.{split[1]}"
            parts[metric][found[0]] = split[2] or ("score" if key.endswith("_score") else "value")
    return parts


def _is_scored(run: Run, parts: dict[str, str]) -> bool:
    """A user's own evaluator may also return text, which stays metadata."""
    if not {"score", "threshold", "reason"}.isdisjoint(parts.values()):
        return True
    cells = ((result.metadata or {}).get(header) for result in run.results for header in parts)
    return any(number(cell) is not None or _verdict(cell) is not None for cell in cells)


def _cells(result: Result, parts: dict[str, str]) -> JsonObject:
    """A score is often saved twice, as `relevance` and `gpt_relevance`."""
    cells = ((part, set_aside(result, header)) for header, part in parts.items())
    return {part: cell for part, cell in cells if cell is not None}


def _verdict(cell: Json) -> bool | None:
    return {"pass": True, "fail": False}.get(word(cell), truth(cell))


def _score(metric: str, cells: JsonObject) -> Score:
    score = score_of(metric, cells.get("score", cells.get("value", cells.get("label"))))
    score.threshold, score.reason = number(cells.get("threshold")), text(cells.get("reason"))
    score.judge_model = text(cells.get("model"))
    score.details = rest({key: cells.get(key) for key in ("total_tokens", "details")})
    if any(word(cells.get(part)) in _NOT_APPLICABLE for part in ("result", "status", "value")):
        return score
    passed = _verdict(cells.get("result", cells.get("passed")))
    is_only_a_verdict = passed is not None and score.threshold is None
    if score.value is None and score.raw_value is None and not is_only_a_verdict:
        # A judge that gave no number is saved as NaN, which the tool may go on to call a fail.
        score.error, score.reason = score.reason or "The evaluator gave no score.", None
    else:
        score.passed = passed
    return score
