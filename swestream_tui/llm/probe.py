"""Whether the configured models can be reached and can call a tool, for `doctor`."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import InputError, SwestreamError
from swestream_tui.llm.gateway import Gateway
from swestream_tui.llm.loop import Assignment, converse
from swestream_tui.llm.prompts import Opening, load_prompts
from swestream_tui.settings.model import AgentRole, Endpoint, ModelSettings

_OPENING = Opening("You are checking a connection.", "Call the answer tool with the word: ready")


class _Echo(BaseModel):
    word: str


@dataclass(frozen=True)
class Probe:
    subject: str
    passed: bool
    message: str


async def probe_models(settings: ModelSettings, workspace: Path) -> list[Probe]:
    """One result for each distinct model, and one for a faulty prompt. Empty when no model is set."""
    if not settings.name:
        return []
    roles: dict[str, list[AgentRole]] = {}
    for role in AgentRole:
        roles.setdefault(settings.endpoint(role).model_dump_json(), []).append(role)
    gateway = Gateway(settings)
    try:
        probes = [await _probe(gateway, settings.endpoint(sharing[0]), sharing) for sharing in roles.values()]
        load_prompts(workspace)
    except InputError as error:
        probes.append(Probe("prompts", False, str(error)))
    finally:
        await gateway.aclose()
    return probes


async def _probe(gateway: Gateway, endpoint: Endpoint, roles: list[AgentRole]) -> Probe:
    subject = "model" if len(roles) == len(AgentRole) else f"model ({', '.join(roles)})"
    try:
        model = await gateway.model(endpoint)
        conversation = await converse(model, Assignment(lambda _: _OPENING, _Echo, turns=4, seconds=120), Activity())
    except SwestreamError as error:
        return Probe(subject, False, str(error))
    if conversation.answer is None:
        return Probe(subject, False, f"{endpoint.name} {conversation.problem}")
    return Probe(subject, True, f"{endpoint.name} answers, with tool calls {'native' if model.native else 'as text'}")
