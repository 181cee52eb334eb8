"""What a model was asked to do. It is stored, so an engine with other settings goes on with the same model and caps."""

from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter

from swestream_tui.catalogue.filters import TaskFilters
from swestream_tui.domain.errors import InputError
from swestream_tui.settings import Settings
from swestream_tui.settings.model import Endpoint
from swestream_tui.settings.rollout import RolloutSettings


@dataclass(frozen=True)
class Plan:
    server: dict[str, Any]
    """The fields of an `Endpoint`, which names the key's variable and never holds the key."""
    limits: RolloutSettings
    cost_cap: float | None
    token_cap: int | None
    follow: TaskFilters | None = None
    """Tasks that are accepted later and match these are attempted too."""
    samples: int | None = None
    """Each task gets this many attempts, whatever their results. With None, attempts stop at the first success."""

    @classmethod
    def of(cls, settings: Settings, follow: TaskFilters | None = None, samples: int | None = None) -> "Plan":
        model = settings.model
        endpoint = model.overridden(settings.rollout.model)
        if not endpoint.name:
            raise InputError("A rollout needs a model. Give --model NAME and --base-url URL, or set model.name.")
        if model.cost_cap and not (model.cost(1, 1) or endpoint.cost(1, 1)):
            raise InputError("model.cost_cap needs model.input_price and model.output_price. Or set model.token_cap.")
        return cls(endpoint.model_dump(), settings.rollout, model.cost_cap, model.token_cap, follow, samples)

    @classmethod
    def parse(cls, text: str) -> "Plan":
        return TypeAdapter(cls).validate_json(text)

    @property
    def text(self) -> str:
        return TypeAdapter(Plan).dump_json(self).decode()

    @property
    def model(self) -> str:
        return str(self.server["name"])

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint.model_construct(**self.server)
