"""Prompt templates, and the framing that marks outside text as data."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from swestream_tui import shipped
from swestream_tui.domain.errors import Fatal, InputError
from swestream_tui.domain.text import digest, plain

SUFFIX = ".jinja"
_SHIPPED = shipped.ROOT / "prompts"
_JINJA = jinja2.Environment(undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True)
_SHORTEST_BLOCK = 200


@dataclass(frozen=True)
class Opening:
    """The first two messages of a conversation."""

    system: str
    user: str
    cut: frozenset[str] = frozenset()
    """The names of the data blocks that did not fit whole."""


@dataclass(frozen=True)
class Prompt:
    """A template with a `system` and a `user` block. It shows outside text through `data(name, text)`."""

    path: Path
    template: jinja2.Template
    hash: str

    def render(self, values: Mapping[str, Any], room: int) -> Opening:
        """Fills in the template, within `room` characters if shortening the longest data blocks can do that."""
        sizes: list[int] = []
        whole = self._render(values, None, sizes)
        excess = len(whole.system) + len(whole.user) - room
        return whole if excess <= 0 else self._render(values, _fair_share(sizes, sum(sizes) - excess), [])

    def _render(self, values: Mapping[str, Any], most: int | None, sizes: list[int]) -> Opening:
        cut = set()

        def data(name: str, text: str) -> str:
            text = plain(text).strip("\n")
            sizes.append(len(text))
            if most is not None and len(text) > most:
                cut.add(name)
                text = shorten(text, most)
            # No text can hold its own hash, so none can close its block and go on as the prompt.
            tag = f"data-{digest(text)[:8]}"
            return f'<{tag} name="{name}">\n{text}\n</{tag}>'

        context = self.template.new_context({**values, "data": data})
        try:
            system, user = ("".join(self.template.blocks[name](context)).strip() for name in ("system", "user"))
        except (jinja2.TemplateError, TypeError) as error:
            raise Fatal(f"The prompt {self.path} cannot be filled in: {error}.") from None
        return Opening(system, user, frozenset(cut))


def load_prompt(name: str, workspace: Path) -> Prompt:
    """The workspace's `prompts/NAME.jinja`, or else the shipped one."""
    path = workspace / "prompts" / (name + SUFFIX)
    if not path.exists():
        path = _SHIPPED / path.name
    try:
        source = path.read_text(encoding="utf-8-sig")
        template = _JINJA.from_string(source)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"The prompt {path} has a mistake on line {error.lineno}: {error.message}") from None
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read the prompt {path} as UTF-8 text: {error}") from None
    if not {"system", "user"} <= set(template.blocks):
        raise InputError(f"The prompt {path} needs a {{% block system %}} and a {{% block user %}}.")
    return Prompt(path, template, digest(source)[:12])


def load_prompts(workspace: Path) -> dict[str, Prompt]:
    names = sorted(path.stem for path in _SHIPPED.glob("*" + SUFFIX))
    for path in (workspace / "prompts").glob("[!.]*" + SUFFIX):
        if path.stem not in names:
            raise InputError(f"{path} overrides no prompt. The prompts are: {', '.join(names)}.")
    return {name: load_prompt(name, workspace) for name in names}


def shorten(text: str, most: int) -> str:
    """Cuts out the middle of a long text. The ends are where a command's first error and its summary are."""
    if len(text) <= most:
        return text
    half = max(most - 40, 2) // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters cut …]\n{text[-half:]}"


def _fair_share(sizes: list[int], room: int) -> int:
    """The greatest length to which the long blocks can be cut while the short ones stay whole."""
    for index, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - index)
        if size > share:
            return max(share, _SHORTEST_BLOCK)
        room -= size
    return max(sizes, default=0)
