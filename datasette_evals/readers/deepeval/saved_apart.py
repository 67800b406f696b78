"""What deepeval saves beside a case's metrics and text: expectations, labels and images."""

import json
import re

from ...model import JsonObject
from ...privacy import publishable
from ..values import flag, rest, texts

KEYS = ("expectationsData", "classifications", "imagesMapping")
_IMAGE = re.compile(r"\[DEEPEVAL:(?:IMAGE|PDF):(\w+)\]")


def whole(saved: JsonObject) -> JsonObject:
    """The case with every judgement among its metrics, and its images in its text."""
    case = dict(saved)
    metrics = _classifier_metrics(case.pop("classifications", None) or [])
    if expectations := case.pop("expectationsData", None):
        metrics.append({"name": "Expectations", "threshold": 1.0, **expectations})
    if metrics:
        case["metricsData"] = [*(case.get("metricsData") or ()), *metrics]
    # The text has only each image's id, which is new in every run.
    images = {key: _address(file) for key, file in (case.pop("imagesMapping", None) or {}).items()}

    def put_back(found: re.Match[str]) -> str:
        return json.dumps(f"{images[found[1]]} ")[1:-1] if found[1] in images else found[0]

    return dict(json.loads(_IMAGE.sub(put_back, json.dumps(case)))) if images else case


def _classifier_metrics(classifications: list[JsonObject]) -> list[JsonObject]:
    by_name: dict[str, list[JsonObject]] = {}
    for entry in classifications:
        by_name.setdefault(entry["name"], []).append(entry)
    return list(map(_classifier_metric, by_name.values()))


def _classifier_metric(entries: list[JsonObject]) -> JsonObject:
    """A classifier saves an entry for each label. The first has its verdict, error and cost."""
    first = entries[0]
    if first.get("error"):
        return rest(first) or {}
    label = ", ".join(texts([entry["label"] for entry in entries if entry.get("label")]))
    reasons = texts([entry["reason"] for entry in entries if entry.get("reason")])
    passed = flag(first.get("success"))  # None where the case expects no label.
    if passed is False:
        expected = ", ".join(texts(first.get("expectedLabel")))
        found = f'"{label}"' if label else "none"
        reasons.insert(0, f'Expected the label "{expected}", got {found}.')
    merged = {
        "label": label,
        "score": label if passed is None else float(passed),
        "reason": " ".join(reasons),
        "evidence": [quote for entry in entries for quote in entry.get("evidence") or ()],
    }
    return rest(first | merged) or {}


def _address(image: JsonObject) -> str:
    if content := image.get("dataBase64"):
        return f"data:{image.get('mimeType')};base64,{content}"
    return publishable(str(image["url"]))
