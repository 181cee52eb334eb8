"""Telling apart the errors that model servers send. Statuses alone do not, so their own wordings are matched."""

import re
from enum import Enum, auto


class Cause(Enum):
    QUOTA = auto()
    MODERATION = auto()
    KEY = auto()
    OVER_RATE_LIMIT = auto()
    """This one request is larger than the rate limit, so waiting does not help."""
    RATE_LIMIT = auto()
    OVERFLOW = auto()
    BROKEN_CALL = auto()
    NEEDS_RESPONSES = auto()
    NO_TOOLS = auto()
    NOT_FOUND = auto()
    OUTAGE = auto()
    OTHER = auto()


_ANY = range(400, 600)
_OVERFLOW = (
    r"context[ _](length|size|window)|exceed_context|(prompt|input) is too long|max_model_len"
    r"|max_tokens must be at least|request too large|exceeds the maximum number of tokens"
)
_SIGNS = (
    (Cause.QUOTA, (402,), ""),
    (Cause.QUOTA, _ANY, r"insufficient[ _](quota|balance|credits)|credit balance|billing_hard_limit"),
    (Cause.MODERATION, (400, 403), r"moderation|flagged|content_(filter|policy)|guardrail|request blocked"),
    (Cause.KEY, (401, 403), ""),
    (Cause.OVER_RATE_LIMIT, (429,), r"request too large"),
    (Cause.RATE_LIMIT, (429,), ""),
    (Cause.OVERFLOW, (413,), ""),
    (Cause.OVERFLOW, (400,), r"too many tokens"),
    (Cause.OVERFLOW, _ANY, _OVERFLOW),
    (Cause.BROKEN_CALL, _ANY, r"(parse|parsing) tool.call|tool_use_failed"),
    (Cause.NEEDS_RESPONSES, (400, 404), r"(use|only supported in) /?v1/responses"),
    (Cause.NO_TOOLS, (400,), r"tool choice requires --enable-auto-tool-choice"),  # vLLM
    (Cause.NO_TOOLS, (400, 500), r"tools param requires --jinja"),  # llama.cpp
    (Cause.NO_TOOLS, (400,), r"does not support tools"),  # Ollama
    (Cause.NOT_FOUND, (404, 405), ""),
    (Cause.OUTAGE, (408, 409, *range(500, 600)), ""),
)
"""A cause, the statuses that it comes with, and a pattern for the body. The first that fits counts."""


def cause_of(status: int, body: str) -> Cause:
    for cause, statuses, pattern in _SIGNS:
        if status in statuses and re.search(pattern, body, re.IGNORECASE):
            return cause
    return Cause.OTHER
