"""A model behind an OpenAI-compatible endpoint. Importing this module takes a second, so it is done on demand."""

import asyncio
import json
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import openai

from swestream_tui.domain.errors import Trouble
from swestream_tui.domain.text import one_line
from swestream_tui.llm import responses, wire
from swestream_tui.llm.protocol import ChatRequest, ModelStopped, Overflow, OverRateLimit, Reply, RequestRefused
from swestream_tui.llm.refusals import Cause, cause_of
from swestream_tui.llm.replies import BROKEN_CALL, error_in, read_reply
from swestream_tui.settings.model import Endpoint

_MISSES = 2
"""After this many replies in prose, and none with a call, the chat template is taken to leave the tools out."""
_TRIES = 7
_LONGEST_WAIT = 60
"""Seconds. A longer wait is left to the engine's back-off, which keeps no sandbox open."""
_SAMPLING = ("top_p", "temperature")
"""Parameters that some models refuse. If an error names both, only the first is dropped."""


@dataclass(frozen=True)
class _Dialect:
    """The form of request that a server takes. It starts from the settings and follows the server's refusals."""

    native_calls: bool
    responses_api: bool
    dropped: frozenset[str] = frozenset()


@dataclass
class _ServerError(Exception):
    status: int
    body: str
    message: str
    retry_after: str = ""


