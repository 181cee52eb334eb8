"""OpenAI's Responses API, translated to and from the chat-completions form that the rest of the code uses."""

from collections.abc import Iterator
from typing import Any

from swestream_tui.llm.protocol import OUTPUT_ITEMS, Message

_FINISH_REASONS = {None: "stop", "content_filter": "content_filter"}
"""By the reason why a response is incomplete. Any other reason is some limit on its length."""


def request_from(chat: dict[str, Any]) -> dict[str, Any]:
    """The server is asked to store nothing, so its reasoning travels with the conversation, encrypted."""
    body = {"store": False, "include": ["reasoning.encrypted_content"], **chat}
    body["input"] = [item for message in body.pop("messages") for item in _items(message)]
    if "tools" in body:
        body["tools"] = [{"type": "function", **tool["function"], "strict": False} for tool in body["tools"]]
    if effort := body.pop("reasoning_effort", None):
        body["reasoning"] = {"effort": effort, **body.get("reasoning", {})}
    for name in ("max_tokens", "max_completion_tokens"):
        if name in body:
            body["max_output_tokens"] = body.pop(name)
    return body


def as_completion(response: dict[str, Any]) -> dict[str, Any]:
    items = response["output"]
    parts = [part for item in items for part in (*(item.get("summary") or ()), *(item.get("content") or ()))]

    def joined(*kinds: str) -> str:
        return "\n".join(part.get("text") or part.get("refusal") or "" for part in parts if part["type"] in kinds)

    message = {
        "content": joined("output_text"),
        "reasoning": joined("summary_text", "reasoning_text"),
        "refusal": joined("refusal"),
        "tool_calls": [
            {"id": item["call_id"], "function": {"name": item["name"], "arguments": item["arguments"]}}
            for item in items
            if item["type"] == "function_call"
        ],
        OUTPUT_ITEMS: items,
    }
    finish = _FINISH_REASONS.get((response.get("incomplete_details") or {}).get("reason"), "length")
    usage = response.get("usage") or {}
    return {
        "choices": [{"message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": usage.get("input_tokens"),
            "prompt_tokens_details": usage.get("input_tokens_details"),
            "completion_tokens": usage.get("output_tokens"),
            "total_tokens": usage.get("total_tokens"),
        },
    }


def _items(message: Message) -> Iterator[dict[str, Any]]:
    calls, received = message.get("tool_calls", ()), message.get(OUTPUT_ITEMS, ())
    kinds = [item["type"] for item in received]
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
    elif kinds and kinds[-1] != "reasoning" and kinds.count("function_call") == len(calls):
        yield from received  # The server refuses reasoning that led to nothing, and a result without its call.
    else:
        if message["content"]:
            yield {"role": message["role"], "content": message["content"]}
        yield from ({"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls)
