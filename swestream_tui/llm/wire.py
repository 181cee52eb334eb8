"""A request's messages as a server takes them: with native tool calls, or with the calls written out as text."""

import json
from collections.abc import Sequence
from typing import Any

from swestream_tui.llm.protocol import OUTPUT_ITEMS, ChatRequest, Message, Tool

_HOW_TO_CALL = """

You act by calling tools. To call one, end your reply with exactly one call in this form, and nothing after it:
<tool_call>
{"name": "the tool's name", "arguments": {"a parameter": "its value"}}
</tool_call>

The tools:
"""


def native(request: ChatRequest) -> list[Message]:
    """Each reply goes back as the server sent it: many sign their reasoning, or accept only their own call ids."""
    originals = iter(request.originals)
    wants_reasoning = any(original.get("reasoning_content") is not None for original in request.originals)
    messages, call_ids = [], {}
    for message in request.messages:
        if message["role"] == "assistant":
            sent = _as_received(message, next(originals, {}))
            if wants_reasoning:  # DeepSeek and Kimi refuse a history in which one turn lacks the field.
                sent.setdefault("reasoning_content", "")
            pairs = zip(message.get("tool_calls", ()), sent.get("tool_calls", ()), strict=True)
            call_ids = {ours["id"]: theirs["id"] for ours, theirs in pairs}
            message = sent
        elif message["role"] == "tool":
            message = {**message, "tool_call_id": call_ids[message["tool_call_id"]]}
        messages.append(message)
    return messages


def for_chat(body: dict[str, Any]) -> dict[str, Any]:
    """The body without what only the Responses API takes, which a replayed conversation may hold."""
    messages = [{key: value for key, value in each.items() if key != OUTPUT_ITEMS} for each in body["messages"]]
    return {**body, "messages": messages}


def _as_received(message: Message, original: Message) -> Message:
    """Null fields and empty lists are left out, because servers that send them do not all accept them."""
    sent = {key: value for key, value in original.items() if value not in (None, [])}
    received_calls = sent.pop("tool_calls", None)
    sent |= {"role": "assistant", "content": original.get("content") if received_calls else message["content"]}
    if calls := message.get("tool_calls"):
        sent["tool_calls"] = list(map(_call_as_received, calls, received_calls or [{}] * len(calls)))
    return sent


def _call_as_received(call: Message, original: Message) -> Message:
    """Fills in a missing id, and writes the arguments again unless they came as strict JSON text."""
    function = {**original.get("function", {}), "name": call["function"]["name"]}
    try:
        json.loads(function["arguments"])
    except (KeyError, TypeError, ValueError):
        function["arguments"] = json.dumps(call["function"]["arguments"])
    return {**original, "id": original.get("id") or call["id"], "type": "function", "function": function}


def as_text(request: ChatRequest) -> list[Message]:
    """Writes the tools and calls into the text. Neighbours of one role are joined, as many chat templates demand."""
    messages: list[Message] = []
    for message in request.messages:
        role, content = message["role"], message["content"]
        if role == "system":
            content += _HOW_TO_CALL + _listed(request.tools)
        elif role == "tool":
            role, content = "user", f"<tool_response>\n{content}\n</tool_response>"
        for call in message.get("tool_calls", ()):
            content += f"\n<tool_call>\n{json.dumps(call['function'])}\n</tool_call>"
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += "\n\n" + content
        else:
            messages.append({"role": role, "content": content.strip()})
    return messages


def _listed(tools: Sequence[Tool]) -> str:
    return "\n".join(json.dumps(vars(tool)) for tool in tools)
