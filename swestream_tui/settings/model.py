"""Settings for the models behind the agents."""

import json
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from swestream_tui.domain.errors import InputError
from swestream_tui.settings.section import Section


class AgentRole(StrEnum):
    JUDGE = "judge"
    ENVIRONMENT = "environment"
    TESTS = "tests"
    WRITER = "writer"
    REVIEWER = "reviewer"


def _name(value: str | None) -> str | None:
    return (value or "").strip() or None


def _url(value: str | None) -> str | None:
    if (url := _name(value)) is None:
        return None
    parts = urlsplit(url)
    if "@" in parts.netloc:  # Not a ValueError, whose report would repeat the password.
        raise InputError("A model's base_url may not hold credentials. Put the key in the environment.")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("it must be a URL such as http://localhost:8000/v1")
    return url.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")


def _variable(value: str) -> str:
    if not value.isidentifier():
        raise InputError("A model's api_key_env takes the name of an environment variable, not the key itself.")
    return value


def from_json(value: Any) -> Any:
    """Flags and environment variables give every value as text."""
    if isinstance(value, dict):
        return {key: from_json(item) for key, item in value.items()}
    with suppress(TypeError, ValueError, RecursionError):
        return json.loads(value)
    return value


class Endpoint(Section):
    """One model on one server."""

    name: Annotated[str | None, AfterValidator(_name)] = None
    base_url: Annotated[str | None, AfterValidator(_url)] = None
    api_key_env: Annotated[str, AfterValidator(_variable)] = "OPENAI_API_KEY"
    tool_calls: Literal["auto", "native", "text"] = "auto"
    api: Literal["auto", "chat", "responses"] = "auto"
    context_tokens: Annotated[int, Field(ge=1024)] = 100_000
    request_minutes: PositiveFloat = 10
    input_price: NonNegativeFloat = 0
    """Dollars a million tokens, like `output_price`."""
    output_price: NonNegativeFloat = 0
    cached_input_price: NonNegativeFloat | None = None
    """For input that the server read from its cache. If unset, `input_price` applies."""
    extra_body: Annotated[dict[str, Any], BeforeValidator(from_json)] = Field(default_factory=dict)

    def overridden(self, by: "Endpoint") -> "Endpoint":
        """These settings, with each one that `by` sets taken from there."""
        values = {key: getattr(by if key in by.model_fields_set else self, key) for key in Endpoint.model_fields}
        if values["base_url"] != self.base_url and "api_key_env" not in by.model_fields_set:
            values["api_key_env"] = ""  # One server's key is never sent to another.
        return Endpoint.model_construct(**values)

    def cost(self, tokens_in: int, tokens_out: int, cached: int = 0) -> float:
        """In dollars. `cached` is a part of `tokens_in`."""
        cached_price = self.input_price if self.cached_input_price is None else self.cached_input_price
        return ((tokens_in - cached) * self.input_price + cached * cached_price + tokens_out * self.output_price) / 1e6


class ModelSettings(Endpoint):
    concurrency: PositiveInt = 8
    cost_cap: NonNegativeFloat | None = None
    token_cap: Annotated[int, Field(ge=0)] | None = None
    max_turns: PositiveInt = 40
    conversation_tokens: PositiveInt = 1_000_000
    judge: Endpoint = Endpoint()
    environment: Endpoint = Endpoint()
    tests: Endpoint = Endpoint()
    writer: Endpoint = Endpoint()
    reviewer: Endpoint = Endpoint()

    def endpoint(self, role: AgentRole) -> Endpoint:
        return self.overridden(getattr(self, role))

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        for role in AgentRole:
            endpoint = self.endpoint(role)
            if endpoint.name and not self.name:
                raise InputError(f"model.{role}.name is set, but model.name is not, so no model would be called.")
        if self.name and self.cost_cap and not any(self.endpoint(role).cost(1, 1) for role in AgentRole):
            raise InputError("model.cost_cap needs model.input_price and model.output_price. Or set model.token_cap.")
        return self
