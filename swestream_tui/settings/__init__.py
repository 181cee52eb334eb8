"""Typed settings: flags, then `SWESTREAM_<SECTION>__<KEY>`, then the workspace's swestream.toml."""

import difflib
import os
import re
import reprlib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import size
from swestream_tui.settings import stages
from swestream_tui.settings.cluster import ClusterSettings
from swestream_tui.settings.machine import EngineSettings, SandboxSettings
from swestream_tui.settings.model import ModelSettings
from swestream_tui.settings.recipes import RecipeSettings
from swestream_tui.settings.rollout import RolloutSettings, SplitSettings, TrainSettings
from swestream_tui.settings.section import Section
from swestream_tui.settings.sources import GitHubSettings, SourceSettings
from swestream_tui.settings.trust import ChecksSettings, ExcludeSettings

PREFIX = "SWESTREAM_"
_LARGEST_FILE = 4 * 2**20
_SHORT = reprlib.Repr()
_SHORT.maxstring = 200


class Settings(Section):
    sandbox: SandboxSettings = SandboxSettings()
    engine: EngineSettings = EngineSettings()
    cluster: ClusterSettings = ClusterSettings()
    model: ModelSettings = ModelSettings()
    source: SourceSettings = SourceSettings()
    github: GitHubSettings = GitHubSettings()
    checks: ChecksSettings = ChecksSettings()
    exclude: ExcludeSettings = ExcludeSettings()
    rollout: RolloutSettings = RolloutSettings()
    split: SplitSettings = SplitSettings()
    train: TrainSettings = TrainSettings()
    limits: stages.LimitsSettings = stages.LimitsSettings()
    select: stages.SelectSettings = stages.SelectSettings()
    environment: stages.EnvironmentSettings = stages.EnvironmentSettings()
    tests: stages.TestsSettings = stages.TestsSettings()
    validation: stages.ValidateSettings = Field(stages.ValidateSettings(), alias="validate")  # pydantic owns that name
    describe: stages.DescribeSettings = stages.DescribeSettings()
    review: stages.ReviewSettings = stages.ReviewSettings()
    recipes: dict[str, RecipeSettings] = Field(default_factory=dict)

    def timeout(self, stage: StageName) -> float:
        """In seconds."""
        sections = (self.select, self.environment, self.tests, self.validation, self.describe, self.review)
        return sections[stage.position].timeout_minutes * 60


def load_settings(file: Path, flags: Iterable[str] = (), environ: Mapping[str, str] = os.environ) -> Settings:
    """`flags` are `section.key=value` strings."""
    values = _read(file)
    origins: dict[str, str] = {}
    for name, value in environ.items():
        if name.startswith(PREFIX) and "__" in name:
            key = name.removeprefix(PREFIX).lower().replace("__", ".")
            _put(values, key, value)
            origins[key] = name
    for flag in flags:
        key, equals, value = (part.strip() for part in flag.partition("="))
        if not equals:
            raise InputError(f"--set takes section.key=value, not {flag!r}.")
        _put(values, key, value)
        origins[key] = "--set"
    try:
        return Settings.model_validate(values)
    except RecursionError:
        raise InputError(f"Cannot read {file}: it is nested too deeply.") from None
    except ValidationError as error:
        problems = (_explain(problem, origins, file) for problem in error.errors())
        raise InputError("\n".join(problems)) from None


def known_keys(model: type[BaseModel] = Settings, prefix: str = "") -> list[str]:
    keys = []
    for name, field in model.model_fields.items():
        key = prefix + (field.alias or name)
        keys += known_keys(type(field.default), key + ".") if isinstance(field.default, Section) else [key]
    return keys


def _read(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{file} is larger than {size(_LARGEST_FILE)}, which is too large for settings.")
        text = file.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error}") from None
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1 if at else -1][:120]
        hint = 'In TOML, text and sizes stand in "straight quotes", and true and false in lower case.'
        raise InputError(f"Cannot read {file}: {error}: {line!r}. {hint}") from None
    except (RecursionError, ValueError):
        raise InputError(f"Cannot read {file}: it is nested too deeply, or holds too long a number.") from None


def _put(values: dict[str, Any], key: str, value: str) -> None:
    *sections, last = key.split(".")
    for section in sections:
        values = values.setdefault(section, {})
        if not isinstance(values, dict):
            raise InputError(f"Cannot set {key}: {section} is not a section.")
    values[last] = value


def _explain(problem: Mapping[str, Any], origins: dict[str, str], file: Path) -> str:
    key = ".".join(map(str, problem["loc"]))
    unknown = problem["type"] == "extra_forbidden"
    if unknown and isinstance(problem["input"], dict) and problem["input"]:
        key += "." + next(iter(problem["input"]))
    origin = origins.get(key, file)
    if not unknown:
        return f"Setting {key} (from {origin}): {problem['msg']}, but it is {_SHORT.repr(problem['input'])}."
    close = difflib.get_close_matches(key.lower(), known_keys(), n=1, cutoff=0.5)
    return f"Unknown setting {key} (from {origin})." + (f" Did you mean {close[0]}?" if close else "")
