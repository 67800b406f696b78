"""DSPy: `Evaluate(save_as_json=...)` and `save_as_csv`.

A row is an example, then the prediction, then the metric under the name of its function. A field
that both have is saved as `example_FIELD` and `pred_FIELD`.
"""

from ...model import Run
from ..table.headers import leaf, usual
from ..table.vocabulary import FIELDS
from ..values import text, wrong_answer
from .shared import judge_by_truths, likeliest, mapping

TOOL = "dspy"


def columns(headers: list[str]) -> dict[str, str] | None:
    predicted = [h.removeprefix("pred_") for h in headers if h.startswith("pred_")]
    shared = [field for field in predicted if f"example_{field}" in headers and field != "id"]
    if not shared:
        return None
    field = likeliest("output", shared)
    paired = [f"{side}_{each}" for each in shared for side in ("example", "pred")]
    others = [header for header in headers if header and header not in (*paired, *shared)]
    last_pair = max(map(headers.index, paired))
    named = [header for header in others if leaf(header) in usual("input")]
    question = likeliest("input", named or others[:-1])  # The last is the metric.
    fields = usual(*FIELDS.keys() - {"status"})
    return mapping(
        input=question,
        expected=f"example_{field}",
        output=f"pred_{field}",
        # The metric is among these, beside the rest of the prediction and what a user added.
        score=[
            h
            for h in headers[last_pair:]
            if h in others and h != question and leaf(h) not in fields
        ],
        metadata=[*shared, *(h for h in paired if h.partition("_")[2] != field)],
    )


def finish(run: Run) -> None:
    scored = {s.metric for result in run.results for s in result.scores if s.value is not None}
    in_order = dict.fromkeys(score.metric for result in run.results for score in result.scores)
    metric = next((name for name in reversed(in_order) if name in scored), None)
    for result in run.results:
        # Where the program raised, the example's fields keep their names, and 0 is a placeholder.
        if result.output is None and result.case.expected is None and result.metadata:
            field = likeliest("output", list(result.metadata))
            result.case.expected = text(result.metadata.pop(field))
            result.status, result.scores = "errored", ()
            result.error = "The program gave no prediction. DSPy logs why, but does not save it."
        texts = {
            s.metric: s.raw_value for s in result.scores if s.metric not in scored and s.raw_value
        }
        result.metadata = (result.metadata or {}) | texts
        result.scores = [score for score in result.scores if score.metric in scored]
    judge_by_truths(run, lambda name: name == metric)
    for result in run.results:
        for score in result.scores:
            if score.passed is False and result.case.expected:
                score.reason = score.reason or wrong_answer(result.case.expected, result.output)
