"""Making sense of a chat completion, in the many shapes that servers give it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from swestream_tui.llm.protocol import Call, ChatRequest, Reply, Tool

ANSWER = "answer"
"""The tool that ends a conversation. A bare JSON object is taken for its arguments."""

_OPEN, _CLOSE = re.compile(r"\s*<think(?:ing)?>"), re.compile(r"</think(?:ing)?>")
_WRAPPING = re.compile(r"(?:\s|```(?:json)?|</?tool_call>|\[TOOL_CALLS\]|[\[\]])*")
_OPENING = re.compile(r"(?:(?:```(?:json)?|<tool_call>|\[TOOL_CALLS\]|\[)\s*){1,3}$")
_XML_CALL = re.compile(r"(?:<tool_call>\s*)?<function=(\w+)>(.*?)</function>", re.DOTALL)
_XML_PARAMETER = re.compile(r"<parameter=(\w+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)
_MOST_STARTS = 200


def read_reply(body: dict[str, Any], request: ChatRequest) -> Reply:
    choice = body["choices"][0]
    message = choice.get("message") or {}
    reasoning, text = _split_reasoning(_text(message.get("content")))
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning")) or reasoning
    fault = ""
    try:
        calls = [_call(call["function"]) for call in message.get("tool_calls") or ()]
        if not calls:
            text, calls = _calls_in(text, request.tools)
    except (ValueError, KeyError, TypeError):
        calls, fault = [], "Your tool call was not valid JSON, so it was not run."
    if choice.get("finish_reason") == "length":
        calls, fault = [], "Your reply was cut off at the length limit. Be briefer."
    sent = json.dumps(list(request.messages), ensure_ascii=False)
    usage = body.get("usage") or {}
    tokens_in = _tokens_read(usage)
    return Reply(
        text.strip(),
        tuple(calls),
        reasoning.strip(),
        fault,
        truncated=_is_truncated(request, tokens_in),
        tokens_in=tokens_in or len(sent) // 4,
        tokens_out=int(usage.get("completion_tokens") or len(json.dumps(message)) // 4),
    )


def _tokens_read(usage: dict[str, Any]) -> int:
    """Some servers leave the cached part out of `prompt_tokens`."""
    counted = int(usage.get("prompt_tokens") or 0)
    cached = int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0)
    return counted + cached if cached > counted else counted


def _is_truncated(request: ChatRequest, tokens_in: int) -> bool:
    """A word is at least one token for any tokenizer, so far fewer tokens than words means that text was dropped."""
    words = sum(len(re.findall(r"[^\W\d_]+", message["content"])) for message in request.messages)
    return words > 500 and 0 < tokens_in < 0.8 * words


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _split_reasoning(content: str) -> tuple[str, str]:
    """A template may open the thought itself, which leaves a lone closing tag."""
    opened = _OPEN.match(content)
    start = opened.end() if opened else 0
    if closed := _CLOSE.search(content):
        return content[start : closed.start()], content[closed.end() :]
    return (content[start:], "") if opened else ("", content)


def _call(function: dict[str, Any]) -> Call:
    arguments = function.get("arguments", function.get("parameters")) or {}
    if isinstance(arguments, str):
        arguments = _DECODER.decode(arguments)
    if not isinstance(arguments, dict) or not isinstance(function["name"], str):
        raise ValueError(function)
    return Call(function["name"], arguments)


def _calls_in(text: str, tools: Sequence[Tool]) -> tuple[str, list[Call]]:
    """A call written as text counts only at the end of the reply: anything earlier may be a quotation."""
    known = {tool.name: tool for tool in tools}
    for found in _XML_CALL.finditer(text):
        if found[1] in known and _WRAPPING.fullmatch(text, found.end()):
            return text[: found.start()], [Call(found[1], dict(_xml_arguments(found[2], known[found[1]])))]
    if last := _last_object(text):
        start, value = last
        before = text[:start]
        before = before[:-60] + _OPENING.sub("", before[-60:])
        if str(value.get("name")) in known and ("arguments" in value or "parameters" in value):
            return before, [_call(value)]
        if ANSWER in known:
            return before, [Call(ANSWER, value)]
    if "<tool_call>" in text:
        raise ValueError(text)
    return text, []


def _last_object(text: str) -> tuple[int, dict[str, Any]] | None:
    position = 0
    for _ in range(_MOST_STARTS):
        if (start := text.find("{", position)) < 0:
            break
        position = start + 1
        with suppress(ValueError, RecursionError):
            value, position = _DECODER.raw_decode(text, start)
            if _WRAPPING.fullmatch(text, position):
                return start, value
    return None


def _xml_arguments(body: str, tool: Tool) -> Iterator[tuple[str, Any]]:
    for name, value in _XML_PARAMETER.findall(body):
        is_text = tool.parameters["properties"].get(name, {}).get("type", "string") == "string"
        yield name, value if is_text else json.loads(value.lower() if value in ("True", "False") else value)
