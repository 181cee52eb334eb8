"""The one way to a model: it limits calls in flight, enforces the caps, and never pays twice for an answer."""

import asyncio
import importlib
from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pydantic import TypeAdapter

from swestream_tui.activity import Activity
from swestream_tui.domain.text import digest
from swestream_tui.llm.protocol import ChatRequest, Ledger, ModelStopped, Reply
from swestream_tui.settings.model import Endpoint, ModelSettings

if TYPE_CHECKING:
    from swestream_tui.llm.client import OpenAIModel

_REPLIES = TypeAdapter(Reply)
_MOST_FAILURES = 5
"""A model that fails this many conversations in a row, in one role, is not called again in this run."""


class Gateway:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._turns = asyncio.Semaphore(settings.concurrency)
        self._models: dict[str, OpenAIModel] = {}
        self._stopped: dict[str, str] = {}
        self._failures: Counter[tuple[str, str]] = Counter()

    @property
    def stops(self) -> list[str]:
        """Why model work has stopped, if it has."""
        return list(dict.fromkeys(self._stopped.values()))

    async def aclose(self) -> None:
        while self._models:
            await self._models.popitem()[1].close()

    async def check(self, endpoint: Endpoint, ledger: Ledger) -> None:
        """Raises `ModelStopped` if this model may not be called."""
        tokens, cost = await ledger.spent()
        if (cap := self._settings.cost_cap) is not None and cost >= cap:
            await self.stop(endpoint, ledger, f"the spending cap of ${cap:,g} is reached; raise model.cost_cap")
        if (cap := self._settings.token_cap) is not None and tokens >= cap:
            await self.stop(endpoint, ledger, f"the cap of {cap:,} tokens is reached; raise model.token_cap")
        if reason := self._stopped.get(_identity(endpoint)):
            raise ModelStopped(reason)

    async def stop(self, endpoint: Endpoint, ledger: Ledger, reason: str) -> None:
        """Stops all calls to this model for the rest of the run, and tells the user once."""
        is_news = _identity(endpoint) not in self._stopped and reason not in self.stops
        self._stopped.setdefault(_identity(endpoint), reason)
        if is_news:
            await ledger.announce(f"model work has stopped: {reason}")

    async def count_outcome(self, caller: "MeteredModel", failure: str) -> None:
        """Counts one finished conversation, and stops a model that keeps failing."""
        key = (_identity(caller.endpoint), caller.role)
        self._failures[key] = self._failures[key] + 1 if failure else 0
        if self._failures[key] >= _MOST_FAILURES:
            reason = (
                f"{caller.endpoint.name} seems too weak: it failed {_MOST_FAILURES} times in a row. Last, {failure}"
            )
            await self.stop(caller.endpoint, caller.ledger, reason)

    async def model(self, endpoint: Endpoint) -> "OpenAIModel":
        key = endpoint.model_dump_json()
        if key not in self._models:
            # The import and the loading of certificates would each stall the screen.
            client = await asyncio.to_thread(importlib.import_module, "swestream_tui.llm.client")
            self._models.setdefault(key, await asyncio.to_thread(client.OpenAIModel, endpoint))
        return self._models[key]

    async def call(self, caller: "MeteredModel", request: ChatRequest, key: str) -> Reply:
        endpoint, ledger = caller.endpoint, caller.ledger
        async with self._turns:
            await self.check(endpoint, ledger)
            try:
                model = await self.model(endpoint)
                reply = await model.complete(request)
            except ModelStopped as stopped:
                await self.stop(endpoint, ledger, str(stopped))
                raise
            while model.notices:
                await ledger.announce(model.notices.pop(0))
            await ledger.record(
                f"{key}-refused" if reply.refusal or reply.truncated else key,  # Charged for, but never replayed.
                _REPLIES.dump_json(reply).decode(),
                role=caller.role,
                model=endpoint.name or "",
                prompt=caller.prompt,
                tokens_in=reply.tokens_in,
                tokens_out=reply.tokens_out,
                cost=endpoint.cost(reply.tokens_in, reply.tokens_out, reply.tokens_cached),
            )
        return reply


@dataclass
class MeteredModel:
    """The `Model` for one conversation. It replays the answers that the ledger holds, and charges it for new ones."""

    gateway: Gateway
    endpoint: Endpoint
    ledger: Ledger
    activity: Activity
    role: str
    prompt: str
    """The hash of the prompt's template."""
    basis: str = ""
    """Names the conversation. A command's output differs from run to run, so a conversation with a shell is replayed
    turn by turn under this name. Without one, an answer is reused only for the very same messages."""
    _turn: int = 0
    _paid: bool = False

    async def complete(self, request: ChatRequest) -> Reply:
        key = digest(_identity(self.endpoint), self.prompt, self._turn, self.basis or request.messages)
        if kept := await self.ledger.recall(key):
            self.activity.log("(an answer received earlier)\n")
            reply = _REPLIES.validate_json(kept)
        else:
            async with self.activity.waiting("the model"):
                reply = await self.gateway.call(self, request, key)
            self._paid = True
        if not reply.truncated:
            self._turn += 1
        return reply

    async def close(self, failure: str) -> None:
        """Reports how the conversation failed, if it did. One that was only replayed has been counted before."""
        if self._paid:
            await self.gateway.count_outcome(self, failure)


def _identity(endpoint: Endpoint) -> str:
    return f"{endpoint.name} {endpoint.base_url}"
