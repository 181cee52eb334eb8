"""GitHub's GraphQL API: one request at a time, with its limits waited out."""

import asyncio
import json
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from swestream_tui.domain.errors import Fatal, SwestreamError
from swestream_tui.domain.text import one_line
from swestream_tui.settings.sources import GitHubSettings

Json = dict[str, Any]
_HIDDEN = {"NOT_FOUND", "FORBIDDEN"}
"""These errors leave a null in the answer, and the rest of it stands."""
_HEAVY = {"RESOURCE_LIMITS_EXCEEDED", "MAX_NODE_LIMIT_EXCEEDED", "SERVICE_UNAVAILABLE", "INTERNAL"}
_FIRST_PATIENCE = 3
"""Seconds. An API that has never answered is more likely absent than down."""


class Unavailable(SwestreamError):
    """The API gives no usable answer."""


class _Temporary(Unavailable):
    """The API may answer the same query later."""


class _TooHeavy(_Temporary):
    """The API may answer a smaller query: GitHub stops one after ten seconds."""


class _RateLimited(Exception):
    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds


class Client:
    def __init__(self, settings: GitHubSettings, token: str, say: Callable[[str], Awaitable[None]]) -> None:
        self.settings = settings
        self.token = token
        self.waiting = ""
        """What it is waiting for, if anything."""
        self.forbidden: set[str] = set()
        """Why parts of the latest answer were withheld."""
        self._say = say
        self._http = httpx.AsyncClient(
            headers={"Authorization": f"Bearer {token}", "User-Agent": "swestream"}, timeout=60
        )
        self._has_answered = False
        self._withheld: set[str] = set()
        self._sizes: dict[str, int] = {}

    async def close(self) -> None:
        await self._http.aclose()

    async def lookup(self, fields: Sequence[str], fragment: str, most: int) -> list[Any]:
        """The value of each field, asked for `most` at a time, or fewer once GitHub has found that too heavy."""
        values: list[Any] = []
        size = self._sizes.get(fragment, most)
        while part := fields[len(values) : len(values) + size]:
            aliased = " ".join(f"f{index}: {field}" for index, field in enumerate(part))
            try:
                data = await self.query(f"query {{ {aliased} }} {fragment}", divisible=len(part) > 1)
            except _TooHeavy:
                size = len(part) // 2
                self._sizes[fragment] = max(size, most // 8)
            else:
                values += [data.get(f"f{index}") for index in range(len(part))]
        return values

    async def query(self, text: str, variables: Json | None = None, divisible: bool = False) -> Json:
        limited, backoff, patience = 60.0, 1.0, self.settings.patience_minutes * 60
        if not self._has_answered:
            patience = min(patience, _FIRST_PATIENCE)
        while True:
            try:
                data = await self._post({"query": text, "variables": variables or {}})
            except _RateLimited as limit:
                await self._wait(limited if limit.seconds is None else limit.seconds, "GitHub's rate limit is reached")
                limited = min(limited * 2, 900)
            except _Temporary as trouble:
                if divisible and isinstance(trouble, _TooHeavy):
                    raise
                if backoff > patience:
                    raise Unavailable(str(trouble)) from None
                await self._wait(backoff, str(trouble))
                backoff, patience = min(backoff * 2, 120), patience - backoff
            else:
                self._has_answered = True
                return data

    async def _wait(self, seconds: float, cause: str) -> None:
        self.waiting = f"{cause}; waiting until {time.strftime('%H:%M:%S', time.localtime(time.time() + seconds))}"
        try:
            await self._say(self.waiting)
            await asyncio.sleep(seconds)
        finally:
            self.waiting = ""

    async def _post(self, body: Json) -> Json:
        api = f"GitHub's API at {self.settings.endpoint}"
        try:
            response = await self._http.post(self.settings.endpoint, json=body)
        except httpx.HTTPError as error:
            kind = _TooHeavy if isinstance(error, httpx.ReadTimeout | httpx.RemoteProtocolError) else _Temporary
            raise kind(f"{api} cannot be reached ({one_line(str(error)) or type(error).__name__})") from None
        status = response.status_code
        if status == 401:
            raise Fatal(
                "GitHub refuses the token: it is wrong or has expired. Renew GITHUB_TOKEN, or run `gh auth login`."
            )
        if status == 429 or (status == 403 and ("rate limit" in response.text.lower() or _delay(response))):
            raise _RateLimited(_delay(response))
        if status != 200:
            raise (_TooHeavy if status in (502, 504) else _Temporary)(
                f"{api} answers {status} {response.reason_phrase}"
            )
        answer = _answer(response, api)
        self.forbidden = {one_line(error["message"]) for error in answer["errors"] if error["type"] == "FORBIDDEN"}
        for cause in self.forbidden:
            if cause not in self._withheld:
                self._withheld.add(cause)
                await self._say(f"GitHub withholds some text from this token: {cause}")
        return dict(answer["data"])


def _answer(response: httpx.Response, api: str) -> Json:
    try:
        answer = dict(response.json())
    except (TypeError, ValueError):
        raise _TooHeavy(f"{api} does not answer in JSON") from None
    errors = [error for error in answer.get("errors") or () if error.get("type") not in _HIDDEN]
    if any(re.search("rate.limit", f"{error.get('type')} {error.get('message')}", re.IGNORECASE) for error in errors):
        raise _RateLimited(_delay(response))
    if errors or not isinstance(answer.get("data"), dict):
        error = errors[0] if errors else {}
        message = one_line(error.get("message") or answer.get("message") or "no data")
        if "rate limit" in message.lower():
            raise _RateLimited(_delay(response))
        # An error without a type is GitHub's own failure, unless it has a code that names a mistake in the query.
        is_mistake = (error.get("extensions") or {}).get("code") and "timeout" not in message.lower()
        is_heavy = error["type"] in _HEAVY if error.get("type") else not is_mistake
        raise (_TooHeavy if is_heavy else Unavailable)(f"{api} refuses a query: {message}")
    return {"data": answer["data"], "errors": answer.get("errors") or ()}


def _delay(response: httpx.Response) -> float | None:
    """The wait that the headers ask for, by the server's own clock."""
    headers = response.headers
    if headers.get("retry-after", "").isdigit():
        return max(1, int(headers["retry-after"]))
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdigit():
        now = parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
        return max(0, int(headers["x-ratelimit-reset"]) - now) + 1
    return None


def nodes(connection: Json | None) -> list[Json]:
    """GitHub leaves a null for whatever the token may not see."""
    return [node for node in (connection or {}).get("nodes") or () if node]


def seconds(stamp: str) -> int:
    return int(datetime.fromisoformat(stamp).timestamp())


def in_repository(name: str, selection: str) -> str:
    owner, _, short = name.partition("/")
    return f"repository(owner: {json.dumps(owner)}, name: {json.dumps(short)}) {{ {selection} }}"
