"""What passes between the tool loop and a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from swestream_tui.domain.errors import SwestreamError, Trouble

Message = dict[str, Any]
"""In the chat-completions form, except that a tool call's arguments are an object."""
OUTPUT_ITEMS = "output_items"
"""The key under which a message from the Responses API keeps the items that it was made of."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]

    @property
    def schema(self) -> dict[str, Any]:
        return {"type": "function", "function": vars(self)}


@dataclass(frozen=True)
class ChatRequest:
    messages: Sequence[Message]
    tools: Sequence[Tool]
    needs_call: bool = True
    """Whether the model has to answer with a tool call."""
    sampling: Mapping[str, float | None] = field(default_factory=dict)
    """A parameter that is None is not sent."""
    originals: Sequence[Message] = ()
    """For each assistant message in turn, its `Reply.original`."""
    fewest_tokens: Mapping[str, float] = field(default_factory=dict)
    """By `Reply.counted_by`. A server that counts no more than this has dropped part of the messages."""


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: tuple[Call, ...] = ()
    reasoning: str = ""
    fault: str = ""
    """Why it cannot be used, in words for the model."""
    truncated: bool = False
    """The server read far less than it was sent."""
    tokens_in: int = 0
    tokens_out: int = 0
    """Thinking included."""
    tokens_cached: int = 0
    """The part of `tokens_in` that the server read from its cache."""
    counted_by: str = ""
    """Two counts of `tokens_in` can be compared if this is the same. It is empty if the count is our estimate."""
    refusal: str = ""
    """Why the model or a content filter would not answer."""
    original: Message = field(default_factory=dict)
    """The message as the server sent it. It goes back to the server, and into no trajectory."""


class Model(Protocol):
    async def complete(self, request: ChatRequest) -> Reply:
        """Raises `Trouble` for a fault that may pass, or one of the errors below."""


class Ledger(Protocol):
    """Where one piece of work keeps its answers and is charged for them."""

    async def spent(self) -> tuple[int, float]:
        """The tokens and dollars that count towards the caps."""

    async def recall(self, key: str) -> str | None: ...

    async def record(
        self, key: str, reply: str, *, role: str, model: str, prompt: str, tokens_in: int, tokens_out: int, cost: float
    ) -> None: ...

    async def announce(self, message: str) -> None: ...


class ModelStopped(SwestreamError):
    """No answer until the user acts: a cap is reached, the quota is spent, or the key or model is no good."""


class Overflow(SwestreamError):
    """The request does not fit the model's context."""


class OverRateLimit(Overflow, Trouble):
    """The request alone exceeds the account's rate limit. A shorter one may pass, but the model is not at fault."""


class RequestRefused(SwestreamError):
    """The server will not take this request, though it may take others."""
