"""Seeded run files of any size, in the shape that each tool writes, for timing the readers.

Each of `WRITERS` takes a folder and a number of results, and returns the files that it wrote.
The same arguments always give the same bytes. Every eighth result fails.
"""

import hashlib
import json
import random
import sys
import uuid
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta, timezone
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks import table_inputs, tool_inputs
from benchmarks.make_history import METRICS, Prose, make_metric

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

RESULTS_PER_FILE = 10_000
FAILS_EVERY = 8


class Row(NamedTuple):
    """What every tool says about a result."""

    position: int
    name: str
    question: str
    expected: str
    answer: str
    reason: str
    passed: bool
    score: float
    latency_s: float
    tokens_in: int
    tokens_out: int
    id: str


class Batch(NamedTuple):
    number: int
    started: datetime
    rows: list[Row]
    rng: random.Random


@cache
def _vocabulary() -> Prose:
    return Prose(random.Random(1))


def _batches(results: int, variants: int = 1) -> Iterator[Batch]:
    """Runs of one suite: questions stay from run to run, and answers differ."""
    prose = _vocabulary()
    rng = prose.rng = random.Random(1)
    cases = [
        (f"case-{number:06}", prose(rng.randint(10, 40)), prose(rng.randint(20, 60)))
        for number in range(-(-min(results, RESULTS_PER_FILE) // variants))
    ]
    for number, done in enumerate(range(0, results, RESULTS_PER_FILE)):
        rows = []
        for position in range(min(RESULTS_PER_FILE, results - done)):
            passed = (done + position) % FAILS_EVERY != FAILS_EVERY - 1
            rows.append(
                Row(
                    position,
                    *cases[position // variants],
                    answer=prose(rng.randint(30, 100)),
                    reason=prose(rng.randint(15, 45)),
                    passed=passed,
                    score=round(rng.uniform(0.55, 1) if passed else rng.uniform(0, 0.45), 4),
                    latency_s=round(rng.lognormvariate(0, 0.5), 3),
                    tokens_in=rng.randint(300, 900),
                    tokens_out=rng.randint(40, 200),
                    id=str(uuid.UUID(int=rng.getrandbits(128), version=4)),
                )
            )
        started = datetime(2026, 1, 5, 9, tzinfo=timezone.utc) + timedelta(days=number)
        yield Batch(number, started, rows, rng)


def _writer(write: Callable[[Path, Batch], Path], variants: int = 1):
    def write_all(folder: Path, results: int) -> list[Path]:
        folder.mkdir(parents=True, exist_ok=True)
        return [write(folder, batch) for batch in _batches(results, variants)]

    return write_all


def _saved(path: Path, document: dict, indent: int | None = 2) -> Path:
    path.write_text(json.dumps(document, indent=indent), encoding="utf-8")
    return path


def _deepeval(folder: Path, batch: Batch) -> Path:
    cases = [
        {
            "name": row.name,
            "input": row.question,
            "actualOutput": row.answer,
            "expectedOutput": row.expected,
            "success": row.passed,
            "metricsData": [
                make_metric(batch.rng, _vocabulary(), name, row.passed) for name in METRICS
            ],
            "runDuration": row.latency_s,
            "order": row.position,
        }
        for row in batch.rows
    ]
    run = {"testCases": cases, "conversationalTestCases": [], "identifier": "support"}
    return _saved(folder / f"test_run_{batch.started:%Y%m%d_%H%M%S}.json", run, indent=None)


def _judge_llm(folder: Path, batch: Batch) -> Path:
    unused = "function_call function_response thought inline_data file_data video_metadata"
    unused += " thought_signature code_execution_result executable_code"

    def conversation(row: Row, reply: str) -> list[dict]:
        def content(text: str, role: str) -> dict:
            return {"parts": [{"text": text, **dict.fromkeys(unused.split())}], "role": role}

        return [
            {
                "invocation_id": f"{row.name}-1",
                "user_content": content(row.question, "user"),
                "final_response": content(reply, "model"),
                "intermediate_data": {"tool_uses": [], "intermediate_responses": []},
                "creation_timestamp": 1767600000.0,
            }
        ]

    def evaluation(name: str, score: float, threshold: float, passed: bool, **details) -> dict:
        return {
            "evaluator_name": f"{name}Evaluator",
            "evaluator_type": name.lower(),
            "success": True,
            "score": score,
            "threshold": threshold,
            "passed": passed,
            "details": details,
            "error": None,
        }

    def execution(row: Row) -> dict:
        judged = {
            "invocation": 0,
            "score": 1 + 4 * row.score,
            "passed": row.passed,
            "llm_response": {"overall_score": 1 + 4 * row.score, "reasoning": row.reason},
            "user_query_preview": row.question[:100],
            "actual_response_preview": row.answer[:100],
        }
        return {
            "execution_id": row.id,
            "run_number": 1,
            "eval_set_id": "support",
            "eval_case_id": row.name,
            "provider_type": "gemini",
            "provider_result": {
                "conversation_history": conversation(row, row.answer),
                "cost": row.tokens_out * 3e-7,
                "time_taken": row.latency_s,
                "token_usage": {
                    "prompt_tokens": row.tokens_in,
                    "completion_tokens": row.tokens_out,
                },
                "metadata": {"provider": "gemini", "agent_id": "support-v1", "model": "small"},
                "success": True,
                "error": None,
            },
            "evaluator_results": [
                evaluation(
                    "LLMJudge",
                    row.score,
                    0.5,
                    row.passed,
                    model="judge",
                    min_score=3,
                    invocation_results=[judged],
                ),
                evaluation(
                    "Latency",
                    1.0,
                    30.0,
                    True,
                    actual_latency_seconds=row.latency_s,
                    max_latency_seconds=30,
                ),
            ],
            "overall_success": row.passed,
            "eval_case": {"eval_id": row.name, "conversation": conversation(row, row.expected)},
            "source_path": "support/cases.json",
        }

    report = {
        "execution_runs": list(map(execution, batch.rows)),
        "total_time": sum(row.latency_s for row in batch.rows),
        "overall_success": all(row.passed for row in batch.rows),
        "generated_at": batch.started.replace(tzinfo=None).isoformat(),
    }
    return _saved(folder / f"report-{batch.number}.json", report)


def _regtrace(folder: Path, batch: Batch) -> Path:
    def metric(name: str, score: float, explanation: str, cents: float) -> dict:
        return {
            "metric_name": name,
            "score": score,
            "confidence": 0.9,
            "passed": score >= 0.5,
            "threshold": 0.5,
            "explanation": explanation,
            "evaluation_type": "llm_judged" if cents else "deterministic",
            "token_cost": cents,
        }

    record = {
        "run_id": f"run_{batch.started:%Y%m%d}_{batch.rows[0].id[:6]}",
        "timestamp": f"{batch.started:%Y-%m-%dT%H:%M:%S}.000Z",
        "status": "passed",
        "trigger": "ci",
        "duration_ms": round(sum(row.latency_s for row in batch.rows) * 250),
        "judge_provider": "openai",
        "judge_model": "judge",
        "golden_set_name": "support",
        "golden_set_version": "1.0.0",
        "test_case_results": [
            {
                "test_case_id": row.name,
                "input": row.question,
                "actual_output": row.answer,
                "overall_passed": row.passed,
                "severity": "pass" if row.passed else "fail",
                "metric_results": {
                    "factuality": metric("factuality", row.score, row.reason, 1.55),
                    "format": metric("format", 1, f"length: actual={len(row.answer)}", 0),
                    "tone": metric("tone", 0.85, _vocabulary()(20), 1),
                },
            }
            for row in batch.rows
        ],
    }
    return _saved(folder / f"{record['run_id']}.json", record)


_TEMPLATES = {"concise": "Answer briefly: {{question}}", "friendly": "Be warm. {{question}}"}
_COLUMNS = [(label, model) for model in ("small", "large") for label in _TEMPLATES]


def _promptfoo_result(row: Row) -> dict:
    test, column = divmod(row.position, len(_COLUMNS))
    label, model = _COLUMNS[column]
    checks = [
        {"type": "not-icontains", "value": "as an AI"},
        {"type": "llm-rubric", "value": row.expected, "metric": "accuracy"},
    ]
    usage = {
        "prompt": row.tokens_in,
        "completion": row.tokens_out,
        "cached": 0,
        "total": row.tokens_in + row.tokens_out,
        "numRequests": 1,
        "completionDetails": {"reasoning": 0, "acceptedPrediction": 0, "rejectedPrediction": 0},
    }
    score, cost, variables = (1 + row.score) / 2, row.tokens_out * 6e-7, {"question": row.question}
    return {
        "cost": cost,
        **({} if row.passed else {"error": row.reason}),
        "gradingResult": {
            "pass": row.passed,
            "score": score,
            "reason": "All assertions passed" if row.passed else row.reason,
            "namedScores": {"accuracy": row.score},
            "tokensUsed": usage,
            "componentResults": [
                {"pass": True, "score": 1, "reason": "Assertion passed", "assertion": checks[0]},
                {
                    "pass": row.passed,
                    "score": row.score,
                    "reason": row.reason,
                    "assertion": checks[1],
                    "tokensUsed": usage,
                },
            ],
        },
        "id": row.id,
        "latencyMs": round(row.latency_s * 1000),
        "namedScores": {"accuracy": row.score},
        "prompt": {"raw": _TEMPLATES[label].replace("{{question}}", row.question), "label": label},
        "promptId": hashlib.sha256(label.encode()).hexdigest(),
        "promptIdx": column,
        "provider": {"id": f"openai:{model}", "label": ""},
        "response": {
            "output": row.answer,
            "tokenUsage": usage,
            "cost": cost,
            "finishReason": "stop",
        },
        "score": score,
        "success": row.passed,
        "testCase": {
            "description": row.name,
            "vars": variables,
            "assert": checks,
            "options": {},
            "metadata": {},
        },
        "testIdx": test,
        "tokenUsage": usage | {"assertions": usage},
        "vars": variables,
        "metadata": {"_promptfooFileMetadata": {}},
        "failureReason": 0 if row.passed else 1,
    }


def _promptfoo(folder: Path, batch: Batch) -> Path:
    stamp = f"{batch.started:%Y-%m-%dT%H:%M:%S}"
    passed = sum(row.passed for row in batch.rows)
    output = {
        "evalId": f"eval-{batch.rows[0].id[:3]}-{stamp}",
        "results": {
            "version": 3,
            "timestamp": f"{stamp}.000Z",
            "prompts": [
                {
                    "id": hashlib.sha256(label.encode()).hexdigest(),
                    "raw": _TEMPLATES[label],
                    "label": label,
                    "provider": f"openai:{model}",
                }
                for label, model in _COLUMNS
            ],
            "results": list(map(_promptfoo_result, batch.rows)),
            "stats": {"successes": passed, "failures": len(batch.rows) - passed, "errors": 0},
        },
        "config": {
            "description": "support",
            "prompts": [{"raw": raw, "label": label} for label, raw in _TEMPLATES.items()],
            "providers": ["openai:small", "openai:large"],
        },
        "metadata": {"promptfooVersion": "0.126.0", "evaluationCreatedAt": f"{stamp}.000Z"},
    }
    return _saved(folder / f"results-{batch.number}.json", output)


def _promptfoo_jsonl(folder: Path, batch: Batch) -> Path:
    return _lines(folder / f"results-{batch.number}.jsonl", map(_promptfoo_result, batch.rows))


def _lines(path: Path, documents) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(document) + "\n" for document in documents)
    return path


def _inspect_sample(row: Row, started: datetime) -> dict:
    question = {"id": row.id[:22], "content": row.question, "source": "input", "role": "user"}
    reply = {"id": row.id[-22:], "content": row.answer, "source": "generate", "role": "assistant"}
    usage = {
        "input_tokens": row.tokens_in,
        "output_tokens": row.tokens_out,
        "total_tokens": row.tokens_in + row.tokens_out,
    }
    output = {
        "model": "small",
        "choices": [{"message": reply, "stop_reason": "stop"}],
        "completion": row.answer,
        "usage": usage,
        "time": row.latency_s,
    }
    score = {"value": "C" if row.passed else "I", "answer": row.answer, "explanation": row.reason}

    def event(kind: str, span: str, **fields) -> dict:
        return {
            "span_id": span,
            "timestamp": started.isoformat(),
            "working_start": 0.01,
            "event": kind,
            **fields,
        }

    def span(name: str, kind: str, *inside: dict, parent: str | None = None) -> list[dict]:
        begin = event("span_begin", name, id=name, parent_id=parent, type=kind, name=name)
        return [begin, *inside, event("span_end", name, id=name)]

    given = {"input": row.question, "target": row.expected, "id": row.name}
    call = event(
        "model",
        "generate",
        model="acme/small",
        input=[question],
        tools=[],
        tool_choice="none",
        config={},
        output=output,
    )
    change = event(
        "state", "generate", changes=[{"op": "add", "path": "/messages/1", "value": reply}]
    )
    scored = event("score", "includes", score=score, target=row.expected)
    return {
        **given,
        "epoch": 1,
        "messages": [question, reply],
        "output": output,
        "scores": {"includes": score},
        "metadata": {},
        "store": {},
        "events": [
            *span(
                "init",
                "init",
                event("sample_init", "init", sample=given, state={"messages": [question]}),
            ),
            *span(
                "solvers", "solvers", *span("generate", "solver", call, change, parent="solvers")
            ),
            *span("scorers", "scorers", *span("includes", "scorer", scored, parent="scorers")),
        ],
        "model_usage": {"acme/small": usage},
        "total_time": row.latency_s,
        "uuid": row.id,
        "attachments": {},
    }


def _inspect(folder: Path, batch: Batch) -> Path:
    header = {
        "version": 2,
        "status": "success",
        "eval": {
            **dict.fromkeys(("eval_id", "run_id", "task_id"), batch.rows[0].id),
            "created": batch.started.isoformat(),
            "task": "support",
            "dataset": {"name": "support", "samples": len(batch.rows)},
            "model": "acme/small",
            "config": {"epochs": 1},
        },
        "plan": {"name": "plan", "steps": [{"solver": "generate", "params": {}}], "config": {}},
    }
    members = {
        f"samples/{row.name}_epoch_1.json": _inspect_sample(row, batch.started)
        for row in batch.rows
    }
    path = folder / f"support-{batch.number}.eval"
    with zipfile.ZipFile(path, "w") as archive:
        for name, document in (members | {"header.json": header}).items():
            archive.writestr(zipfile.ZipInfo(name), json.dumps(document), zipfile.ZIP_ZSTANDARD)
    return path


WRITERS: dict[str, Callable[[Path, int], list[Path]]] = {
    "deepeval": _writer(_deepeval),
    "judge-llm": _writer(_judge_llm),
    "regtrace": _writer(_regtrace),
    "promptfoo": _writer(_promptfoo, len(_COLUMNS)),
    "promptfoo-jsonl": _writer(_promptfoo_jsonl, len(_COLUMNS)),
    "inspect": _writer(_inspect),
    "junit": _writer(tool_inputs.junit),
    "openai-evals": _writer(tool_inputs.openai_evals),
    "lm-eval": _writer(tool_inputs.lm_eval),
    "pydantic-evals": _writer(tool_inputs.pydantic_evals),
    "langsmith": _writer(tool_inputs.langsmith),
    "mlflow": _writer(tool_inputs.mlflow),
    "ragas": _writer(tool_inputs.ragas),
    "dspy": _writer(tool_inputs.dspy),
    "azure-ai-evaluation": _writer(tool_inputs.azure),
    "table-csv": _writer(table_inputs.csv_rows),
    "table-per-metric": _writer(table_inputs.a_row_a_metric),
    "table-jsonl": _writer(table_inputs.json_lines),
    "table-xlsx": _writer(table_inputs.workbook),
    "table-split": _writer(table_inputs.pandas_split),
    "table-nested": _writer(table_inputs.nested_under_a_key),
    "table-keyed": _writer(table_inputs.keyed_by_case),
    "table-under-variants": _writer(table_inputs.cases_under_variants, 2),
    "table-trials": _writer(table_inputs.trials_under_cases, 2),
    "table-side-by-side": _writer(table_inputs.variants_side_by_side, 2),
}
