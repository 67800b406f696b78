"""Rebuilds JSON reports from judge-llm's database, as it writes it and as its manual gives it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator

from ...model import Json, JsonObject
from ...sqlfiles import statements
from ..json_stream import parsed

_SQL = statements(__file__, "../sql/judge_llm.sql")
_TOKEN_COLUMNS = ("input_tokens", "output_tokens", "total_tokens")


def written_reports(conn: sqlite3.Connection) -> Iterator[JsonObject]:
    for report in map(dict, conn.execute(_SQL["reports"])):
        report_id = [report.pop("report_id")]
        turns, evaluations = defaultdict(list), defaultdict(list)
        for row in conn.execute(_SQL["invocations"], report_id):
            turns[row["execution_id"], row["invocation_type"]].append(
                {
                    key: _json_cell(row[f"{key}_json"])
                    for key in ("user_content", "final_response", "intermediate_data")
                }
            )
        for row in conn.execute(_SQL["evaluations"], report_id):
            evaluations[row["execution_id"]].append(
                dict(
                    row, details=_json_cell(row["details_json"]), **_flags(row, "success", "passed")
                )
            )
        executions = []
        for row in conn.execute(_SQL["executions"], report_id):
            execution_id = row["execution_id"]
            reply = {
                "conversation_history": turns[execution_id, "actual"],
                "cost": row["cost"],
                "time_taken": row["time_taken"],
                # The tool stores 0 for every count that it looked up under the wrong name.
                "token_usage": {column: row[column] or None for column in _TOKEN_COLUMNS},
                "metadata": _json_cell(row["metadata_json"]),
                # Not stored: a provider that failed leaves no turns.
                "success": bool(turns[execution_id, "actual"])
                or any(evaluation["success"] for evaluation in evaluations[execution_id]),
            }
            executions.append(
                dict(
                    row,
                    provider_result=reply,
                    evaluator_results=evaluations[execution_id],
                    eval_case={"conversation": turns[execution_id, "expected"]},
                    **_flags(row, "overall_success"),
                )
            )
        yield report | {"execution_runs": executions} | _flags(report, "overall_success")


def documented_reports(conn: sqlite3.Connection) -> Iterator[JsonObject]:
    for run in map(dict, conn.execute(_SQL["documented_runs"])):
        cases = map(dict, conn.execute(_SQL["documented_cases"], [run["run_id"]]))
        yield {
            **run,
            **_flags(run, "overall_success"),
            "generated_at": run["timestamp"],
            "execution_runs": [_documented_execution(case) for case in cases],
        }


def _documented_execution(case: JsonObject) -> JsonObject:
    return {
        "eval_case_id": case["eval_id"],
        "provider_type": case.get("provider_type"),
        "source_path": case.get("source_path"),
        "overall_success": _flags(case, "passed")["passed"],
        "evaluator_results": _json_cell(case.get("evaluation_results")),
        "provider_result": {
            "conversation_history": _json_cell(case.get("conversation_history")),
            "cost": case.get("cost"),
            "time_taken": case.get("time_taken"),
            "metadata": {"agent_id": case.get("agent_id")},
        },
    }


def _flags(row: sqlite3.Row | JsonObject, *columns: str) -> dict[str, bool | None]:
    return {column: {0: False, 1: True}.get(row[column]) for column in columns}


def _json_cell(cell: str | None) -> Json:
    return parsed(cell) if cell else None
