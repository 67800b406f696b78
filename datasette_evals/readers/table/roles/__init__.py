"""Step 2: decides what each column of a grid is.

The rules run from the surest to the least sure, and each takes only columns that are still free.
"""

from collections.abc import Mapping

from ..grid import Grid
from . import call_state, fields, identity, mapping, scores, verdicts
from .model import Roles


def find_roles(grid: Grid, of_user: Mapping[str, str], of_tool: Mapping[str, str]) -> Roles:
    """The mappings are the user's, and that of the tool that wrote the file."""
    roles = mapping.apply(grid, of_user, of_tool)
    verdicts.take_usual(roles)  # `passed`
    fields.take_usual(roles)  # `question`, `latency_ms`
    fields.take_nested(roles)  # `usage.input_tokens`
    fields.take_by_words(roles)  # `agent_response`
    identity.take_name(roles)  # What tells one case from another.
    identity.take_variants_and_repeats(roles)  # What tells the rows of one case apart.
    scores.take_named(roles)  # `tone_score`, `scores.tone`
    verdicts.take_others(roles)  # `answer_correct`, or any column of PASS and FAIL.
    scores.take_unnamed(roles)  # Figures on the scale of a score.
    verdicts.take_a_flag(roles)  # `exact_match`, which stays a score too.
    call_state.take(roles)  # `status: ok`
    fields.take_reason(roles)  # `judge_comment`
    while roles.free and "*" not in {**of_tool, **of_user}.get("ignore", "").split(","):
        roles.metadata.append(roles.take(next(iter(roles.free))))
    return roles
