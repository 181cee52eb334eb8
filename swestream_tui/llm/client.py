"""A model behind an OpenAI-compatible endpoint. Importing this module takes a second, so it is done on demand."""

import asyncio
import json
import os
import re
from typing import Any

import openai

from swestream_tui.domain.errors import Trouble
from swestream_tui.domain.text import one_line
from swestream_tui.llm import wire
from swestream_tui.llm.protocol import ChatRequest, ModelStopped, Overflow, Reply, RequestRefused
from swestream_tui.llm.replies import read_reply
from swestream_tui.settings.model import Endpoint

_OVERFLOW = re.compile(
    r"context[ _](length|size|window)|exceed_context|(prompt|input) is too long|max_model_len|too many tokens"
    r"|max_tokens must be at least|request too large|exceeds the maximum number of tokens",
    re.IGNORECASE,
)
_QUOTA = re.compile(r"insufficient[ _](quota|balance|credits)|credit balance|billing_hard_limit", re.IGNORECASE)
_NO_TOOLS = re.compile(
    r"tool choice requires --enable-auto-tool-choice|tools param requires --jinja|does not support tools"
)
"""How vLLM, llama.cpp and Ollama refuse a request that holds tools."""
_MISSES = 2
"""Replies without a call, and none with one, after which the server is taken to drop the tools."""
_WAITS = 5
_LONGEST_WAIT = 60
"""Seconds. A longer wait is left to the engine's back-off, which keeps no sandbox open."""


class OpenAIModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._key = os.environ.get(endpoint.api_key_env, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelStopped(f"${endpoint.api_key_env} holds characters that no key has")
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.base_url,
            api_key=self._key or "none",
            max_retries=0,
            timeout=openai.Timeout(endpoint.request_minutes * 60, connect=15),
        )
        self.native = endpoint.tool_calls != "text"
        self._settled = endpoint.tool_calls != "auto"
        self._misses = 0
        self._wants_reasoning = False
        self._quiet_until = 0.0

    async def close(self) -> None:
        await self._client.close()

    async def complete(self, request: ChatRequest) -> Reply:
        for waits in range(_WAITS):
            await asyncio.sleep(self._quiet_until - asyncio.get_running_loop().time())
            native = self.native
            try:
                return self._read(await self._post(request, native), request)
            except openai.APIStatusError as error:
                if reply := self._recover(error, native, waits):
                    return reply
            except openai.APITimeoutError:
                raise Trouble(f"{self._where} did not answer in time (model.request_minutes)") from None
            except openai.APIConnectionError as error:
                raise Trouble(f"cannot reach {self._where}: {self._safe(str(error.__cause__ or error))}") from None
        raise Trouble(f"{self._where} keeps limiting the rate; lower model.concurrency")

    @property
    def _where(self) -> str:
        return f"{self._endpoint.name} at {str(self._client.base_url).rstrip('/')}"

    async def _post(self, request: ChatRequest, native: bool) -> str:
        body: dict[str, Any] = {**self._endpoint.extra_body, **request.sampling, "model": self._endpoint.name}
        if native:
            body["messages"] = wire.native(request, self._wants_reasoning)
            body["tools"] = [tool.schema for tool in request.tools]
        else:
            body["messages"] = wire.as_text(request)
        return await self._client.post("/chat/completions", body=body, cast_to=str)

    def _read(self, text: str, request: ChatRequest) -> Reply:
        try:
            # A lone surrogate, which a JSON escape can make, could be neither stored nor sent back.
            body = json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))
            reply = read_reply(body, request)
            message = body["choices"][0].get("message") or {}
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Trouble(f"{self._where} sent no chat completion, but: {self._safe(text)}") from None
        # Servers that name the field so want it back with the calls that it led to.
        self._wants_reasoning |= bool(message.get("reasoning_content"))
        self._settled |= bool(message.get("tool_calls"))
        if not self._settled and request.needs_call and not reply.calls:
            self._misses += 1
            self.native &= self._misses < _MISSES
        return reply

    def _recover(self, error: openai.APIStatusError, native: bool, waits: int) -> Reply | None:
        """Raises what the error means, unless the request is to be sent again or the model is to be told."""
        status, text = error.status_code, error.response.text
        body = error.body.get("message", text) if isinstance(error.body, dict) else text
        said = f"{self._where} answered {status}: {self._safe(str(body))}"
        if status == 402 or _QUOTA.search(text):
            raise ModelStopped(f"the quota is spent: {said}") from None
        if status in (401, 403):
            variable = f"${self._endpoint.api_key_env}" if self._endpoint.api_key_env else "api_key_env"
            raise ModelStopped(f"{said} ({'check' if self._key else 'set'} {variable})") from None
        if status == 413 or _OVERFLOW.search(text):
            raise Overflow(said) from None
        if status == 429:
            if (seconds := _wait(error, waits)) > _LONGEST_WAIT:
                raise Trouble(said) from None
            self._quiet_until = asyncio.get_running_loop().time() + seconds
            return None
        if re.search(r"(parse|parsing) tool.call|tool_use_failed", text, re.IGNORECASE):
            return Reply(fault="Your tool call was not valid JSON, so it was not run.")
        if native and not self._settled and _NO_TOOLS.search(text):
            self.native = False
            return None
        if status in (404, 405):
            raise ModelStopped(f"{said} (check model.name and model.base_url)") from None
        raise (Trouble if status >= 500 or status in (408, 409) else RequestRefused)(said) from None

    def _safe(self, text: str) -> str:
        """Servers quote the key that they refuse."""
        return one_line(text.replace(self._key, "[key]") if self._key else text)


def _wait(error: openai.APIStatusError, waits: int) -> float:
    try:
        return float(error.response.headers["retry-after"])
    except (KeyError, ValueError):
        return float(2**waits)