class OpenAIModel:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._key = os.environ.get(endpoint.api_key_env, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelStopped(f"${endpoint.api_key_env} holds characters that no key has")
        self._client = openai.AsyncOpenAI(
            base_url=endpoint.base_url,
            api_key=self._key or "none",
            max_retries=0,  # The package would also repeat a request that timed out, which may be paid for twice.
            timeout=openai.Timeout(endpoint.request_minutes * 60, connect=15),
        )
        self._dialect = _Dialect(endpoint.tool_calls != "text", endpoint.api == "responses")
        self._may_switch_to_text = endpoint.tool_calls == "auto"
        self._misses = 0
        self._quiet_until = 0.0
        self.notices: list[str] = []
        """Changes of dialect that the user has not yet been told of."""

    @property
    def native(self) -> bool:
        return self._dialect.native_calls

    async def close(self) -> None:
        await self._client.close()

    async def complete(self, request: ChatRequest) -> Reply:
        for tries in range(_TRIES):
            await asyncio.sleep(self._quiet_until - asyncio.get_running_loop().time())
            dialect = self._dialect
            body = self._body(request, dialect)
            try:
                return self._read(await self._post(body, dialect), request, dialect)
            except _ServerError as error:
                cause = cause_of(error.status, error.body)
                said = f"{self._where} answered {error.status}: {self._safe(error.message)}"
                if cause is Cause.BROKEN_CALL:
                    return Reply(fault=BROKEN_CALL)
                if cause is Cause.RATE_LIMIT and (seconds := _wait(error, tries)) <= _LONGEST_WAIT:
                    self._quiet_until = asyncio.get_running_loop().time() + seconds
                elif not self._adapt(cause, error, body, dialect):
                    raise self._failure(cause, said) from None
        raise Trouble(f"{self._where} keeps limiting the rate; lower model.concurrency")

    @property
    def _where(self) -> str:
        return f"{self._endpoint.name} at {str(self._client.base_url).rstrip('/')}"

    def _body(self, request: ChatRequest, dialect: _Dialect) -> dict[str, Any]:
        given = {**self._endpoint.extra_body, **request.sampling, "model": self._endpoint.name}
        body = {key: value for key, value in given.items() if value is not None and key not in dialect.dropped}
        if dialect.native_calls:
            body |= {"messages": wire.native(request), "tools": [tool.schema for tool in request.tools]}
        else:
            body["messages"] = wire.as_text(request)
        return responses.request_from(body) if dialect.responses_api else wire.for_chat(body)

    async def _post(self, body: dict[str, Any], dialect: _Dialect) -> str:
        path = "/responses" if dialect.responses_api else "/chat/completions"
        try:
            return await self._client.post(path, body=body, cast_to=str)
        except openai.APIStatusError as error:
            text = error.response.text
            message = error.body.get("message", text) if isinstance(error.body, dict) else text
            retry_after = error.response.headers.get("retry-after", "")
            raise _ServerError(error.status_code, text, str(message), retry_after) from None
        except openai.APITimeoutError:
            raise Trouble(f"{self._where} did not answer in time (model.request_minutes)") from None
        except openai.APIConnectionError as error:
            raise Trouble(f"cannot reach {self._where}: {self._safe(str(error.__cause__ or error))}") from None

    def _read(self, text: str, request: ChatRequest, dialect: _Dialect) -> Reply:
        try:
            # A lone surrogate, which a JSON escape can make, could be neither stored nor sent back.
            body = json.loads(json.dumps(json.loads(text), ensure_ascii=False).encode(errors="replace"))
            if error := error_in(body):
                raise _ServerError(*error)
            reply = read_reply(responses.as_completion(body) if dialect.responses_api else body, request)
        except (ValueError, OverflowError, LookupError, TypeError, AttributeError, RecursionError):
            raise Trouble(f"{self._where} sent no chat completion, but: {self._safe(text)}") from None
        self._notice_missing_tools(request, reply)
        if reply.counted_by:
            reply = replace(reply, counted_by=f"{reply.counted_by} {dialect.native_calls} {dialect.responses_api}")
        if reply.tokens_in <= request.fewest_tokens.get(reply.counted_by, -1):
            reply = replace(reply, truncated=True)
        return reply

    def _notice_missing_tools(self, request: ChatRequest, reply: Reply) -> None:
        """llama.cpp sends no error when a model's chat template has no place for tools."""
        if reply.original.get("tool_calls"):
            self._may_switch_to_text = False
        in_prose = reply.text and not (reply.calls or reply.fault or reply.refusal)
        if self._may_switch_to_text and request.needs_call and in_prose:
            self._misses += 1
            if self._misses >= _MISSES:
                self._switch("makes no tool calls, so they are written as text", native_calls=False)

    def _adapt(self, cause: Cause, error: _ServerError, body: dict[str, Any], sent: _Dialect) -> bool:
        """Changes the dialect if the error asks for that. Returns whether the request should be sent again."""
        named = [name for name in _SAMPLING if name in body and name in error.body]
        if cause is Cause.NO_TOOLS and sent.native_calls and self._may_switch_to_text:
            self._switch("takes no tools, so calls are written as text", native_calls=False)
        elif cause is Cause.NEEDS_RESPONSES and not sent.responses_api and self._endpoint.api == "auto":
            self._switch("is asked through the Responses API", responses_api=True)
        elif cause is Cause.OTHER and named:
            self._switch(f"refuses {named[0]}, so it is left out", dropped=self._dialect.dropped | {named[0]})
        else:
            return False
        return True

    def _switch(self, notice: str, **changes: Any) -> None:
        if (dialect := replace(self._dialect, **changes)) != self._dialect:
            self._dialect = dialect
            self.notices.append(f"{self._endpoint.name} {notice}")

    def _failure(self, cause: Cause, said: str) -> Exception:
        match cause:
            case Cause.QUOTA:
                return ModelStopped(f"the quota is spent: {said}")
            case Cause.KEY:
                variable = f"${self._endpoint.api_key_env}" if self._endpoint.api_key_env else "api_key_env"
                return ModelStopped(f"{said} ({'check' if self._key else 'set'} {variable})")
            case Cause.NOT_FOUND:
                return ModelStopped(f"{said} (check model.name and model.base_url)")
            case Cause.OVERFLOW:
                return Overflow(said)
            case Cause.OVER_RATE_LIMIT:
                return OverRateLimit(said)
            case Cause.RATE_LIMIT | Cause.OUTAGE:
                return Trouble(said)
        return RequestRefused(said)

    def _safe(self, text: str) -> str:
        """The text on one line and without the key, which servers quote when they refuse it."""
        return one_line(text.replace(self._key, "[key]") if self._key else text)


def _wait(error: _ServerError, tries: int) -> float:
    with suppress(ValueError):
        return float(error.retry_after)
    return float(2**tries)
