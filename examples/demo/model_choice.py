"""The suite model-choice: the bot's questions put to six models, in one promptfoo run."""

from collections.abc import Iterator
from random import Random
from uuid import UUID

from . import provider
from .help_centre import QUESTIONS, Question, reply
from .story import Job

# The share of questions that each model gets wrong. They mostly miss the same hard ones.
_MISSES = {
    "acme-nano": 0.34,
    "acme-small": 0.18,
    "acme-medium": 0.06,
    "acme-large": 0.04,
    "globex-lite": 0.22,
    "globex-pro": 0.08,
}
_TEMPLATE = "Answer from these passages.\n\n{{passages}}\n\n{{question}}"
_PROMPT = {"raw": _TEMPLATE, "label": _TEMPLATE}


def files(job: Job, chance: Random) -> Iterator[tuple[str, dict]]:
    if not job.compares_models:
        return
    results = []
    for row, asked in enumerate(QUESTIONS):
        ease = chance.random()
        for column, (model, misses) in enumerate(_MISSES.items()):
            is_right = abs(ease + chance.gauss(0, 0.04)) > misses
            place = {"testIdx": row, "promptIdx": column}
            results.append(_result(asked, model, is_right, chance) | place)
    timestamp = f"{job.started_at:%Y-%m-%dT%H:%M:%S}"
    prompts = [_PROMPT | {"provider": model} for model in _MISSES]
    passed = sum(result["success"] for result in results)
    stats = {"successes": passed, "failures": len(results) - passed, "errors": 0}
    run = {
        "evalId": f"eval-demo-{timestamp}",
        "results": {
            "version": 3,
            "timestamp": f"{timestamp}Z",
            "prompts": prompts,
            "results": results,
            "stats": stats,
        },
        "config": {"description": "model-choice", "providers": list(_MISSES)},
    }
    yield "model-choice.json", run


def _result(asked: Question, model: str, is_right: bool, chance: Random) -> dict:
    said = reply(asked, None if is_right else "wrong_figure")
    assertion = {"type": "contains", "value": asked.value, "metric": "accuracy"}
    reason = "Assertion passed" if is_right else f'Expected output to contain "{asked.value}"'
    grade = {"pass": is_right, "score": int(is_right), "reason": reason}
    tokens = {"prompt": 260 + 256 * len(said.passages), "completion": len(said.text) // 4}
    prompt = _TEMPLATE.replace("{{passages}}", "\n".join(said.passages))
    question = {"question": asked.text}
    return {
        "id": str(UUID(int=chance.getrandbits(128), version=4)),
        "provider": {"id": model},
        "prompt": _PROMPT | {"raw": prompt.replace("{{question}}", asked.text)},
        "vars": question,
        "testCase": {"description": asked.name, "vars": question, "assert": [assertion]},
        "response": {"output": said.text, "tokenUsage": tokens | {"total": sum(tokens.values())}},
        "gradingResult": grade | {"componentResults": [grade | {"assertion": assertion}]},
        "success": is_right,
        "score": int(is_right),
        "failureReason": int(not is_right),
        "latencyMs": round(1000 * provider.seconds(model, chance)),
        "cost": provider.cost(model, sum(tokens.values())),
    }
