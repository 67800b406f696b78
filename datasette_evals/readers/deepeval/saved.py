"""A test case and a metric as deepeval saves them."""

from typing import Annotated

import msgspec

from ...model import Json
from ..shapes import Count, Flag, Number, Scalar, Shape, Text, Texts, converted


class SavedMetric(Shape):
    name: Text = None
    metric: Text = None  # Its name, before version 1.
    score: Scalar = None
    threshold: Number = None
    success: Flag = None
    reason: Text = None
    error: Text = None
    evaluation_model: Text = None
    evaluation_cost: Number = None
    strict_mode: Scalar = None
    flaky: Scalar = None
    verbose_logs: Scalar = None
    input_token_count: Scalar = None
    output_token_count: Scalar = None


def saved_metrics(items: Json) -> list[SavedMetric]:
    return [converted(SavedMetric, item) for item in items or ()]


_Metrics = Annotated[list[SavedMetric] | None, saved_metrics]


class SavedCase(Shape):
    name: Text = None
    input: Text = None
    actual_output: Text = None
    expected_output: Text = None
    retrieval_context: Texts = msgspec.field(default_factory=list)
    tags: Texts = msgspec.field(default_factory=list)
    success: Flag = None
    flaky: Flag = None
    metrics_data: _Metrics = None
    completion_time: Number = None
    run_duration: Number = None
    token_cost: Number = None
    input_token_count: Count = None
    output_token_count: Count = None
    metadata: Json = None
    tools_called: Json = None
    trace: Json = None
    context: Json = None
    expected_tools: Json = None
    comments: Json = None

    # Of a conversation.
    scenario: Text = None
    expected_outcome: Text = None
    user_description: Json = None
    turns: Json = None

    # As older versions name them.
    metrics_metadata: _Metrics = None
    latency: Number = None
    cost: Number = None
    additional_metadata: Json = None
    test_cases: Json = None

    # These repeat what is stored anyway.
    order: Scalar = None
    evaluation_cost: Scalar = None
    instance_id: Scalar = msgspec.field(default=None, name="instance_id")
