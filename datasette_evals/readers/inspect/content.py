"""Turns Inspect's chat messages into text, turns and tool calls."""

from ...model import Json, JsonObject, Turn, tool_call
from ..values import rest, text

_REFERENCES = ("attachment://", "tc://")
_MEDIA = ("image", "audio", "video", "document")


def resolved(value: Json, attachments: dict[str, str]) -> Json:
    """A value with the long texts and images put back that the log stores apart."""
    if not attachments:
        return value
    if type(value) is str and value.startswith(_REFERENCES):
        return attachments.get(value.partition("://")[2], value)
    if type(value) is list:
        return [resolved(item, attachments) for item in value]
    if type(value) is dict:
        return {key: resolved(item, attachments) for key, item in value.items()}
    return value


def content_text(content: Json) -> str | None:
    """The words of a message, with its images and other media as their data URIs."""
    if type(content) is not list:
        return text(content) or None
    return "\n".join(filter(None, map(_block_text, content))) or None


def _block_text(block: Json) -> str | None:
    kind = block.get("type") if type(block) is dict else None
    if kind == "text" or kind in _MEDIA:
        return text(block.get(kind))
    return None if kind == "reasoning" else text(block)


def input_text(asked: Json) -> str | None:
    if type(asked) is not list:
        return text(asked)
    if len(asked) == 1:
        return content_text(asked[0]["content"])
    return "\n\n".join(f"{m['role']}: {content_text(m['content']) or ''}" for m in asked)


def output_text(output: JsonObject) -> str | None:
    if choices := output.get("choices"):
        return content_text(choices[0]["message"]["content"])
    return text(output.get("completion")) or None


def error_text(error: Json) -> str | None:
    return text(error.get("message") or error.get("type") if type(error) is dict else error)


def turns(messages: list[JsonObject]) -> list[Turn]:
    replies = {m.get("tool_call_id"): m for m in messages if m["role"] == "tool"}
    return [
        Turn(
            str(message["role"]),
            content_text(message.get("content")),
            [
                _call(call, replies.get(call.get("id"), {}))
                for call in message.get("tool_calls") or ()
            ]
            or None,
            _turn_details(message),
        )
        for message in messages
    ]


def _call(call: JsonObject, reply: JsonObject) -> JsonObject:
    output, error = content_text(reply.get("content")), error_text(reply.get("error"))
    return tool_call(text(call.get("function")), call.get("arguments"), output, error)


def _turn_details(message: JsonObject) -> JsonObject | None:
    content = message.get("content")
    if message["role"] == "tool":
        return rest(
            {"function": message.get("function"), "error": error_text(message.get("error"))}
        )
    if type(content) is not list:
        return None
    thoughts = [
        block.get("summary") if block.get("redacted") else block.get("reasoning")
        for block in content
        if type(block) is dict and block.get("type") == "reasoning"
    ]
    return rest({"reasoning": "\n".join(filter(None, thoughts))})
