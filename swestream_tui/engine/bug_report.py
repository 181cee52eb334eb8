"""A page to attach to a bug report. It holds no text from the settings and no variable's value."""

import os
import platform
import re
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Literal, get_origin

import psutil
from pydantic import BaseModel

from swestream_tui.domain.errors import SwestreamError
from swestream_tui.domain.text import one_line, size
from swestream_tui.engine.doctor import Diagnosis
from swestream_tui.engine.host import cores
from swestream_tui.sandbox.network import FORWARDED
from swestream_tui.settings import Settings
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace

_PACKAGES = ("swestream-tui", "podman", "openai", "textual", "aiosqlite", "pydantic")
_VARIABLES = (*FORWARDED, "CONTAINER_HOST", "CONTAINERS_CONF", "GITHUB_TOKEN", "GH_TOKEN", "OPENAI_API_KEY")
_SECRET_NAME = re.compile(r"(?i)key|token|secret|pass|credential|auth")
_URL = re.compile(r"(\w{1,20}://)(?:[^/\s]*@)?([-\w.:]*)\S*")
_LABELLED = re.compile(r"(?i)((?:key|token|secret|password|authorization)[\"']?\s*[=:]|bearer|basic)\s*(\w+ )?\S+")
_TOKEN = re.compile(r"(?<![-\w+])(?=[-\w+]*[A-Z])(?=[-\w+]*\d)[-\w+]{20,}|\b[0-9a-f]{32,}\b")
_SHORTEST_SECRET = 4
_HIDDEN = "[hidden]"


async def bug_report(workspace: Workspace, settings: Settings, checks: Sequence[Diagnosis]) -> str:
    secrets = sorted(_secrets(settings), key=len, reverse=True)
    machine = f"{platform.platform()}, {cores()} cores, {size(psutil.virtual_memory().total)}"
    sections = {
        "Versions": [machine, f"Python {platform.python_version()}", *(f"{p} {version(p)}" for p in _PACKAGES)],
        "Checks": [f"{each.health:<5} {each.subject:<14} {_cleaned(each.message, secrets)}" for each in checks],
        "Changed settings": list(_changed(settings)),
        "Variables that are set": [name for name in _VARIABLES if os.environ.get(name)],
        "Workspace": [_cleaned(line, secrets) for line in await _history(workspace)],
    }
    parts = (
        f"## {title}\n\n" + "".join(f"    {line}\n" for line in lines or ["none"]) for title, lines in sections.items()
    )
    return "\n".join(["# SWE-Stream report\n", *parts])


async def _history(workspace: Workspace) -> list[str]:
    """How many candidates are in each state, and the latest errors."""
    try:
        workspace.require_run()
        async with open_database(workspace.database) as db:
            counts = await db.rows("SELECT count(*), stage, state, code FROM candidates GROUP BY 2, 3, 4")
            errors = await db.rows(
                "SELECT 'error:', message FROM events WHERE kind = 'error' ORDER BY id DESC LIMIT 20"
            )
    except SwestreamError as error:
        return [str(error)]
    return [" ".join(map(str, row)) for row in (*counts, *errors)]


def _changed(section: BaseModel, prefix: str = "") -> Iterator[str]:
    """Each setting that was given. Only numbers, switches and choices are shown with their value."""
    for name, field in type(section).model_fields.items():
        key, value = prefix + (field.alias or name), getattr(section, name)
        if isinstance(value, BaseModel):
            yield from _changed(value, f"{key}.")
        elif name in section.model_fields_set:
            shown = isinstance(value, int | float) or get_origin(field.annotation) is Literal
            yield f"{key} = {value if shown else _HIDDEN}"


def _secrets(settings: Settings) -> set[str]:
    """The texts that a message might quote and must not: keys, passwords, and the free text of the settings."""
    given = list(_texts(settings.model_dump(exclude_defaults=True, exclude={"sandbox"})))
    named = [value for name, value in os.environ.items() if _SECRET_NAME.search(name) or name in given]
    passwords = re.findall(r":([^:/\s]+)@", " ".join(os.environ.get(name, "") for name in _VARIABLES))
    return {text.strip() for text in (*given, *named, *passwords) if len(text.strip()) >= _SHORTEST_SECRET}


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _cleaned(text: str, secrets: Sequence[str]) -> str:
    """An address keeps only its host, since tokens stand in paths and queries too."""
    text = _URL.sub(r"\1\2", text)
    for secret in secrets:
        text = text.replace(secret, _HIDDEN)
    text = _TOKEN.sub(_HIDDEN, _LABELLED.sub(rf"\1 {_HIDDEN}", text))
    return one_line(text.replace(f"{Path.home()}/", "~/"), 600)
