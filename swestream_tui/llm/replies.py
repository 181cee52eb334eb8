"""Making sense of a chat completion, in the many shapes that servers give it."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from swestream_tui.llm.protocol import Call, ChatRequest, Message, Reply, Tool

ANSWER = "answer"
"""The tool that ends a conversation. A bare JSON object is taken for its arguments."""
BROKEN_CALL = "Your tool call was not valid JSON, so it was not run."
FEWEST_TOKENS_A_WORD = 0.8
"""Tokenizers spend about one token or more on a word, so a lower count means that the server dropped text."""

_STATUSES = {"rate_limit_exceeded": 429, "invalid_prompt": 400, "content_filter": 400}
_OPEN, _CLOSE = re.compile(r"\s*<think(?:ing)?>"), re.compile(r"</think(?:ing)?>")
_WRAPPING = re.compile(r"(?:\s|```(?:json)?|</?tool_call>|\[TOOL_CALLS\]|[\[\]])*")
_OPENING = re.compile(r"(?:(?:```(?:json)?|<tool_call>|\[TOOL_CALLS\]|\[)\s*){1,3}$")
_XML_CALL = re.compile(r"(?:<tool_call>\s*)?<function=(\w+)>(.*?)</function>", re.DOTALL)
_XML_PARAMETER = re.compile(r"<parameter=(\w+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)
_MOST_STARTS = 200


def error_in(body: dict[str, Any]) -> tuple[int, str, str] | None:
    """The status, text and message of an error that came with status 200, as routers and the Responses API send."""
    choice = (body.get("choices") or [{}])[0]
    error = body.get("error") or choice.get("error")
    if not error and choice.get("finish_reason") != "error":
        return None
    if not isinstance(error, dict):
        error = {"message": error or "it failed in the middle of its reply"}
    code = str(error.get("code"))
    status = int(code) if re.fullmatch(r"[45]\d\d", code) else _STATUSES.get(code, 502)
    return status, json.dumps(error), str(error.get("message", error))


def read_reply(body: dict[str, Any], request: ChatRequest) -> Reply:
    choice = body["choices"][0]
    message = choice.get("message") or {}
    reasoning, text = _split_reasoning(_text(message.get("content")))
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning")) or reasoning
    fault, refusal = "", _text(message.get("refusal"))
    try:
        calls = [_call(call["function"]) for call in message.get("tool_calls") or ()]
        if not calls:
            text, calls = _calls_in(text, request.tools)
    except (ValueError, KeyError, TypeError, RecursionError):
        calls, fault = [], BROKEN_CALL
    if choice.get("finish_reason") == "length":
        calls, fault = [], "Your reply was cut off at the length limit. Be briefer."
    if choice.get("finish_reason") in ("content_filter", "refusal"):
        refusal = refusal or "a content filter stopped the reply"
    original = message
    if fault:  # Nothing of a broken reply goes back, except that the server expects this field.
        original = {"reasoning_content": ""} if message.get("reasoning_content") is not None else {}
    tokens_in, cached, tokens_out = _tokens(body.get("usage") or {})
    words = words_in(request.messages)
    return Reply(
        text.strip(),
        tuple(calls),
        reasoning.strip(),
        fault,
        truncated=words > 500 and 0 < tokens_in < FEWEST_TOKENS_A_WORD * words,
        tokens_in=tokens_in or len(json.dumps(list(request.messages), ensure_ascii=False)) // 4,
        tokens_out=tokens_out or len(json.dumps(message)) // 4,
        tokens_cached=cached,
        counted_by=str(body.get("provider") or "the server") if tokens_in else "",
        refusal=refusal,
        original=original,
    )


def words_in(messages: Sequence[Message]) -> int:
    return sum(len(re.findall(r"[^\W\d_]+", message["content"])) for message in messages)


def _tokens(usage: dict[str, Any]) -> tuple[int, int, int]:
    """The tokens read, the cached ones among them, and the tokens written."""
    read = int(usage.get("prompt_tokens") or 0)
    cached = int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0)
    if cached > read:  # Some servers leave the cached part out of `prompt_tokens`.
        read += cached
    # Gemini and others count thinking only in the total.
    return read, cached, max(int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - read)


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content if part.get("type") == "text")
    return content if isinstance(content, str) else ""


def _split_reasoning(content: str) -> tuple[str, str]:
    """The reasoning and the rest. If the chat template opened the reasoning, only its closing tag is here."""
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
