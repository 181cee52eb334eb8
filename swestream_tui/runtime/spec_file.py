"""A `TaskSpec` as a JSON file."""

from pathlib import Path

from pydantic import BaseModel, TypeAdapter, ValidationError

from swestream_tui.domain.errors import InputError
from swestream_tui.domain.spec import SPEC_VERSION, TaskSpec

_SPEC = TypeAdapter(TaskSpec)


class _Versioned(BaseModel):
    """The one field that a spec of any release has."""

    version: int


def write_spec(task: TaskSpec, path: Path) -> None:
    path.write_bytes(_SPEC.dump_json(task, indent=1) + b"\n")


def read_spec(path: Path) -> TaskSpec:
    """Raises `InputError` for a file that is missing, damaged or from a newer release."""
    try:
        content = path.read_bytes()
        if (version := _Versioned.model_validate_json(content).version) > SPEC_VERSION:
            raise InputError(f"{path} has version {version}, and this release reads up to {SPEC_VERSION}. Upgrade.")
        return _SPEC.validate_json(content)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the file"
        raise InputError(f"{path} is not a task: {place}: {first['msg']}.") from None
