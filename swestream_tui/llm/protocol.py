"""What passes between the tool loop and a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from swestream_tui.domain.errors import SwestreamError

Message = dict[str, Any]
"""In the chat-completions form, except that a tool call's arguments are an object."""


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
    """Whether a reply without a tool call is a miss."""
    sampling: Mapping[str, float] = field(default_factory=dict)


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


class Model(Protocol):
    async def complete(self, request: ChatRequest) -> Reply:
        """Raises `Trouble` for a fault that may pass, or one of the three errors below."""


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


class RequestRefused(SwestreamError):
    """The server will not take this request, though it may take others."""
