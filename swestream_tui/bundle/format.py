"""The files of a bundle. Every released version stays readable.

A reader passes over the fields and files that it does not know, and a new field has a default. So `VERSION` rises only
when an older release would misread a bundle.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

from swestream_tui.domain.spec import TaskSpec

T = TypeVar("T")
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)
VERSION = 1
MANIFEST = "bundle.json"
INDEX = "index.jsonl"
IMAGES = "images"
"""An OCI image layout."""


@dataclass(frozen=True)
class Manifest:
    """What `bundle.json` holds."""

    version: int
    made_by: str
    index_sha256: str


@dataclass(frozen=True, slots=True)
class IndexEntry:
    """One line of the index, which lists every other file but the card."""

    path: str
    size: int
    sha256: str


@dataclass(frozen=True)
class BundledTask:
    """All that a trainer needs of one task."""

    spec: TaskSpec
    about: dict[str, Any]
    """The fields that describe it in every export."""
    image_manifest: str = ""
    """The digest of its image's manifest, if the image is in the bundle."""
    image_reference: str = ""
    """Where its image is in a registry, if it was pushed."""


@dataclass(frozen=True)
class BundledRepo:
    """What makes a git repository of a pack."""

    name: str
    url: str
    """Its public address, or an empty string."""
    refs: dict[str, str]
    shallow: tuple[str, ...] = ()
    object_format: str = "sha1"


def task_file(task_id: str) -> str:
    return f"tasks/{task_id}.json"


def history_file(task_id: str) -> str:
    return f"histories/{task_id}.json"


def repo_file(repo: str, suffix: str) -> str:
    return f"repos/{repo}.{suffix}"


def blob_file(digest: str) -> str:
    return f"{IMAGES}/blobs/{digest.replace(':', '/')}"


def encode(value: object) -> bytes:
    """Any dataclass as one line of JSON. It is ASCII, so that text which is not valid Unicode survives."""
    return json.dumps(_adapter(type(value)).dump_python(value), default=to_jsonable_python).encode() + b"\n"


def decode(kind: type[T], value: object) -> T:
    """Makes a dataclass of parsed JSON. Raises `ValidationError`."""
    decoded: T = _adapter(kind).validate_python(value)
    return decoded
