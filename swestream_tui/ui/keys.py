"""Key bindings, and the one listing of them that the key bar, the help and the palette share."""

from dataclasses import dataclass
from typing import Any

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key
from textual.screen import Screen


def key(keys: str, action: str, label: str, meaning: str = "", shown: str | None = None) -> Binding:
    """`label` stands in the key bar, unless it is empty, after `shown` or else the first key.

    With priority, Textual finishes each key's action before it reads the next, so typing ahead is safe.
    """
    return Binding(keys, action, label, show=bool(label), tooltip=meaning or label, key_display=shown, priority=True)


@dataclass(frozen=True)
class KeyAction:
    keys: list[str]
    binding: Binding
    node: DOMNode

    @property
    def moves(self) -> bool:
        return self.binding.action.startswith(("step(", "page(", "seek("))


def commands(screen: Screen[Any]) -> list[KeyAction]:
    """What can be done now, starting with the focused widget's own keys."""
    found: dict[str, KeyAction] = {}
    for node, binding, enabled, _ in screen.active_bindings.values():
        if enabled and binding.tooltip and node is not screen.app:
            command = found.setdefault(binding.action, KeyAction([], binding, node))
            command.keys.append(format_key(binding.key).replace("⏎", "enter"))
    return list(found.values())
