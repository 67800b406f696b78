"""judge-llm: JSON reports, and its database in either schema."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...model import Case, JsonObject, Result, Run, Turn, tool_call
from ..source import Source
from ..values import count, mapping, moment, named, number, rest, text, verdict
from .scores import score

_WRITTEN_TABLES = {"reports", "execution_runs"}
_DOCUMENTED_TABLES = {"evaluation_runs", "test_cases"}
# What the built-in providers note about themselves. `endpoint` can hold a credential.
_PROVIDER_KEYS = ("provider", "agent_id", "model", "eval_id", "num_turns", "error", "endpoint")

_Slot = tuple[str, int | None]  # A case in one repeat, which each agent answers once.


class _Agent(NamedTuple):
    provider: str | None
    name: str | None
    model: str | None


def recognises(source: Source) -> bool:
    tables = source.tables.keys()
    return (
        tables >= _WRITTEN_TABLES
        or tables >= _DOCUMENTED_TABLES
        or source.has_keys("execution_runs", "generated_at")
    )


def read(source: Source) -> Iterator[Run]:
    if not source.tables:
        yield from (_run(report, fullness=1) for report in source.documents())
        return
    from .database import documented_reports, written_reports

    with source.database() as conn:
        # A file that holds both schemas has runs in each.
        if source.tables.keys() >= _WRITTEN_TABLES:
            yield from (_run(report, fullness=0) for report in written_reports(conn))
        if source.tables.keys() >= _DOCUMENTED_TABLES:
            yield from (_run(report, fullness=0) for report in documented_reports(conn))


def _run(report: JsonObject, fullness: int) -> Run:
    executions = report["execution_runs"]
    slots = [(_case_name(each), count(each.get("run_number"))) for each in executions]
    agents = _agents(executions, slots)
    variants = _variant_names(agents, slots)
    generated_at = moment(report["generated_at"])
    # The documented schema's own ids, such as run-001, are only unique within one file.
    run_id = generated_at and f"{report.get('run_id', 'report')}_{generated_at.isoformat()}"
    return Run(
        tool="judge-llm",
        results=[
            _result(execution, agent, variants[agent])
            for execution, agent in zip(executions, agents, strict=True)
        ],
        ids=[run_id] if run_id else (),
        fullness=fullness,
        started_at=generated_at,
        duration_s=number(report.get("total_time")) or None,
        details=named(report, ("overall_success", "success_rate")),
    )


def _agents(executions: list[JsonObject], slots: list[_Slot]) -> list[_Agent]:
    """Who gave each execution. A provider that fails may not say, so that is worked out."""
    stated = []
    for execution in executions:
        about = mapping(execution["provider_result"].get("metadata")) or {}
        provider = text(execution.get("provider_type"))
        stated.append(_Agent(provider, text(about.get("agent_id")), text(about.get("model"))))
    taken, known = set(zip(stated, slots, strict=True)), set(stated)

    def completed(agent: _Agent, slot: _Slot) -> _Agent:
        if agent.model is not None:
            return agent
        # An agent that already answered this case in this repeat is not the one that failed.
        fitting = [
            other
            for other in known
            if other.provider == agent.provider
            and (other.name or other.model)
            and agent.name in (None, other.name)
            and (other, slot) not in taken
        ]
        return fitting[0] if len(fitting) == 1 else agent

    return list(map(completed, stated, slots))


def _variant_names(agents: list[_Agent], slots: list[_Slot]) -> dict[_Agent, str | None]:
    """An ADK agent reports whichever model answered, so two models need not be two agents."""
    short = {agent: agent.name or agent.model or agent.provider for agent in agents}
    answering = defaultdict(set)
    for agent, slot in zip(agents, slots, strict=True):
        answering[short[agent], slot].add(agent)
    shared = {name for (name, _), found in answering.items() if len(found) > 1}
    return {
        agent: " / ".join(filter(None, agent)) if name in shared else name
        for agent, name in short.items()
    }


def _case_name(execution: JsonObject) -> str:
    """A case id is only unique within its eval set."""
    eval_set, case = execution.get("eval_set_id"), execution["eval_case_id"]
    return f"{eval_set}/{case}" if eval_set else str(case)


def _result(execution: JsonObject, agent: _Agent, variant: str | None) -> Result:
    reply = execution["provider_result"]
    about = mapping(reply.get("metadata")) or {}
    usage = reply.get("token_usage") or {}
    scores = [score(evaluation) for evaluation in execution.get("evaluator_results") or ()]
    turns = _turns(reply.get("conversation_history") or [])
    error = text(reply.get("error") or about.get("error"))
    if not error and reply.get("success") is False:
        error = "The provider failed."
    error = error or "\n".join(f"{s.metric}: {s.error}" for s in scores if s.error)
    status = verdict(execution.get("overall_success"), bool(error))
    return Result(
        case=_case(execution, turns),
        status=status,
        output=turns[-1].content if turns else None,
        variant=variant,
        provider=agent.provider,
        model=agent.model,
        repeat=count(execution.get("run_number")) or None,
        tool_calls=_all_calls(turns),
        error=error if status == "errored" else None,
        latency_s=number(reply.get("time_taken")) or None,
        cost_usd=number(reply.get("cost")) or None,  # 0 is the default for a cost not given.
        input_tokens=count(usage.get("prompt_tokens", usage.get("input_tokens"))),
        output_tokens=count(usage.get("completion_tokens", usage.get("output_tokens"))),
        total_tokens=count(usage.get("total_tokens")),
        metadata=rest(about, _PROVIDER_KEYS),
        scores=scores,
        turns=turns if len(turns) > 2 else (),
    )


def _case(execution: JsonObject, actual: list[Turn]) -> Case:
    definition = execution.get("eval_case") or {}
    expected = _turns(definition.get("conversation") or [])
    session = definition.get("session_input") or {}
    details = {
        "expected_tools": _all_calls(expected),
        "earlier_expected_replies": [turn.content for turn in expected[1:-1:2]],
        "system_instruction": session.get("system_instruction"),
        "user_prompt": session.get("user_prompt"),
    }
    return Case(
        name=_case_name(execution),
        input="\n\n".join(turn.content or "" for turn in (expected or actual)[::2]) or None,
        expected=expected[-1].content if expected else None,
        source_path=text(execution.get("source_path")),
        details=rest(details),
    )


def _turns(invocations: list[JsonObject]) -> list[Turn]:
    turns = []
    for invocation in invocations:
        uses = (invocation.get("intermediate_data") or {}).get("tool_uses") or ()
        calls = [tool_call(text(use.get("name")), use.get("args")) for use in uses]
        turns.append(Turn("user", _content(invocation.get("user_content"))))
        turns.append(Turn("assistant", _content(invocation.get("final_response")), calls or None))
    return turns


def _all_calls(turns: list[Turn]) -> list[JsonObject] | None:
    return [call for turn in turns for call in turn.tool_calls or ()] or None


def _content(message: JsonObject | None) -> str | None:
    pieces = []
    for part in (message or {}).get("parts") or ():
        if words := part.get("text"):
            pieces.append(words)
        elif (inline := part.get("inline_data")) and inline.get("data"):
            pieces.append(f"data:{inline.get('mime_type')};base64,{inline['data']}")
    return "\n".join(pieces) or None
