"""A request's messages as a server takes them: with native tool calls, or with the calls written out as text."""

import json
from collections.abc import Sequence

from swestream_tui.llm.protocol import ChatRequest, Message, Tool

_HOW_TO_CALL = """

You act by calling tools. To call one, end your reply with exactly one call in this form, and nothing after it:
<tool_call>
{"name": "the tool's name", "arguments": {"a parameter": "its value"}}
</tool_call>

The tools:
"""


def native(request: ChatRequest, with_reasoning: bool) -> list[Message]:
    messages = []
    for message in request.messages:
        sent = {key: value for key, value in message.items() if with_reasoning or key != "reasoning_content"}
        if calls := message.get("tool_calls"):
            sent["tool_calls"] = [
                {**call, "function": {**call["function"], "arguments": json.dumps(call["function"]["arguments"])}}
                for call in calls
            ]
        messages.append(sent)
    return messages


def as_text(request: ChatRequest) -> list[Message]:
    """Many chat templates insist that user and assistant take turns, so neighbours of one role are joined."""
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
