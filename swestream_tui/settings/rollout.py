"""Settings for the solving agent, for the split of its tasks, and for training on its work."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from swestream_tui.settings.model import Endpoint, from_json
from swestream_tui.settings.section import Section, listed


def _unset(value: object) -> object:
    """TOML has no null, so the word `none` stands for it."""
    return None if isinstance(value, str) and value.strip().lower() in ("", "none") else value


class RolloutSettings(Section):
    model: Endpoint = Endpoint()
    attempts: PositiveInt = 3
    max_turns: PositiveInt = 150
    temperature: Annotated[Annotated[float, Field(ge=0, le=2)] | None, BeforeValidator(_unset)] = 1.0
    top_p: Annotated[Annotated[float, Field(gt=0, le=1)] | None, BeforeValidator(_unset)] = 0.95
    command_minutes: PositiveFloat = 10
    timeout_minutes: PositiveFloat = 60


class SplitSettings(Section):
    test_share: Annotated[float, Field(ge=0, le=1)] = 0.1
    test_repos: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()


class TrainSettings(Section):
    batch_size: PositiveInt = 64
    learning_rate: PositiveFloat = 1e-5
    epochs: PositiveFloat = 5
    warmup: Annotated[float, Field(ge=0, lt=1)] = 0.05
    weight_decay: NonNegativeFloat = 0.1
    max_tokens: PositiveInt = 131_072
    trl: Annotated[dict[str, Any], BeforeValidator(from_json)] = Field(default_factory=dict)
    """Any field of TRL's `SFTConfig`. These win."""
